package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/**
 * Fills new buffers and hands them to one vector. Buffers are never reused, so a consumer may keep
 * those of an earlier batch.
 */
final class VectorLoad implements AutoCloseable {
  private final FieldVector vector;
  private final int count;
  private final List<ArrowBuf> buffers = new ArrayList<>();
  private int nullCount;

  VectorLoad(FieldVector vector, int count) {
    this.vector = vector;
    this.count = count;
  }

  /** The first buffer of every vector. */
  void addValidity(Column column, int from) {
    nullCount = column.nullCount(from, count);
    if (nullCount == 0) {
      addAllValid();
    } else {
      addBytes(ArrowBits.packUnflagged(column.writableNulls(), from, count));
    }
  }

  void addAllValid() {
    int length = ArrowBits.byteCount(count);
    allocate(length).setOne(0L, length);
  }

  /** The remaining buffers of a vector of fixed-width values or byte strings. */
  void addValues(Column column, int from) {
    if (column instanceof BinaryColumn binary) {
      int[] offsets = binary.offsets();
      addOffsets(offsets, from, vector instanceof BaseLargeVariableWidthVector);
      addBytes(binary.bytes(), offsets[from], offsets[from + count] - offsets[from]);
      return;
    }
    FixedColumn fixed = (FixedColumn) column;
    if (vector instanceof BitVector) {
      addBytes(ArrowBits.pack(fixed.data(), from, count));
    } else {
      addBytes(fixed.data(), from * fixed.width(), count * fixed.width());
    }
  }

  void addOffsets(int[] offsets, int from, boolean large) {
    int length = Math.multiplyExact(count + 1, large ? Long.BYTES : Integer.BYTES);
    ByteBuffer target = VectorImporter.view(allocate(length), 0, length);
    int first = offsets[from];
    if (large) {
      for (int i = 0; i <= count; i++) {
        target.putLong(i * Long.BYTES, offsets[from + i] - first);
      }
    } else if (first == 0) {
      target.asIntBuffer().put(offsets, from, count + 1);
    } else {
      for (int i = 0; i <= count; i++) {
        target.putInt(i * Integer.BYTES, offsets[from + i] - first);
      }
    }
  }

  /** Replaces the vector's buffers, and returns the size of the new ones. */
  long finish() {
    vector.loadFieldBuffers(new ArrowFieldNode(count, nullCount), buffers);
    return buffers.stream().mapToLong(ArrowBuf::writerIndex).sum();
  }

  /** Gives up our references; the vector holds its own. */
  @Override
  public void close() {
    buffers.forEach(ArrowBuf::close);
  }

  private void addBytes(byte[] bytes) {
    addBytes(bytes, 0, bytes.length);
  }

  private void addBytes(byte[] bytes, int offset, int length) {
    allocate(length).setBytes(0, bytes, offset, length);
  }

  private ArrowBuf allocate(int length) {
    ArrowBuf buffer = vector.getAllocator().buffer(length);
    buffers.add(buffer);
    return buffer.writerIndex(length);
  }
}
