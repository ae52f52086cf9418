package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.table.ChangeStreamTable;
import dev.javelin.spark.internal.table.SparkTable;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Does for a stream's columns what Spark does only for those of a batch read. */
final class StreamedColumns {
  private StreamedColumns() {}

  static LogicalPlan adapt(LogicalPlan node) {
    if (!(node instanceof StreamingRelationV2 stream)
        || !(stream.table() instanceof SparkTable || stream.table() instanceof ChangeStreamTable)) {
      return node;
    }
    LogicalPlan adapted = Nodes.mapOutput(node, StreamedColumns::withoutCharTypes);
    // Spark 4.0 adds metadata columns to the relation, and does not tell the scan.
    return stream.table() instanceof SparkTable table
            && adapted.output().size() > table.loaded().schema().fields().size()
        ? Nodes.with(adapted, Table.class, table.scanning(adapted.schema()))
        : adapted;
  }

  /** A plan may hold char and varchar only as strings, with the real type in their metadata. */
  private static AttributeReference withoutCharTypes(AttributeReference column) {
    StructType declared =
        new StructType()
            .add(column.name(), column.dataType(), column.nullable(), column.metadata());
    StructField plain = CharVarcharUtils.replaceCharVarcharWithStringInSchema(declared).fields()[0];
    return column.withDataType(plain.dataType()).withMetadata(plain.metadata());
  }
}
