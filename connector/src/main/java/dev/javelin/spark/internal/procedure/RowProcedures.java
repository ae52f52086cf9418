package dev.javelin.spark.internal.procedure;

import static dev.javelin.spark.internal.table.LocalRows.row;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.maintenance.backfill.BackfillJob;
import dev.javelin.format.internal.maintenance.erase.EraseJob;
import dev.javelin.format.internal.maintenance.erase.Selection;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.LanceTypes;
import dev.javelin.spark.internal.task.SparkRunner;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.write.RowCondition;
import dev.javelin.spark.internal.write.RowRules;
import dev.javelin.spark.internal.write.RuledChange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The procedures that add and fill a column, and that erase rows. */
final class RowProcedures {
  private static final String COLUMN = "column";
  private static final String TYPE = "type";
  private static final String OPTIONS = "options";
  private static final String DEFAULT_VALUE = "default_value";
  private static final String EXPRESSION = "expression";
  private static final String FILTER = "filter";
  private static final String COMMIT_EVERY = "commit_every";
  private static final String DRY_RUN = "dry_run";

  static final List<Definition> ALL =
      List.of(
          new Definition(
              "add_column",
              "Adds a column with properties, such as those that make it a vector or a blob",
              List.of(
                  Parameter.required(COLUMN, StringType, "The new column's name"),
                  Parameter.required(TYPE, StringType, "Its type, such as 'ARRAY<FLOAT>'"),
                  Parameter.optional(
                      OPTIONS,
                      DataTypes.createMapType(StringType, StringType),
                      "Its properties, such as map('arrow.fixed-size-list.size', 768)"),
                  Parameter.BRANCH,
                  Parameter.optional(
                      DEFAULT_VALUE,
                      StringType,
                      "Its default in SQL, which existing rows get too")),
              "version BIGINT",
              RowProcedures::addColumn),
          new Definition(
              "backfill",
              "Fills the nulls of a column from an expression, commits as it goes, and resumes",
              List.of(
                  Parameter.required(COLUMN, StringType, "The column to fill"),
                  Parameter.required(EXPRESSION, StringType, "A row's value, as in an UPDATE"),
                  Parameter.optional(FILTER, StringType, "Fill only rows that meet this condition"),
                  Parameter.optional(COMMIT_EVERY, LongType, "The fragments of each commit"),
                  Parameter.BRANCH),
              "version BIGINT, rows_updated BIGINT, fragments_left BIGINT",
              RowProcedures::backfill),
          new Definition(
              "erase",
              "Deletes rows, and removes them from every file and version",
              List.of(
                  Parameter.required(FILTER, StringType, "The condition of the rows to erase"),
                  Parameter.optional(DRY_RUN, BooleanType, "Only report what would be removed")),
              "rows_erased BIGINT, files_removed BIGINT, retained_by ARRAY<STRING>,"
                  + " versions_removed ARRAY<BIGINT>",
              RowProcedures::erase));

  private RowProcedures() {}

  private static List<Row> addColumn(Arguments arguments) {
    List<String> path = Schema.splitName(arguments.text(COLUMN).strip());
    String name = path.get(path.size() - 1);
    Map<String, String> properties = new HashMap<>();
    arguments
        .map(OPTIONS)
        .forEach(
            (key, value) -> properties.put(QuotingUtils.quoteIdentifier(name) + "." + key, value));
    properties.keySet().forEach(ColumnProperties::targetOf); // Refuses one that is unknown.
    StructType plain = new StructType().add(name, DataType.fromDDL(arguments.text(TYPE)));
    Field typed = LanceTypes.toLance(ColumnProperties.apply(plain, properties).fields()[0]);
    Field column =
        arguments
            .options()
            .text(DEFAULT_VALUE)
            .map(sql -> RuledChange.withDefault(path, typed, sql))
            .orElse(typed);
    RowRules.checkDefault(column);
    TableRef table = arguments.tableToWrite();
    Manifest read = table.manifest();
    SchemaChange change = new SchemaChange(read).add(path.subList(0, path.size() - 1), column);
    Manifest committed =
        Procedures.change(
            table,
            () -> new RuledChange(table, read, change).commit(new Committer(table.log(), read)));
    return List.of(row(committed.version()));
  }

  private static List<Row> backfill(Arguments arguments) {
    Options options = arguments.options();
    Long commitEvery = options.number(1, Integer.MAX_VALUE, COMMIT_EVERY).orElse(null);
    TableRef table = arguments.tableToWrite();
    table.checkWritable();
    Manifest version = table.manifest();
    Field column = BackfillJob.columnOf(version, arguments.text(COLUMN).strip());
    String name = arguments.text(Parameter.TABLE.name()).strip();
    SqlFormula formula =
        new SqlFormula(
            arguments.session(),
            table,
            name.substring(name.lastIndexOf('.') + 1).replace("`", ""),
            column,
            arguments.text(EXPRESSION),
            options.text(FILTER).filter(text -> !text.isBlank()).orElse("true"));
    BackfillJob.Result result =
        new BackfillJob(
                table.log(),
                version,
                new SparkRunner(table.location()),
                column,
                formula,
                committed -> CachedPlans.refresh(table, committed))
            .run(commitEvery);
    return List.of(row(result.version(), result.rowsUpdated(), result.fragmentsLeft()));
  }

  private static List<Row> erase(Arguments arguments) {
    String filter = arguments.text(FILTER);
    if (filter.isBlank()) {
      throw new InvalidOptionException(
          FILTER, "erase needs a filter. To erase every row, give 'true'.");
    }
    TableRef table = arguments.table();
    table.checkWritable();
    EraseJob job =
        new EraseJob(
            table.log(), new SparkRunner(table.location()), version -> select(filter, version));
    EraseJob.Result result =
        arguments.options().flag(DRY_RUN).orElse(false)
            ? job.run(true)
            : Procedures.change(table, () -> job.run(false));
    return List.of(
        row(
            result.rowsErased(),
            result.filesRemoved(),
            result.retainedBy(),
            result.versionsRemoved()));
  }

  private static Selection select(String filter, Manifest version) {
    try {
      RowCondition rows = parse(filter, version);
      return new Selection(rows.predicate(), rows.fields(), rows.rest());
    } catch (AnalysisException e) {
      throw new InvalidInputException("Bad filter for erase: " + e.getSimpleMessage(), e);
    }
  }

  /** Scala throws the checked exception without declaring it. */
  private static RowCondition parse(String filter, Manifest version) throws AnalysisException {
    try {
      return RowCondition.parse(filter, version.schema());
    } catch (InvalidInputException e) {
      throw new InvalidInputException(
          ("Cannot erase the rows where %s: the filter is tested on every version, so it cannot be"
                  + " random, search text, or have a subquery or a Python function. List the keys"
                  + " with IN.")
              .formatted(filter));
    }
  }
}
