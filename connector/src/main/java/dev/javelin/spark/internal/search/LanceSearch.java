package dev.javelin.spark.internal.search;

import static dev.javelin.spark.internal.shim.Scala.asJava;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.read.ScanSource;
import dev.javelin.spark.internal.read.VersionSearch;
import dev.javelin.spark.internal.shim.JavaNode;
import dev.javelin.spark.internal.shim.Scala;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.Option;
import scala.collection.IndexedSeq;
import scala.collection.Iterator;
import scala.collection.Seq;
import scala.math.BigInt;

/**
 * Joins each row of its first child with the rows that it finds in a table. A constant query is a
 * child of one row. A second child gives the addresses that pass a filter which only Spark can
 * evaluate.
 */
@SuppressWarnings("MissingOverride") // See JavaNode.
public final class LanceSearch extends LogicalPlan implements JavaNode, VersionSearch {
  /** However short a query is, its way through a shuffle costs as much as reading so many. */
  private static final int BYTES_A_QUERY = 16 << 10;

  /** What Spark adds to the width of a row in its estimates. */
  private static final int ROW_OVERHEAD = 8;

  private final SearchJob job;
  private final Seq<Attribute> carried;
  private final Seq<Attribute> queries;
  private final Seq<Attribute> found;
  private final Seq<Attribute> address;
  private final Seq<LogicalPlan> inputs;

  /**
   * A node.
   *
   * @param carried the first child's columns that the result has
   * @param found the fetched columns, and then the scores
   * @param address the second child's column, named here so that no rule prunes it
   */
  public LanceSearch(
      SearchJob job,
      Seq<Attribute> carried,
      Seq<Attribute> queries,
      Seq<Attribute> found,
      Seq<Attribute> address,
      Seq<LogicalPlan> inputs) {
    this.job = job;
    this.carried = carried;
    this.queries = queries;
    this.found = found;
    this.address = address;
    this.inputs = inputs;
  }

  /** Without the columns, of either side, that are not needed. */
  LanceSearch keeping(AttributeSet needed) {
    List<Field> stored = job.fetched().fields();
    List<Field> fetched = new ArrayList<>();
    List<Attribute> shown = new ArrayList<>();
    for (int i = 0; i < found.size(); i++) {
      if (i >= stored.size()) {
        shown.add(found.apply(i));
      } else if (needed.contains(found.apply(i))) {
        shown.add(found.apply(i));
        fetched.add(stored.get(i));
      }
    }
    List<Attribute> kept = asJava(carried).stream().filter(needed::contains).toList();
    List<NamedExpression> read = new ArrayList<>(kept);
    read.addAll(asJava(queries));
    List<LogicalPlan> children = new ArrayList<>(asJava(inputs));
    if (kept.size() < carried.size()) {
      children.set(0, new Project(Scala.seq(read), children.get(0)));
    }
    return new LanceSearch(
        job.fetching(job.fetched().withFields(fetched)),
        Scala.seq(kept),
        queries,
        Scala.seq(shown),
        address,
        Scala.seq(children));
  }

  SparkPlan toPhysical(List<SparkPlan> children) {
    LogicalPlan left = inputs.head();
    boolean single = left.maxRows().exists(rows -> (Long) rows <= 1);
    double weight = Math.max(1, (double) BYTES_A_QUERY / widthOf(left.output()));
    long bytes = (long) (left.stats().sizeInBytes().toDouble() * weight);
    return new LanceSearchExec(
        job, single ? 0 : Math.max(1, bytes), carried, queries, found, Scala.seq(children));
  }

  /** Every query is taken to find k rows, so that Spark broadcasts only what is surely small. */
  @Override
  public Statistics stats() {
    if (statsCache().isEmpty()) {
      LogicalPlan left = inputs.head();
      BigInteger size = left.stats().sizeInBytes().bigInteger();
      BigInteger leftWidth = BigInteger.valueOf(widthOf(left.output()));
      BigInteger asked =
          asJava(left.stats().rowCount())
              .map(BigInt::bigInteger)
              .orElse(size.divide(leftWidth).max(BigInteger.ONE));
      if (left.maxRows().isDefined()) {
        asked = asked.min(BigInteger.valueOf((Long) left.maxRows().get()));
      }
      long tableRows = Math.max(1, source().manifest().rowCount());
      long width = widthOf(output()) + job.bytesOf(job.fetched()) / tableRows;
      BigInteger bytes =
          asked
              .multiply(BigInteger.valueOf(Math.min(job.target().search().k(), tableRows)))
              .multiply(BigInteger.valueOf(width));
      statsCache_$eq(
          Option.apply(
              new Statistics(
                  new BigInt(bytes), Option.empty(), Statistics.apply$default$3(), false)));
    }
    return statsCache().get();
  }

  private static long widthOf(Seq<Attribute> columns) {
    return ROW_OVERHEAD
        + asJava(columns).stream().mapToLong(column -> column.dataType().defaultSize()).sum();
  }

  @Override
  public ScanSource source() {
    return job.target().source();
  }

  @Override
  public boolean travelsInTime() {
    return job.target().travelsInTime();
  }

  @Override
  public boolean keepsVersion() {
    return job.target().keepsVersion();
  }

  @Override
  public scala.collection.immutable.Seq<Attribute> output() {
    return Scala.concat(carried, found);
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(asJava(found)));
  }

  /** Lets a query prune a search that was planned in a subquery, before that became a join. */
  @Override
  public scala.collection.immutable.Seq<Enumeration.Value> nodePatterns() {
    return Scala.seq(List.of(TreePattern.GENERATE()));
  }

  @Override
  public List<@Nullable Object> fields() {
    return List.of(job, carried, queries, found, address, inputs);
  }

  @Override
  public scala.collection.immutable.Seq<LogicalPlan> children() {
    return inputs.toList();
  }

  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> children) {
    return withNewChildrenInternal((IndexedSeq<LogicalPlan>) children);
  }

  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return new LanceSearch(job, carried, queries, found, address, children.toList());
  }

  @Override
  public Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(job, queries, found)).iterator();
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
