package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static dev.javelin.it.released.Named.append;
import static dev.javelin.it.released.Named.delete;
import static dev.javelin.it.released.Named.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;

/** Schema changes, properties, overwrites, restores, tags and branches. */
final class MetadataSamples {
  private MetadataSamples() {}

  static List<Sample> all() {
    return List.of(schemaChanges(), widening(), history(), tagsAndBranches());
  }

  /** A dropped column's values are still in the file, and must not show in one of its name. */
  private static Sample schemaChanges() {
    Rows first =
        Rows.of(
            "id int64 not null, place struct<city string>, note string", row(1, row("Oslo"), "x"));
    Rows merged =
        Rows.of(
            "note string, id int64 not null, place struct<town string, zip int32>, score float",
            row("y", 2, row("Lima", 15), 0.5));
    return History.of("schema-changes", Map.of(), first)
        .then(2, table -> table.alter().dropColumn("note").commit(), first.select("id", "place"))
        .then(
            3,
            table ->
                table
                    .alter()
                    .addColumn(field("note string"))
                    .moveFirst("note")
                    .renameColumn("place.city", "town")
                    .addColumn("place", field("zip int32"))
                    .primaryKey("id")
                    .commit(),
            Rows.of(
                "note string, id int64, place struct<town string, zip int32>",
                row(null, 1, row("Oslo", null))))
        .then(
            4,
            table -> merged.withArrow(table.append().option("mergeSchema", "true")::from),
            Rows.of(Schemas.describe(merged.schema()), row(null, 1, row("Oslo", null), null))
                .concat(merged))
        .sample(
            table ->
                assertThat(table.latest().schema().findField("id").getMetadata())
                    .containsEntry("lance-schema:unenforced-primary-key", "true"));
  }

  /** The record of a widening ties the new field ids to the old. */
  private static Sample widening() {
    Rows narrow = Rows.of("n int32, d decimal(3,1)", row(-1, new BigDecimal("0.5")));
    Rows wide = Rows.of("n int64, d decimal(9,1)", row(-1, new BigDecimal("0.5")));
    return History.of("widening", Map.of(), narrow)
        .then(
            2,
            table ->
                table
                    .alter()
                    .widenColumn("n", field("n int64"))
                    .widenColumn("d", field("d decimal(9,1)"))
                    .commit(),
            wide)
        .sample(
            table -> {
              assertThat(table.version(2).operation()).isEqualTo("Project");
              assertThat(Rows.read(table.version(2).changesSince(0)::toArrow).column("n"))
                  .containsExactly(-1L);
            });
  }

  private static Sample history() {
    Rows other = Rows.of("x double", row(1.5));
    return History.of("history", Map.of(), rows("1:a"))
        .then(2, append("2:b"), rows("1:a 2:b"))
        .then(3, table -> table.setProperty("owner", "zoë"))
        .then(4, table -> other.withArrow(table.overwrite()::from), other)
        .then(5, table -> table.restore(3), rows("1:a 2:b"))
        .sample(
            table -> {
              assertThat(table.versions().stream().sorted().map(table::version))
                  .map(Snapshot::operation)
                  .containsExactly("Overwrite", "Append", "UpdateConfig", "Overwrite", "Restore");
              assertThat(table.latest().properties()).containsEntry("owner", "zoë");
              assertThat(table.asOf(table.version(2).timestamp()).version()).isEqualTo(2);
            });
  }

  private static Sample tagsAndBranches() {
    return History.of("tags-and-branches", Map.of(), rows("1:a 2:b"))
        .then(
            2,
            append("3:c")
                .andThen(
                    table -> {
                      table.createTag("v1.0", 1);
                      LanceTable dev = table.createBranch("dev", 1);
                      delete(1L).andThen(append("4:d")).accept(dev);
                      dev.createTag("tried", 2);
                      append("5:e").accept(dev.createBranch("team/fix", 3));
                    }),
            rows("1:a 2:b 3:c"))
        .sample(
            table -> {
              assertThat(table.tags()).containsExactlyInAnyOrder("v1.0", "tried");
              assertThat(table.branches()).containsExactlyInAnyOrder("dev", "team/fix");
              History.assertHolds(table.branch("dev").version(1), rows("1:a 2:b"));
              History.assertExtensible(table.branch("dev"), rows("2:b 4:d"));
              table.branch("dev").cleanup().keepVersions(1).run();
              History.assertHolds(table.tag("v1.0"), rows("1:a 2:b"));
              History.assertHolds(table.tag("tried"), rows("2:b"));
              History.assertExtensible(table.branch("team/fix"), rows("2:b 4:d 5:e"));
            });
  }

  private static Field field(String text) {
    return Schemas.parse(text).getFields().get(0);
  }
}
