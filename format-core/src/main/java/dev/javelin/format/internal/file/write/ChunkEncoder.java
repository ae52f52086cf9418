package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/** Encodes a page's values one mini-block chunk at a time. */
interface ChunkEncoder {
  /** The most values in a chunk. */
  int MAX_VALUES = 4096;

  /** The most in a chunk of 2.2 or later that has no lists to walk. */
  int MAX_LONG_CHUNK = 16 << 10;

  CompressiveEncoding encoding();

  /** The buffers in each chunk. */
  default int buffers() {
    return 1;
  }

  /** The lengths of the leading parts of a chunk's first buffer that are unlike what follows. */
  default int[] parts(int count) {
    return new int[0];
  }

  /** The values for a chunk that starts at {@code from}: a power of two, and at least 2. */
  int length(int from);

  /** The same where a chunk may be long, as values that take next to no room had better be. */
  default int lengthOutsideLists(int from) {
    return length(from);
  }

  /** Appends to each of the chunk's buffers. {@code count} is at most the chunk's length. */
  void encode(int from, int count, ByteSink[] out);

  /** A sink for each of a chunk's buffers. */
  default ByteSink[] newBuffers(ByteSink first) {
    ByteSink[] out = new ByteSink[buffers()];
    Arrays.setAll(out, i -> i == 0 ? first : new ByteSink());
    return out;
  }

  /**
   * Appends a chunk's buffers to its page, each padded to 8 bytes, and puts their sizes at {@code
   * sizesAt}. The first of {@code parts} is the page, so that most values are written only once.
   */
  default void encodeInto(int from, int count, ByteSink[] parts, int sizesAt, int sizeBytes) {
    ByteSink page = parts[0];
    int start = page.size();
    encode(from, count, parts);
    for (int i = 0; i < parts.length; i++) {
      if (i > 0) {
        page.put(parts[i].array(), 0, parts[i].size());
        parts[i].clear();
      }
      LittleEndian.put(page.array(), sizesAt + i * sizeBytes, sizeBytes, page.size() - start);
      page.align(8);
      start = page.size();
    }
  }

  /** The size of all of {@code count} values, judging by up to {@code chunks} chunks. */
  default long estimateBytes(int count, int chunks) {
    ByteSink[] out = newBuffers(new ByteSink());
    long sampled = 0;
    int from = 0;
    for (int chunk = 1; chunk <= chunks && from < count; chunk++) {
      int length = Math.min(length(from), count - from);
      encode(from, length, out);
      sampled += length;
      from = Math.max(from + length, (int) ((long) count * chunk / chunks));
    }
    return Arrays.stream(out).mapToLong(ByteSink::size).sum() * count / sampled;
  }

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
    public int lengthOutsideLists(int from) {
      return inner.lengthOutsideLists(from);
    }

    @Override
    public void encode(int from, int count, ByteSink[] out) {
      ByteSink target = out[0];
      ByteSink plain = scratch.temporary.clear();
      out[0] = plain;
      inner.encode(from, count, out);
      out[0] = target;
      scratch.compressor.compress(
          method, plain.array(), 0, plain.size(), inner.parts(count), target);
    }
  }
}
