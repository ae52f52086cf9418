package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.spark.internal.read.ScanColumns;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.ChangeStreamTable;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RaiseError;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Does for a stream's columns what Spark does only for those of a batch read. */
final class StreamedColumns {
  private StreamedColumns() {}

  static LogicalPlan adapt(LogicalPlan node) {
    if (!(node instanceof StreamingRelationV2 stream)
        || !(stream.table() instanceof SparkTable || stream.table() instanceof ChangeStreamTable)) {
      return node;
    }
    LogicalPlan adapted = Nodes.mapOutput(node, StreamedColumns::withoutCharTypes);
    if (stream.table() instanceof ChangeStreamTable changes) {
      return Nodes.with(adapted, "table", changes.scanning(adapted.schema()));
    }
    return stream.table() instanceof SparkTable table
            && adapted.output().size() > table.loaded().schema().fields().size()
        ? withMetadataColumns(adapted, table)
        : adapted;
  }

  /**
   * Spark 4.0 adds all metadata columns to the relation once one is used, and does not tell the
   * scan. Those that the table lacks become errors above it, which Spark prunes unless they are
   * used.
   */
  private static LogicalPlan withMetadataColumns(LogicalPlan stream, SparkTable table) {
    List<Attribute> read = new ArrayList<>();
    List<NamedExpression> given = new ArrayList<>();
    for (Attribute column : Scala.asJava(stream.output())) {
      Optional<MetadataColumn> lacking =
          MetadataColumn.named(column.name())
              .filter(known -> known.needsStableRowIds() && !table.loaded().stableRowIds())
              .filter(known -> MetadataAttribute.isValid(column.metadata()));
      if (lacking.isPresent()) {
        given.add(failing(column, lacking.get().unrecordedIn(table.ref().log().location())));
      } else if (ScanColumns.isScore(column)) {
        given.add(failing(column, "A stream has no _score. Rank the table's rows with search."));
      } else {
        read.add(column);
        given.add(column);
      }
    }
    LogicalPlan narrowed = Nodes.with(stream, "output", Scala.seq(read));
    LogicalPlan scan = Nodes.with(narrowed, "table", table.scanning(narrowed.schema()));
    return read.size() == given.size() ? scan : new Project(Scala.seq(given), scan);
  }

  private static Alias failing(Attribute column, String message) {
    Expression error = new RaiseError(Literal.create(message, DataTypes.StringType));
    return inPlaceOf(column, new Cast(error, column.dataType(), Option.empty()));
  }

  /** Gives a value the identity of a column. */
  static Alias inPlaceOf(Attribute column, Expression value) {
    return new Alias(
        value,
        column.name(),
        column.exprId(),
        column.qualifier(),
        Option.apply(column.metadata()),
        Scala.seq(List.of()));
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
