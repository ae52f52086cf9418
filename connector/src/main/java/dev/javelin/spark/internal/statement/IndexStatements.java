package dev.javelin.spark.internal.statement;

import static dev.javelin.spark.internal.statement.Statement.ALTER;
import static dev.javelin.spark.internal.statement.Statement.WITH;
import static dev.javelin.spark.internal.table.LocalRows.row;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.index.IndexKinds;
import dev.javelin.format.internal.index.WaitingIndex;
import dev.javelin.format.internal.maintenance.indexing.IndexSummary;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.spark.sql.Row;

/** The official connector's statements on indexes. */
final class IndexStatements {
  private static final String NAME = "name";
  private static final String INDEX_NAME = "index_name";
  private static final String INDEXED = "fragments_indexed";
  private static final String RETRAIN = "retrain";

  /** These tune the native library's builds, and change no result. */
  private static final List<String> IGNORED =
      List.of("zone_size", "build_mode", "rows_per_range", "num_indices_to_merge");

  static final List<Statement> ALL =
      List.of(
          new Statement(
              ALTER + "CREATE INDEX",
              "[IF NOT EXISTS] <name> USING <type> (<columns>)" + WITH,
              "fragments_indexed BIGINT, index_name STRING",
              IndexStatements::create),
          new Statement(
              ALTER + "DROP INDEX",
              "[IF EXISTS] <name>",
              "index_name STRING, status STRING",
              IndexStatements::drop),
          new Statement(
              ALTER + "OPTIMIZE INDEX",
              "<name>" + WITH,
              "index_name STRING, fragments_indexed BIGINT, segments_before BIGINT,"
                  + " segments_after BIGINT",
              clauses -> List.of(refresh(clauses).asOptimized())),
          new Statement(
              ALTER + "REFRESH INDEX",
              "<name>" + WITH,
              "fragments_indexed BIGINT, segments_added BIGINT, index_name STRING",
              clauses -> List.of(refresh(clauses).asRefreshed())),
          new Statement(
              "SHOW {INDEXES | INDEX}",
              "{FROM | IN} <table>",
              "name STRING, fields ARRAY<STRING>, index_type STRING, num_indexed_fragments BIGINT,"
                  + " num_indexed_rows BIGINT, num_unindexed_fragments BIGINT,"
                  + " num_unindexed_rows BIGINT, indexed_percent DOUBLE, num_segments BIGINT,"
                  + " size_bytes BIGINT",
              clauses -> indexes(clauses.table()).stream().map(IndexStatements::shown).toList()));

  private record Refresh(String name, long fragments, List<UUID> before, List<UUID> after) {
    Row asOptimized() {
      return row(name, fragments, (long) before.size(), (long) after.size());
    }

    Row asRefreshed() {
      return row(fragments, after.stream().filter(id -> !before.contains(id)).count(), name);
    }
  }

  private IndexStatements() {}

  private static List<Row> create(Clauses clauses) {
    if (clauses.columns().size() > 1) {
      throw new InvalidInputException(
          "An index is on one column. Create one for each of %s.".formatted(clauses.columns()));
    }
    if (clauses.has("IF") && exists(clauses)) {
      return List.of(row(0L, clauses.text(NAME)));
    }
    return build(
        clauses,
        clauses.text(NAME),
        clauses.text("type"),
        clauses.columns().get(0),
        options(clauses));
  }

  private static List<Row> build(
      Clauses clauses, String name, String type, String column, Map<String, String> options) {
    options.putIfAbsent("replace", "true");
    return clauses
        .call("create_index")
        .with("column", column)
        .with("type", type)
        .with(NAME, name)
        .withMap("options", options)
        .run(INDEXED, INDEX_NAME);
  }

  private static List<Row> drop(Clauses clauses) {
    if (clauses.has("IF") && !exists(clauses)) {
      return List.of();
    }
    Row dropped = clauses.call("drop_index").with(NAME, clauses.text(NAME)).run(NAME).get(0);
    return List.of(row(dropped.get(0), "dropped"));
  }

  /**
   * The official connector needs the options of an index again. Here one that is built keeps its
   * own, and only one that waits to be built takes them.
   */
  private static Refresh refresh(Clauses clauses) {
    Map<String, String> options = options(clauses);
    if (Options.of(options).flag(RETRAIN).orElse(false)) {
      throw new InvalidOptionException(
          RETRAIN, "An index keeps what it was trained on. To train it anew, create it again.");
    }
    options.remove(RETRAIN);
    TableRef table = clauses.table();
    Manifest before = table.manifest();
    String name = clauses.text(NAME);
    WaitingIndex waiting = WaitingIndex.of(before).get(name);
    Row result;
    if (waiting != null && !options.isEmpty()) {
      waiting.options().forEach(options::putIfAbsent);
      String column =
          Partitioning.quoted(
              before.schema().pathTo(waiting.field().id()).stream().map(Field::name).toList());
      result = build(clauses, name, waiting.type().name(), column, options).get(0);
    } else {
      before.indexes().stream()
          .filter(index -> index.name().equalsIgnoreCase(name))
          .forEach(index -> refuseUnknown(options, IndexKinds.of(index).options()));
      result = clauses.call("optimize_indexes").with(NAME, name).run(INDEXED, INDEX_NAME).get(0);
    }
    String found = result.getString(1);
    return new Refresh(
        found, result.getLong(0), segments(before, found), segments(table.manifest(), found));
  }

  private static void refuseUnknown(Map<String, String> options, Collection<String> ofKind) {
    List<String> known = new ArrayList<>(ofKind);
    known.add("num_segments");
    Options.of(options).refuseUnknown(known);
  }

  private static Map<String, String> options(Clauses clauses) {
    Map<String, String> options = new TreeMap<>(clauses.options().options().asMap());
    IGNORED.forEach(options::remove);
    return options;
  }

  private static List<UUID> segments(Manifest version, String name) {
    return version.indexes().stream()
        .filter(index -> index.name().equals(name))
        .map(IndexMetadata::uuid)
        .toList();
  }

  private static boolean exists(Clauses clauses) {
    return indexes(clauses.table()).stream()
        .anyMatch(index -> index.name().equalsIgnoreCase(clauses.text(NAME)));
  }

  private static List<IndexSummary> indexes(TableRef table) {
    return IndexSummary.list(table.log(), table.manifest());
  }

  private static Row shown(IndexSummary index) {
    long rows = index.indexedRows() + index.unindexedRows();
    return row(
        index.name(),
        index.columns(),
        index.type(),
        (long) index.indexedFragments(),
        index.indexedRows(),
        (long) index.unindexedFragments(),
        index.unindexedRows(),
        rows == 0 ? null : Math.floor(10_000.0 * index.indexedRows() / rows) / 100,
        (long) index.segments(),
        index.sizeBytes());
  }
}
