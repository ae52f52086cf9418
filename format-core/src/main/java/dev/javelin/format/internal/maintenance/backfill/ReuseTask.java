package dev.javelin.format.internal.maintenance.backfill;

import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.internal.change.ColumnRewriter;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.isolation.RowDigest;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.scan.RowTaker;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.util.RandomId;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.internal.write.WriteSettings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gives the null rows of a fragment the values that were computed for rows with the same inputs. So
 * work survives however another writer has moved the rows, and only changed ones are computed
 * again.
 *
 * @param wanted the addresses and inputs of one fragment's null rows
 * @param computed the addresses and inputs of rows whose values could not be committed
 * @param values the column in those rows
 * @param table the columns of the wanted rows' version
 */
record ReuseTask(
    ScanTask wanted,
    ScanTask computed,
    ScanTask values,
    Schema table,
    FileVersion fileVersion,
    WriteSettings settings)
    implements Task<List<FragmentChange>> {
  private static final long NONE = -1;

  @Override
  public List<FragmentChange> run(TaskIo io) {
    try {
      return reuse(io);
    } catch (MissingFileException e) {
      return List.of(); // A cleanup has removed the old inputs.
    }
  }

  private List<FragmentChange> reuse(TaskIo io) {
    Fragment fragment = wanted.pieces().get(0).fragment();
    Map<RowDigest.Key, long[]> sourceOfKey = new HashMap<>();
    long[][] sourceOfRow = new long[fragment.physicalRows()][];
    forEachRow(
        io,
        wanted,
        (key, address) ->
            sourceOfRow[RowAddress.row(address)] =
                sourceOfKey.computeIfAbsent(key, any -> new long[] {NONE}));
    if (sourceOfKey.isEmpty()) {
      return List.of();
    }
    forEachRow(
        io,
        computed,
        (key, address) -> {
          long[] source = sourceOfKey.get(key);
          if (source != null) {
            source[0] = address;
          }
        });
    int[] rows =
        IntStream.range(0, sourceOfRow.length)
            .filter(row -> sourceOfRow[row] != null && sourceOfRow[row][0] != NONE)
            .toArray();
    long[] sources = Arrays.stream(rows).mapToLong(row -> sourceOfRow[row][0]).toArray();
    return rows.length == 0 ? List.of() : List.of(copy(io, fragment, rows, sources));
  }

  private FragmentChange copy(TaskIo io, Fragment fragment, int[] rows, long[] sources) {
    Schema column = values.spec().projection();
    ColumnRewriter writer =
        new ColumnRewriter(
            column,
            fragment,
            new FragmentWriter(
                io.store(), column, fileVersion, settings.inOneFile(), RandomId.next()),
            old -> new StoredRows(io, wanted.locator(), fragment, table, old));
    try (BatchSource taken = RowTaker.byAddress(io, values, sources)) {
      int done = 0;
      while (taken.next()) {
        int count = taken.batch().rowCount();
        writer.add(Arrays.copyOfRange(rows, done, done + count), taken.batch(), 0, count);
        done += count;
      }
      return writer.finish(FragmentChange.of(fragment), RoaringBitmap.bitmapOf(rows));
    } catch (RuntimeException e) {
      writer.abort();
      throw e;
    }
  }

  private static void forEachRow(TaskIo io, ScanTask scan, ObjLongConsumer<RowDigest.Key> action) {
    RowDigest digest = new RowDigest();
    try (ScanReader reader = new ScanReader(io, scan)) {
      while (reader.next()) {
        Batch batch = reader.batch();
        FixedColumn addresses = (FixedColumn) batch.column(0);
        List<Column> inputs = batch.columns().subList(1, batch.columns().size());
        for (int row = 0; row < batch.rowCount(); row++) {
          action.accept(digest.keyOf(inputs, row), addresses.getLong(row));
        }
      }
    }
  }
}
