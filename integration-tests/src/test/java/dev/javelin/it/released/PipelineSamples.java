package dev.javelin.it.released;

import static dev.javelin.it.released.Named.append;
import static dev.javelin.it.released.Named.delete;
import static dev.javelin.it.released.Named.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.maintenance.copy.CloneHolds;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.table.LanceTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;

/** Clones, and what jobs leave in a table's config for their next run. */
final class PipelineSamples {
  private PipelineSamples() {}

  static List<Sample> all() {
    return List.of(
        new Sample("clones", PipelineSamples::writeClones, PipelineSamples::checkClones),
        unfinishedBackfill(),
        marks());
  }

  /** A shallow clone names its source's place, so only the source and a deep clone can be moved. */
  private static void writeClones(Path root) {
    LanceTable source = LanceTable.open(root.resolve("source.lance").toString());
    append("1:a 2:b").andThen(delete(1L)).accept(source);
    source.deepClone(2, LanceTable.open(root.resolve("deep.lance").toString()));
    source.shallowClone(1, LanceTable.open(root.resolveSibling("shallow.lance").toString()));
    append("3:c").accept(source.createBranch("audit", 2));
    source.fastForward("audit");
  }

  private static void checkClones(Path root) {
    LanceTable deep = LanceTable.open(root.resolve("deep.lance").toString());
    assertThat(deep.versions()).containsExactly(2L);
    assertThat(deep.latest().operation()).isEqualTo("Clone");
    History.assertExtensible(deep, rows("2:b"));

    LanceTable source = LanceTable.open(root.resolve("source.lance").toString());
    assertThatThrownBy(
            () -> CloneHolds.checkUnshared(new TableLog(LocalStore.of(source.location())), "drop"))
        .hasMessageContaining("shallow.lance");
    append("4:d").accept(source.branch("audit"));
    source.fastForward("audit");
    source.dropBranch("audit");
    source.cleanup().keepVersions(1).run();
    History.assertHolds(source.version(1), rows("1:a 2:b"));
    History.assertExtensible(source, rows("2:b 3:c 4:d"));
  }

  /** Row 1 has null for its result, so only the stored key tells that it is done. */
  private static Sample unfinishedBackfill() {
    return History.of("unfinished-backfill", Map.of("max_rows_per_file", "2"), rows("1 2 3 4"))
        .then(
            2,
            table -> assertThatThrownBy(() -> backfill(table, 3)).hasStackTraceContaining("crash"),
            rows("1 2:x 3 4"))
        .sample(
            table -> {
              assertThat(backfill(table, 0)).containsExactly(3L, 4L);
              History.assertHolds(table.latest(), rows("1 2:x 3 4:x"));
              table.restore(2);
            });
  }

  /** Names the even ids, and returns all that it was given. */
  private static List<Long> backfill(LanceTable table, long failing) {
    List<Long> seen = Collections.synchronizedList(new ArrayList<>());
    try (BufferAllocator allocator = new RootAllocator()) {
      table
          .backfill("name")
          .reading("id")
          .commitEvery(1)
          .run(
              allocator,
              (rows, values) -> {
                for (int row = 0; row < rows.getRowCount(); row++) {
                  long id = ((BigIntVector) rows.getVector("id")).get(row);
                  if (id == failing) {
                    throw new IllegalStateException("crash");
                  }
                  seen.add(id);
                  if (id % 2 == 0) {
                    ((VarCharVector) values).setSafe(row, new byte[] {'x'});
                  }
                }
              });
    }
    return seen;
  }

  private static Sample marks() {
    Map<String, String> label =
        Map.of(
            "txnAppId",
            "Daily.é",
            "txnVersion",
            "7",
            "userMetadata",
            "first",
            "snapshot-property.k",
            "v");
    return History.of("write-marks", label, rows("1:a"))
        .sample(
            table -> {
              assertThat(table.latest().commitProperties())
                  .containsEntry("userMetadata", "first")
                  .containsEntry("k", "v");
              assertThat(rows("9:z").withArrow(table.append().options(label)::from).version())
                  .isOne();
            });
  }
}
