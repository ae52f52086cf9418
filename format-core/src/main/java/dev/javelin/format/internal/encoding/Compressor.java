package dev.javelin.format.internal.encoding;

import com.github.luben.zstd.ZstdCompressCtx;
import dev.javelin.format.internal.proto.StructuralProto.CompressionScheme;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * General-purpose compression of one buffer: its plain length (4 bytes for lz4, 8 for zstd), then
 * an lz4 block or zstd frames.
 */
public final class Compressor implements AutoCloseable {
  /** A scheme with its level, which lz4 ignores. */
  public record Method(CompressionScheme scheme, int level) {
    public static final Method LZ4 = new Method(CompressionScheme.COMPRESSION_ALGORITHM_LZ4, 0);
    public static final Method ZSTD = new Method(CompressionScheme.COMPRESSION_ALGORITHM_ZSTD, 3);

    /** For numbers, where the gain is from entropy coding and higher levels add nothing. */
    public static final Method FAST_ZSTD = new Method(ZSTD.scheme(), 1);

    public boolean isZstd() {
      return scheme == CompressionScheme.COMPRESSION_ALGORITHM_ZSTD;
    }
  }

  private static final int[] ONE_PART = {};
  private static final int MIN_FRAME_BYTES = 256;

  private @Nullable ZstdCompressCtx zstd;

  /** Appends the compressed form of a range that is not part of {@code out}. */
  public void compress(Method method, byte[] in, int offset, int length, ByteSink out) {
    compress(method, in, offset, length, ONE_PART, out);
  }

  /**
   * Compresses a range whose content changes in kind after each of the {@code parts}' lengths. Each
   * part that is not tiny ends a zstd frame, and so has an entropy table of its own.
   */
  public void compress(
      Method method, byte[] in, int offset, int length, int[] parts, ByteSink out) {
    out.putWord(length, method.isZstd() ? 8 : 4);
    int done = 0;
    for (int part : parts) {
      if (!method.isZstd() || part < MIN_FRAME_BYTES || done + part == length) {
        break;
      }
      append(method, in, offset + done, part, out);
      done += part;
    }
    append(method, in, offset + done, length - done, out);
  }

  private void append(Method method, byte[] in, int offset, int length, ByteSink out) {
    // Above the worst case of both libraries.
    byte[] array = out.reserve(length + length / 128 + 128L);
    int room = array.length - out.size();
    int written;
    if (method.isZstd()) {
      if (zstd == null) {
        zstd = new ZstdCompressCtx();
      }
      zstd.setLevel(method.level());
      written = zstd.compressByteArray(array, out.size(), room, in, offset, length);
    } else {
      LZ4Compressor lz4 = LZ4Factory.fastestInstance().fastCompressor();
      written = lz4.compress(in, offset, length, array, out.size(), room);
    }
    out.setSize(out.size() + written);
  }

  /** Frees zstd's native memory. The compressor stays usable. */
  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
      zstd = null;
    }
  }
}
