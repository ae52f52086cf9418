package dev.javelin.spark.internal.vector;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.encoding.JsonColumns;
import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings, binaries and blobs. A dictionary stays encoded, and a string points into the column. */
final class BinaryVector extends LanceVector {
  private final @Nullable BinaryColumn jsonText;
  private BinaryColumn values = new BinaryColumn();
  private byte[] bytes = {};
  private int[] offsets = {};
  private int @Nullable [] keys;

  BinaryVector(DataType type, boolean json) {
    super(type);
    this.jsonText = json ? new BinaryColumn() : null;
  }

  @Override
  void bindValues(Column column) {
    values = (BinaryColumn) column;
    if (jsonText != null) {
      jsonText.clear();
      JsonColumns.toText(values, jsonText);
      values = jsonText;
    }
    BinaryColumn dictionary = values.dictionary();
    keys = dictionary == null ? null : values.keys();
    offsets = (dictionary == null ? values : dictionary).offsets();
    bytes = values.bytes();
  }

  @Override
  ColumnVector forBulkCopy() {
    int rows = size();
    int[] starts = values.offsets();
    OnHeapColumnVector copy = startCopy();
    copy.arrayData().appendBytes(starts[rows], values.bytes(), 0);
    for (int row = 0; row < rows; row++) {
      copy.putArray(row, starts[row], starts[row + 1] - starts[row]);
    }
    return copy;
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    int entry = keys == null ? row : keys[row];
    return UTF8String.fromBytes(bytes, offsets[entry], offsets[entry + 1] - offsets[entry]);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    if (isNullAt(row)) {
      return null;
    }
    int entry = keys == null ? row : keys[row];
    return Arrays.copyOfRange(bytes, offsets[entry], offsets[entry + 1]);
  }
}
