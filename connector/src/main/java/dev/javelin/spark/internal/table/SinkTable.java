package dev.javelin.spark.internal.table;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.IncomingSchemas;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The table that {@code writeStream().toTable(name)} has just created. Spark creates it without the
 * stream's options, so the first epoch applies those that choose how it is stored.
 */
public final class SinkTable {
  /** Set on a stream's thread. A write in {@code foreachBatch} has an id of its own. */
  private static final String QUERY_ID = "sql.streaming.queryId";

  private SinkTable() {}

  /** Whether this thread runs a stream's batch, as it does in {@code foreachBatch}. */
  public static boolean isInStream() {
    return SparkSession.active().sparkContext().getLocalProperty(QUERY_ID) != null;
  }

  static boolean isEpochOf(String queryId) {
    return queryId.equals(SparkSession.active().sparkContext().getLocalProperty(QUERY_ID));
  }

  /** Whether an epoch of this query goes to a table that nothing has changed or declared. */
  static boolean isNew(Manifest table, String queryId, StructType rows) {
    return isEpochOf(queryId)
        && table.version() == 1
        && table.fragments().isEmpty()
        && table.schema().flatten().noneMatch(Field::isPrimaryKey)
        && table.schema().fields().stream()
            .map(Field::name)
            .toList()
            .equals(List.of(rows.fieldNames()));
  }

  /** Returns the version to write on. If another writer came first, the table stays as it is. */
  static Manifest define(TableRef ref, Manifest empty, Options options) {
    if (options.asMap().keySet().stream().noneMatch(TableProperties::choosesStorage)) {
      return empty;
    }
    StructType columns =
        ColumnProperties.apply(SparkTypes.toSpark(empty.schema()), options.asMap());
    Schema schema = IncomingSchemas.forOverwrite(columns, empty.schema());
    return TableWrite.resolve(ref.log(), TableWrite.Mode.REPLACE, empty, schema, options, Map.of())
        .commit(List.of(), commit -> commit.unless(latest -> latest.version() != empty.version()));
  }
}
