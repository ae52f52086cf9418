package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.util.LittleEndian;

/** Byte-stream-split values: every first byte, then every second byte, and so on. */
final class SplitWords implements WordDecoder {
  private static final long EVEN_BYTES = 0x00ff00ff00ff00ffL;
  private static final long EVEN_SHORTS = 0x0000ffff0000ffffL;

  private final int width;
  private byte[] array = {};
  private int offset;
  private int stride;

  SplitWords(int width) {
    this.width = width;
  }

  @Override
  public int width() {
    return width;
  }

  @Override
  public void load(Slice[] buffers, int first, int count) {
    Slice buffer = buffers[first];
    buffer.require((long) count * width, "byte streams");
    array = buffer.array;
    offset = buffer.offset;
    stride = count;
  }

  @Override
  public void copy(int from, int count, byte[] out, int position) {
    int bulk = width % 4 == 0 ? count & ~7 : 0;
    for (int stream = 0; bulk > 0 && stream < width; stream += 4) {
      joinFourStreams(offset + stream * stride + from, bulk, out, position + stream);
    }
    for (int i = bulk; i < count; i++) {
      for (int stream = 0; stream < width; stream++) {
        out[position + i * width + stream] = array[offset + stream * stride + from + i];
      }
    }
  }

  /** Transposes eight values at a time: bytes pair into shorts, and shorts into ints. */
  private void joinFourStreams(int src, int count, byte[] out, int position) {
    byte[] in = array;
    for (int i = 0; i < count; i += 8) {
      long a = LittleEndian.getLong(in, src + i);
      long b = LittleEndian.getLong(in, src + stride + i);
      long c = LittleEndian.getLong(in, src + 2 * stride + i);
      long d = LittleEndian.getLong(in, src + 3 * stride + i);
      int dst = position + i * width;
      putAlternate(evenBytes(a, b), evenBytes(c, d), out, dst);
      putAlternate(evenBytes(a >>> 8, b >>> 8), evenBytes(c >>> 8, d >>> 8), out, dst + width);
    }
  }

  private static long evenBytes(long low, long high) {
    return (low & EVEN_BYTES) | (high & EVEN_BYTES) << 8;
  }

  private void putAlternate(long low, long high, byte[] out, int dst) {
    long firstAndThird = (low & EVEN_SHORTS) | (high & EVEN_SHORTS) << 16;
    long secondAndFourth = ((low >>> 16) & EVEN_SHORTS) | (high & ~EVEN_SHORTS);
    LittleEndian.putInt(out, dst, (int) firstAndThird);
    LittleEndian.putInt(out, dst + 2 * width, (int) secondAndFourth);
    LittleEndian.putInt(out, dst + 4 * width, (int) (firstAndThird >>> 32));
    LittleEndian.putInt(out, dst + 6 * width, (int) (secondAndFourth >>> 32));
  }
}
