package dev.javelin.format.internal.encoding;

import com.github.luben.zstd.ZstdCompressCtx;
import dev.javelin.format.internal.proto.StructuralProto.CompressionScheme;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * General-purpose compression of one buffer: its plain length (4 bytes for lz4, 8 for zstd), then
 * an lz4 block or a zstd frame.
 */
public final class Compressor implements AutoCloseable {
  /** A scheme with its level, which lz4 ignores. */
  public record Method(CompressionScheme scheme, int level) {
    public static final Method LZ4 = new Method(CompressionScheme.COMPRESSION_ALGORITHM_LZ4, 0);
    public static final Method ZSTD = new Method(CompressionScheme.COMPRESSION_ALGORITHM_ZSTD, 3);

    public boolean isZstd() {
      return scheme == CompressionScheme.COMPRESSION_ALGORITHM_ZSTD;
    }
  }

  private @Nullable ZstdCompressCtx zstd;

  /** Appends the compressed form of a range that is not part of {@code out}. */
  public void compress(Method method, byte[] in, int offset, int length, ByteSink out) {
    out.putWord(length, method.isZstd() ? 8 : 4);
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
