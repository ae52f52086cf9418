package dev.javelin.spark.internal.catalog;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.convert.CopiedTypes;
import dev.javelin.spark.internal.convert.IncomingSchemas;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * What a declarative pipeline asks of a table on each run: all its properties, and every difference
 * from its query's columns. It truncates a materialized view first, so a refusal would leave the
 * view empty. A table with no rows therefore takes any columns, as by {@code REPLACE TABLE}.
 */
final class PipelineAlteration {
  private PipelineAlteration() {}

  /** A pipeline calls the catalog itself, outside any statement. */
  static boolean isCalling() {
    return SparkSession.active().sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY())
        == null;
  }

  /**
   * The columns of a new table as the pipeline sees them. It takes a query's {@code VARCHAR} for a
   * string, and its next run would refuse a table that has anything else.
   */
  static Column[] asSeen(Column[] columns) {
    return Arrays.stream(columns).map(PipelineAlteration::asSeen).toArray(Column[]::new);
  }

  private static Column asSeen(Column column) {
    AttributeReference given =
        DataTypeUtils.toAttributes(CatalogV2Util.v2ColumnsToStructType(new Column[] {column}))
            .head();
    Metadata seen = CharVarcharUtils.cleanAttrMetadata(given).metadata();
    return seen.equals(given.metadata())
        ? column
        : Column.create(
            column.name(), column.dataType(), column.nullable(), column.comment(), seen.json());
  }

  static Manifest commit(TableRef ref, TableChange... given) {
    ref.checkWritable();
    Manifest read = ref.manifest();
    List<TableChange> changes = new ArrayList<>(List.of(given));
    changes.removeIf(change -> isNoChange(change, read));
    List<TableChange> ofColumns =
        changes.stream().filter(TableChange.ColumnChange.class::isInstance).toList();
    if (read.fragments().isEmpty() && !ofColumns.isEmpty()) {
      CachedPlans.refresh(ref, redefine(ref, read, ofColumns));
      changes.removeAll(ofColumns);
    }
    return TableAlteration.commit(ref, changes.toArray(TableChange[]::new));
  }

  /** A pipeline takes all that a query gives for nullable, even a key or the items of a vector. */
  private static boolean isNoChange(TableChange change, Manifest read) {
    if (change instanceof TableChange.SetProperty set) {
      return set.property().equals(TableCatalog.PROP_PROVIDER)
          && TableProperties.isLance(set.value());
    } else if (change instanceof TableChange.UpdateColumnNullability nulls) {
      return nulls.nullable() && column(read, nulls).filter(Field::isPrimaryKey).isPresent();
    }
    return change instanceof TableChange.UpdateColumnType type
        && column(read, type)
            .filter(field -> field.kind() == Kind.FIXED_LIST)
            .filter(field -> isSame(SparkTypes.typeOf(field), type.newDataType()))
            .isPresent();
  }

  private static Optional<Field> column(Manifest read, TableChange.ColumnChange change) {
    return Schema.find(read.schema().fields(), change.fieldNames()[0])
        .filter(field -> change.fieldNames().length == 1);
  }

  private static Manifest redefine(TableRef ref, Manifest read, List<TableChange> changes) {
    StructType old = SparkTypes.toSpark(read.schema());
    StructType altered =
        CatalogV2Util.applySchemaChanges(old, Scala.seq(changes), Option.empty(), "ALTER TABLE");
    StructType declared =
        new StructType(
            Arrays.stream(altered.fields())
                .map(column -> withoutOldHints(column, old))
                .toArray(StructField[]::new));
    Schema incoming = IncomingSchemas.forDeclared(CopiedTypes.borrowed(declared), read.schema());
    return TableWrite.resolve(
            ref.log(), TableWrite.Mode.REPLACE, read, incoming, Options.NONE, Map.of())
        .commit(List.of(), committer -> committer.unless(PipelineAlteration::refuseRows));
  }

  /** What a column's metadata says of its old type, such as a vector's length, must not stay. */
  private static StructField withoutOldHints(StructField column, StructType old) {
    if (old.exists(
        was -> was.name().equals(column.name()) && isSame(was.dataType(), column.dataType()))) {
      return column;
    }
    StructField plain =
        DataTypes.createStructField(column.name(), column.dataType(), column.nullable());
    return column.getComment().isDefined() ? plain.withComment(column.getComment().get()) : plain;
  }

  private static boolean isSame(DataType one, DataType other) {
    return one.asNullable().equals(other.asNullable());
  }

  private static boolean refuseRows(Manifest latest) {
    if (!latest.fragments().isEmpty()) {
      throw new CommitConflictException(
          "Version %d has put rows into the table whose columns were to change. Nothing was committed."
              .formatted(latest.version()));
    }
    return false;
  }
}
