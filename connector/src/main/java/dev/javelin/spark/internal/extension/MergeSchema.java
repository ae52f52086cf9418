package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.table.PathTarget;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.table.TableNames;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Lets an append by name bring new columns when {@code mergeSchema} is on. Spark refuses them
 * unless a table accepts any schema, and such a table could not be updated, so only this write gets
 * one.
 */
final class MergeSchema {
  private MergeSchema() {}

  static LogicalPlan open(LogicalPlan node) {
    if (node instanceof AppendData append && append.isByName()) {
      return open(
          node, (LogicalPlan) append.table(), CollectionConverters.asJava(append.writeOptions()));
    }
    return node instanceof InsertIntoStatement insert && insert.byName() && !insert.overwrite()
        ? open(node, insert.table(), Map.of())
        : node;
  }

  private static LogicalPlan open(
      LogicalPlan write, LogicalPlan target, Map<String, String> given) {
    Table found = null;
    CaseInsensitiveStringMap hints = CaseInsensitiveStringMap.empty();
    if (target instanceof DataSourceV2Relation relation) {
      found = relation.table();
      hints = relation.options();
    } else if (target instanceof UnresolvedRelation relation
        && !SparkSession.active()
            .sessionState()
            .catalog()
            .isTempView(relation.multipartIdentifier())) {
      List<String> parts = CollectionConverters.asJava(relation.multipartIdentifier());
      found = TableNames.find(TableNames.qualify(parts)).orElse(null);
      hints = relation.options();
    }
    if (!(found instanceof SparkTable table)
        || !Options.of(given)
            .withDefaults(hints.asCaseSensitiveMap())
            .withDefaults(table.loaded().config())
            .flag("mergeSchema")
            .orElse(false)) {
      return write;
    }
    PathTarget open = new PathTarget(table.ref(), new StructType());
    LogicalPlan relation = DataSourceV2Relation.create(open, Option.empty(), Option.empty());
    return PlanRule.with(
        write, LogicalPlan.class, PlanRule.with(relation, CaseInsensitiveStringMap.class, hints));
  }
}
