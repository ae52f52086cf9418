package dev.javelin.spark.internal.table;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** A table with the optimized condition of the statement that overwrites some of its rows. */
public record ConditionalTarget(SparkTable table, Expression condition)
    implements ForwardingTable, SupportsWrite {

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return ((LanceWriteBuilder) table.newWriteBuilder(info)).replacing(condition);
  }
}
