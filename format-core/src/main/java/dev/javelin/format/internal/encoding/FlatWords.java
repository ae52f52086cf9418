package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.util.LittleEndian;

/** Values stored end to end: whole bytes each, or single bits from the low end of each byte. */
final class FlatWords implements WordDecoder {
  private static final long LOW_BITS = 0x0101010101010101L;

  private final int bits;
  private byte[] array = {};
  private int offset;

  FlatWords(int bits) {
    this.bits = bits;
  }

  @Override
  public int width() {
    return Math.max(1, bits / 8);
  }

  @Override
  public boolean isVerbatim() {
    return bits != 1;
  }

  @Override
  public void load(Slice[] buffers, int first, int count) {
    Slice buffer = buffers[first];
    buffer.require(((long) count * bits + 7) / 8, "flat values");
    array = buffer.array;
    offset = buffer.offset;
  }

  @Override
  public void copy(int from, int count, byte[] out, int position) {
    if (bits == 1) {
      spreadBits(from, from + count, out, position - from);
    } else {
      int width = bits / 8;
      System.arraycopy(array, offset + from * width, out, position, count * width);
    }
  }

  private void spreadBits(int from, int to, byte[] out, int base) {
    int bit = from;
    while (bit < to) {
      int packed = array[offset + (bit >>> 3)] & 0xff;
      if ((bit & 7) == 0 && bit + 8 <= to) {
        long isolated = (packed * LOW_BITS) & 0x8040201008040201L;
        LittleEndian.putLong(out, base + bit, ((isolated + 0x7f7f7f7f7f7f7f7fL) >>> 7) & LOW_BITS);
        bit += 8;
      } else {
        out[base + bit] = (byte) ((packed >>> (bit & 7)) & 1);
        bit++;
      }
    }
  }
}
