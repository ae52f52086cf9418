package dev.javelin.spark.internal.shim;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.analysis.UnresolvedProcedure;
import org.apache.spark.sql.catalyst.expressions.Between;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.With;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.classic.DataFrameWriter;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.unsafe.types.VariantVal;
import scala.Option;

/** The calls that Spark 4 and Spark 3.5 spell differently, for Spark 4. */
public final class Shims {
  /**
   * That of the Spark for which this jar is. As a constant, it is read without loading this class.
   */
  public static final int MAJOR_VERSION = 4;

  /** Whether Spark's own parser has {@code CALL}. */
  public static final boolean HAS_CALL = true;

  /** Whether {@link #injectEarlyRule} has any effect. */
  public static final boolean HAS_EARLY_RULES = true;

  /** Whether a read by name heeds {@code versionAsOf} and {@code timestampAsOf}. */
  public static final boolean TRAVELS_BY_OPTIONS = true;

  /** Whether Spark asks a write's driver for its metrics. If not, it would show zeros. */
  public static final boolean HAS_WRITE_METRICS = true;

  /** The class that carries out {@code df.write}. */
  public static final Class<?> WRITER = DataFrameWriter.class;

  private Shims() {}

  /** In the order of the node's constructor. */
  public static List<String> fieldNames(TreeNode<?> node) {
    return IntStream.range(0, node.productArity()).mapToObj(node::productElementName).toList();
  }

  /** Adds a rule that sees each plan before any name in it is resolved. */
  public static void injectEarlyRule(
      SparkSessionExtensions spark, Function<SparkSession, Rule<LogicalPlan>> rule) {
    spark.injectHintResolutionRule(rule::apply);
  }

  /** Puts such a rule into an analyzer that has ignored it. */
  public static <R extends Rule<LogicalPlan>> void ensureEarlyRule(
      Analyzer analyzer, Class<R> type, Supplier<R> rule) throws ReflectiveOperationException {
    List<Rule<LogicalPlan>> rules = new ArrayList<>(Scala.asJava(analyzer.hintResolutionRules()));
    if (rules.stream().noneMatch(type::isInstance)) {
      rules.add(rule.get());
      Field field = Analyzer.class.getDeclaredField("hintResolutionRules");
      field.setAccessible(true);
      field.set(analyzer, Scala.seq(rules));
    }
  }

  public static Dataset<Row> dataFrame(SparkSession session, LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(classic(session), plan);
  }

  /** Runs a query, and keeps its rows on the executors with no way to compute them again. */
  public static Dataset<Row> checkpoint(Dataset<Row> query, StorageLevel level) {
    return query.localCheckpoint(true, level);
  }

  /** Has the cached data that was made from a plan computed again. */
  public static void recache(SparkSession session, LogicalPlan plan) {
    session.sharedState().cacheManager().recacheByPlan(classic(session), plan);
  }

  /** Drops the cached data that was made from a plan. */
  public static void uncache(SparkSession session, LogicalPlan plan) {
    session.sharedState().cacheManager().uncacheQuery(classic(session), plan, true);
  }

  public static ReadLimit maxBytes(long bytes) {
    return ReadLimit.maxBytes(bytes);
  }

  public static boolean hasProcedures(CatalogPlugin catalog) {
    return catalog instanceof ProcedureCatalog;
  }

  /** A catalog can say that it lacks one only by an exception of its own choice. */
  public static boolean hasProcedure(CatalogPlugin catalog, Identifier name) {
    try {
      return catalog instanceof ProcedureCatalog host && host.loadProcedure(name) != null;
    } catch (Exception e) {
      return false;
    }
  }

  /** The name of a procedure that is not resolved yet. */
  public static Optional<List<String>> procedureName(LogicalPlan node) {
    return node instanceof UnresolvedProcedure procedure
        ? Optional.of(Scala.asJava(procedure.nameParts()))
        : Optional.empty();
  }

  /** The schema that was given to a read, if the read is not resolved yet and is of a format. */
  public static Optional<StructType> givenSchema(LogicalPlan node, Predicate<String> format) {
    return node instanceof UnresolvedDataSource source && format.test(source.format())
        ? Scala.asJava(source.userSpecifiedSchema())
        : Optional.empty();
  }

  /** The format of a batch read that is not resolved yet. */
  public static Optional<String> formatToRead(LogicalPlan node) {
    return node instanceof UnresolvedDataSource source && !source.isStreaming()
        ? Optional.of(source.format())
        : Optional.empty();
  }

  /** Whether a node is a read of a path that was resolved before any rule could see it. */
  public static boolean isLoadedPath(LogicalPlan node) {
    return false;
  }

  /** Whether the caller is loading a stream whose given schema no rule will see. */
  public static boolean isLoadingStream() {
    return false;
  }

  /** A {@code CREATE TABLE} with these columns. */
  public static LogicalPlan withColumns(
      SparkSession session, LogicalPlan create, StructType columns) {
    List<ColumnDefinition> definitions =
        Stream.of(columns.fields())
            .map(
                column -> ColumnDefinition.fromV1Column(column, session.sessionState().sqlParser()))
            .toList();
    return Nodes.with(create, "columns", Scala.seq(definitions));
  }

  /** One value over all rows. */
  public static LogicalPlan aggregate(NamedExpression value, LogicalPlan rows) {
    return new Aggregate(Scala.seq(List.of()), Scala.seq(List.of(value)), rows, Option.empty());
  }

  /** The value of a query that has one row and no outer references. */
  public static Expression scalarSubquery(LogicalPlan query) {
    return new ScalarSubquery(
        query,
        Scala.seq(List.of()),
        NamedExpression.newExprId(),
        Scala.seq(List.of()),
        Option.empty(),
        Option.empty(),
        Option.empty());
  }

  public static boolean evolvesSchema(MergeIntoTable merge) {
    return merge.withSchemaEvolution();
  }

  public static boolean isRecursive(CTERelationRef reference) {
    return reference.recursive();
  }

  /** The value and the bounds of a BETWEEN; nothing for another expression. */
  public static List<Expression> rangeOperands(Expression expression) {
    return expression instanceof Between range
        ? List.of(range.input(), range.lower(), range.upper())
        : List.of();
  }

  /** The parts that an expression computes once and uses in several places. */
  public static Optional<List<? extends Expression>> sharedParts(Expression expression) {
    return expression instanceof With shared
        ? Optional.of(Scala.asJava(shared.defs()))
        : Optional.empty();
  }

  public static boolean hasBinaryCollation(StringType type) {
    return type.isUTF8BinaryCollation();
  }

  /** Whether no collation within a type takes different bytes for equal. */
  public static boolean isBinaryStable(DataType type) {
    return UnsafeRowUtils.isBinaryStable(type);
  }

  public static boolean isVariant(DataType type) {
    return type instanceof VariantType;
  }

  /** Hands over the value and the metadata of a variant. */
  public static void readVariant(
      SpecializedGetters from, int ordinal, BiConsumer<byte[], byte[]> parts) {
    VariantVal variant = from.getVariant(ordinal);
    parts.accept(variant.getValue(), variant.getMetadata());
  }

  private static org.apache.spark.sql.classic.SparkSession classic(SparkSession session) {
    return (org.apache.spark.sql.classic.SparkSession) session;
  }
}
