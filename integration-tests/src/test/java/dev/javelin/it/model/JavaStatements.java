package dev.javelin.it.model;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import dev.javelin.it.model.Model.Row;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.Field;

record JavaStatements(LanceTable table) implements Statements {
  static Rows toRows(List<Column> columns, List<Row> rows) {
    return Rows.generate(
        "id int64" + declare(columns), rows.size(), i -> rows.get(i).values(columns));
  }

  @Override
  public void insert(List<Column> columns, List<Row> rows) {
    toRows(columns, rows).withArrow(table.append()::from);
  }

  @Override
  public void insertMerging(List<Column> columns, List<Row> rows) {
    toRows(columns, rows).withArrow(table.append().option("mergeSchema", "true")::from);
  }

  @Override
  public void overwrite(List<Column> columns, List<Row> rows) {
    toRows(columns, rows).withArrow(table.overwrite()::from);
  }

  @Override
  public void overwritePartitions(List<Column> columns, List<Row> rows) {
    toRows(columns, rows).withArrow(table.overwritePartitions()::from);
  }

  @Override
  public void partitionBy(List<String> terms) {
    table.partitionBy(terms.toArray(String[]::new));
  }

  @Override
  public void clusterBy(List<String> columns) {
    table.clusterBy(columns.toArray(String[]::new));
  }

  @Override
  public void delete(Condition condition) {
    table.latest().delete(condition.filter());
  }

  @Override
  public void fastForward(String branch) {
    table.fastForward(branch);
  }

  @Override
  public void cloneInto(String path, boolean deep) {
    if (deep) {
      table.deepClone(table.latest().version(), LanceTable.open(path));
    } else {
      table.shallowClone(table.latest().version(), LanceTable.open(path));
    }
  }

  @Override
  public void erase(Condition condition) {
    table.erase(condition.filter()).run();
  }

  @Override
  public void backfill(String column, Condition condition) {
    try (BufferAllocator allocator = new RootAllocator()) {
      table
          .backfill(column)
          .reading("id")
          .filter(condition.filter())
          .commitEvery(1000)
          .run(
              allocator,
              (rows, values) -> {
                for (int row = 0; row < rows.getRowCount(); row++) {
                  values.copyFromSafe(row, row, rows.getVector("id"));
                }
              });
    }
  }

  @Override
  public void update(List<Column> assigned, List<Row> rows, String mode) {
    Snapshot read = table.latest();
    Map<Long, Row> byId = rows.stream().collect(Collectors.toMap(Row::id, row -> row));
    List<List<Object>> found =
        Rows.read(
                read.scan().filter(Filter.in("id", byId.keySet())).columns("id", "_rowaddr")
                    ::toArrow)
            .values();
    Rows.generate(
            "_rowaddr uint64" + declare(assigned),
            found.size(),
            i -> {
              List<Object> values = byId.get((Long) found.get(i).get(0)).values(assigned);
              values.set(0, found.get(i).get(1));
              return values;
            })
        .withArrow(5, read.update().option("javelin.update_mode", mode)::from);
  }

  @Override
  public void addColumn(String parent, Column column) {
    Field field = Schemas.parse(column.arrow()).getFields().get(0);
    if (parent.isEmpty()) {
      table.alter().addColumn(field).commit();
    } else {
      table.alter().addColumn(parent.substring(0, parent.length() - 1), field).commit();
    }
  }

  @Override
  public void renameColumn(String name, String newName) {
    table.alter().renameColumn(name, newName).commit();
  }

  @Override
  public void moveAfter(String name, String sibling) {
    table.alter().moveAfter(name, sibling).commit();
  }

  @Override
  public void makeNullable(String name) {
    table.alter().makeNullable(name).commit();
  }

  @Override
  public void makeRequired(String name) {
    table.alter().makeRequired(name).commit();
  }

  @Override
  public void widen(String name) {
    table.alter().widenColumn(name, Schemas.parse("n int64").getFields().get(0)).commit();
  }

  @Override
  public void dropColumn(String name) {
    table.alter().dropColumn(name).commit();
  }

  private static String declare(List<Column> columns) {
    return columns.stream().map(column -> ", " + column.arrow()).collect(Collectors.joining());
  }
}
