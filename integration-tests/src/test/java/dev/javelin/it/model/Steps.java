package dev.javelin.it.model;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.table.IndexInfo;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Optimize;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.it.model.Model.Change;
import dev.javelin.it.model.Model.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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

  private record Alter(String name, Runnable action, UnaryOperator<List<Column>> effect) {}

  static final String CLEANUP = "cleanup";
  static final String ERASE = "erase";

  private static final List<ColumnType> FIELD_TYPES =
      List.of(
          ColumnType.NUMBER, ColumnType.SMALL, ColumnType.TEXT, ColumnType.LIST, ColumnType.STRUCT);

  private final Random random;
  private final LanceTable table;
  private final Statements statements;
  private final List<ColumnType> types;
  private final List<String> modes;
  private final Setup setup;
  private long nextId;
  private int nextKey;

  Steps(Random random, LanceTable table, Statements statements, Setup setup) {
    this.random = random;
    this.table = table;
    this.statements = statements;
    this.setup = setup;
    this.modes =
        setup.overlays()
            ? List.of("auto", "rows", "columns", "overlay", "overlay", "overlay")
            : List.of("auto", "rows", "columns");
    this.types = new ArrayList<>(List.of(ColumnType.values()));
    types.remove(ColumnType.VECTOR); // SQL would add it with no fixed size.
    if (setup.format().equals("2.0")) {
      types.remove(ColumnType.STRUCT); // An added one would be null, which 2.0 cannot store.
    }
  }

  List<Column> firstColumns() {
    List<Column> columns = new ArrayList<>();
    ColumnType nested = types.contains(ColumnType.STRUCT) ? ColumnType.STRUCT : pick(types);
    for (ColumnType type :
        List.of(ColumnType.NUMBER, ColumnType.SMALL, ColumnType.TEXT, pick(types), nested)) {
      columns.add(Column.of(nextKey++, unusedName(columns), type));
    }
    columns.add(Column.of(nextKey++, unusedName(columns), ColumnType.VECTOR));
    columns.set(0, columns.get(0).withRequired(random.nextBoolean()));
    return columns;
  }

  Column newNumber(Model model) {
    return Column.of(nextKey++, unusedName(model.columns()), ColumnType.NUMBER);
  }

  List<Row> newRows(Model model) {
    return LongStream.range(0, 1 + random.nextInt(40))
        .mapToObj(i -> new Row(nextId++, Column.drawCells(model.columns(), random)))
        .toList();
  }

  /** Takes the state of every version there has been. */
  Step draw(Model model, Map<Long, Model> versions) {
    if (setup.layouts() && random.nextInt(4) == 0) {
      return layout(model);
    }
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
    } else if (dice < 68) {
      return alter(model);
    } else if (dice < 79) {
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

  /** Changes a branch in several commits, publishes it, and drops it. */
  Step drawPublishing(Model model) {
    Condition where = Condition.draw(model, random);
    List<Row> inserts = newRows(model);
    List<Column> assigned = someColumns(model);
    List<Row> updates =
        model.ids(where.test().negate()).stream()
            .filter(id -> random.nextInt(4) == 0)
            .map(id -> changed(model, id, assigned))
            .toList();
    String mode = pick(modes);
    return changing(
        "publish: delete %s, update %d as %s, insert %d"
            .formatted(where.sql(), updates.size(), mode, inserts.size()),
        () -> {
          Statements branch =
              new JavaStatements(table.createBranch("audit", table.latest().version()));
          branch.delete(where);
          if (!updates.isEmpty()) {
            branch.update(assigned, updates, mode);
          }
          branch.insert(model.columns(), inserts);
          statements.fastForward("audit");
          table.dropBranch("audit");
        },
        new Change(model.ids(where.test()), updates, inserts));
  }

  /** A job whose commits the model cannot follow through a race. */
  Step drawJob(Model model) {
    Condition where = Condition.draw(model, random);
    // Where an index or the partitions make some rows move, a round takes several commits.
    List<Column> numbers =
        model.columns().stream()
            .filter(c -> c.type() == ColumnType.NUMBER && !c.required())
            .filter(c -> !new Layout(table.latest().partitioning()).reads(c.name()))
            .filter(c -> setup.stableRowIds() || table.indexes().list().isEmpty())
            .toList();
    if (numbers.isEmpty() || random.nextInt(3) == 0) {
      Change change = new Change(model.ids(where.test()), List.of(), List.of());
      return changing(ERASE + " " + where.sql(), () -> statements.erase(where), change);
    }
    Column column = pick(numbers);
    List<Row> filled =
        model.ids(where.test().and(row -> row.get(column) == null)).stream()
            .map(id -> new Row(id, Map.<Integer, Object>of(column.key(), id)))
            .toList();
    return changing(
        "backfill %s where %s".formatted(column.name(), where.sql()),
        () -> statements.backfill(column.name(), where),
        new Change(List.of(), filled, List.of()));
  }

  /** Adds a column with a default, or else replaces the nulls of one and forbids them. */
  List<Step> drawRule(Model model) {
    if (statements instanceof SqlStatements sql && random.nextBoolean()) {
      Column added = newNumber(model);
      return List.of(
          new Step(
              "add with a default " + added,
              () -> sql.addWithDefault(added, 7L),
              Change.NONE,
              (now, version) -> now.withFilled(added, 7L)));
    }
    List<Column> scalars = model.columns().stream().filter(c -> c.type().isScalar()).toList();
    if (scalars.isEmpty()) {
      return List.of();
    }
    Column column = pick(scalars);
    Step require =
        altering(
            new Alter(
                "require " + column.name(),
                () -> statements.makeRequired(column.name()),
                editing(column, old -> old.withRequired(true))));
    List<Row> filled =
        model.ids(row -> row.get(column) == null).stream()
            .map(id -> changed(model, id, List.of(column.withRequired(true))))
            .toList();
    if (filled.isEmpty()) {
      return List.of(require);
    }
    String mode = pick(modes);
    Step fill =
        changing(
            "replace the nulls of %s as %s".formatted(column.name(), mode),
            () -> {
              assertThatThrownBy(require.action()::run).hasMessageContaining("holds a null");
              statements.update(List.of(column), filled, mode);
            },
            new Change(List.of(), filled, List.of()));
    return List.of(fill, require);
  }

  private Step layout(Model model) {
    if (random.nextInt(4) == 0) {
      List<String> names =
          new ArrayList<>(
              Model.names(model.columns().stream().filter(c -> c.type().isScalar()).toList()));
      Collections.shuffle(names, random);
      List<String> columns = names.subList(0, Math.min(names.size(), pick(List.of(0, 1, 2, 2))));
      return changing("cluster by " + columns, () -> statements.clusterBy(columns), Change.NONE);
    }
    Layout current = new Layout(table.latest().partitioning());
    int dice = random.nextInt(5);
    if (dice == 0 || current.terms().isEmpty()) {
      List<String> terms = Layout.draw(model, random).terms();
      return changing("partition by " + terms, () -> statements.partitionBy(terms), Change.NONE);
    }
    List<Row> rows = newRows(model);
    if (dice < 3 && lanceCanAppend(model)) {
      return changing(
          "Lance appends " + rows.size(),
          () ->
              ReferenceTable.at(Path.of(table.location()))
                  .append(JavaStatements.toRows(model.columns(), rows)),
          new Change(List.of(), List.of(), rows));
    }
    List<Row> few = rows.subList(0, Math.min(rows.size(), 3));
    List<List<Object>> replaced = few.stream().map(row -> current.partitionOf(model, row)).toList();
    return changing(
        "overwrite partitions " + replaced,
        () -> statements.overwritePartitions(model.columns(), few),
        new Change(
            model.ids(row -> replaced.contains(current.partitionOf(model, row))), List.of(), few));
  }

  /** Lance 7 opens no table with overlays, and takes blobs in another form. */
  private boolean lanceCanAppend(Model model) {
    return model.columns().stream().noneMatch(column -> column.type() == ColumnType.BLOB)
        && new TableLog(LocalStore.of(table.location()))
            .latest().fragments().stream().allMatch(fragment -> fragment.overlays().isEmpty());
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
    List<Column> required = model.columns().stream().filter(Column::required).toList();
    List<Column> structs = model.columns().stream().filter(c -> !c.fields().isEmpty()).toList();
    int dice = random.nextInt(8);
    if (dice == 0) {
      return insertMerging(model, Column.of(nextKey++, unusedName(model.columns()), pick(types)));
    }
    if (dice < 3 && !required.isEmpty()) {
      Column old = pick(required);
      return altering(
          new Alter(
              "allow nulls in " + old.name(),
              () -> statements.makeNullable(old.name()),
              editing(old, column -> column.withRequired(false))));
    }
    if (dice < 4 || structs.isEmpty()) {
      return altering(reshape("", model.columns(), "id"));
    }
    Column struct = pick(structs);
    Alter inner = reshape(struct.name() + ".", struct.fields(), struct.fields().get(0).name());
    return altering(
        new Alter(
            inner.name(),
            inner.action(),
            editing(struct, column -> column.withFields(inner.effect().apply(column.fields())))));
  }

  /** Adds, renames, moves or drops one of the table's columns, or of a struct's fields. */
  private Alter reshape(String parent, List<Column> siblings, String first) {
    Column old = pick(siblings);
    String path = parent + old.name();
    String name = unusedName(siblings);
    List<Column> small = siblings.stream().filter(c -> c.type() == ColumnType.SMALL).toList();
    if (!small.isEmpty() && random.nextBoolean()) {
      Column narrow = pick(small);
      return new Alter(
          "widen " + parent + narrow.name(),
          () -> statements.widen(parent + narrow.name()),
          editing(narrow, Column::widened));
    }
    int dice = random.nextInt(4);
    if (dice == 0) {
      return new Alter(
          "rename %s to %s".formatted(path, name),
          () -> statements.renameColumn(path, name),
          editing(old, column -> column.named(name)));
    }
    if (dice == 1 && !old.name().equals(first)) {
      return new Alter(
          "move " + path,
          () -> statements.moveAfter(path, first),
          columns ->
              columns.stream()
                  .sorted(
                      Comparator.comparing(
                          c -> c.name().equals(first) ? 0 : c.key() == old.key() ? 1 : 2))
                  .toList());
    }
    if (dice == 2
        && siblings.size() > (parent.isEmpty() ? 2 : 1)
        && old.key() != Column.LASTING_FIELD
        && !table.latest().clustering().contains(path)
        && !new Layout(table.latest().partitioning()).reads(path)) {
      return new Alter(
          "drop " + path,
          () -> statements.dropColumn(path),
          columns -> columns.stream().filter(c -> c.key() != old.key()).toList());
    }
    List<ColumnType> allowed = parent.isEmpty() ? types : FIELD_TYPES;
    Column added = Column.of(nextKey++, name, pick(allowed));
    return new Alter(
        "add " + parent + added,
        () -> statements.addColumn(parent, added),
        columns -> Stream.concat(columns.stream(), Stream.of(added)).toList());
  }

  private static UnaryOperator<List<Column>> editing(Column old, UnaryOperator<Column> edit) {
    return columns -> columns.stream().map(c -> c.key() == old.key() ? edit.apply(c) : c).toList();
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
          rows.forEach(row -> row.cells().put(target.key(), row.cells().get(added.key())));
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
    Optional<Column> vectors = VectorChecks.indexable(model);
    if (vectors.isPresent() && random.nextInt(3) == 0) {
      return vectorIndex(vectors.get().name());
    }
    String column =
        pick(Model.names(model.columns().stream().filter(c -> c.type().isFiltered()).toList()));
    ColumnType columnType =
        model.columns().stream()
            .filter(c -> c.name().equals(column))
            .map(Column::type)
            .findAny()
            .orElse(ColumnType.NUMBER);
    String type = pick(columnType.indexTypes());
    Map<String, String> options =
        switch (type) {
          case "zonemap" -> Map.of("rows_per_zone", "3");
          case "fts" -> Map.of("format_version", pick(List.of("1", "2")));
          case "bloomfilter" -> Map.of("number_of_items", "3");
          default -> Map.of();
        };
    String name = "index" + nextKey++;
    return changing(
        "create_index %s, a %s on %s".formatted(name, type, column),
        () -> table.indexes().create(column, type, name, options),
        Change.NONE);
  }

  private Step vectorIndex(String column) {
    String type = "ivf_" + pick(List.of("flat", "sq", "pq", "rq", "hnsw_sq", "hnsw_flat"));
    Map<String, String> options = new HashMap<>();
    options.put("num_partitions", "" + (1 + random.nextInt(4)));
    options.put("num_segments", "" + (1 + random.nextInt(2)));
    if (type.equals("ivf_pq")) {
      options.put("num_bits", "4");
    }
    String name = "index" + nextKey++;
    return changing(
        "create_index %s, a %s on %s with %s".formatted(name, type, column, options),
        () -> table.indexes().create(column, type, name, options),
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
    } else if (setup.layouts() && random.nextInt(5) == 0) {
      order = "by force";
      job.force(true);
    }
    return changing(
        "optimize to %d rows, %d overlays %s".formatted(rows, overlays, order),
        job::run,
        Change.NONE);
  }

  static Step changing(String name, Runnable action, Change change) {
    return new Step(name, action, change, (model, version) -> model.with(change, version));
  }

  private static Step altering(Alter alter) {
    return new Step(
        alter.name(),
        alter.action(),
        Change.NONE,
        (model, version) -> model.withColumns(alter.effect().apply(model.columns())));
  }

  /** Some cell differs from the old row's, since a feed may leave out a row that did not change. */
  private Row changed(Model model, long id, List<Column> assigned) {
    Row old = model.rows().get(id);
    while (true) {
      Row row = new Row(id, Column.drawCells(assigned, random));
      if (assigned.stream().anyMatch(column -> !Objects.equals(old.get(column), row.get(column)))) {
        return row;
      }
    }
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
