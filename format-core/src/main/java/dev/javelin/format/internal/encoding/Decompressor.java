package dev.javelin.format.internal.encoding;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.proto.StructuralProto.CompressionScheme;
import dev.javelin.format.internal.util.LittleEndian;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * Undoes general compression. Holds a native zstd context once it has needed one.
 *
 * <p>An lz4 buffer is a 32-bit decoded length and one block. A zstd buffer is a 64-bit decoded
 * length and one or more frames; early writers left the length out.
 */
public final class Decompressor implements AutoCloseable {
  private static final int ZSTD_MAGIC = 0xFD2FB528;
  private static final int MAX_LENGTH = Integer.MAX_VALUE - 64;
  private static final int LZ4_MAX_RATIO = 255;
  private static final int HARMLESS_LENGTH = 1 << 20;
  private static final int ORDINARY_RATIO = 32;
  private static final int MAX_LENGTH_ON_TRUST = 32 << 20;

  private @Nullable ZstdDecompressCtx zstd;

  /** The decoded length of a buffer, checked well enough to size an allocation. */
  public static int decodedLength(CompressionScheme scheme, byte[] in, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    long claimed =
        switch (scheme) {
          case COMPRESSION_ALGORITHM_LZ4 -> lz4Length(in, offset, length);
          case COMPRESSION_ALGORITHM_ZSTD -> zstdLength(in, offset, length);
          default ->
              throw new UnsupportedFeatureException(
                  "it uses a compression scheme other than zstd and lz4");
        };
    if (claimed < 0 || claimed > MAX_LENGTH) {
      throw new CorruptDataException(
          "a compressed buffer of %d bytes claims an impossible size".formatted(length));
    }
    return (int) claimed;
  }

  /** Fills {@code decodedLength} bytes of {@code out}, as {@link #decodedLength} gave it. */
  public void decompress(
      CompressionScheme scheme,
      byte[] in,
      int offset,
      int length,
      byte[] out,
      int outOffset,
      int decodedLength) {
    if (decodedLength == 0) {
      return;
    }
    int produced;
    try {
      if (scheme == CompressionScheme.COMPRESSION_ALGORITHM_LZ4) {
        produced =
            LZ4Factory.fastestInstance()
                .safeDecompressor()
                .decompress(in, offset + 4, length - 4, out, outOffset, decodedLength);
      } else {
        int skip = isBareFrame(in, offset, length) ? 0 : 8;
        produced = unzstd(in, offset + skip, length - skip, out, outOffset, decodedLength);
      }
    } catch (LZ4Exception | ZstdException e) {
      throw new CorruptDataException("a compressed buffer does not decode: " + e.getMessage(), e);
    }
    if (produced != decodedLength) {
      throw new CorruptDataException(
          "a compressed buffer holds %d bytes, not %d".formatted(produced, decodedLength));
    }
  }

  @Override
  public synchronized void close() {
    if (zstd != null) {
      zstd.close();
      zstd = null;
    }
  }

  private synchronized int unzstd(
      byte[] in, int offset, int length, byte[] out, int outOffset, int outLength) {
    if (zstd == null) {
      zstd = new ZstdDecompressCtx();
    }
    return zstd.decompressByteArray(out, outOffset, outLength, in, offset, length);
  }

  private static long lz4Length(byte[] in, int offset, int length) {
    long claimed = length < 4 ? -1 : LittleEndian.getInt(in, offset);
    return claimed > (long) length * LZ4_MAX_RATIO ? -1 : claimed;
  }

  private static long zstdLength(byte[] in, int offset, int length) {
    if (isBareFrame(in, offset, length)) {
      return countZstd(in, offset, length);
    }
    long claimed = LittleEndian.getLong(in, offset);
    boolean plausible =
        claimed <= Math.max(HARMLESS_LENGTH, (long) length * ORDINARY_RATIO)
            || (claimed <= MAX_LENGTH_ON_TRUST
                && length > 8
                && claimed == declaredSize(in, offset + 8, length - 8));
    return plausible || claimed == countZstd(in, offset + 8, length - 8) ? claimed : -1;
  }

  @SuppressWarnings("deprecation") // The zstd-jni of Spark 3.5 lacks its successor.
  private static long declaredSize(byte[] in, int offset, int length) {
    return Zstd.decompressedSize(in, offset, length);
  }

  private static boolean isBareFrame(byte[] in, int offset, int length) {
    return length < 8 || LittleEndian.getInt(in, offset) == ZSTD_MAGIC;
  }

  /** Decodes without keeping the result: zstd's ratio has no useful bound. */
  private static long countZstd(byte[] in, int offset, int length) {
    try (InputStream frame =
        new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(in, offset, length))) {
      return frame.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new CorruptDataException("a zstd buffer does not decode: " + e.getMessage(), e);
    }
  }
}
