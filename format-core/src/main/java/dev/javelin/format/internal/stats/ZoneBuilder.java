package dev.javelin.format.internal.stats;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.util.LittleEndian;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The zones of one field: those closed as bytes, and the bounds of the one being filled. */
final class ZoneBuilder {
  /** Longer values are cut, which keeps them bounds. */
  private static final int MAX_KEY_BYTES = 32;

  private final LogicalType type;
  private final ByteArrayOutputStream closed = new ByteArrayOutputStream();
  private int nullCount;
  private boolean anyValue;

  /** Ranks; for other types, the ranks of the bounds' first 8 bytes. */
  private long low = Long.MAX_VALUE;

  private long high = Long.MIN_VALUE;
  private byte[] min = {};
  private byte[] max = {};

  ZoneBuilder(LogicalType type) {
    this.type = type;
  }

  int maxZoneBytes() {
    return 4 + (!Keys.isOrdered(type) ? 0 : 2 * (Keys.hasRank(type) ? Long.BYTES : MAX_KEY_BYTES));
  }

  /** {@code nulls} counts from 0, not from {@code from}; {@code scratch} has room for the rows. */
  void add(Column column, int from, int count, boolean @Nullable [] nulls, long[] scratch) {
    for (int i = 0; nulls != null && i < count; i++) {
      nullCount += nulls[i] ? 1 : 0;
    }
    if (Keys.hasRank(type)) {
      Keys.ranks(type.kind(), (FixedColumn) column, from, count, scratch);
      addRanks(scratch, count, nulls);
    } else if (column instanceof BinaryColumn binary && Keys.isOrdered(type)) {
      addBinaries(binary, from, count, nulls);
    } else if (Keys.isOrdered(type)) {
      byte[] key = new byte[type.byteWidth()];
      for (int i = 0; i < count; i++) {
        if (nulls == null || !nulls[i]) {
          Keys.wideKey(type.kind(), (FixedColumn) column, from + i, key);
          addKey(key, 0, key.length);
        }
      }
    }
  }

  private void addBinaries(BinaryColumn column, int from, int count, boolean @Nullable [] nulls) {
    BinaryColumn entries = column.dictionary();
    if (entries != null && entries.size() <= count) {
      boolean[] unused = new boolean[entries.size()];
      Arrays.fill(unused, true);
      int[] keys = column.keys();
      for (int i = 0; i < count; i++) {
        if (nulls == null || !nulls[i]) {
          unused[keys[from + i]] = false;
        }
      }
      addBinaries(entries, 0, unused.length, unused);
      return;
    }
    for (int i = 0; i < count; i++) {
      if (nulls == null || !nulls[i]) {
        addKey(column.bytes(), column.start(from + i), column.length(from + i));
      }
    }
  }

  private void addRanks(long[] ranks, int count, boolean @Nullable [] nulls) {
    long least = low;
    long most = high;
    for (int i = 0; i < count; i++) {
      if (nulls == null || !nulls[i]) {
        least = Math.min(least, ranks[i]);
        most = Math.max(most, ranks[i]);
      }
    }
    low = least;
    high = most;
    anyValue = least <= most;
  }

  private void addKey(byte[] bytes, int start, int length) {
    long head = head(bytes, start, length);
    if (head > low && head < high) {
      return;
    }
    // One byte more than is stored tells a cut maximum from a whole one.
    int end = start + Math.min(length, MAX_KEY_BYTES + 1);
    if (!anyValue || head < low || (head == low && compareTied(bytes, start, end, min) < 0)) {
      min = Arrays.copyOfRange(bytes, start, end);
      low = head;
    }
    if (!anyValue || head > high || (head == high && compareTied(bytes, start, end, max) > 0)) {
      max = Arrays.copyOfRange(bytes, start, end);
      high = head;
    }
    anyValue = true;
  }

  /** Compares a value with a bound whose first 8 bytes, padded with zeros, are the same. */
  private static int compareTied(byte[] bytes, int start, int end, byte[] bound) {
    int shared = Math.min(end - start, bound.length);
    for (int at = Long.BYTES; at < shared; at += Long.BYTES) {
      int word = Math.min(at, shared - Long.BYTES); // The last word overlaps the one before.
      long own = LittleEndian.getLong(bytes, start + word);
      long other = LittleEndian.getLong(bound, word);
      if (own != other) {
        return Long.compareUnsigned(Long.reverseBytes(own), Long.reverseBytes(other));
      }
    }
    return end - start - bound.length;
  }

  private static long head(byte[] bytes, int start, int length) {
    long word;
    if (start + Long.BYTES <= bytes.length) {
      word = LittleEndian.getLong(bytes, start);
      word = length >= Long.BYTES ? word : word & ((1L << (8 * length)) - 1);
    } else {
      word = LittleEndian.getUnsigned(bytes, start, length);
    }
    return Long.reverseBytes(word) ^ Long.MIN_VALUE;
  }

  void closeZone() {
    closed.write(nullCount);
    closed.write(nullCount >> Byte.SIZE);
    if (!anyValue) {
      writeKey(new byte[0]);
      writeKey(null);
    } else if (Keys.hasRank(type)) {
      writeKey(Keys.ofRank(low));
      writeKey(Keys.ofRank(high));
    } else {
      writeKey(Arrays.copyOf(min, Math.min(min.length, MAX_KEY_BYTES)));
      writeKey(
          max.length <= MAX_KEY_BYTES ? max : Keys.afterPrefix(Arrays.copyOf(max, MAX_KEY_BYTES)));
    }
    nullCount = 0;
    anyValue = false;
    low = Long.MAX_VALUE;
    high = Long.MIN_VALUE;
  }

  private void writeKey(byte @Nullable [] key) {
    closed.write(key == null ? FileStatistics.UNBOUNDED : key.length);
    if (key != null) {
      closed.writeBytes(key);
    }
  }

  int size() {
    return closed.size();
  }

  byte[] toBytes() {
    return closed.toByteArray();
  }
}
