package dev.javelin.format.internal.blob;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.blob.Descriptors.Descriptor;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.schema.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a field that holds blobs: first its descriptors, then the bytes of just those rows. */
final class BlobFieldReader implements FieldReader {
  /** A blob up to this size travels inside its reference, which saves a request for each. */
  private static final int MAX_CARRIED_BYTES = 64 << 10;

  private static final int MAX_ROWS_AHEAD = 8192;
  private static final int READ_AHEAD_BYTES = 4 << 20;
  private static final byte[] NO_HEAD = {};
  private static final byte[] BYTES_TAG = {BlobReferences.BYTES};

  private final Field field;
  private final FieldReader stored;
  private final BlobFiles files;
  private final BlobLoader loader;
  private final boolean hollow;

  /** The rows from {@link #firstHeld} on, which were read to size them. */
  private final Column held;

  private int firstHeld;

  /** On a remote store, the rows of a scan from {@link #firstAhead} on, with their bytes. */
  private final Column ahead;

  private int firstAhead;
  private int scanStart;
  private int scanEnd;

  BlobFieldReader(Field field, FieldReader stored, BlobFiles files) {
    this.field = field;
    this.stored = stored;
    this.files = files;
    this.loader = new BlobLoader(files);
    this.hollow = Blobs.isHollow(field);
    this.ahead = Columns.create(field);
    this.held = Columns.create(Descriptors.replaceBlobs(field));
  }

  @Override
  public void read(int firstRow, int count, Column out) {
    if (!files.isRemote() || firstRow < scanStart || firstRow + count > scanEnd) {
      load(firstRow, count, out);
      return;
    }
    int end = firstRow + count;
    for (int row = firstRow, step; row < end; row += step) {
      if (row < firstAhead || row >= firstAhead + ahead.size()) {
        int rows = rowsWithin(row, Math.min(scanEnd - row, MAX_ROWS_AHEAD), READ_AHEAD_BYTES);
        if (rows <= end - row) {
          load(row, end - row, out);
          return;
        }
        ahead.clear();
        firstAhead = row;
        load(row, rows, ahead);
      }
      step = Math.min(end, firstAhead + ahead.size()) - row;
      out.append(ahead, row - firstAhead, step);
    }
  }

  private void load(int firstRow, int count, Column out) {
    if (!holds(firstRow, count)) {
      hold(firstRow, count);
    }
    BlobColumns.convert(field, held, firstRow - firstHeld, count, out, this::loadBlobs);
  }

  @Override
  public void read(int[] rows, int from, int count, Column out) {
    BlobColumns.convert(field, pick(rows, from, count), 0, count, out, this::loadBlobs);
  }

  private Column pick(int[] rows, int from, int count) {
    Column picked = held.newEmpty();
    if (count > 0 && holds(rows[from], rows[from + count - 1] - rows[from] + 1)) {
      for (int i = from; i < from + count; i++) {
        picked.append(held, rows[i] - firstHeld, 1);
      }
    } else {
      stored.read(rows, from, count, picked);
    }
    return picked;
  }

  @Override
  public int rowsWithin(int firstRow, int maxRows, long maxBytes) {
    boolean fresh = !holds(firstRow, 1);
    if (fresh) {
      hold(firstRow, stored.rowsWithin(firstRow, maxRows, maxBytes));
    }
    int first = firstRow - firstHeld;
    int available = Math.min(maxRows, held.size() - first);
    int rows = fitting(held, first, available, maxBytes);
    if (fresh || rows < available || available == maxRows) {
      return Math.max(1, rows);
    }
    held.clear();
    return rowsWithin(firstRow, maxRows, maxBytes);
  }

  @Override
  public int rowsWithin(int[] rows, int from, int count, long maxBytes) {
    int candidates = stored.rowsWithin(rows, from, count, maxBytes);
    Column picked = pick(rows, from, candidates);
    return Math.max(1, fitting(picked, 0, candidates, maxBytes));
  }

  private int fitting(Column descriptors, int first, int count, long maxBytes) {
    long bytes = 0;
    for (int rows = 0; rows < count; rows++) {
      bytes += descriptors.byteSize(first + rows, 1);
      bytes += BlobColumns.sum(field, descriptors, first + rows, this::loadedSize);
      if (bytes > maxBytes) {
        return rows;
      }
    }
    return count;
  }

  @Override
  public void willScan(int firstRow, int count) {
    scanStart = firstRow;
    scanEnd = firstRow + count;
    stored.willScan(firstRow, count);
  }

  @Override
  public void willTake(int[] rows, int from, int count) {
    stored.willTake(rows, from, count);
  }

  private boolean holds(int firstRow, int count) {
    return firstRow >= firstHeld && firstRow - firstHeld + count <= held.size();
  }

  private void hold(int firstRow, int count) {
    held.clear();
    firstHeld = firstRow;
    stored.read(firstRow, count, held);
  }

  private long loadedSize(Field blob, Column descriptors, int row) {
    return valueOf(blob, descriptors, row).size();
  }

  private void loadBlobs(Field blob, Column descriptors, int from, boolean[] nulls, Column out) {
    List<BlobLoader.@Nullable Value> values = new ArrayList<>(nulls.length);
    for (int i = 0; i < nulls.length; i++) {
      values.add(nulls[i] ? null : valueOf(blob, descriptors, from + i));
    }
    try {
      loader.load(values, (BinaryColumn) out);
    } catch (CorruptDataException e) {
      throw new CorruptDataException(
          "Cannot read a blob of column '" + field.name() + "'. " + e.getMessage(),
          e,
          e.file().orElse(null),
          field.name());
    }
  }

  private BlobLoader.Value valueOf(Field blob, Column descriptors, int row) {
    if (hollow) {
      return new BlobLoader.Value(NO_HEAD, null);
    }
    Descriptor descriptor = Descriptors.get((StructColumn) descriptors, row);
    if (BlobViews.wantsDescriptors(blob)) {
      return new BlobLoader.Value(BlobViews.encode(descriptor), null);
    }
    if (!BlobReferences.isMarked(blob)) {
      return new BlobLoader.Value(NO_HEAD, files.locate(descriptor));
    }
    if (descriptor.kind() == Descriptors.EXTERNAL) {
      return new BlobLoader.Value(BlobReferences.toExternal(descriptor), null);
    }
    BlobRange range = files.locate(descriptor);
    return range.size() <= MAX_CARRIED_BYTES
        ? new BlobLoader.Value(BYTES_TAG, range)
        : new BlobLoader.Value(BlobReferences.toRange(range), null);
  }
}
