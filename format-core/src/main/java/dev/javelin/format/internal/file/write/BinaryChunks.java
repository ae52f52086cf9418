package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;

/** Variable-width chunks: offsets from the buffer's start, the values, and padding to an offset. */
record BinaryChunks(
    BinaryValues values, CompressiveEncoding encoding, int offsetBytes, int chunkBytes)
    implements ChunkEncoder {

  @Override
  public int length(int from) {
    int length = 2;
    while (length < MAX_VALUES && length < values.count() - from) {
      int doubled = Math.min(2 * length, values.count() - from);
      long bytes = values.start(from + doubled) - values.start(from) + (doubled + 1L) * offsetBytes;
      if (bytes > chunkBytes) {
        break;
      }
      length *= 2;
    }
    return length;
  }

  @Override
  public int[] parts(int count) {
    return new int[] {(count + 1) * offsetBytes};
  }

  @Override
  public void encode(int from, int count, ByteSink[] out) {
    values.slice(from, count).putWithOffsets(offsetBytes, (count + 1) * offsetBytes, out[0]);
    out[0].align(offsetBytes);
  }
}
