package dev.javelin.format.internal.maintenance.optimize;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Searches every file of a table for the bytes of a dropped column. */
class ErasureTest {
  private static final int ROWS = 200;
  private static final String TEXT = "secret string {compression=none}";
  private static final String BLOB =
      "photo large_binary {blob=true, blob-inline-size-threshold=100,"
          + " blob-dedicated-size-threshold=1000}";
  private static final String[] WRITTEN = {"OLD-text", "OLD-inline", "OLD-packed", "OLD-dedicated"};
  private static final String[] UPDATED = {"NEW-text", "NEW-inline", "NEW-packed", "NEW-dedicated"};

  @TempDir Path folder;
  private OptimizedTable t;

  @BeforeEach
  void create() {
    t = new OptimizedTable(folder);
    t.indexed.append(
        Rows.generate(
            "id int64, score int64, "
                + TEXT
                + ", "
                + BLOB
                + ", home struct<zip int32, "
                + TEXT
                + ">",
            ROWS,
            i -> row(i, i, "OLD-text" + i, blob("OLD", i), row(i, "OLD-nested" + i))));
    t.table.setProperty("lance.compaction.target_rows_per_fragment", Integer.toString(ROWS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"never", "auto", "rows", "columns", "overlay"})
  void noFileHoldsADroppedColumnHoweverItWasUpdated(String mode) {
    t.table.indexes().create("secret");
    t.table.indexes().create("id");
    if (!mode.equals("never")) {
      t.update(mode, Filter.lessThan("id", 3), TEXT, id -> "NEW-text" + id);
      t.update(mode, Filter.lessThan("id", 3), BLOB, id -> blob("NEW", id));
      assertStored(UPDATED);
    }
    drop("secret", "photo");
    t.table.cleanup().keepVersions(1).run();
    assertStored(WRITTEN);

    assertThat(t.finish(t.optimize()).fragmentsErased()).isPositive();
    assertThat(t.table.cleanup().keepVersions(1).run().retainedBy()).isEmpty();

    assertErased(WRITTEN);
    assertErased(UPDATED);
    assertStored("OLD-nested");
    t.assertLanceAgrees();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tag", "branch"})
  void aTagOrBranchKeepsTheValuesUntilItIsDropped(String ref) {
    if (ref.equals("tag")) {
      t.table.createTag(ref, 1);
    } else {
      t.table.createBranch(ref, 1);
    }
    drop("secret", "photo");
    t.finish(t.optimize());

    assertThat(t.table.cleanup().keepVersions(1).run().retainedBy()).containsExactly(ref);
    assertStored(WRITTEN);
    Snapshot kept = ref.equals("tag") ? t.table.tag(ref) : t.table.branch(ref).latest();
    assertThat(Rows.read(kept.scan()::toArrow).column("photo")).contains(blob("OLD", 2));

    t.table.tags().forEach(t.table::dropTag);
    t.table.branches().forEach(t.table::dropBranch);
    assertThat(t.table.cleanup().keepVersions(1).run().retainedBy()).isEmpty();
    assertErased(WRITTEN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"never", "columns", "overlay"})
  void erasesAFieldOfAStruct(String mode) {
    if (!mode.equals("never")) {
      String home = "home struct<zip int32, " + TEXT + ">";
      t.update(mode, Filter.lessThan("id", 3), home, id -> row(7, "NEW-nested" + id));
      assertStored("NEW-nested");
    }
    drop("home.secret");
    assertStored("OLD-nested");

    erase();

    assertErased("OLD-nested", "NEW-nested");
  }

  @ParameterizedTest
  @CsvSource({"never, columns", "columns, columns", "columns, overlay", "overlay, rows"})
  void aColumnAddedAgainAndBackfilledDoesNotHideTheOldOne(String before, String backfill) {
    if (!before.equals("never")) {
      t.update(before, Filter.lessThan("id", 3), TEXT, id -> "NEW-text" + id);
    }
    drop("secret");
    t.table.alter().addColumn(Schemas.parse(TEXT).getFields().get(0)).commit();
    t.update(backfill, Filter.lessThan("id", 5), TEXT, id -> "harmless" + id);
    assertStored("OLD-text");

    erase();

    assertErased("OLD-text", "NEW-text");
    assertThat(t.rows().column("secret")).contains("harmless4");
  }

  @Test
  void aRewrittenColumnThatStillExistsIsNoReason() {
    t.update("columns", Filter.lessThan("id", 3), BLOB, id -> blob("NEW", id));

    assertThat(t.finish(t.optimize()).filesAdded()).isZero();
  }

  private void drop(String... columns) {
    Stream.of(columns).forEach(column -> t.table.alter().dropColumn(column).commit());
  }

  private void erase() {
    t.finish(t.optimize());
    t.table.cleanup().keepVersions(1).run();
  }

  private static Bytes blob(String age, long id) {
    String text =
        switch ((int) id) {
          case 1 -> age + "-packed" + ".".repeat(500);
          case 2 -> age + "-dedicated" + ".".repeat(5000);
          default -> age + "-inline";
        };
    return new Bytes(text.getBytes(StandardCharsets.US_ASCII));
  }

  private void assertStored(String... markers) {
    Stream.of(markers).forEach(marker -> assertThat(filesWith(marker)).as(marker).isNotEmpty());
  }

  private void assertErased(String... markers) {
    Stream.of(markers).forEach(marker -> assertThat(filesWith(marker)).as(marker).isEmpty());
  }

  private List<Path> filesWith(String marker) {
    try (Stream<Path> walk = Files.walk(folder)) {
      List<Path> found = new ArrayList<>();
      for (Path file : walk.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(marker)) {
          found.add(file);
        }
      }
      return found;
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
