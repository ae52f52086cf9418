package dev.javelin.spark.internal.extension;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.spark.internal.convert.IncomingSchemas;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.table.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.PosParameterizedQuery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * {@code MERGE WITH SCHEMA EVOLUTION}, alike on every release: Spark 4.0 ignores the clause, and
 * later ones alter the table while they analyze the statement. Here it is planned on a preview of
 * the table, so that new columns come with its own commit or not at all. It widens no type, since
 * it could read the wider values only after a commit of their own.
 */
record EvolvingMerges(SparkSession session) {
  private static final String AUTO_MERGE = "spark.databricks.delta.schema.autoMerge.enabled";
  private static final TreeNodeTag<Boolean> DONE = new TreeNodeTag<>("lance.evolved");

  LogicalPlan apply(LogicalPlan plan) {
    return plan.containsPattern(TreePattern.COMMAND())
        ? plan.resolveOperatorsDown(
            PlanRule.everywhere(
                node ->
                    node instanceof MergeIntoTable merge && evolves(merge)
                        ? evolve(plan, merge)
                        : node))
        : plan;
  }

  private static boolean evolves(MergeIntoTable merge) {
    return Shims.evolvesSchema(merge)
        || (merge.getTagValue(DONE).isEmpty()
            && SQLConf.get().getConfString(AUTO_MERGE, "false").strip().equalsIgnoreCase("true"));
  }

  private LogicalPlan evolve(LogicalPlan statement, MergeIntoTable merge) {
    // Spark 4.3 can resolve and rewrite a MERGE at once, so this has to look ahead.
    LogicalPlan target = bare(lookAt(statement, merge, merge.targetTable()), true);
    SparkTable table = TableNames.behindViews(target).map(SparkTable::forWriting).orElse(null);
    if (table == null) {
      return merge;
    }
    if (statement instanceof PosParameterizedQuery
        && merge.targetTable().containsPattern(TreePattern.PARAMETER())) {
      // Spark binds them by their order, which resolving the target first would shift.
      throw new UnsupportedFeatureException(
          "A MERGE that evolves the schema cannot take its table from a '?'. Use a named parameter.");
    }
    LogicalPlan source = analyzed(statement, merge, merge.sourceTable());
    table.ref().checkWritable();
    Manifest read = table.ref().manifest();
    MergeColumns columns = new MergeColumns(merge, source.schema());
    StructType assigned = columns.assigned(target.schema()).asNullable();
    LogicalPlan plain = columns.withoutStars();
    plain = Shims.evolvesSchema(merge) ? Nodes.with(plain, "withSchemaEvolution", false) : plain;

    return on(plain, target, preview(read, IncomingSchemas.extending(assigned, read)));
  }

  private static Manifest preview(Manifest read, SchemaChange change) {
    return change.schema().equals(read.schema())
        ? read
        : read.withSchema(change.toOperation().schema());
  }

  /** Resolves a stand-in in the MERGE's place, where it has the WITH clause and the parameters. */
  private LogicalPlan lookAt(LogicalPlan statement, MergeIntoTable merge, LogicalPlan standIn) {
    return LookAhead.at(
        session,
        statement.transformDown(PlanRule.everywhere(node -> node == merge ? standIn : node)));
  }

  private LogicalPlan analyzed(LogicalPlan statement, MergeIntoTable merge, LogicalPlan standIn) {
    LogicalPlan resolved = lookAt(statement, merge, standIn);
    if (!resolved.resolved()) {
      session.sessionState().analyzer().checkAnalysis(resolved);
    }
    return resolved;
  }

  private static LogicalPlan on(LogicalPlan merge, LogicalPlan target, Manifest version) {
    LogicalPlan planned = Nodes.with(merge, "targetTable", withColumnsOf(target, version));
    planned.setTagValue(DONE, true);
    return planned;
  }

  private static LogicalPlan withColumnsOf(LogicalPlan target, Manifest version) {
    if (!(target instanceof DataSourceV2Relation relation)) {
      return target.mapChildren(child -> withColumnsOf(child, version));
    }
    SparkTable loaded = ((SparkTable) relation.table()).forWriting();
    SparkTable table =
        version.isPreview()
            ? loaded.forStatement(version)
            : new SparkTable(loaded.name(), loaded.ref(), version);
    return Nodes.with(
        Nodes.with(relation, "table", table),
        "output",
        Scala.seq(Nodes.attributes(table.schema())));
  }

  /** Without views, and without the projection by which Spark pads a table's char columns. */
  private static LogicalPlan bare(LogicalPlan target, boolean named) {
    if (target instanceof WithCTE with) {
      return bare(with.plan(), named);
    }
    if (target instanceof View view) {
      return bare(view.child(), false);
    }
    if (target instanceof SubqueryAlias) {
      return target.mapChildren(child -> bare(child, named));
    }
    return named && target instanceof Project padding ? padding.child() : target;
  }
}
