package dev.javelin.spark.internal.read;

import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.spark.internal.shim.JavaNode;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowTransition;
import org.apache.spark.sql.execution.RowToColumnarTransition;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.IndexedSeq;
import scala.reflect.ClassTag$;

/**
 * Stands between a scan and another engine's node that copies its batches into that engine's
 * format, as Comet's does. Such a node copies Spark's own vectors in bulk, and others value by
 * value.
 */
@SuppressWarnings("MissingOverride") // See JavaNode.
public final class HandOverExec extends SparkPlan implements JavaNode {
  private static final long serialVersionUID = 1L;

  private final SparkPlan child;

  /** Puts the node in last, when every engine has put in its own and the scans are final. */
  public static final class Insertion extends ColumnarRule {
    @Override
    public Rule<SparkPlan> postColumnarTransitions() {
      return new Rule<>() {
        @Override
        public SparkPlan apply(SparkPlan plan) {
          return plan.exists(HandOverExec::copiesScan) ? insert(plan) : plan;
        }
      };
    }
  }

  /** Not a lambda, whose class Spark would read and inspect in every query. */
  private record Copy() implements Function1<ColumnarBatch, ColumnarBatch>, Serializable {
    @Override
    public ColumnarBatch apply(ColumnarBatch batch) {
      return BatchVectors.forBulkCopy(batch);
    }
  }

  public HandOverExec(SparkPlan child) {
    this.child = child;
  }

  private static SparkPlan insert(SparkPlan node) {
    if (node instanceof ColumnarToRowTransition && copiesScan(node.children().head())) {
      return node; // The engine has no work here, and drops its copy.
    }
    return node.mapChildren(copiesScan(node) ? HandOverExec::new : HandOverExec::insert);
  }

  /** Spark's own transition never has a columnar child. */
  private static boolean copiesScan(SparkPlan node) {
    return node instanceof RowToColumnarTransition
        && node.children().head() instanceof BatchScanExec exec
        && ProjectedScan.of(exec.scan()).isPresent();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return child.executeColumnar().map(new Copy(), ClassTag$.MODULE$.apply(ColumnarBatch.class));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child.execute();
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.Seq<Attribute> output() {
    return child.output().toList();
  }

  @Override
  public List<@Nullable Object> fields() {
    return List.of(child);
  }

  @Override
  public scala.collection.immutable.Seq<SparkPlan> children() {
    return seq(List.of(child));
  }

  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return withNewChildrenInternal((IndexedSeq<SparkPlan>) children);
  }

  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new HandOverExec(children.head());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return hasFieldsOf(other);
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
