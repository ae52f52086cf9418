package dev.javelin.format.internal.column;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Byte strings, in one of two states. Plain: row {@code i} is {@code data[offsets[i]]} up to {@code
 * offsets[i + 1]}. Encoded: each row is a key into a shared dictionary, a plain column that nobody
 * changes any more. {@link #bytes}, {@link #start} and {@link #length} work in both; the column
 * turns plain by itself when it is given a value from anywhere else.
 */
public final class BinaryColumn extends Column {
  private static final int SHORT_VALUE_BYTES = 4 * Long.BYTES;

  /** Bounds the room that is reserved on the chance that every value is the longest. */
  private static final int MAX_EXPANDED_ROWS = 1 << 16;

  private int[] offsets = {0};
  private byte[] data = {};
  private int[] keys = {};
  private @Nullable BinaryColumn dictionary;

  /** The array that holds every row's bytes. */
  public byte[] bytes() {
    return dictionary == null ? data : dictionary.data;
  }

  public int start(int row) {
    return dictionary == null ? offsets[row] : dictionary.offsets[keys[row]];
  }

  public int length(int row) {
    return dictionary == null ? offsets[row + 1] - offsets[row] : dictionary.length(keys[row]);
  }

  /** A copy of one value. */
  public byte[] get(int row) {
    return Arrays.copyOfRange(bytes(), start(row), start(row) + length(row));
  }

  /** The dictionary, if the column is encoded. Its own null flags do not count. */
  public @Nullable BinaryColumn dictionary() {
    return dictionary;
  }

  /** The keys of an encoded column; each is valid, under a null too. */
  public int[] keys() {
    return keys;
  }

  /** The offsets into {@link #bytes}. Makes the column plain, so call it before that. */
  public int[] offsets() {
    flatten();
    return offsets;
  }

  /**
   * Makes the column plain, with room for more rows and bytes. The caller fills {@link #bytes} from
   * {@code offsets()[size()]} on, sets each new row's end offset, and calls {@link #advance}.
   */
  public void reserve(int rows, long byteCount) {
    flatten();
    if (size + (long) rows >= offsets.length) {
      offsets = Arrays.copyOf(offsets, Capacity.grow(offsets.length, size + 1L + rows));
    }
    if (offsets[size] + byteCount > data.length) {
      data = Arrays.copyOf(data, Capacity.grow(data.length, offsets[size] + byteCount));
    }
  }

  /** Counts rows that were filled in after {@link #reserve}. */
  public void advance(int rows) {
    size += rows;
  }

  /** Adds one value for the caller to fill, and returns where it starts in {@link #bytes}. */
  public int extend(int length) {
    reserve(1, length);
    int start = offsets[size];
    offsets[++size] = start + length;
    return start;
  }

  public void appendValue(byte[] value, int offset, int length) {
    int start = extend(length);
    System.arraycopy(value, offset, data, start, length);
  }

  public void appendValue(byte[] value) {
    appendValue(value, 0, value.length);
  }

  /** Appends entries of a plain dictionary, staying encoded if it is the only one so far. */
  public void appendKeys(BinaryColumn values, int[] newKeys, int from, int count) {
    if (count == 0) {
      return;
    }
    if (adopt(values)) {
      int start = extendKeys(count);
      System.arraycopy(newKeys, from, keys, start, count);
    } else {
      copyRows(values, newKeys, null, from, count);
    }
  }

  /** Clears the column, and gives up the array of its values. */
  public void clearAndRelease() {
    clear();
    data = new byte[0];
  }

  /** Replaces keys by their values. */
  public void flatten() {
    BinaryColumn values = dictionary;
    if (values != null) {
      int rows = size;
      dictionary = null;
      size = 0;
      if (!expandShortValues(values, rows)) {
        copyRows(values, keys, this, 0, rows);
      }
    }
  }

  /**
   * Expands keys into a small dictionary of short values, or returns false. Each value is stored as
   * whole words, whose excess the next overwrites: a copy of a fixed length needs no call and no
   * branch.
   */
  private boolean expandShortValues(BinaryColumn values, int rows) {
    if (values.size > rows / 4 || rows > MAX_EXPANDED_ROWS) {
      return false;
    }
    int[] lengths = new int[values.size];
    Arrays.setAll(lengths, values::length);
    int longest = Arrays.stream(lengths).max().orElse(0);
    if (longest > SHORT_VALUE_BYTES) {
      return false;
    }
    byte[] padded = new byte[lengths.length * SHORT_VALUE_BYTES];
    for (int key = 0; key < lengths.length; key++) {
      System.arraycopy(
          values.bytes(), values.start(key), padded, key * SHORT_VALUE_BYTES, lengths[key]);
    }
    long[] words = new long[padded.length / Long.BYTES];
    LittleEndian.wrap(padded, 0, padded.length).asLongBuffer().get(words);
    reserve(rows, (long) rows * longest + SHORT_VALUE_BYTES);
    byte[] out = data;
    int[] ends = offsets;
    int end = 0;
    for (int row = 0; row < rows; row++) {
      int key = keys[row];
      LittleEndian.putLong(out, end, words[4 * key]);
      if (longest > Long.BYTES) {
        LittleEndian.putLong(out, end + 8, words[4 * key + 1]);
        LittleEndian.putLong(out, end + 16, words[4 * key + 2]);
        LittleEndian.putLong(out, end + 24, words[4 * key + 3]);
      }
      end += lengths[key];
      ends[row + 1] = end;
    }
    size = rows;
    return true;
  }

  @Override
  public void appendBlanks(int count) {
    if (count > 0) {
      reserve(count, 0);
      Arrays.fill(offsets, size + 1, size + 1 + count, offsets[size]);
      size += count;
    }
  }

  @Override
  void appendBeneathNulls(int count) {
    if (dictionary == null) {
      appendBlanks(count);
    } else {
      int start = extendKeys(count);
      Arrays.fill(keys, start, size, 0);
    }
  }

  @Override
  public BinaryColumn newEmpty() {
    return new BinaryColumn();
  }

  @Override
  public long byteSize(int from, int count) {
    long total = (long) Integer.BYTES * count;
    if (dictionary == null) {
      return total + offsets[from + count] - offsets[from];
    }
    int[] starts = dictionary.offsets;
    boolean anyNull = mayHaveNulls();
    for (int row = from; row < from + count; row++) {
      int key = keys[row];
      total += anyNull && isNull(row) ? 0 : starts[key + 1] - starts[key];
    }
    return total;
  }

  @Override
  long retainedValueBytes() {
    return data.length + (long) Integer.BYTES * (offsets.length + keys.length);
  }

  @Override
  void appendValues(Column source, int from, int count) {
    BinaryColumn other = (BinaryColumn) source;
    if (other.dictionary != null) {
      if (adopt(other.dictionary)) {
        appendKeys(other.dictionary, other.keys, from, count);
      } else {
        copyRows(other.dictionary, other.keys, other, from, count);
      }
      return;
    }
    int first = other.offsets[from];
    int byteCount = other.offsets[from + count] - first;
    reserve(count, byteCount);
    int shift = offsets[size] - first;
    System.arraycopy(other.data, first, data, offsets[size], byteCount);
    for (int i = 1; i <= count; i++) {
      offsets[size + i] = other.offsets[from + i] + shift;
    }
    size += count;
  }

  @Override
  void gatherValues(Column source, int[] rows, int from, int count) {
    BinaryColumn other = (BinaryColumn) source;
    if (other.dictionary != null && adopt(other.dictionary)) {
      int start = extendKeys(count);
      for (int i = 0; i < count; i++) {
        keys[start + i] = other.keys[rows[from + i]];
      }
    } else if (other.dictionary != null && other.mayHaveNulls()) {
      for (int i = from; i < from + count; i++) {
        appendValues(other, rows[i], 1);
      }
    } else {
      copyRows(other, rows, null, from, count);
    }
  }

  @Override
  void truncateValues(int newSize) {
    if (newSize == 0) {
      dictionary = null;
    }
  }

  private boolean adopt(BinaryColumn values) {
    if (size == 0) {
      dictionary = values;
    }
    return dictionary == values;
  }

  private int extendKeys(int count) {
    if (size + (long) count > keys.length) {
      keys = Arrays.copyOf(keys, Capacity.grow(keys.length, size + (long) count));
    }
    size += count;
    return size - count;
  }

  /**
   * @param owner the column whose keys {@code rows} are. Its nulls stay empty, as {@link #byteSize}
   *     counts them: the key under a null may be that of a long value.
   */
  private void copyRows(
      BinaryColumn source, int[] rows, @Nullable Column owner, int from, int count) {
    long byteCount = 0;
    for (int i = from; i < from + count; i++) {
      byteCount += owner != null && owner.isNull(i) ? 0 : source.length(rows[i]);
    }
    reserve(count, byteCount);
    byte[] in = source.bytes();
    int end = offsets[size];
    for (int i = from; i < from + count; i++) {
      int length = owner != null && owner.isNull(i) ? 0 : source.length(rows[i]);
      System.arraycopy(in, source.start(rows[i]), data, end, length);
      end += length;
      offsets[++size] = end;
    }
  }
}
