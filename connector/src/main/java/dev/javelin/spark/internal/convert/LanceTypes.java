package dev.javelin.spark.internal.convert;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.Unit;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.shim.Texts;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** The stored field for each Spark type. {@link SparkTypes} is the other direction. */
public final class LanceTypes {
  private static final Map<DataType, LogicalType> PLAIN =
      Map.ofEntries(
          Map.entry(DataTypes.NullType, LogicalType.of(Kind.NULL)),
          Map.entry(DataTypes.BooleanType, LogicalType.of(Kind.BOOL)),
          Map.entry(DataTypes.ByteType, LogicalType.of(Kind.INT8)),
          Map.entry(DataTypes.ShortType, LogicalType.of(Kind.INT16)),
          Map.entry(DataTypes.IntegerType, LogicalType.of(Kind.INT32)),
          Map.entry(DataTypes.LongType, LogicalType.of(Kind.INT64)),
          Map.entry(DataTypes.FloatType, LogicalType.of(Kind.FLOAT32)),
          Map.entry(DataTypes.DoubleType, LogicalType.of(Kind.FLOAT64)),
          Map.entry(DataTypes.StringType, LogicalType.of(Kind.STRING)),
          Map.entry(DataTypes.BinaryType, LogicalType.of(Kind.BINARY)),
          Map.entry(DataTypes.DateType, LogicalType.of(Kind.DATE32)),
          Map.entry(DataTypes.TimestampType, LogicalType.timestamp(Unit.MICROSECOND, "UTC")),
          Map.entry(DataTypes.TimestampNTZType, LogicalType.timestamp(Unit.MICROSECOND, null)),
          Map.entry(
              DataTypes.createDayTimeIntervalType(),
              LogicalType.temporal(Kind.DURATION, Unit.MICROSECOND)));

  private LanceTypes() {}

  /** Fields without ids. A blob is a large binary marked as one, whatever the file version. */
  public static Schema toLance(StructType columns) {
    return new Schema(Arrays.stream(columns.fields()).map(LanceTypes::toLance).toList());
  }

  /** One column or struct field, without ids. */
  public static Field toLance(StructField column) {
    return TypeHints.spent(withHints(column));
  }

  /** A column whose metadata still says what chose its type. */
  static Field withHints(StructField given) {
    StructField column = CopiedTypes.trusted(given);
    // The analyzer turns char and varchar into string, and keeps the real type in the metadata.
    DataType type = CharVarcharUtils.getRawType(column.metadata()).getOrElse(column::dataType);
    boolean sameShape =
        CharVarcharUtils.replaceCharVarcharWithString(type)
            .catalogString()
            .equals(column.dataType().catalogString());
    return toLance(sameShape ? withDeclaredText(column, type) : column, column.name());
  }

  /** Whether arrays of this type can be stored as fixed-size lists. */
  static boolean canBeVectorItem(DataType type) {
    LogicalType plain = PLAIN.get(type);
    return plain != null
        && (plain.kind().isFloat() || plain.kind().isSignedInteger() || plain.kind() == Kind.BOOL);
  }

  private static StructField withDeclaredText(StructField column, DataType declared) {
    return new StructField(
        column.name(),
        withDeclaredText(column.dataType(), declared),
        column.nullable(),
        column.metadata());
  }

  /** Takes only the string types from {@code declared}, which has lost nested metadata. */
  private static DataType withDeclaredText(DataType type, DataType declared) {
    if (type instanceof StructType struct && declared instanceof StructType other) {
      StructField[] fields = struct.fields().clone();
      Arrays.setAll(fields, i -> withDeclaredText(fields[i], other.fields()[i].dataType()));
      return new StructType(fields);
    }
    if (type instanceof ArrayType array && declared instanceof ArrayType other) {
      return new ArrayType(
          withDeclaredText(array.elementType(), other.elementType()), array.containsNull());
    }
    if (type instanceof MapType map && declared instanceof MapType other) {
      return new MapType(
          withDeclaredText(map.keyType(), other.keyType()),
          withDeclaredText(map.valueType(), other.valueType()),
          map.valueContainsNull());
    }
    return Texts.isText(type) ? declared : type;
  }

  private static Field toLance(StructField column, String path) {
    Field field = field(column.name(), column.dataType(), path);
    Map<String, String> metadata = FieldMetadata.toLance(column.metadata());
    metadata.keySet().removeAll(FieldKeys.TYPE_MARKERS);
    metadata.putAll(field.metadata());
    field = TypeHints.apply(field.withMetadata(metadata), path);
    return field.withNullable(
        (column.nullable() || field.kind() == Kind.NULL) && !field.isPrimaryKey());
  }

  private static Field field(String name, DataType type, String path) {
    LogicalType plain = PLAIN.get(type);
    if (plain != null) {
      return Field.of(name, plain);
    }
    if (type instanceof DecimalType decimal) {
      return Field.of(
          name, LogicalType.decimal(Kind.DECIMAL128, decimal.precision(), decimal.scale()));
    }
    if (type instanceof UserDefinedType<?> user) {
      return TypeMarkers.markUserType(field(name, user.sqlType(), path), user);
    }
    if (type instanceof ArrayType array) {
      return Field.of(
          name,
          LogicalType.of(Kind.LIST),
          part("item", array.elementType(), array.containsNull(), path));
    }
    if (type instanceof MapType map) {
      Field entries =
          Field.of(
              "entries",
              LogicalType.of(Kind.STRUCT),
              part("key", map.keyType(), false, path),
              part("value", map.valueType(), map.valueContainsNull(), path));
      return Field.of(name, LogicalType.of(Kind.MAP), entries.withNullable(false));
    }
    if (type instanceof StructType struct) {
      return struct(
          name,
          Arrays.stream(struct.fields()).map(f -> toLance(f, path + "." + f.name())).toList());
    }
    return TypeMarkers.mark(carrier(name, type, path), type);
  }

  private static Field part(String name, DataType type, boolean nullable, String path) {
    return field(name, type, path).withNullable(nullable || type instanceof NullType);
  }

  /** The Arrow type that holds the values of a type that only Spark has. */
  private static Field carrier(String name, DataType type, String path) {
    if (Texts.isText(type)) {
      return Field.of(name, LogicalType.of(Kind.STRING));
    }
    if (type instanceof YearMonthIntervalType) {
      return Field.of(name, LogicalType.of(Kind.INT32));
    }
    if (type instanceof DayTimeIntervalType) {
      return Field.of(name, LogicalType.temporal(Kind.DURATION, Unit.MICROSECOND));
    }
    if (TypeMarkers.isTime(type)) {
      return Field.of(name, LogicalType.temporal(Kind.TIME64, Unit.NANOSECOND));
    }
    if (Shims.isVariant(type)) {
      return struct(name, TypeMarkers.VARIANT_PARTS);
    }
    throw new UnsupportedFeatureException(
        "Column '%s' has the type %s, which Javelin cannot store. Cast it to another type."
            .formatted(path, type.catalogString()),
        null,
        null,
        path);
  }

  private static Field struct(String name, List<Field> children) {
    return Field.of(name, LogicalType.of(Kind.STRUCT)).withChildren(children);
  }
}
