package dev.javelin.spark.internal.convert;

import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.WiderTypes;
import dev.javelin.format.internal.write.SchemaChange;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.VarcharType;

/** {@code ALTER COLUMN ... TYPE}, where Spark's types say more than the stored ones. */
public final class TypeChanges {
  private TypeChanges() {}

  /** Adds the step that gives a field a type, or refuses it. */
  public static void apply(SchemaChange change, List<String> path, DataType wanted) {
    Field stored = change.resolve(path);
    DataType current = SparkTypes.typeOf(stored);
    if (current.equals(wanted)) {
      return;
    }
    Field field = LanceTypes.toLance(DataTypes.createStructField(stored.name(), wanted, true));
    boolean numbers = current instanceof NumericType && wanted instanceof NumericType;
    if (stored.kind().isString() && takesAll(current, wanted)) {
      String marker = field.metadata().get(FieldKeys.SPARK_TYPE);
      change.fieldMetadata(
          path, MapChanges.of(Collections.singletonMap(FieldKeys.SPARK_TYPE, marker)));
    } else if (stored.kind() == Kind.NULL
        || (numbers && WiderTypes.allows(stored.type(), field.type()))) {
      change.widen(path, field);
    } else {
      throw SchemaChange.notWider(String.join(".", path), current.sql(), wanted.sql());
    }
  }

  /** Whether a type of text has room for every value of one with a limit. */
  private static boolean takesAll(DataType limited, DataType wanted) {
    int length;
    if (limited instanceof VarcharType varchar) {
      length = varchar.length();
    } else if (limited instanceof CharType padded) {
      length = padded.length();
    } else {
      return false;
    }
    return wanted instanceof VarcharType longer
        ? longer.length() >= length
        : wanted.equals(DataTypes.StringType);
  }
}
