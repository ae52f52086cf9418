package dev.javelin.format.internal.change;

import dev.javelin.format.internal.blob.BlobReferences;
import dev.javelin.format.internal.blob.Blobs;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.FragmentWriter;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** Writes a fragment's assigned columns again: new values where given, and old ones in between. */
public final class ColumnRewriter implements FragmentUpdater {
  private static final long MERGED_BYTES = 1 << 20;

  private final int physicalRows;
  private final FragmentWriter writer;
  private final StoredRows stored;
  private final Batch old;
  private final Batch merged;

  /** Old blobs travel as references and new ones perhaps as bytes, which one column cannot mix. */
  private final boolean hasBlobs;

  private long mergedBytes;
  private int oldFirstRow;
  private int nextRow;

  ColumnRewriter(UpdateContext context, Fragment fragment) {
    this(
        context.assigned(),
        fragment,
        context.columnWriter(),
        columns -> context.storedRows(fragment, columns));
  }

  /** {@code writer} makes one file, and {@code open} reads some of the fragment's columns. */
  public ColumnRewriter(
      Schema columns, Fragment fragment, FragmentWriter writer, Function<Schema, StoredRows> open) {
    Schema references = BlobReferences.mark(columns);
    physicalRows = fragment.physicalRows();
    this.writer = writer;
    stored = open.apply(references);
    old = new Batch(references);
    merged = new Batch(columns);
    hasBlobs = Blobs.contains(columns);
  }

  @Override
  public void add(int[] rows, Batch values, int from, int count) {
    for (int start = from, end = from; start < from + count; start = end) {
      while (end < from + count && rows[end] - rows[start] == end - start) {
        end++;
      }
      keepUpTo(rows[start]);
      emit(values, start, end - start);
    }
  }

  @Override
  public FragmentChange finish(FragmentChange change, RoaringBitmap rows) {
    return change.rewriteColumns(finish().files().get(0), rows);
  }

  /** Writes the columns with no new value, and leaves no file if that fails. */
  public Fragment copyAll() {
    try {
      return finish();
    } catch (RuntimeException e) {
      abort();
      throw e;
    }
  }

  /** Keeps the remaining rows as they are, and returns the file as a fragment of its own. */
  private Fragment finish() {
    keepUpTo(physicalRows);
    flush();
    stored.close();
    return writer.finish().get(0);
  }

  @Override
  public void abort() {
    writer.abort();
    stored.close();
  }

  @Override
  public UpdateMode mode() {
    return UpdateMode.COLUMNS;
  }

  private void keepUpTo(int endRow) {
    while (nextRow < endRow) {
      if (nextRow >= oldFirstRow + old.rowCount()) {
        oldFirstRow = nextRow;
        stored.read(nextRow, old);
      }
      emit(old, nextRow - oldFirstRow, Math.min(endRow, oldFirstRow + old.rowCount()) - nextRow);
    }
  }

  /** Gathers short runs, since each call of the writer has a cost of its own. */
  private void emit(Batch source, int from, int count) {
    nextRow += count;
    if (hasBlobs || (source == old && count == old.rowCount() && merged.rowCount() == 0)) {
      writer.write(source, from, count);
      return;
    }
    merged.append(source, from, count);
    mergedBytes += source.byteSize(from, count);
    if (mergedBytes >= MERGED_BYTES) {
      flush();
    }
  }

  private void flush() {
    if (merged.rowCount() > 0) {
      writer.write(merged);
    }
    merged.clear();
    mergedBytes = 0;
  }
}
