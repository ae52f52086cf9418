package dev.javelin.spark.internal.search;

import static dev.javelin.spark.internal.shim.Scala.asJava;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.search.SearchPlan;
import dev.javelin.format.internal.search.SearchScope;
import dev.javelin.spark.internal.read.ScanPartition;
import dev.javelin.spark.internal.read.ScanSource;
import dev.javelin.spark.internal.shim.JavaNode;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.task.SparkRunner;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.collection.IndexedSeq;
import scala.collection.Iterator;
import scala.collection.Seq;
import scala.collection.immutable.Map;

/** Runs a {@link LanceSearch}: plans it on the driver, and chooses its stages. */
@SuppressWarnings({"serial", "MissingOverride"}) // Scala's lists are serializable. See JavaNode.
public final class LanceSearchExec extends SparkPlan implements JavaNode {
  private static final long serialVersionUID = 1L;

  /** Other nodes take their children along into tasks, where this one does nothing. */
  private final transient SearchJob job;

  private final long leftBytes;
  private final Seq<Attribute> carried;
  private final Seq<Attribute> queries;
  private final Seq<Attribute> found;
  private final Seq<SparkPlan> inputs;
  private @Nullable SearchMetrics metrics;

  /** {@code leftBytes} weighs the first child's rows, and is 0 if it has at most one row. */
  public LanceSearchExec(
      SearchJob job,
      long leftBytes,
      Seq<Attribute> carried,
      Seq<Attribute> queries,
      Seq<Attribute> found,
      Seq<SparkPlan> inputs) {
    this.job = job;
    this.leftBytes = leftBytes;
    this.carried = carried;
    this.queries = queries;
    this.found = found;
    this.inputs = inputs;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    ScanSource source = job.target().source();
    Search search = job.target().search();
    long shardBytes = shardBytes(source.manifest());
    SparkRunner runner = new SparkRunner(source.location());
    SearchScope scope =
        new SearchScope(source.log(), source.manifest(), job.rows(), runner)
            .withShardBytes(shardBytes);
    if (inputs.size() > 1) {
      scope = scope.matching(MatchedRows.collect(inputs.last().execute().toJavaRDD()));
    }
    SearchPlan plan = search.plan(scope);
    ScanTask fetch = scope.fetch(job.rows().projection());
    SearchTask.Setup setup =
        new SearchTask.Setup(
            source.storeHandle(),
            runner.broadcast(new SearchTask.Parts(plan, fetch, search.scores(), search.encoder())),
            bound(carried),
            bound(queries),
            asJava(output()).stream().map(Attribute::dataType).toList(),
            job.outer(),
            searchMetrics());
    SearchStages stages = new SearchStages(setup);

    JavaRDD<InternalRow> left = inputs.head().execute().toJavaRDD();
    int cores = leftBytes == 0 ? 1 : sparkContext().defaultParallelism();
    long bytes = IntStream.range(0, plan.shardCount()).mapToLong(plan::shardBytes).sum();
    int groups = (int) Math.min(plan.shardCount(), (bytes + shardBytes - 1) / shardBytes);
    if (groups <= 1) {
      return stages.whole(left, cores).rdd();
    }
    int lanes = (cores + groups - 1) / groups;
    int finishers = leftBytes == 0 ? 1 : Math.max(cores, left.getNumPartitions());
    return stages.sharded(left, groups, lanes, finishers).rdd();
  }

  /**
   * Few queries share the table out as a scan does. Many take larger shards, since each query
   * travels to every shard that it needs, and are shared out themselves.
   */
  private long shardBytes(Manifest version) {
    long share =
        ScanPartition.splitBytes(job.bytesOf(version.schema()), version.fragments().size());
    return Math.max(1, Math.max(share, Math.min(leftBytes, conf().filesMaxPartitionBytes())));
  }

  private List<Expression> bound(Seq<Attribute> columns) {
    Seq<Attribute> row = inputs.head().output();
    return asJava(columns).stream()
        .<Expression>map(
            column ->
                new BoundReference(row.indexWhere(column::semanticEquals), column.dataType(), true))
        .toList();
  }

  private synchronized SearchMetrics searchMetrics() {
    if (metrics == null) {
      metrics = SearchMetrics.create(sparkContext());
    }
    return metrics;
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return searchMetrics().byName();
  }

  @Override
  public scala.collection.immutable.Seq<Attribute> output() {
    return Scala.concat(carried, found);
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(asJava(found)));
  }

  @Override
  public List<@Nullable Object> fields() {
    return Arrays.asList(job, leftBytes, carried, queries, found, inputs);
  }

  @Override
  public scala.collection.immutable.Seq<SparkPlan> children() {
    return inputs.toList();
  }

  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return withNewChildrenInternal((IndexedSeq<SparkPlan>) children);
  }

  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new LanceSearchExec(job, leftBytes, carried, queries, found, children.toList());
  }

  @Override
  public Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(String.valueOf(job), queries, found)).iterator();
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
