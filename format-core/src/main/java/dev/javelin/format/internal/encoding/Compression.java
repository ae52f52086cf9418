package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.proto.StructuralProto.CompressionScheme;

/**
 * Puts zstd or lz4 in front of one other decoder. It covers the first buffer of a chunk, the whole
 * of a block, or each item by itself.
 */
final class Compression {
  private final CompressionScheme scheme;
  private final Decompressor decompressor;
  private byte[] expanded = {};
  private Slice[] buffers = {};

  Compression(CompressionScheme scheme, Decompressor decompressor) {
    this.scheme = scheme;
    this.decompressor = decompressor;
  }

  WordDecoder around(WordDecoder inner) {
    return new WordDecoder() {
      @Override
      public int width() {
        return inner.width();
      }

      @Override
      public int bufferCount() {
        return inner.bufferCount();
      }

      @Override
      public void load(Slice[] stored, int first, int count) {
        inner.load(expand(stored, first), first, count);
      }

      @Override
      public void copy(int from, int count, byte[] out, int position) {
        inner.copy(from, count, out, position);
      }
    };
  }

  ValueDecoder around(ValueDecoder inner) {
    return new ValueDecoder() {
      @Override
      public int bufferCount() {
        return inner.bufferCount();
      }

      @Override
      public void load(Slice[] stored, int count) {
        inner.load(expand(stored, 0), count);
      }

      @Override
      public void append(int from, int count, Column out) {
        inner.append(from, count, out);
      }

      @Override
      public void gather(int[] items, int count, Column out) {
        inner.gather(items, count, out);
      }

      @Override
      public long maxBytes(long storedBytes, long count) {
        return Math.min(UNBOUNDED, inner.maxBytes(UNBOUNDED, count));
      }

      @Override
      public long bytes(int from, int count) {
        return inner.bytes(from, count);
      }

      @Override
      public long chunkBytes(Slice[] stored, int count) {
        Slice first = stored[0];
        return inner.maxBytes(decodedLength(first.array, first.offset, first.length), count);
      }
    };
  }

  ItemDecoder strings() {
    return new ItemDecoder() {
      @Override
      public void appendItem(byte[] in, int offset, int length, Column out) {
        BinaryColumn column = (BinaryColumn) out;
        int size = decodedLength(in, offset, length);
        int start = column.extend(size);
        decompressor.decompress(scheme, in, offset, length, column.bytes(), start, size);
      }

      @Override
      public long itemBytes(byte[] in, int offset, int length) {
        return (long) Integer.BYTES + decodedLength(in, offset, length);
      }

      @Override
      public long maxBytes(long storedBytes, long count) {
        return ValueDecoder.UNBOUNDED;
      }
    };
  }

  private int decodedLength(byte[] in, int offset, int length) {
    return Decompressor.decodedLength(scheme, in, offset, length);
  }

  private Slice[] expand(Slice[] stored, int index) {
    Slice source = stored[index];
    int size = decodedLength(source.array, source.offset, source.length);
    if (size > expanded.length) {
      expanded = new byte[Math.max(size, expanded.length / 2 * 3)];
    }
    decompressor.decompress(scheme, source.array, source.offset, source.length, expanded, 0, size);
    if (buffers.length != stored.length) {
      buffers = Slice.array(stored.length);
    }
    for (int i = 0; i < stored.length; i++) {
      buffers[i].set(stored[i].array, stored[i].offset, stored[i].length);
    }
    buffers[index].set(expanded, 0, size);
    return buffers;
  }
}
