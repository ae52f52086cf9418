package dev.javelin.spark.internal.shim;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.ScalaReflection;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import scala.Option;

/** The calls that Spark 4 and Spark 3.5 spell differently, for 3.5. Its twin describes them. */
public final class Shims {
  public static final int MAJOR_VERSION = 3;
  public static final boolean HAS_CALL = false;
  public static final boolean HAS_EARLY_RULES = false;
  public static final boolean TRAVELS_BY_OPTIONS = false;
  public static final boolean HAS_WRITE_METRICS = false;
  public static final Class<?> WRITER = DataFrameWriter.class;

  private static final ClassValue<List<String>> FIELD_NAMES =
      new ClassValue<>() {
        @Override
        protected List<String> computeValue(Class<?> type) {
          return JavaNode.class.isAssignableFrom(type)
              ? List.of()
              : List.copyOf(Scala.asJava(ScalaReflection.getConstructorParameterNames(type)));
        }
      };

  private static final int READER_FRAMES = 8;

  private record MaxBytes(long bytes) implements ReadLimit {}

  private Shims() {}

  public static List<String> fieldNames(TreeNode<?> node) {
    return FIELD_NAMES.get(node.getClass());
  }

  public static void injectEarlyRule(
      SparkSessionExtensions spark, Function<SparkSession, Rule<LogicalPlan>> rule) {}

  public static <R extends Rule<LogicalPlan>> void ensureEarlyRule(
      Analyzer analyzer, Class<R> type, Supplier<R> rule) throws ReflectiveOperationException {
    if (!EarlyHook.isIn(analyzer)) {
      EarlyHook.putInto(analyzer, rule.get());
    }
  }

  public static Dataset<Row> dataFrame(SparkSession session, LogicalPlan plan) {
    return Dataset.ofRows(session, plan);
  }

  /** Spark 3.5 takes no level, and keeps one copy. */
  public static Dataset<Row> checkpoint(Dataset<Row> query, StorageLevel level) {
    return query.localCheckpoint(true);
  }

  public static void recache(SparkSession session, LogicalPlan plan) {
    session.sharedState().cacheManager().recacheByPlan(session, plan);
  }

  public static void uncache(SparkSession session, LogicalPlan plan) {
    session.sharedState().cacheManager().uncacheQuery(session, plan, true, false);
  }

  public static ReadLimit maxBytes(long bytes) {
    return new MaxBytes(bytes);
  }

  public static boolean hasProcedure(CatalogPlugin catalog, Identifier name) {
    return false;
  }

  public static boolean hasProcedures(CatalogPlugin catalog) {
    return false;
  }

  public static Optional<List<String>> procedureName(LogicalPlan node) {
    return Optional.empty();
  }

  /** A read is resolved before it has a plan. */
  public static Optional<StructType> givenSchema(LogicalPlan node, Predicate<String> format) {
    return Optional.empty();
  }

  /** The format of a batch read that is not resolved yet. */
  public static Optional<String> formatToRead(LogicalPlan node) {
    return Optional.empty();
  }

  public static boolean isLoadedPath(LogicalPlan node) {
    return node instanceof DataSourceV2Relation relation && relation.options().containsKey("path");
  }

  public static boolean isLoadingStream() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(READER_FRAMES)
                    .anyMatch(
                        frame -> frame.getClassName().equals(DataStreamReader.class.getName())));
  }

  /** One value over all rows. */
  public static LogicalPlan aggregate(NamedExpression value, LogicalPlan rows) {
    return new Aggregate(Scala.seq(List.of()), Scala.seq(List.of(value)), rows);
  }

  /** The value of a query that has one row and no outer references. */
  public static Expression scalarSubquery(LogicalPlan query) {
    return new ScalarSubquery(
        query,
        Scala.seq(List.of()),
        NamedExpression.newExprId(),
        Scala.seq(List.of()),
        Option.empty(),
        Option.empty());
  }

  public static LogicalPlan withColumns(
      SparkSession session, LogicalPlan create, StructType columns) {
    return Nodes.with(create, "tableSchema", columns);
  }

  public static boolean evolvesSchema(MergeIntoTable merge) {
    return false;
  }

  public static boolean isRecursive(CTERelationRef reference) {
    return false;
  }

  /** The parser makes two comparisons of a BETWEEN. */
  public static List<Expression> rangeOperands(Expression expression) {
    return List.of();
  }

  public static Optional<List<? extends Expression>> sharedParts(Expression expression) {
    return Optional.empty();
  }

  public static boolean hasBinaryCollation(StringType type) {
    return true;
  }

  public static boolean isBinaryStable(DataType type) {
    return true;
  }

  public static boolean isVariant(DataType type) {
    return false;
  }

  public static void readVariant(
      SpecializedGetters from, int ordinal, BiConsumer<byte[], byte[]> parts) {
    throw new UnsupportedOperationException("Spark 3.5 has no variants.");
  }
}
