package dev.javelin.spark.internal.isolation;

import static dev.javelin.spark.internal.shim.Scala.asJava;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.spark.internal.read.Conditions;
import dev.javelin.spark.internal.read.ScanSource;
import dev.javelin.spark.internal.read.VersionScan;
import dev.javelin.spark.internal.version.RowsTable;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.internal.SQLConf;

/** Tells whether a plan may be run once more for its keys, so that a table's scan can skip rows. */
public final class SecondPass {
  private static final long ALWAYS_CHEAP_BYTES = 1 << 20;
  private static final int MIN_SIZE_RATIO = 4;

  private static final List<Class<?>> PLAIN =
      List.of(
          Project.class,
          Filter.class,
          Union.class,
          Distinct.class,
          Aggregate.class,
          SubqueryAlias.class,
          ResolvedHint.class,
          View.class,
          Range.class,
          LocalRelation.class,
          OneRowRelation.class);

  private SecondPass() {}

  /** Whether both runs surely give the same rows. A key that only one gave would lose its match. */
  public static boolean isSafe(LogicalPlan plan) {
    return !plan.isStreaming()
        && !plan.containsPattern(TreePattern.OUTER_REFERENCE())
        && !plan.exists(
            node ->
                !(PLAIN.contains(node.getClass()) || isSnapshot(node))
                    || node.expressions()
                        .exists(
                            value ->
                                !Conditions.isRepeatable(value)
                                    || value.exists(AggregateExpression.class::isInstance)));
  }

  /** Whether all that the plan reads is known to be small beside a table. */
  public static boolean isCheap(LogicalPlan plan, Manifest table) {
    double bytes =
        asJava(plan.collectLeaves()).stream()
            .mapToDouble(leaf -> (double) bytesOf(leaf).orElse(Long.MAX_VALUE))
            .sum();
    return bytes <= ALWAYS_CHEAP_BYTES || bytes * MIN_SIZE_RATIO <= ScanSource.storedBytes(table);
  }

  /** The size of a leaf, if it is known without building a scan. */
  public static OptionalLong bytesOf(LogicalPlan leaf) {
    if (leaf instanceof DataSourceV2Relation relation) {
      return relation.table() instanceof RowsTable table
          ? OptionalLong.of(ScanSource.storedBytes(table.loaded()))
          : OptionalLong.empty();
    }
    try {
      long bytes = (long) leaf.stats().sizeInBytes().toDouble();
      return bytes >= SQLConf.get().defaultSizeInBytes()
          ? OptionalLong.empty()
          : OptionalLong.of(bytes);
    } catch (Exception e) { // It has no statistics yet.
      return OptionalLong.empty();
    }
  }

  private static boolean isSnapshot(LogicalPlan leaf) {
    return (leaf instanceof DataSourceV2Relation table && table.table() instanceof RowsTable)
        || (leaf instanceof DataSourceV2ScanRelation built && built.scan() instanceof VersionScan)
        || (leaf instanceof LogicalRelation files
            && files.relation() instanceof HadoopFsRelation listed
            && listed.location() instanceof InMemoryFileIndex);
  }
}
