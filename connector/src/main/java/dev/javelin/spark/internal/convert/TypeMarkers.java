package dev.javelin.spark.internal.convert;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.shim.Texts;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.PythonUserDefinedType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.util.Utils;

/**
 * Records in a field's metadata the Spark types that Arrow has no word for. Anyone may have written
 * that metadata, so a marker counts only where the stored type can hold what it names.
 */
final class TypeMarkers {
  static final List<Field> VARIANT_PARTS =
      List.of(
          Field.of("value", LogicalType.of(Kind.BINARY)),
          Field.of("metadata", LogicalType.of(Kind.BINARY)));

  private TypeMarkers() {}

  static Field mark(Field field, DataType type) {
    return field.withMetadata(FieldKeys.SPARK_TYPE, type.catalogString());
  }

  static Field markUserType(Field field, UserDefinedType<?> type) {
    return type instanceof PythonUserDefinedType
        ? field
            .withMetadata(FieldKeys.PYTHON_UDT, type.pyUDT())
            .withMetadata(FieldKeys.PYTHON_UDT_CLASS, type.serializedPyClass())
        : field.withMetadata(FieldKeys.UDT_CLASS, type.getClass().getName());
  }

  /** Spark has had a time type since 4.1, which is newer than what we compile against. */
  static boolean isTime(DataType type) {
    return type.typeName().startsWith("time(");
  }

  static Optional<DataType> markedType(Field field) {
    return Optional.ofNullable(field.metadata().get(FieldKeys.SPARK_TYPE))
        .flatMap(TypeMarkers::parse)
        .filter(type -> canHold(field, type));
  }

  /** The field's user-defined type if this JVM has its class, and otherwise {@code sqlType}. */
  static DataType userType(Field field, DataType sqlType) {
    String python = field.metadata().get(FieldKeys.PYTHON_UDT);
    String pickled = field.metadata().get(FieldKeys.PYTHON_UDT_CLASS);
    if (python != null && pickled != null) {
      return new PythonUserDefinedType(sqlType, python, pickled);
    }
    String className = field.metadata().get(FieldKeys.UDT_CLASS);
    if (className == null) {
      return sqlType;
    }
    try {
      // Loaded without running its code, until it is known to be a user-defined type.
      Class<?> named = Class.forName(className, false, Utils.getContextOrSparkClassLoader());
      UserDefinedType<?> type =
          named.asSubclass(UserDefinedType.class).getConstructor().newInstance();
      return type.sqlType().catalogString().equals(sqlType.catalogString()) ? type : sqlType;
    } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
      return sqlType;
    }
  }

  private static Optional<DataType> parse(String text) {
    try {
      return Optional.of(DataType.fromDDL(text));
    } catch (Exception e) { // Scala does not declare its checked exceptions.
      if (e instanceof SparkThrowable) {
        return Optional.empty(); // A type or collation of a newer Spark.
      }
      throw e;
    }
  }

  private static boolean canHold(Field field, DataType type) {
    Kind kind = field.kind();
    if (Shims.isVariant(type)) {
      return kind == Kind.STRUCT && field.children().toString().equals(VARIANT_PARTS.toString());
    }
    return (Texts.isText(type) && kind.isString() && !field.isBlob())
        || (type instanceof YearMonthIntervalType && kind == Kind.INT32)
        || (type instanceof DayTimeIntervalType && kind == Kind.DURATION)
        || (isTime(type) && kind == Kind.TIME64);
  }
}
