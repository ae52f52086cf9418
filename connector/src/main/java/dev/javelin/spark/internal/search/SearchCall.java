package dev.javelin.spark.internal.search;

import static dev.javelin.spark.internal.shim.Scala.asJava;

import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.spark.internal.shim.JavaNode;
import dev.javelin.spark.internal.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.Option;
import scala.collection.IndexedSeq;
import scala.collection.Iterator;
import scala.collection.Seq;

/**
 * A search until its plan is optimized, when {@link SearchPlanning} replaces it. As a generator,
 * like {@code explode}, it may stand wherever Spark allows one, and gets Spark's own decorrelation
 * and filter pushdown. Its filter is a subquery, so that every rule sees the tables in it.
 */
@SuppressWarnings({"serial", "MissingOverride"}) // It never leaves the driver. See JavaNode.
public final class SearchCall extends Expression implements Generator, JavaNode {
  /** What is searched. */
  public interface Subject {
    /** Takes the optimized plan of the filter, if there is one. */
    SearchTarget target(@Nullable LogicalPlan filter);
  }

  /** A version that analysis has chosen. */
  public record Chosen(SearchTarget target) implements Subject {
    @Override
    public SearchTarget target(@Nullable LogicalPlan filter) {
      return target;
    }

    @Override
    public String toString() {
      return target.source() + ", " + target.search();
    }
  }

  /**
   * All but the expressions.
   *
   * @param columns those of the table that the result has
   * @param scores those that follow them: all of the search's, or none
   * @param filter as the user wrote it
   */
  public record Request(
      String function, Subject subject, StructType columns, StructType scores, String filter) {}

  private final Request request;
  private final List<Expression> queries;
  private final List<Expression> filter;

  /** {@code filter} has one subquery or none. */
  public SearchCall(Request request, Seq<Expression> queries, Seq<Expression> filter) {
    this.request = request;
    this.queries = asJava(queries);
    this.filter = asJava(filter);
  }

  /** {@code addresses} gives the {@code _rowaddr} of each row that may be found. */
  public static SearchCall of(
      SparkSession session,
      Request request,
      List<Expression> queries,
      Optional<LogicalPlan> addresses) {
    List<Expression> filter = addresses.map(plan -> subquery(session, plan)).stream().toList();
    return new SearchCall(request, Scala.seq(queries), Scala.seq(filter));
  }

  /** Spark optimizes a subquery apart from what holds it, so only its one column tells. */
  public static boolean mayBeFilter(LogicalPlan subquery) {
    String address = MetadataColumn.ROW_ADDRESS.field().name();
    return subquery.output().size() == 1 && subquery.output().head().name().equals(address);
  }

  public static Optional<SearchCall> in(LogicalPlan node) {
    return node instanceof Generate generate && generate.generator() instanceof SearchCall call
        ? Optional.of(call)
        : Optional.empty();
  }

  /** Each row of {@code left} with what it finds; if {@code outer}, also a row that finds none. */
  public Generate over(LogicalPlan left, List<Attribute> found, boolean outer) {
    return new Generate(this, Scala.seq(List.of()), outer, Option.empty(), Scala.seq(found), left);
  }

  public Request request() {
    return request;
  }

  List<Expression> queries() {
    return queries;
  }

  /** The optimizer makes a null of a subquery that can have no row. */
  Optional<Expression> filter() {
    return filter.stream().findFirst();
  }

  /** The constructor of a subquery differs between releases. */
  private static Expression subquery(SparkSession session, LogicalPlan plan) {
    try {
      Expression parsed = session.sessionState().sqlParser().parseExpression("(SELECT 1)");
      return ((SubqueryExpression) parsed).withNewPlan(plan);
    } catch (ParseException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public List<@Nullable Object> fields() {
    return List.of(request, Scala.seq(queries), Scala.seq(filter));
  }

  @Override
  public scala.collection.immutable.Seq<Expression> children() {
    List<Expression> all = new ArrayList<>(queries);
    all.addAll(filter);
    return Scala.seq(all);
  }

  public Expression withNewChildrenInternal(scala.collection.immutable.IndexedSeq<Expression> all) {
    return withNewChildrenInternal((IndexedSeq<Expression>) all);
  }

  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    List<Expression> all = asJava(children);
    return new SearchCall(
        request,
        Scala.seq(all.subList(0, queries.size())),
        Scala.seq(all.subList(queries.size(), all.size())));
  }

  /** The trait's initializer would call this, which a Java class does not run. */
  public void org$apache$spark$sql$catalyst$expressions$Generator$_setter_$nodePatterns_$eq(
      scala.collection.immutable.Seq<Enumeration.Value> patterns) {}

  /** The same in Scala 2.12. */
  public void org$apache$spark$sql$catalyst$expressions$Generator$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> patterns) {}

  @Override
  public StructType elementSchema() {
    StructType all = request.columns();
    for (var score : request.scores().fields()) {
      all = all.add(score);
    }
    return all;
  }

  @Override
  public DataType dataType() {
    return DataTypes.createArrayType(elementSchema());
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public Iterator<InternalRow> eval(InternalRow row) {
    throw notPlanned();
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    throw notPlanned();
  }

  private IllegalStateException notPlanned() {
    return new IllegalStateException(
        "%s needs the rule %s. Take it out of spark.sql.optimizer.excludedRules."
            .formatted(request.function(), SearchPlanning.RULE));
  }

  @Override
  public String prettyName() {
    return request.function();
  }

  @Override
  public String toString() {
    String given =
        asJava(children()).stream().map(String::valueOf).collect(Collectors.joining(", "));
    return "%s(%s, %s)".formatted(request.function(), request.subject(), given);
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
