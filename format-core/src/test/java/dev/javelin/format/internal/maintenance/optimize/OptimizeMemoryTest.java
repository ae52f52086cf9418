package dev.javelin.format.internal.maintenance.optimize;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.Blob;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.ChildJvm;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Optimize copies blobs in pieces, so its memory does not depend on their sizes. */
class OptimizeMemoryTest {
  private static final int HEAP_MIB = 48;

  /** Row 0 alone is larger than the heap, and so are the other rows together. */
  private static final int ROWS = HEAP_MIB + 10;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"2.1", "2.2"})
  @Soak.OneIn(2)
  void mergesAndSortsBlobsLargerThanTheHeap(String format) throws Exception {
    LanceTable table = LanceTable.open(folder.resolve("t.lance").toString());
    Rows.generate(
            "id int64, body large_binary {blob=true}", ROWS, id -> row(id, new Bytes(body(id))))
        .withArrow(
            1,
            table.create().option("file_format_version", format).option("max_rows_per_file", "20")
                ::from);

    String output =
        ChildJvm.run(
            ChildJvm.command(HEAP_MIB + "m", OptimizeMemoryTest.class, table.location()),
            folder.resolve("output.txt"));

    assertThat(output).contains("merged 3, sorted 1");
    Snapshot sorted = table.latest();
    for (int id = 0; id < ROWS; id++) {
      try (Blob blob = sorted.blob("body", ROWS - 1 - id).orElseThrow()) {
        assertThat(Arrays.mismatch(blob.stream().readAllBytes(), body(id))).isEqualTo(-1);
      }
    }
  }

  /** Runs in the small JVM. */
  public static void main(String[] args) {
    LanceTable table = LanceTable.open(args[0]);
    long merged = table.optimize().run().fragmentsRemoved();
    long sorted = table.optimize().sortBy("id DESC").run().fragmentsRemoved();
    System.out.println("merged " + merged + ", sorted " + sorted);
  }

  private static byte[] body(int id) {
    byte[] body = new byte[(id == 0 ? ROWS : 1) << 20];
    new SplittableRandom(id).nextBytes(body);
    return body;
  }
}
