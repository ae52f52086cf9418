package dev.javelin.format.internal.write;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WideScanMemoryTest {
  private static final int COLUMNS = 300;
  private static final int ROWS = 16 << 10;

  /** Each column has four pages of one chunk, which together expand to 39 MB. */
  @Test
  void aScanHoldsOnlyTheChunksThatItsHeapHasRoomFor(@TempDir Path folder) throws Exception {
    String schema =
        IntStream.range(0, COLUMNS)
            .mapToObj(i -> "c" + i + " int64 not null {compression=zstd,bss=on,minichunk-size=32k}")
            .collect(joining(", "));
    Column[] columns = new Column[COLUMNS];
    Arrays.fill(columns, TestColumns.numbers(Long.BYTES, ROWS, row -> row));
    WrittenTable table =
        WrittenTable.write(
            folder, FileVersion.V2_2, TestColumns.batch(schema, columns), "max_page_bytes", "32k");
    assertThat(table.pages()).isGreaterThanOrEqualTo(4 * COLUMNS);

    ProcessBuilder scan = ChildJvm.command("32m", Sum.class, table.folder().toString());
    assertThat(ChildJvm.run(scan, folder.resolve("log")))
        .endsWith("sum " + COLUMNS * (ROWS * (ROWS - 1L) / 2));
  }

  static final class Sum {
    private Sum() {}

    public static void main(String[] args) throws IOException {
      long sum = 0;
      try (BufferAllocator allocator = new RootAllocator();
          ArrowReader rows =
              LanceTable.open(args[0]).latest().scan().batchSize(1000).toArrow(allocator)) {
        while (rows.loadNextBatch()) {
          for (FieldVector vector : rows.getVectorSchemaRoot().getFieldVectors()) {
            for (int row = 0; row < vector.getValueCount(); row++) {
              sum += ((BigIntVector) vector).get(row);
            }
          }
        }
      }
      System.out.println("sum " + sum);
    }
  }
}
