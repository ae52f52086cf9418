package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.util.LittleEndian;

/**
 * Expands FSST codes. Immutable.
 *
 * <p>A symbol table starts with a 64-bit word: "FSST" in the high half, the number of symbols in
 * the low byte, and bit 24 set unless the values were stored as they are. Eight bytes for each
 * symbol follow, then one length byte for each. In a value, code 255 is followed by a literal byte
 * and any other code stands for its symbol.
 */
public final class FsstDecoder {
  /** The most bytes that one code expands to. */
  public static final int MAX_EXPANSION = 8;

  static final int ESCAPE = 255;

  private static final int MAGIC = 0x46535354;

  private final long[] symbols = new long[256];
  private final int[] lengths = new int[256];
  private final boolean compressed;

  /** Parses a stored symbol table. */
  public FsstDecoder(byte[] table) {
    if (table.length < 8 || LittleEndian.getInt(table, 4) != MAGIC) {
      throw new CorruptDataException("the FSST symbol table has no valid header");
    }
    compressed = (table[3] & 1) != 0;
    int count = compressed ? table[0] & 0xff : 0;
    if (table.length < 8 + count * 9) {
      throw new CorruptDataException("the FSST symbol table is cut short");
    }
    for (int code = 0; code < count; code++) {
      symbols[code] = LittleEndian.getLong(table, 8 + code * 8);
      lengths[code] = table[8 + count * 8 + code];
      if (lengths[code] < 0 || lengths[code] > MAX_EXPANSION) {
        throw new CorruptDataException("an FSST symbol has length " + lengths[code]);
      }
    }
  }

  /** Whether values hold codes. If not, they are their own bytes. */
  boolean isCompressed() {
    return compressed;
  }

  /**
   * Expands {@code in[from, to)} and returns the position after the last byte produced. Symbols are
   * stored as whole words, so {@code out} needs {@link #MAX_EXPANSION} spare bytes after that.
   */
  public int decode(byte[] in, int from, int to, byte[] out, int position) {
    if (!compressed) {
      System.arraycopy(in, from, out, position, to - from);
      return position + to - from;
    }
    long[] words = symbols;
    int[] sizes = lengths;
    int dst = position;
    for (int src = from; src < to; src += 2) {
      // A counted loop with masked look-ups, for which the JIT keeps only the store's bounds check.
      for (; src < to; src++) {
        int code = in[src] & 0xff;
        if (code == ESCAPE) {
          break;
        }
        LittleEndian.putLong(out, dst, words[code & (words.length - 1)]);
        dst += sizes[code & (sizes.length - 1)];
      }
      if (src == to) {
        break;
      }
      if (src == to - 1) {
        throw new CorruptDataException("an FSST value ends inside an escape");
      }
      out[dst++] = in[src + 1];
    }
    return dst;
  }

  /**
   * Expands many values at once, which spares a mispredicted branch at the end of each. Sets {@code
   * starts[i]} to where the output of {@code in[from + i]} starts, and one more for the end.
   */
  void decodeAll(byte[] in, int from, int length, byte[] out, int position, int[] starts) {
    long[] words = symbols;
    int[] sizes = lengths;
    int dst = position;
    int i = 0;
    while (i < length) {
      for (; i < length; i++) {
        int code = in[from + i] & 0xff;
        starts[i] = dst;
        if (code == ESCAPE) {
          break;
        }
        LittleEndian.putLong(out, dst, words[code & (words.length - 1)]);
        dst += sizes[code & (sizes.length - 1)];
      }
      if (i == length - 1) {
        throw new CorruptDataException("an FSST value ends inside an escape");
      }
      if (i < length) {
        starts[i + 1] = dst;
        out[dst++] = in[from + i + 1];
        i += 2;
      }
    }
    starts[length] = dst;
  }

  /** The bytes that {@code in[from, to)} expands to. */
  public long decodedLength(byte[] in, int from, int to) {
    if (!compressed) {
      return (long) to - from;
    }
    long length = 0;
    int src = from;
    while (src < to) {
      int code = in[src] & 0xff;
      length += code == ESCAPE ? 1 : lengths[code];
      src += code == ESCAPE ? 2 : 1;
    }
    return length;
  }
}
