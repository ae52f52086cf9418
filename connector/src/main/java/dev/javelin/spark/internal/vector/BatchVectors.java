package dev.javelin.spark.internal.vector;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.SparkTypes;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Shows batches to Spark. One set of vectors serves every batch of a scan. */
public final class BatchVectors {
  private final LanceVector[] vectors;
  private final ColumnarBatch view;

  /** Vectors of the types that {@link SparkTypes} gives these fields. */
  public BatchVectors(Schema schema) {
    this.vectors =
        schema.fields().stream()
            .map(column -> create(column, column.name(), SparkTypes.isRounded(column)))
            .toArray(LanceVector[]::new);
    this.view = new ColumnarBatch(vectors);
  }

  /** The batch as Spark reads it, valid while the batch is and until the next call. */
  public ColumnarBatch wrap(Batch batch) {
    for (int i = 0; i < vectors.length; i++) {
      vectors[i].bind(batch.column(i));
    }
    view.setNumRows(batch.rowCount());
    return view;
  }

  /**
   * A batch from {@link #wrap} with its strings, binaries and decimals of up to 18 digits copied
   * into Spark's own vectors. It is valid as long as the given one.
   */
  public static ColumnarBatch forBulkCopy(ColumnarBatch batch) {
    ColumnVector[] columns = new ColumnVector[batch.numCols()];
    Arrays.setAll(columns, i -> ((LanceVector) batch.column(i)).forBulkCopy());
    return new ColumnarBatch(columns, batch.numRows());
  }

  private static LanceVector[] create(List<Field> fields, String parent, boolean round) {
    return fields.stream()
        .map(field -> create(field, parent + "." + field.name(), round))
        .toArray(LanceVector[]::new);
  }

  private static LanceVector create(Field field, String path, boolean round) {
    DataType type = SparkTypes.sqlTypeOf(field);
    if (field.isBlob()) {
      return new BinaryVector(type, false);
    }
    Kind kind = field.kind();
    return switch (kind) {
      case BOOL, INT8, INT16, INT32, INT64, FLOAT32, FLOAT64, DATE32, FIXED_BINARY ->
          new FixedVectors.Plain(type);
      case UINT8, UINT16, UINT32 -> new FixedVectors.Unsigned(type);
      case FLOAT16, BFLOAT16 -> new FixedVectors.HalfFloats(type, kind);
      case UINT64, DECIMAL128, DECIMAL256 ->
          type instanceof DecimalType decimal
                  && decimal.precision() <= Decimal.MAX_LONG_DIGITS()
                  && decimal.scale() == field.type().scale()
              ? new FixedVectors.Plain(type)
              : new FixedVectors.WideDecimals(type, field);
      case DATE64 -> new FixedVectors.DatesInMillis(type, field.withName(path), round);
      case TIME32, TIME64, TIMESTAMP, DURATION ->
          field.type().unit() == SparkTypes.unitOf(kind)
              ? new FixedVectors.Plain(type)
              : new FixedVectors.RescaledTimes(type, field.withName(path), round);
      case STRING, LARGE_STRING, BINARY, LARGE_BINARY, JSON ->
          new BinaryVector(type, kind == Kind.JSON);
      case LIST, LARGE_LIST, MAP ->
          new NestedVectors.Lists(type, create(field.child(0), path, round));
      case FIXED_LIST ->
          new NestedVectors.FixedLists(
              type, create(SparkTypes.itemOf(field), path, round), field.type().size());
      case STRUCT -> new NestedVectors.Structs(type, create(field.children(), path, round));
      case NULL, UNKNOWN -> new Nulls();
    };
  }

  private static final class Nulls extends LanceVector {
    Nulls() {
      super(DataTypes.NullType);
    }

    @Override
    void bindValues(Column column) {}
  }
}
