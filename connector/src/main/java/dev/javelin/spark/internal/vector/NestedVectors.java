package dev.javelin.spark.internal.vector;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.jspecify.annotations.Nullable;

/** Vectors over lists, maps and structs. */
final class NestedVectors {
  private NestedVectors() {}

  static final class Lists extends LanceVector {
    private final LanceVector items;
    private int[] offsets = {};

    Lists(DataType type, LanceVector items) {
      super(type);
      this.items = items;
    }

    @Override
    void bindValues(Column column) {
      offsets = ((ListColumn) column).offsets();
      items.bind(((ListColumn) column).items());
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
      return isNullAt(row)
          ? null
          : new ColumnarArray(items, offsets[row], offsets[row + 1] - offsets[row]);
    }

    /** A map is a list of structs of key and value. */
    @Override
    public @Nullable ColumnarMap getMap(int row) {
      return isNullAt(row)
          ? null
          : new ColumnarMap(
              items.getChild(0), items.getChild(1), offsets[row], offsets[row + 1] - offsets[row]);
    }
  }

  static final class FixedLists extends LanceVector {
    private final LanceVector items;
    private final int dimension;

    FixedLists(DataType type, LanceVector items, int dimension) {
      super(type);
      this.items = items;
      this.dimension = dimension;
    }

    @Override
    void bindValues(Column column) {
      items.bind(((FixedListColumn) column).items());
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
      return isNullAt(row) ? null : new ColumnarArray(items, row * dimension, dimension);
    }
  }

  /** Also variants, which Spark reads from a vector's children. */
  static final class Structs extends LanceVector {
    private final LanceVector[] children;

    Structs(DataType type, LanceVector[] children) {
      super(type);
      this.children = children;
    }

    @Override
    void bindValues(Column column) {
      for (int i = 0; i < children.length; i++) {
        children[i].bind(((StructColumn) column).child(i));
      }
    }

    @Override
    public ColumnVector getChild(int ordinal) {
      return children[ordinal];
    }
  }
}
