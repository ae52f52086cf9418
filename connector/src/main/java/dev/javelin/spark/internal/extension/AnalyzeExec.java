package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.scan.ColumnCounts;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.shim.JavaNode;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.AnalyzeColumn;
import org.apache.spark.sql.catalyst.plans.logical.AnalyzeTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec;
import org.jspecify.annotations.Nullable;
import scala.collection.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * {@code ANALYZE TABLE}, which Spark refuses for every table of its V2 interfaces. Rows and sizes
 * are always known, so only columns are counted.
 */
@SuppressWarnings({"serial", "MissingOverride"}) // It runs on the driver. See JavaNode.
public final class AnalyzeExec extends V2CommandExec implements JavaNode {
  private static final long serialVersionUID = 1L;

  private static final int COUNTS_A_COLUMN = 4;

  private final Job job;

  /** A table and the columns to count. */
  public record Job(SparkSession session, String name, SparkTable table, List<Field> columns) {
    @Override
    public String toString() {
      return name + " " + columns.stream().map(Field::name).toList();
    }
  }

  static final class Planning extends SparkStrategy {
    private final SparkSession session;

    Planning(SparkSession session) {
      this.session = session;
    }

    @Override
    public Seq<SparkPlan> apply(LogicalPlan node) {
      if (!((node instanceof AnalyzeTable || node instanceof AnalyzeColumn)
          && node.children().head() instanceof ResolvedTable target
          && target.table() instanceof SparkTable table)) {
        return seq(List.of());
      }
      List<String> name = TableNames.parts(target.catalog().name(), target.identifier());
      List<Field> columns =
          node instanceof AnalyzeColumn wanted ? columnsOf(wanted, table.loaded()) : List.of();
      return seq(
          List.of(new AnalyzeExec(new Job(session, Partitioning.quoted(name), table, columns))));
    }
  }

  public AnalyzeExec(Job job) {
    this.job = job;
  }

  private static List<Field> columnsOf(AnalyzeColumn statement, Manifest table) {
    if (statement.allColumns()) {
      return table.schema().fields().stream().filter(AnalyzeExec::isCountable).toList();
    }
    List<Field> columns = new ArrayList<>();
    for (String name : asJava(statement.columnNames().get())) {
      Field column = table.schema().resolve(List.of(name));
      if (!isCountable(column)) {
        throw new InvalidInputException(
            "Cannot analyze '%s': it is nested or a blob. Leave it out, or write FOR ALL COLUMNS."
                .formatted(column.name()));
      }
      columns.add(column);
    }
    return columns;
  }

  private static boolean isCountable(Field column) {
    return Keys.isOrdered(column.type()) && !column.isBlob();
  }

  @Override
  public Seq<InternalRow> run() {
    if (!job.columns().isEmpty()) {
      job.table().ref().checkWritable();
      job.table().loaded().checkWritable();
      Map<Integer, ColumnCounts> counts = count();
      Manifest latest = job.table().ref().manifest();
      String stored = ColumnCounts.stored(latest, counts);
      if (!stored.equals(latest.config().get(ColumnCounts.KEY))) {
        new Committer(job.table().ref().log(), latest)
            .commit(new UpdateConfig(MapChanges.of(Map.of(ColumnCounts.KEY, stored))));
      }
    }
    return seq(List.of());
  }

  private Map<Integer, ColumnCounts> count() {
    List<String> wanted = new ArrayList<>(List.of("count(*)"));
    for (Field column : job.columns()) {
      String name = Partitioning.quoted(List.of(column.name()));
      String bytes =
          column.kind().isVariableWidth()
              ? "octet_length(" + name + ")"
              : String.valueOf(column.type().byteWidth());
      wanted.add("approx_count_distinct(" + name + ", " + conf().ndvMaxError() + "D)");
      wanted.add("count(" + name + ")");
      wanted.add("coalesce(bigint(ceil(avg(" + bytes + "))), 0L)");
      wanted.add("coalesce(bigint(max(" + bytes + ")), 0L)");
    }
    Row found = job.session().table(job.name()).selectExpr(wanted.toArray(String[]::new)).first();
    long rows = found.getLong(0);
    Map<Integer, ColumnCounts> counts = new HashMap<>();
    int at = 1;
    for (Field column : job.columns()) {
      long values = found.getLong(at + 1);
      counts.put(
          column.id(),
          new ColumnCounts(
              rows,
              Math.min(values, found.getLong(at)),
              rows - values,
              found.getLong(at + 2),
              found.getLong(at + 3)));
      at += COUNTS_A_COLUMN;
    }
    return counts;
  }

  @Override
  public Seq<Attribute> output() {
    return seq(List.of());
  }

  @Override
  public Seq<SparkPlan> children() {
    return seq(List.of());
  }

  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> none) {
    return this;
  }

  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> none) {
    return this;
  }

  @Override
  public List<@Nullable Object> fields() {
    return List.of(job);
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
