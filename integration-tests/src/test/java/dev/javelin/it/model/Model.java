package dev.javelin.it.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What a version of a table should hold. It is never changed; rows are known by their id. */
record Model(List<Column> columns, SortedMap<Long, Row> rows) {
  /** Cells go by their column's key, and a missing one is null. */
  record Row(long id, Map<Integer, Object> cells, long created, long updated) {
    Row(long id, Map<Integer, Object> cells) {
      this(id, cells, 0, 0);
    }

    Object get(Column column) {
      return column.valueIn(cells);
    }

    /** The id, then these columns. */
    List<Object> values(List<Column> columns) {
      List<Object> values = new ArrayList<>(List.of(id));
      columns.forEach(column -> values.add(get(column)));
      return values;
    }
  }

  /** One statement's rows. An update's cells are those that it assigns. */
  record Change(Collection<Long> deletes, List<Row> updates, List<Row> inserts) {
    static final Change NONE = new Change(List.of(), List.of(), List.of());

    /** The ids of the existing rows that it changes. */
    List<Long> touched() {
      List<Long> ids = new ArrayList<>(deletes);
      updates.forEach(row -> ids.add(row.id()));
      return ids;
    }

    /** The rows that it deletes, and each row and column that it assigns. */
    List<List<?>> cells() {
      List<List<?>> cells = new ArrayList<>();
      deletes.forEach(id -> cells.add(List.of(id)));
      updates.forEach(
          row -> row.cells().keySet().forEach(key -> cells.add(List.of(row.id(), key))));
      return cells;
    }

    /** Without the updates of rows that a rival has deleted. */
    Change among(Model model) {
      return new Change(
          deletes,
          updates.stream().filter(row -> model.rows().containsKey(row.id())).toList(),
          inserts);
    }
  }

  Model with(Change change, long version) {
    SortedMap<Long, Row> next = new TreeMap<>(rows);
    next.keySet().removeAll(change.deletes());
    for (Row update : change.among(this).updates()) {
      Row old = rows.get(update.id());
      Map<Integer, Object> cells = new HashMap<>(old.cells());
      cells.putAll(update.cells());
      next.put(old.id(), new Row(old.id(), cells, old.created(), version));
    }
    change
        .inserts()
        .forEach(row -> next.put(row.id(), new Row(row.id(), row.cells(), version, version)));
    return new Model(columns, next);
  }

  /** With one more column, in which every row has this value. No row counts as updated. */
  Model withFilled(Column added, Object value) {
    SortedMap<Long, Row> filled = new TreeMap<>();
    for (Row row : rows.values()) {
      Map<Integer, Object> cells = new HashMap<>(row.cells());
      cells.put(added.key(), value);
      filled.put(row.id(), new Row(row.id(), cells, row.created(), row.updated()));
    }
    List<Column> wider = new ArrayList<>(columns);
    wider.add(added);
    return new Model(wider, filled);
  }

  Model withColumns(List<Column> others) {
    return new Model(others, rows);
  }

  List<Long> ids(Predicate<Row> test) {
    return rows.values().stream().filter(test).map(Row::id).toList();
  }

  List<List<Object>> values(List<Column> wanted) {
    return rows.values().stream().map(row -> row.values(wanted)).toList();
  }

  /** {@code id}, then the names of these columns. */
  static List<String> names(List<Column> columns) {
    List<String> names = new ArrayList<>(List.of("id"));
    columns.forEach(column -> names.add(column.name()));
    return names;
  }
}
