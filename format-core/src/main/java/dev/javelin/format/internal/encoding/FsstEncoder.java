package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/**
 * Replaces substrings of 1 to 8 bytes by one-byte codes, in the form that {@link FsstDecoder}
 * reads. {@link FsstTrainer} picks the symbols.
 *
 * <p>The longest symbol at a position is found with two look-ups: a hash of the first three bytes
 * leads to the only longer symbol that starts with them, and a table of all byte pairs gives the
 * shorter one to fall back on. Both yield a <em>match</em>: the code in bits 0 to 7, bit 8 if the
 * byte must be escaped, and the bytes covered from bit 12.
 */
public final class FsstEncoder {
  /** The stored size of a symbol table. */
  public static final int TABLE_BYTES = 8 + 256 * 8 + 256;

  static final int MAX_SYMBOLS = 255;
  static final int ESCAPED = 1 << 8;
  static final int LENGTH_SHIFT = 12;

  private static final int HASH_BITS = 11;
  private static final char ESCAPE = 1 << LENGTH_SHIFT | ESCAPED | 255;
  private static final long HEADER = 0x46535354L << 32 | 1 << 24; // "FSST", and switched on.

  private final long[] symbols = new long[MAX_SYMBOLS];
  private final byte[] lengths = new byte[MAX_SYMBOLS];
  private int size;

  private final char[] byByte = new char[1 << 8];
  private final char[] byPair = new char[1 << 16];

  /** Two words a bucket: the symbol, then its match above a byte with its count of unused bits. */
  private final long[] byPrefix = new long[2 << HASH_BITS];

  private final ByteSink padded = new ByteSink();

  void clear() {
    size = 0;
    Arrays.fill(byPrefix, 0);
    byPrefix[0] = 1; // An empty bucket holds a symbol that does not hash to it.
  }

  /** Adds a symbol unless its bucket is taken. Call {@link #index} after the last. */
  void add(long symbol, int length) {
    if (length > 2) {
      int bucket = bucket(symbol);
      if (byPrefix[bucket + 1] != 0) {
        return;
      }
      byPrefix[bucket] = symbol;
      byPrefix[bucket + 1] = (long) (length << LENGTH_SHIFT | size) << 8 | (64 - 8 * length);
    }
    symbols[size] = symbol;
    lengths[size++] = (byte) length;
  }

  void index() {
    Arrays.fill(byByte, ESCAPE);
    indexSymbols(1, byByte);
    for (int second = 0; second < 256; second++) {
      System.arraycopy(byByte, 0, byPair, second << 8, 256);
    }
    indexSymbols(2, byPair);
  }

  private void indexSymbols(int length, char[] table) {
    for (int code = 0; code < size; code++) {
      if (lengths[code] == length) {
        table[(int) symbols[code]] = (char) (length << LENGTH_SHIFT | code);
      }
    }
  }

  int size() {
    return size;
  }

  long symbol(int code) {
    return symbols[code];
  }

  int length(int code) {
    return lengths[code];
  }

  /** The symbol table as it is stored. */
  public byte[] table() {
    byte[] table = new byte[TABLE_BYTES];
    LittleEndian.putLong(table, 0, HEADER | size);
    for (int code = 0; code < size; code++) {
      LittleEndian.putLong(table, 8 + code * 8, symbols[code]);
    }
    System.arraycopy(lengths, 0, table, 8 + size * 8, size);
    return table;
  }

  /**
   * Appends values {@code from} to {@code from + count} of {@code in}, and sets {@code ends[i + 1]}
   * to the size of {@code out} after the i-th of them.
   */
  public void encode(byte[] in, int[] offsets, int from, int count, ByteSink out, int[] ends) {
    ends[0] = out.size();
    int i = 0;
    for (; i + 1 < count && offsets[from + i + 2] <= in.length - 8; i += 2) {
      int at = from + i;
      ends[i + 1] = encodeTwo(in, offsets[at], offsets[at + 1], offsets[at + 2], out);
      ends[i + 2] = out.size();
    }
    for (; i < count; i++) {
      // Matching reads whole words, which could run past the array's end.
      int length = offsets[from + i + 1] - offsets[from + i];
      padded.clear().put(in, offsets[from + i], length);
      padded.putLong(0);
      byte[] array = out.reserve(2L * length + 2);
      out.setSize(encodeRange(padded.array(), 0, length, array, out.size()));
      ends[i + 1] = out.size();
    }
  }

  /**
   * Encodes two neighbours in step and returns where the first ends. Each match waits for the one
   * before it, so a second value keeps the processor busy meanwhile.
   */
  private int encodeTwo(byte[] in, int start, int middle, int end, ByteSink sink) {
    byte[] out = sink.reserve(2L * (end - start) + 4);
    char[] pairs = byPair;
    long[] prefixes = byPrefix;
    int secondStart = sink.size() + 2 * (middle - start) + 2;
    int first = start;
    int second = middle;
    int firstOut = sink.size();
    int secondOut = secondStart;
    while (first <= middle - 8 && second <= end - 8) {
      long firstWord = LittleEndian.getLong(in, first);
      long secondWord = LittleEndian.getLong(in, second);
      int firstMatch = longest(pairs, prefixes, firstWord);
      int secondMatch = longest(pairs, prefixes, secondWord);
      firstOut = emit(firstMatch, firstWord, out, firstOut);
      secondOut = emit(secondMatch, secondWord, out, secondOut);
      first += firstMatch >>> LENGTH_SHIFT;
      second += secondMatch >>> LENGTH_SHIFT;
    }
    firstOut = encodeRange(in, first, middle, out, firstOut);
    System.arraycopy(out, secondStart, out, firstOut, secondOut - secondStart);
    sink.setSize(encodeRange(in, second, end, out, firstOut + secondOut - secondStart));
    return firstOut;
  }

  private int encodeRange(byte[] in, int start, int end, byte[] out, int position) {
    char[] pairs = byPair;
    long[] prefixes = byPrefix;
    int at = start;
    int outAt = position;
    while (at <= end - 8) {
      long word = LittleEndian.getLong(in, at);
      int match = longest(pairs, prefixes, word);
      outAt = emit(match, word, out, outAt);
      at += match >>> LENGTH_SHIFT;
    }
    while (end - at > 1) {
      long word = LittleEndian.getLong(in, at);
      int match = longest(pairs, prefixes, word, end - at);
      outAt = emit(match, word, out, outAt);
      at += match >>> LENGTH_SHIFT;
    }
    return at < end ? emit(byByte[in[at] & 0xff], in[at], out, outAt) : outAt;
  }

  /** The longest symbol that starts {@code word} and is no longer than {@code remaining}. */
  int match(long word, int remaining) {
    return remaining > 1 ? longest(byPair, byPrefix, word, remaining) : byByte[(int) word & 0xff];
  }

  private static int longest(char[] pairs, long[] prefixes, long word) {
    int bucket = bucket(word);
    int entry = (int) prefixes[bucket + 1];
    int longer = entry >>> 8;
    int shorter = pairs[(int) word & 0xffff];
    return (word ^ prefixes[bucket]) << entry == 0 ? longer : shorter;
  }

  private static int longest(char[] pairs, long[] prefixes, long word, int remaining) {
    int match = longest(pairs, prefixes, word);
    int shorter = pairs[(int) word & 0xffff];
    return match >>> LENGTH_SHIFT <= remaining ? match : shorter;
  }

  private static int emit(int match, long word, byte[] out, int position) {
    out[position] = (byte) match;
    if ((match & ESCAPED) == 0) {
      return position + 1;
    }
    out[position + 1] = (byte) word;
    return position + 2;
  }

  private static int bucket(long word) {
    return (((int) word * (0x9E3779 << 8)) >>> (32 - HASH_BITS)) << 1;
  }
}
