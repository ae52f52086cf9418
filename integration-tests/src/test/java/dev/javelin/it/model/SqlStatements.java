package dev.javelin.it.model;

import static java.util.stream.Collectors.joining;

import dev.javelin.it.model.Model.Change;
import dev.javelin.it.model.Model.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

record SqlStatements(SparkSession spark, String table) implements Statements {
  @Override
  public void insert(List<Column> columns, List<Row> rows) {
    run("INSERT INTO %s %s", table, select(columns, rows));
  }

  @Override
  public void insertMerging(List<Column> columns, List<Row> rows) {
    spark
        .sql(select(columns, rows))
        .write()
        .format("lance")
        .option("mergeSchema", "true")
        .mode("append")
        .saveAsTable(table);
  }

  @Override
  public void overwrite(List<Column> columns, List<Row> rows) {
    run("INSERT OVERWRITE %s %s", table, select(columns, rows));
  }

  void insertByName(List<Column> columns, List<Row> rows) {
    run("INSERT INTO %s BY NAME %s", table, select(columns, rows));
  }

  void mergeEvolving(List<Column> columns, List<Row> rows) {
    run(
        "MERGE WITH SCHEMA EVOLUTION INTO %s t USING (%s) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
        table, select(columns, rows));
  }

  void set(String property, String value) {
    run("ALTER TABLE %s SET TBLPROPERTIES ('%s' = '%s')", table, property, value);
  }

  void unset(String... properties) {
    run("ALTER TABLE %s UNSET TBLPROPERTIES ('%s')", table, String.join("', '", properties));
  }

  void replace(Condition condition, List<Column> columns, List<Row> rows) {
    run("INSERT INTO %s REPLACE WHERE %s %s", table, condition.sql(), select(columns, rows));
  }

  @Override
  public void overwritePartitions(List<Column> columns, List<Row> rows) {
    run(
        "INSERT OVERWRITE %s WITH (partitionOverwriteMode = 'dynamic') %s",
        table, select(columns, rows));
  }

  @Override
  public void partitionBy(List<String> terms) {
    run(
        "ALTER TABLE %s SET TBLPROPERTIES (javelin.partitioned_by = '%s')",
        table, String.join(", ", terms));
  }

  @Override
  public void clusterBy(List<String> columns) {
    run(
        "ALTER TABLE %s CLUSTER BY %s",
        table, columns.isEmpty() ? "NONE" : "(" + String.join(", ", columns) + ")");
  }

  void truncate() {
    run("TRUNCATE TABLE %s", table);
  }

  @Override
  public void delete(Condition condition) {
    run("DELETE FROM %s WHERE %s", table, condition.sql());
  }

  @Override
  public void fastForward(String branch) {
    run("CALL fast_forward('%s', 'main', '%s')", table, branch);
  }

  @Override
  public void cloneInto(String path, boolean deep) {
    run("CALL clone('%s', '%s', deep => %s)", table, path, deep);
  }

  @Override
  public void erase(Condition condition) {
    run("CALL erase('%s', \"%s\")", table, condition.sql());
  }

  @Override
  public void backfill(String column, Condition condition) {
    run("CALL backfill('%s', '%s', 'id', \"%s\", 1000)", table, column, condition.sql());
  }

  @Override
  public void update(List<Column> assigned, List<Row> rows, String mode) {
    Function<Column, String> cases =
        column ->
            rows.stream()
                .map(row -> " WHEN " + row.id() + " THEN " + column.literal(row.get(column)))
                .collect(joining("", "CASE id", " END"));
    run("SET javelin.update_mode = %s", mode);
    run(
        "UPDATE %s SET %s WHERE id IN (%s)",
        table,
        assignments(assigned, cases),
        rows.stream().map(row -> "" + row.id()).collect(joining(", ")));
  }

  /** Each set of assigned columns gets a clause of its own. */
  void merge(List<Column> columns, Change change, String mode) {
    List<Row> source = new ArrayList<>(change.updates());
    source.addAll(change.inserts());
    change.deletes().forEach(id -> source.add(new Row(id, Map.of())));
    StringBuilder clauses = new StringBuilder();
    for (var keys :
        change.updates().stream().map(row -> row.cells().keySet()).distinct().toList()) {
      clauses.append(
          "WHEN MATCHED AND s.id IN (%s) THEN UPDATE SET %s "
              .formatted(
                  change.updates().stream()
                      .filter(row -> row.cells().keySet().equals(keys))
                      .map(row -> "" + row.id())
                      .collect(joining(", ")),
                  assignments(
                      columns.stream().filter(column -> keys.contains(column.key())).toList(),
                      column -> "s." + column.name())));
    }
    run("SET javelin.update_mode = %s", mode);
    run(
        "MERGE INTO %s t USING (%s) s ON t.id = s.id %s WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *",
        table, select(columns, source), clauses);
  }

  @Override
  public void addColumn(String parent, Column column) {
    run("ALTER TABLE %s ADD COLUMN %s %s", table, parent + column.name(), column.sqlType());
  }

  @Override
  public void renameColumn(String name, String newName) {
    run("ALTER TABLE %s RENAME COLUMN %s TO %s", table, name, newName);
  }

  @Override
  public void moveAfter(String name, String sibling) {
    run("ALTER TABLE %s ALTER COLUMN %s AFTER %s", table, name, sibling);
  }

  @Override
  public void makeNullable(String name) {
    run("ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL", table, name);
  }

  @Override
  public void makeRequired(String name) {
    run("ALTER TABLE %s ALTER COLUMN %s SET NOT NULL", table, name);
  }

  void addWithDefault(Column column, Object value) {
    run(
        "ALTER TABLE %s ADD COLUMN %s %s DEFAULT %s",
        table, column.name(), column.sqlType(), column.literal(value));
  }

  @Override
  public void widen(String name) {
    run("ALTER TABLE %s ALTER COLUMN %s TYPE BIGINT", table, name);
  }

  @Override
  public void dropColumn(String name) {
    run("ALTER TABLE %s DROP COLUMN %s", table, name);
  }

  private void run(String statement, Object... arguments) {
    spark.sql(statement.formatted(arguments));
  }

  private static String assignments(List<Column> columns, Function<Column, String> value) {
    return columns.stream().map(c -> c.name() + " = " + value.apply(c)).collect(joining(", "));
  }

  private static String select(List<Column> columns, List<Row> rows) {
    return "SELECT * FROM VALUES %s v(%s)"
        .formatted(
            rows.stream()
                .map(
                    row ->
                        columns.stream()
                            .map(column -> ", " + column.literal(row.get(column)))
                            .collect(joining("", "(" + row.id() + "L", ")")))
                .collect(joining(", ")),
            String.join(", ", Model.names(columns)));
  }
}
