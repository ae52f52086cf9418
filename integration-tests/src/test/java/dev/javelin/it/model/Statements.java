package dev.javelin.it.model;

import dev.javelin.it.model.Model.Row;
import java.util.List;

/** What a history can do both through the Java API and through SQL. */
interface Statements {
  void insert(List<Column> columns, List<Row> rows);

  /** Inserts rows that have a column which the table lacks. */
  void insertMerging(List<Column> columns, List<Row> rows);

  void overwrite(List<Column> columns, List<Row> rows);

  void overwritePartitions(List<Column> columns, List<Row> rows);

  void partitionBy(List<String> terms);

  void clusterBy(List<String> columns);

  void delete(Condition condition);

  void fastForward(String branch);

  void cloneInto(String path, boolean deep);

  void erase(Condition condition);

  /** Gives the nulls of a column of numbers their rows' ids, in one round. */
  void backfill(String column, Condition condition);

  void update(List<Column> assigned, List<Row> rows, String mode);

  /** The parent is a struct's path and a dot, or empty. The names below are paths too. */
  void addColumn(String parent, Column column);

  void renameColumn(String name, String newName);

  void moveAfter(String name, String sibling);

  void makeNullable(String name);

  void makeRequired(String name);

  void widen(String name);

  void dropColumn(String name);
}
