package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;

/** Encodes a page's values one mini-block chunk at a time. */
interface ChunkEncoder {
  /** The most values in a chunk. */
  int MAX_VALUES = 4096;

  CompressiveEncoding encoding();

  /** The buffers in each chunk. */
  default int buffers() {
    return 1;
  }

  /** The values for a chunk that starts at {@code from}: a power of two, and at least 2. */
  int length(int from);

  /** Appends to each of the chunk's buffers. {@code count} is at most {@link #length}. */
  void encode(int from, int count, ByteSink[] out);

  /** The most values of one size that fit a chunk. */
  static int lengthFor(long valueBits, int chunkBytes) {
    return Integer.highestOneBit(
        (int) Math.max(2, Math.min(MAX_VALUES, 8L * chunkBytes / valueBits)));
  }

  /** Compresses the first buffer of another encoder's chunks. */
  record Compressed(ChunkEncoder inner, Compressor.Method method, Scratch scratch)
      implements ChunkEncoder {
    @Override
    public CompressiveEncoding encoding() {
      return Encodings.general(method, inner.encoding());
    }

    @Override
    public int buffers() {
      return inner.buffers();
    }

    @Override
    public int length(int from) {
      return inner.length(from);
    }

    @Override
    public void encode(int from, int count, ByteSink[] out) {
      ByteSink target = out[0];
      ByteSink plain = scratch.temporary.clear();
      out[0] = plain;
      inner.encode(from, count, out);
      out[0] = target;
      scratch.compressor.compress(method, plain.array(), 0, plain.size(), target);
    }
  }
}
