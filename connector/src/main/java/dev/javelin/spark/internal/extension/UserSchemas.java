package dev.javelin.spark.internal.extension;

import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.shim.Texts;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Honours {@code schema(...)} on a read or a stream by a projection over the table, since Spark
 * refuses it for a source with a catalog. As with Parquet, columns match by name and a missing one
 * is null.
 */
record UserSchemas(SparkSession session) {

  LogicalPlan apply(LogicalPlan node) {
    Optional<StructType> given = Shims.givenSchema(node, TableProperties::isLance);
    if (given.isEmpty()) {
      return node;
    }
    LogicalPlan table =
        LookAhead.at(session, Nodes.with(node, "userSpecifiedSchema", Option.empty()));
    // Like a file source, this takes no promise about nulls.
    StructType wanted = given.get().asNullable();
    checkFields(table.schema(), wanted, "");
    return Project.matchSchema(table, wanted, SQLConf.get());
  }

  private static void checkFields(StructType stored, StructType wanted, String prefix) {
    boolean caseSensitive = SQLConf.get().caseSensitiveAnalysis();
    for (StructField field : wanted.fields()) {
      for (StructField known : stored.fields()) {
        String name = known.name();
        if (caseSensitive ? name.equals(field.name()) : name.equalsIgnoreCase(field.name())) {
          check(known.dataType(), field.dataType(), prefix + name);
        }
      }
    }
  }

  private static void check(DataType stored, DataType wanted, String path) {
    if (stored instanceof StructType from && wanted instanceof StructType to) {
      checkFields(from, to, path + ".");
    } else if (stored instanceof ArrayType from && wanted instanceof ArrayType to) {
      check(from.elementType(), to.elementType(), path);
    } else if (stored instanceof MapType from && wanted instanceof MapType to) {
      check(from.keyType(), to.keyType(), path + ".key");
      check(from.valueType(), to.valueType(), path + ".value");
    } else if (!keepsValues(stored, wanted)) {
      throw new SchemaMismatchException(
          path,
          ("Column '%s' is %s in the table, so it cannot be read as %s. Give that type, or leave"
                  + " out the schema and cast the column.")
              .formatted(path, stored.catalogString(), wanted.catalogString()));
    }
  }

  private static boolean keepsValues(DataType from, DataType to) {
    if (from instanceof NumericType && to instanceof NumericType) {
      // Spark counts these as widening, although they round.
      boolean rounds =
          (from instanceof LongType && (to instanceof FloatType || to instanceof DoubleType))
              || (from instanceof IntegerType && to instanceof FloatType);
      return Cast.canUpCast(from, to) && !rounds;
    }
    return from.equals(to) || from instanceof NullType || (Texts.isText(from) && Texts.isText(to));
  }
}
