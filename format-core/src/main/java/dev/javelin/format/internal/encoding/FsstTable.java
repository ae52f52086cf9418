package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/**
 * Up to 255 symbols of 1 to 8 bytes, indexed for encoding. {@link FsstTrainer} picks them.
 *
 * <p>The longest symbol at a position is found with two look-ups: a hash of the first three bytes
 * leads to the only longer symbol that starts with them, and a table of all byte pairs gives the
 * shorter one to fall back on. Both yield a <em>match</em>: the code in bits 0 to 7, bit 8 if the
 * byte must be escaped, and the bytes covered from bit 12.
 */
final class FsstTable {
  static final int MAX_SYMBOLS = 255;
  static final int ESCAPED = 1 << 8;
  static final int LENGTH_SHIFT = 12;

  private static final int HASH_BITS = 11;
  private static final char ESCAPE = 1 << LENGTH_SHIFT | ESCAPED | FsstDecoder.ESCAPE;
  private static final long HEADER = 0x46535354L << 32 | 1 << 24; // "FSST", and switched on.

  /** Matches by a position's first two bytes. */
  final char[] byPair = new char[1 << 16];

  /** Two words a bucket: the symbol and its match, which is 0 in an empty one. */
  final long[] byPrefix = new long[2 << HASH_BITS];

  private final char[] byByte = new char[1 << 8];
  private final long[] symbols = new long[MAX_SYMBOLS];
  private final byte[] lengths = new byte[MAX_SYMBOLS];
  private int size;
  private byte separator;

  /** Removes all symbols, and names the byte that no later one may hold. */
  void clear(byte separator) {
    this.separator = separator;
    size = 0;
    Arrays.fill(byPrefix, 0);
  }

  /** A byte that no match runs over, and that is always escaped. */
  byte separator() {
    return separator;
  }

  /** Adds a symbol if it can be indexed. Call {@link #index} after the last. */
  void add(long symbol, int length) {
    for (int i = 0; i < length; i++) {
      if ((byte) (symbol >>> (8 * i)) == separator) {
        return;
      }
    }
    if (length > 2) {
      int bucket = bucket(symbol);
      if (byPrefix[bucket + 1] != 0) {
        return;
      }
      byPrefix[bucket] = symbol;
      byPrefix[bucket + 1] = (long) length << LENGTH_SHIFT | size;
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

  /** The table as it is stored, which {@link FsstDecoder} describes. */
  byte[] toBytes() {
    byte[] table = new byte[FsstEncoder.TABLE_BYTES];
    LittleEndian.putLong(table, 0, HEADER | size);
    for (int code = 0; code < size; code++) {
      LittleEndian.putLong(table, 8 + code * 8, symbols[code]);
    }
    System.arraycopy(lengths, 0, table, 8 + size * 8, size);
    return table;
  }

  /** The longest symbol that starts {@code word}, found with no branch to mispredict. */
  static int match(char[] byPair, long[] byPrefix, long word) {
    int bucket = bucket(word);
    // The masks change nothing, but spare the bounds checks.
    int longer = (int) byPrefix[(bucket + 1) & (byPrefix.length - 1)];
    int equalBits = Long.numberOfTrailingZeros(word ^ byPrefix[bucket & (byPrefix.length - 1)]);
    int miss = ((equalBits << (LENGTH_SHIFT - 3)) + 0xff - longer) >> 31;
    return Math.max(byPair[(int) word & (byPair.length - 1)], longer | miss);
  }

  private static int bucket(long word) {
    return (((int) word * (0x9E3779 << 8)) >>> (32 - HASH_BITS)) << 1;
  }
}
