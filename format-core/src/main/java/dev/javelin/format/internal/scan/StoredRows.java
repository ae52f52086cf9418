package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.file.ReadPlan;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskIo;
import java.util.Arrays;

/**
 * One fragment's rows by physical offset, for those who rewrite it: overlays are applied, but
 * deletions are not. Each read replaces a batch's content with as many rows as make one batch.
 */
public final class StoredRows implements AutoCloseable {
  private final FragmentFiles files;
  private final ColumnGroup columns;
  private final Schema table;
  private boolean scanning;

  public StoredRows(
      TaskIo io, FileLocator locator, Fragment fragment, Schema table, Schema projection) {
    this.table = table;
    files = FragmentFiles.reading(projection.ids(), io, locator, fragment);
    columns = new ColumnGroup(new FieldReaders(files, table), projection.fields());
  }

  /** Reads at least one row from {@code firstRow} on, expecting to be asked for the rest too. */
  public void read(int firstRow, Batch out) {
    int rowsLeft = files.fragment().physicalRows() - firstRow;
    if (!scanning) {
      columns.expect(new ReadPlan.Rows(firstRow, firstRow + rowsLeft - 1, rowsLeft));
      columns.willScan(firstRow, firstRow + rowsLeft - 1);
      scanning = true;
    }
    int[] rows = new int[Math.min(rowsLeft, ScanSpec.DEFAULT_BATCH_ROWS)];
    Arrays.setAll(rows, i -> firstRow + i);
    out.clear();
    out.setRowCount(columns.read(rows, 0, rows.length, out.columns()));
  }

  /** Reads at least the first of some ascending rows. */
  public void read(int[] rows, int from, int count, Batch out) {
    int wanted = Math.min(count, ScanSpec.DEFAULT_BATCH_ROWS);
    if (files.isRemote()) {
      columns.expect(ReadPlan.Rows.of(rows, from, wanted));
    }
    columns.willTake(rows, from, wanted);
    out.clear();
    out.setRowCount(columns.read(rows, from, wanted, out.columns()));
  }

  /** About what some columns take in the base files, from metadata alone. */
  public long storedBytes(Schema wanted) {
    return StoredSize.of(files, wanted, table);
  }

  @Override
  public void close() {
    files.close();
  }
}
