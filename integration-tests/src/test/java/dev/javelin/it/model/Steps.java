package dev.javelin.it.model;

import dev.javelin.format.table.IndexInfo;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Optimize;
import dev.javelin.it.model.Model.Change;
import dev.javelin.it.model.Model.Column;
import dev.javelin.it.model.Model.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Draws the steps of one history. */
final class Steps {
  /**
   * Something to do to the table, and what it should do to the model.
   *
   * @param change its rows, or null if it replaces the table's state whatever that is
   * @param effect takes the state and the version of the commit
   */
  record Step(String name, Runnable action, Change change, BiFunction<Model, Long, Model> effect) {}

  static final String CLEANUP = "cleanup";

  private final Random random;
  private final LanceTable table;
  private final Statements statements;
  private final List<ColumnType> types;
  private final List<String> modes;
  private long nextId;
  private int nextKey;

  Steps(Random random, LanceTable table, Statements statements, Setup setup) {
    this.random = random;
    this.table = table;
    this.statements = statements;
    this.modes =
        setup.overlays()
            ? List.of("auto", "rows", "columns", "overlay", "overlay", "overlay")
            : List.of("auto", "rows", "columns");
    this.types = new ArrayList<>(List.of(ColumnType.values()));
    if (setup.format().equals("2.0")) {
      types.remove(ColumnType.STRUCT); // An added one would be null, which 2.0 cannot store.
    }
  }

  List<Column> firstColumns() {
    List<Column> columns = new ArrayList<>();
    for (ColumnType type : List.of(ColumnType.NUMBER, ColumnType.TEXT, pick(types), pick(types))) {
      columns.add(new Column(nextKey++, unusedName(columns), type));
    }
    return columns;
  }

  List<Row> newRows(Model model) {
    return LongStream.range(0, 1 + random.nextInt(40))
        .mapToObj(i -> new Row(nextId++, cells(model.columns())))
        .toList();
  }

  /** Takes the state of every version there has been. */
  Step draw(Model model, Map<Long, Model> versions) {
    int dice = random.nextInt(100);
    if (dice < 12 || model.rows().size() < 5) {
      List<Row> rows = newRows(model);
      Change change = new Change(List.of(), List.of(), rows);
      return changing(
          "insert " + rows.size(), () -> statements.insert(model.columns(), rows), change);
    } else if (dice < 22) {
      Condition where = Condition.draw(model, random);
      Change change = new Change(model.ids(where.test()), List.of(), List.of());
      return changing("delete " + where.sql(), () -> statements.delete(where), change);
    } else if (dice < 55) {
      return dice < 40 && statements instanceof SqlStatements sql
          ? sqlOnly(model, sql)
          : update(model);
    } else if (dice < 65) {
      return alter(model);
    } else if (dice < 78) {
      return index(model);
    } else if (dice < 90) {
      return optimize(model);
    } else if (dice < 94) {
      int keep = 1 + random.nextInt(4);
      return changing(CLEANUP + " " + keep, table.cleanup().keepVersions(keep)::run, Change.NONE);
    } else if (dice < 99) {
      long version = pick(table.versions());
      return new Step(
          "restore " + version,
          () -> table.restore(version),
          null,
          (now, v) -> versions.get(version));
    }
    List<Row> rows = newRows(model);
    Change change = new Change(model.rows().keySet(), List.of(), rows);
    return new Step(
        "overwrite",
        () -> statements.overwrite(model.columns(), rows),
        null,
        (now, version) -> model.with(change, version));
  }

  private Step update(Model model) {
    List<Column> assigned = someColumns(model);
    List<Row> rows = someIds(model).stream().map(id -> changed(model, id, assigned)).toList();
    String mode = pick(modes);
    Change change = new Change(List.of(), rows, List.of());
    return changing(
        "update %s as %s in %s"
            .formatted(
                Model.names(assigned).subList(1, assigned.size() + 1), mode, change.touched()),
        () -> statements.update(assigned, rows, mode),
        change);
  }

  private Step sqlOnly(Model model, SqlStatements sql) {
    int dice = random.nextInt(12);
    if (dice == 0) {
      return changing(
          "truncate", sql::truncate, new Change(model.rows().keySet(), List.of(), List.of()));
    }
    List<Row> inserts = newRows(model);
    if (dice < 4) {
      Condition where = Condition.draw(model, random);
      return changing(
          "replace " + where.sql(),
          () -> sql.replace(where, model.columns(), inserts),
          new Change(model.ids(where.test()), List.of(), inserts));
    }
    List<List<Column>> clauses = List.of(someColumns(model), someColumns(model));
    List<Long> deletes = new ArrayList<>();
    List<Row> updates = new ArrayList<>();
    for (long id : someIds(model)) {
      if (random.nextInt(4) == 0) {
        deletes.add(id);
      } else {
        updates.add(changed(model, id, pick(clauses)));
      }
    }
    Change change = new Change(deletes, updates, inserts);
    String mode = pick(modes);
    return changing("merge as " + mode, () -> sql.merge(model.columns(), change, mode), change);
  }

  private Step alter(Model model) {
    Column old = pick(model.columns());
    String name = unusedName(model.columns());
    int dice = random.nextInt(5);
    if (dice == 3) {
      return insertMerging(model, new Column(nextKey++, name, pick(types)));
    }
    if (dice == 4) {
      Column last = model.columns().get(model.columns().size() - 1);
      return altering(
          "move " + last,
          () -> statements.moveAfterId(last.name()),
          columns ->
              columns.stream().sorted(Comparator.comparing(c -> c.key() != last.key())).toList());
    }
    if (dice == 0 || model.columns().size() < 3) {
      Column added = new Column(nextKey++, name, pick(types));
      return altering(
          "add " + added,
          () -> statements.addColumn(added),
          columns -> {
            columns.add(added);
            return columns;
          });
    }
    if (dice == 1) {
      Column renamed = new Column(old.key(), name, old.type());
      return altering(
          "rename %s to %s".formatted(old.name(), name),
          () -> statements.renameColumn(old.name(), name),
          columns -> columns.stream().map(c -> c.key() == old.key() ? renamed : c).toList());
    }
    return altering(
        "drop " + old,
        () -> statements.dropColumn(old.name()),
        columns -> columns.stream().filter(c -> c.key() != old.key()).toList());
  }

  /** A rival may add the same column first, and then the rows' values go into that one. */
  private Step insertMerging(Model model, Column added) {
    List<Column> wider = Stream.concat(model.columns().stream(), Stream.of(added)).toList();
    List<Row> rows = newRows(model.withColumns(wider));
    return new Step(
        "insert with " + added,
        () -> statements.insertMerging(wider, rows),
        new Change(List.of(), List.of(), rows),
        (now, version) -> {
          Column target =
              now.columns().stream()
                  .filter(c -> c.name().equals(added.name()))
                  .findFirst()
                  .orElse(added);
          rows.forEach(row -> row.cells().put(target.key(), row.get(added)));
          return now.withColumns(
                  Stream.concat(now.columns().stream(), Stream.of(target)).distinct().toList())
              .with(new Change(List.of(), List.of(), rows), version);
        });
  }

  private Step index(Model model) {
    List<IndexInfo> existing = table.indexes().list();
    if (!existing.isEmpty() && random.nextInt(3) == 0) {
      String name = pick(existing).name();
      return random.nextInt(4) == 0
          ? changing("drop_index " + name, () -> table.indexes().drop(name), Change.NONE)
          : changing("optimize_indexes", () -> table.indexes().optimize(), Change.NONE);
    }
    String column =
        pick(Model.names(model.columns().stream().filter(c -> c.type().isScalar()).toList()));
    String type = pick(List.of("btree", "bitmap"));
    String name = "index" + nextKey++;
    return changing(
        "create_index %s, a %s on %s".formatted(name, type, column),
        () -> table.indexes().create(column, type, name),
        Change.NONE);
  }

  private Step optimize(Model model) {
    int rows = pick(List.of(10, 30, 1000));
    int overlays = random.nextInt(3);
    Optimize job =
        table
            .optimize()
            .option("target_rows_per_fragment", "" + rows)
            .option("max_overlays_per_fragment", "" + overlays);
    String order = "";
    if (random.nextInt(5) == 0) {
      order = pick(Model.names(model.columns().stream().filter(c -> c.type().isScalar()).toList()));
      job.sortBy(order + " DESC");
    }
    return changing(
        "optimize to %d rows, %d overlays %s".formatted(rows, overlays, order),
        job::run,
        Change.NONE);
  }

  private static Step changing(String name, Runnable action, Change change) {
    return new Step(name, action, change, (model, version) -> model.with(change, version));
  }

  private static Step altering(String name, Runnable action, UnaryOperator<List<Column>> change) {
    return new Step(
        name,
        action,
        Change.NONE,
        (model, version) -> model.withColumns(change.apply(new ArrayList<>(model.columns()))));
  }

  /** Some cell differs from the old row's, since a feed may leave out a row that did not change. */
  private Row changed(Model model, long id, List<Column> assigned) {
    Row old = model.rows().get(id);
    while (true) {
      Row row = new Row(id, cells(assigned));
      if (assigned.stream().anyMatch(column -> !Objects.equals(old.get(column), row.get(column)))) {
        return row;
      }
    }
  }

  private Map<Integer, Object> cells(List<Column> columns) {
    Map<Integer, Object> cells = new HashMap<>();
    for (Column column : columns) {
      cells.put(column.key(), random.nextInt(6) == 0 ? null : column.type().draw(random));
    }
    return cells;
  }

  private List<Column> someColumns(Model model) {
    Column surely = pick(model.columns());
    return model.columns().stream()
        .filter(c -> c.equals(surely) || random.nextInt(4) == 0)
        .toList();
  }

  private List<Long> someIds(Model model) {
    long surely = pick(model.ids(row -> true));
    double share = pick(List.of(0.0, 0.05, 0.3, 1.0));
    return model.ids(row -> row.id() == surely || random.nextDouble() < share);
  }

  /** Names come back soon after they are dropped. */
  private static String unusedName(List<Column> columns) {
    int number = 0;
    while (Model.names(columns).contains("c" + number)) {
      number++;
    }
    return "c" + number;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
