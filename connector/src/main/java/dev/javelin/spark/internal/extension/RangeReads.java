package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.RangeOptions;
import dev.javelin.spark.internal.options.StreamOptions;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.RangeTable;
import dev.javelin.spark.internal.table.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias$;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;

/**
 * Gives a batch read by name the range of commits that its options ask for. Spark loads a table by
 * name without them.
 */
record RangeReads(SparkSession session) {

  LogicalPlan resolve(LogicalPlan node) {
    if (!(node instanceof UnresolvedRelation relation)
        || relation.isStreaming()
        || relation.options().isEmpty()) {
      return node;
    }
    Options options = Options.of(relation.options().asCaseSensitiveMap());
    if (StreamOptions.startAmong(options).isEmpty()
        || !(TableNames.find(session, relation).orElse(null) instanceof SparkTable table)
        || table.ref().pinned() != null) {
      return node;
    }
    DroppedOptions.refuseBesideSuffix(relation.multipartIdentifier().last(), options);
    RangeOptions range = RangeOptions.from(options).orElseThrow();
    LogicalPlan rows =
        DataSourceV2Relation.create(
            RangeTable.of(table.ref().select(options), range), Option.empty(), Option.empty());
    return SubqueryAlias$.MODULE$.apply(
        relation.multipartIdentifier(), Nodes.with(rows, "options", relation.options()));
  }
}
