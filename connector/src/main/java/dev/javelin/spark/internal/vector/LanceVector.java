package dev.javelin.spark.internal.vector;

import dev.javelin.format.internal.column.Column;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A view of one column, pointed at each batch in turn. Spark calls only the getter of the vector's
 * type.
 */
abstract class LanceVector extends ColumnVector {
  private boolean @Nullable [] nulls;
  private int size;
  private @Nullable OnHeapColumnVector copy;

  LanceVector(DataType type) {
    super(type);
  }

  final void bind(Column column) {
    nulls = column.nulls();
    size = column.size();
    bindValues(column);
  }

  abstract void bindValues(Column column);

  /** The values in Spark's own class, if getting them one by one would make an object of each. */
  ColumnVector forBulkCopy() {
    return this;
  }

  final int size() {
    return size;
  }

  /** A reused vector of Spark's, which has this one's nulls and room for its values. */
  final OnHeapColumnVector startCopy() {
    if (copy == null) {
      copy = new OnHeapColumnVector(size, type);
    }
    copy.reset();
    copy.reserve(size);
    for (int row = 0; nulls != null && row < size; row++) {
      if (nulls[row]) {
        copy.putNull(row);
      }
    }
    return copy;
  }

  @Override
  public final boolean isNullAt(int row) {
    return nulls != null && nulls[row];
  }

  @Override
  public final boolean hasNull() {
    return nulls != null;
  }

  @Override
  public final int numNulls() {
    return nulls == null ? 0 : (int) IntStream.range(0, size).filter(this::isNullAt).count();
  }

  @Override
  public final void close() {}

  @Override
  public boolean getBoolean(int row) {
    throw wrongGetter();
  }

  @Override
  public byte getByte(int row) {
    throw wrongGetter();
  }

  @Override
  public short getShort(int row) {
    throw wrongGetter();
  }

  @Override
  public int getInt(int row) {
    throw wrongGetter();
  }

  @Override
  public long getLong(int row) {
    throw wrongGetter();
  }

  @Override
  public float getFloat(int row) {
    throw wrongGetter();
  }

  @Override
  public double getDouble(int row) {
    throw wrongGetter();
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    throw wrongGetter();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    throw wrongGetter();
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    throw wrongGetter();
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    throw wrongGetter();
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    throw wrongGetter();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw wrongGetter();
  }

  private UnsupportedOperationException wrongGetter() {
    return new UnsupportedOperationException("This is a vector of " + type.catalogString());
  }
}
