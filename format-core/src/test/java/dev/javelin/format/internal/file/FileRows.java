package dev.javelin.format.internal.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.arrow.BatchArrowReader;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.testing.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Reads a data file in each of the ways that a caller can. */
final class FileRows {
  private FileRows() {}

  /** Checks scans, bounded batches, a range and scattered rows. */
  static void assertReads(FileReader file, Rows expected, long seed) {
    Random random = new Random(seed);
    int count = expected.size();
    assertThat(file.rowCount()).isEqualTo(count);
    Rows.assertSameRows(scan(file, file.schema(), 0, count, count, Long.MAX_VALUE), expected);
    int from = random.nextInt(count);
    int to = from + 1 + random.nextInt(count - from);
    long maxBytes = 1L << random.nextInt(20);
    Rows.assertSameRows(
        scan(file, file.schema(), from, to, 1 + random.nextInt(2000), maxBytes),
        expected.slice(from, to));
    for (int oneIn : new int[] {2, 100}) {
      int[] rows =
          IntStream.range(0, count).filter(i -> i == from || random.nextInt(oneIn) == 0).toArray();
      Rows.assertSameRows(
          take(file, file.schema(), rows),
          expected.take(Arrays.stream(rows).asLongStream().toArray()));
    }
  }

  static Rows scan(FileReader file) {
    return scan(file, file.schema(), 0, file.rowCount(), 1000, Long.MAX_VALUE);
  }

  static Rows scan(FileReader file, Schema schema, int from, int to, int batchRows, long maxBytes) {
    return toRows(scanBatch(file, schema, from, to, batchRows, maxBytes));
  }

  /** Reads batch by batch, as a scan does, and joins the batches. */
  static Batch scanBatch(
      FileReader file, Schema schema, int from, int to, int batchRows, long maxBytes) {
    List<FieldReader> readers = readers(file, schema);
    readers.forEach(reader -> reader.willScan(from, to - from));
    Batch all = new Batch(schema);
    Batch batch = new Batch(schema);
    int row = from;
    while (row < to) {
      int count = Math.min(batchRows, to - row);
      for (FieldReader reader : readers) {
        count = reader.rowsWithin(row, count, maxBytes);
      }
      int first = row;
      int size = count;
      fill(batch, readers, size, (reader, column) -> reader.read(first, size, column));
      all.append(batch, 0, size);
      row += size;
    }
    return all;
  }

  static Rows take(FileReader file, Schema schema, int... rows) {
    return toRows(takeBatch(file, schema, rows));
  }

  static Batch takeBatch(FileReader file, Schema schema, int... rows) {
    List<FieldReader> readers = readers(file, schema);
    readers.forEach(reader -> reader.willTake(rows, 0, rows.length));
    Batch batch = new Batch(schema);
    fill(batch, readers, rows.length, (reader, out) -> reader.read(rows, 0, rows.length, out));
    return batch;
  }

  private static List<FieldReader> readers(FileReader file, Schema schema) {
    ColumnIndices columns = file.columnIndices();
    return schema.fields().stream().map(field -> file.field(field, columns)).toList();
  }

  private static void fill(
      Batch batch, List<FieldReader> readers, int rows, BiConsumer<FieldReader, Column> read) {
    batch.clear();
    for (int i = 0; i < readers.size(); i++) {
      read.accept(readers.get(i), batch.column(i));
    }
    batch.setRowCount(rows);
  }

  private static Rows toRows(Batch batch) {
    BatchSource source =
        new BatchSource() {
          private int calls;

          @Override
          public Schema schema() {
            return batch.schema();
          }

          @Override
          public boolean next() {
            return calls++ == 0;
          }

          @Override
          public Batch batch() {
            return batch;
          }

          @Override
          public void close() {}
        };
    return Rows.read(allocator -> new BatchArrowReader(source, allocator));
  }
}
