package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Numbers distinct byte strings in the order that they first appear. */
final class ValueDictionary {
  /** A reader loads a page's whole dictionary to fetch one row, so chosen ones stay below this. */
  static final int MAX_DISCOVERED_ENTRIES = 100_000;

  /** What a dictionary's own buffer and metadata add to a page. */
  static final int OVERHEAD_BYTES = 96;

  /** The values to encode between two looks at the size. */
  static final int BLOCK = 1024;

  private static final int SUMMARY_BYTES = 16;
  private static final int NEAR_NUMBERS = 1 << 14;
  private static final long MIX = 0x9E3779B97F4A7C15L;

  private final BinaryColumn values = new BinaryColumn();

  /** Keys plus one, by open addressing. */
  private int[] slots = new int[1 << 8];

  /** Cuts a hash down to its first slot. */
  private int shift = 32 - 8;

  /** Three words a key: first and last 8 bytes, then hash and length. Short values need no more. */
  private long[] summaries = new long[3 * 16];

  /** Keys plus one of the numbers from {@code nearStart} on, whose high word is the same. */
  private int[] nearKeys = {};

  private long nearStart;
  private long nearTail;

  /**
   * The dictionary of plain rows, whose keys it puts in {@code keys}; or null unless each value
   * occurs {@code repeats} times on average and the dictionary saves space.
   */
  static @Nullable ValueDictionary discover(
      BinaryColumn rows, int from, int count, int repeats, EncodingHints hints, int[] keys) {
    if (!isLikely(rows, from, count, repeats, hints)) {
      return null;
    }
    ValueDictionary dictionary = of(rows, from, count, maxEntries(count, repeats, hints), keys);
    if (dictionary == null) {
      return null;
    }
    long encoded =
        dictionary.values.byteSize(0, dictionary.size())
            + (long) count * keyBits(dictionary.size()) / 8
            + OVERHEAD_BYTES;
    return encoded < rows.byteSize(from, count) * hints.dictionaryRatio(0.8) ? dictionary : null;
  }

  /** Whether a sample gives {@link #discover} a chance. */
  static boolean isLikely(
      BinaryColumn rows, int from, int count, int repeats, EncodingHints hints) {
    int limit = maxEntries(count, repeats, hints);
    return Cardinality.estimate(rows, from, count) <= limit + limit / 8;
  }

  private static int maxEntries(int count, int repeats, EncodingHints hints) {
    return Math.min(MAX_DISCOVERED_ENTRIES, count / Math.max(repeats, hints.divisor()));
  }

  /** The dictionary of plain rows, or null once it has more than {@code limit} entries. */
  static @Nullable ValueDictionary of(
      BinaryColumn rows, int from, int count, int limit, int[] keys) {
    ValueDictionary dictionary = new ValueDictionary();
    int[] block = new int[Math.min(count, BLOCK)];
    for (int done = 0; done < count; done += block.length) {
      int length = Math.min(block.length, count - done);
      dictionary.encode(rows, from + done, length, block);
      System.arraycopy(block, 0, keys, done, length);
      if (dictionary.size() > limit) {
        return null;
      }
    }
    return dictionary;
  }

  static int keyBits(long entries) {
    return 64 - Long.numberOfLeadingZeros(Math.max(0, entries - 1));
  }

  int size() {
    return values.size();
  }

  long bytes() {
    return values.offsets()[values.size()];
  }

  /** The entries by key. Later entries are appended to the same column. */
  BinaryColumn values() {
    return values;
  }

  /** The entries, of which there is at least one so that nulls have a key. */
  BinaryColumn valuesOrBlank() {
    if (values.size() == 0) {
      keyOf(new byte[0], 0, 0);
    }
    return values;
  }

  /** Puts the keys of plain rows in {@code keys}, 0 for a null, and returns the rows' bytes. */
  long encode(BinaryColumn rows, int from, int count, int[] keys) {
    int[] offsets = rows.offsets();
    byte[] bytes = rows.bytes();
    if (!rows.mayHaveNulls()) {
      encode(bytes, offsets, from, count, keys);
      return (long) offsets[from + count] - offsets[from];
    }
    long total = 0;
    for (int i = 0; i < count; i++) {
      int length = offsets[from + i + 1] - offsets[from + i];
      boolean isNull = rows.isNull(from + i);
      keys[i] = isNull ? 0 : keyOf(bytes, offsets[from + i], length);
      total += isNull ? 0 : length;
    }
    return total;
  }

  private void encode(byte[] in, int[] offsets, int from, int count, int[] keys) {
    for (int i = 0; i < count; i++) {
      int start = offsets[from + i];
      int length = offsets[from + i + 1] - start;
      int key =
          length > SUMMARY_BYTES
              ? -1
              : guess(head(in, start, length), tail(in, start, length), length);
      keys[i] = key >= 0 ? key : keyOf(in, start, length);
    }
  }

  /** Puts the keys of values {@code from} up to {@code to} at the same places in {@code keys}. */
  void encode(FixedSlice rows, int from, int to, int[] keys) {
    byte[] in = rows.data();
    int width = rows.width();
    int start = rows.at(from);
    boolean numbers = width == Integer.BYTES || width == Long.BYTES || width == 2 * Long.BYTES;
    if (numbers && rows.count() >= NEAR_NUMBERS) {
      encodeNumbers(in, start, width, from, to, keys);
      return;
    }
    for (int i = from; i < to; i++) {
      int key =
          width > SUMMARY_BYTES ? -1 : guess(head(in, start, width), tail(in, start, width), width);
      keys[i] = key >= 0 ? key : keyOf(in, start, width);
      start += width;
    }
  }

  /** Numbers that repeat mostly lie close together, so those near the first need no hashing. */
  private void encodeNumbers(byte[] in, int offset, int width, int from, int to, int[] keys) {
    if (nearKeys.length == 0) {
      nearKeys = new int[NEAR_NUMBERS];
      nearStart = lowWord(in, offset, width) - NEAR_NUMBERS / 2;
      nearTail = tail(in, offset, width);
    }
    int[] near = nearKeys;
    for (int i = from, start = offset; i < to; i++, start += width) {
      long distance = lowWord(in, start, width) - nearStart;
      long tail = tail(in, start, width);
      int key;
      if (((distance & -NEAR_NUMBERS) | (tail ^ nearTail)) == 0) {
        key = near[(int) distance] - 1;
        if (key < 0) {
          key = keyOf(in, start, width);
          near[(int) distance] = key + 1;
        }
      } else {
        key = guess(head(in, start, width), tail, width);
      }
      keys[i] = key >= 0 ? key : keyOf(in, start, width);
    }
  }

  private static long lowWord(byte[] in, int start, int width) {
    return width == Integer.BYTES
        ? LittleEndian.getInt(in, start)
        : LittleEndian.getLong(in, start);
  }

  /** The key of a short value if it is in its first slot, as most repeats are, and otherwise -1. */
  private int guess(long head, long tail, int length) {
    int hash = hash((head + length) * MIX, tail);
    int key = slots[hash >>> shift] - 1;
    return key >= 0 && matches(key, head, tail, (long) hash << 32 | length) ? key : -1;
  }

  int keyOf(byte[] in, int start, int length) {
    long head = head(in, start, length);
    long tail = tail(in, start, length);
    long mixed = (head + length) * MIX;
    for (int at = 8; at < length - 8; at += 8) {
      mixed = (Long.rotateLeft(mixed, 29) ^ LittleEndian.getLong(in, start + at)) * MIX;
    }
    int hash = hash(mixed, tail);
    long tag = (long) hash << 32 | length;
    for (int slot = hash >>> shift; ; slot = (slot + 1) & (slots.length - 1)) {
      int key = slots[slot] - 1;
      if (key < 0) {
        values.appendValue(in, start, length);
        return register(slot, head, tail, tag);
      }
      if (matches(key, head, tail, tag) && sameMiddle(key, in, start, length)) {
        return key;
      }
    }
  }

  private static int hash(long mixed, long tail) {
    return (int) (((Long.rotateLeft(mixed, 29) ^ tail) * MIX) >>> 32);
  }

  private boolean matches(int key, long head, long tail, long tag) {
    int at = 3 * key;
    return ((summaries[at] ^ head) | (summaries[at + 1] ^ tail) | (summaries[at + 2] ^ tag)) == 0;
  }

  private static long tail(byte[] in, int start, int length) {
    return length > 8 ? LittleEndian.getLong(in, start + length - 8) : 0;
  }

  /** The first 8 bytes of a value, padded with zeros. */
  static long head(byte[] in, int start, int length) {
    if (start > in.length - 8) {
      return LittleEndian.getUnsigned(in, start, length);
    }
    int halfBits = 4 * Math.min(length, 8); // Two shifts, as one of 64 bits would do nothing.
    return LittleEndian.getLong(in, start) & ~(-1L << halfBits << halfBits);
  }

  private boolean sameMiddle(int key, byte[] in, int start, int length) {
    byte[] own = values.bytes();
    int ownStart = values.start(key);
    long difference = 0;
    for (int at = 8; at < length - 8; at += 8) {
      difference |= LittleEndian.getLong(own, ownStart + at) ^ LittleEndian.getLong(in, start + at);
    }
    return difference == 0;
  }

  private int register(int slot, long head, long tail, long tag) {
    int key = values.size() - 1;
    if (3 * key == summaries.length) {
      summaries = Arrays.copyOf(summaries, 3 * (key + key / 2));
    }
    summaries[3 * key] = head;
    summaries[3 * key + 1] = tail;
    summaries[3 * key + 2] = tag;
    slots[slot] = key + 1;
    // A collision costs a mispredicted branch on every repeat, so small tables stay sparse.
    if (key >= slots.length / (slots.length < 8192 ? 16 : 2)) {
      rehash();
    }
    return key;
  }

  private void rehash() {
    slots = new int[slots.length * 2];
    shift--;
    for (int key = 0; key < values.size(); key++) {
      int slot = (int) (summaries[3 * key + 2] >>> 32) >>> shift;
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = key + 1;
    }
  }
}
