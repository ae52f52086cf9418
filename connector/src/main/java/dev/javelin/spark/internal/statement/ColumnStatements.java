package dev.javelin.spark.internal.statement;

import static dev.javelin.spark.internal.statement.Statement.ALTER;
import static dev.javelin.spark.internal.table.LocalRows.row;

import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.LanceTypes;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.write.RowChangeWrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.AliasIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/** The official connector's statements that declare a key, and that fill columns from a view. */
final class ColumnStatements {
  private static final String ADDRESS = RowChangeWrite.ADDRESS.describe();
  private static final String STALE =
      "The table has no row at the view's _rowaddr %d: it was deleted, or moved by an update, an"
          + " overwrite or an optimize. No value was written. Make the view from the latest version.";

  static final List<Statement> ALL =
      List.of(
          new Statement(
              ALTER + "SET UNENFORCED",
              "PRIMARY KEY (<columns>)",
              "status STRING, primary_key_columns STRING",
              ColumnStatements::setKey),
          new Statement(ALTER + "ADD COLUMNS <columns> FROM", "<view>", "", ColumnStatements::add),
          new Statement(
              ALTER + "UPDATE COLUMNS",
              "<columns> FROM <view>",
              "",
              clauses -> fill(clauses.session(), clauses.tableToWrite(), Source.of(clauses))));

  /**
   * A view's rows. It is analyzed before the table changes, because it may select {@code *}.
   *
   * @param rows the address, and then the columns, each named by its place
   */
  private record Source(List<StructField> columns, Dataset<Row> rows) {
    static Source of(Clauses clauses) {
      Dataset<Row> view = clauses.session().table(clauses.text("view"));
      List<StructField> columns = new ArrayList<>(List.of(find(view, clauses, ADDRESS)));
      clauses.columns().forEach(name -> columns.add(find(view, clauses, name)));
      Column[] selected = new Column[columns.size()];
      for (int i = 0; i < selected.length; i++) {
        String name = QuotingUtils.quoteIdentifier(columns.get(i).name());
        selected[i] = view.col(name).as("c" + i, Metadata.empty());
      }
      return new Source(columns.subList(1, columns.size()), view.select(selected));
    }

    /** The rows, which fail at an address whose row may have moved and would lose its values. */
    Dataset<Row> checkedAgainst(TableRef table, Manifest version) {
      Column address = rows.col("c0").cast(DataTypes.LongType);
      Column isLive =
          functions.udf(new LiveAddresses(table, version), DataTypes.BooleanType).apply(address);
      Column error = functions.raise_error(functions.format_string(STALE, address));
      return rows.withColumn("c0", functions.when(isLive, address).otherwise(error));
    }

    private static StructField find(Dataset<Row> view, Clauses clauses, String name) {
      List<String> path = Schema.splitName(name);
      int place = path.size() == 1 ? ColumnProperties.position(view.schema(), path.get(0)) : -1;
      if (place < 0) {
        throw new InvalidInputException(
            "%s has no column %s, only %s. It needs the table's %s, and each of the columns."
                .formatted(clauses.text("view"), name, List.of(view.columns()), ADDRESS));
      }
      return view.schema().fields()[place];
    }
  }

  private ColumnStatements() {}

  private static List<Row> setKey(Clauses clauses) {
    List<List<String>> paths = clauses.columns().stream().map(Schema::splitName).toList();
    alter(clauses.tableToWrite(), change -> change.primaryKey(paths));
    return List.of(row("OK", String.join(", ", clauses.columns())));
  }

  /** Two commits. If the second fails, the columns go again, so that a rerun can add them. */
  private static List<Row> add(Clauses clauses) {
    TableRef table = clauses.tableToWrite();
    Source source = Source.of(clauses);
    alter(
        table,
        change -> {
          for (StructField column : source.columns()) {
            StructField nullable =
                new StructField(
                    column.name(), column.dataType().asNullable(), true, column.metadata());
            change.add(List.of(), LanceTypes.toLance(nullable));
          }
        });
    try {
      return fill(clauses.session(), table, source);
    } catch (Exception failure) { // Scala throws checked ones without declaring them.
      if (ExceptionUtils.indexOfType(failure, CommitUnknownException.class) < 0) {
        try {
          alter(table, change -> source.columns().forEach(c -> change.drop(List.of(c.name()))));
        } catch (RuntimeException second) {
          failure.addSuppressed(second);
        }
      }
      throw failure;
    }
  }

  private static void alter(TableRef table, Consumer<SchemaChange> steps) {
    table.checkWritable();
    Manifest read = table.manifest();
    SchemaChange change = new SchemaChange(read);
    steps.accept(change);
    CachedPlans.refresh(table, new Committer(table.log(), read).commit(change.toOperation()));
  }

  /** A {@code MERGE} on addresses. It rewrites columns, so that they hold for the next one too. */
  private static List<Row> fill(SparkSession session, TableRef table, Source source) {
    SparkTable latest = SparkTable.load(table.toString(), table);
    // The MERGE must read the version against which the addresses are checked.
    SparkTable target = latest.forStatement(latest.loaded());
    List<String> assignments = new ArrayList<>();
    for (StructField column : source.columns()) {
      String name = target.loaded().schema().resolve(List.of(column.name())).name();
      assignments.add(
          "`t.`.%s = `s.`.c%d"
              .formatted(QuotingUtils.quoteIdentifier(name), assignments.size() + 1));
    }
    // Spark copies a relation that has char columns, and only an output keeps its identity in that.
    LogicalPlan relation =
        Nodes.with(
            DataSourceV2Relation.create(target, Option.empty(), Option.empty())
                .withMetadataColumns(),
            "options",
            new CaseInsensitiveStringMap(Map.of(UpdateMode.KEY, UpdateMode.COLUMNS.toString())));
    // No column's name has a dot, so none hides these aliases.
    LogicalPlan merge =
        Nodes.parse(
            "MERGE INTO t USING s ON `t.`.%s = `s.`.c0 WHEN MATCHED THEN UPDATE SET %s"
                .formatted(ADDRESS, String.join(", ", assignments)));
    Dataset<Row> values = source.checkedAgainst(table, target.loaded()).as("s.");
    merge =
        Nodes.with(merge, "targetTable", new SubqueryAlias(new AliasIdentifier("t."), relation));
    merge = Nodes.with(merge, "sourceTable", values.queryExecution().analyzed());
    Shims.dataFrame(session, merge);
    return List.of();
  }
}
