package dev.javelin.format.internal.file.v20;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.encoding.FsstDecoder;

/** Byte strings stored as FSST codes. */
final class FsstArray implements ArrayReader {
  private static final int USUAL_EXPANSION = 3;

  private final ArrayReader stored;
  private final FsstDecoder decoder;
  private final BinaryColumn codes = new BinaryColumn();

  FsstArray(ArrayReader stored, FsstDecoder decoder) {
    this.stored = stored;
    this.decoder = decoder;
  }

  @Override
  public void read(long first, int count, Column out) {
    codes.clear();
    stored.read(first, count, codes);
    int[] codeOffsets = codes.offsets();
    byte[] in = codes.bytes();
    BinaryColumn values = (BinaryColumn) out;
    values.reserve(
        count, decoder.decodedLength(in, 0, codeOffsets[count]) + FsstDecoder.MAX_EXPANSION);
    int[] offsets = values.offsets();
    int row = values.size();
    for (int i = 0; i < count; i++) {
      offsets[row + i + 1] =
          decoder.decode(in, codeOffsets[i], codeOffsets[i + 1], values.bytes(), offsets[row + i]);
    }
    values.advance(count);
    for (int i = 0; i < count && codes.mayHaveNulls(); i++) {
      if (codes.isNull(i)) {
        values.setNull(row + i);
      }
    }
  }

  @Override
  public void plan(long first, long count) {
    stored.plan(first, count);
  }

  @Override
  public long byteSize(long first, long count) {
    return stored.byteSize(first, count) * USUAL_EXPANSION;
  }
}
