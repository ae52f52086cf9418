package dev.javelin.spark.internal.statement;

import static dev.javelin.spark.internal.table.LocalRows.row;

import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.Damage;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.spark.internal.procedure.ProcedureCall;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.table.MetadataTables;
import dev.javelin.spark.internal.version.TableRef;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/** Delta's statements that describe and restore versions, with those of its columns that apply. */
final class HistoryStatements {
  private static final String DESCRIBE = "{DESCRIBE | DESC} ";

  private static final Map<String, String> MERGE_METRICS =
      Map.of(
          Transaction.INSERTED_ROWS, "numTargetRowsInserted",
          Transaction.UPDATED_ROWS, "numTargetRowsUpdated",
          Transaction.DELETED_ROWS, "numTargetRowsDeleted");

  /** What Delta calls the counts of each statement. */
  private static final Map<String, Map<String, String>> METRICS =
      Map.of(
          "MERGE", MERGE_METRICS,
          "UPDATE", Map.of(Transaction.UPDATED_ROWS, "numUpdatedRows"),
          "DELETE", Map.of(Transaction.DELETED_ROWS, "numDeletedRows"));

  static final List<Statement> ALL =
      List.of(
          new Statement(
              DESCRIBE + "HISTORY <table>",
              "[LIMIT <limit>]",
              "version BIGINT, timestamp TIMESTAMP, operation STRING,"
                  + " operationParameters MAP<STRING, STRING>, readVersion BIGINT,"
                  + " operationMetrics MAP<STRING, STRING>, userMetadata STRING, engineInfo STRING",
              HistoryStatements::history),
          new Statement(
              DESCRIBE + "DETAIL <table>",
              "",
              "format STRING, name STRING, description STRING, location STRING,"
                  + " createdAt TIMESTAMP, lastModified TIMESTAMP, partitionColumns ARRAY<STRING>,"
                  + " clusteringColumns ARRAY<STRING>, numFiles BIGINT, sizeInBytes BIGINT,"
                  + " properties MAP<STRING, STRING>, version BIGINT, numRows BIGINT",
              HistoryStatements::detail),
          new Statement(
              "RESTORE",
              "[TABLE] <table> [TO] {VERSION AS OF <version> | TIMESTAMP AS OF <timestamp>}",
              "version BIGINT",
              HistoryStatements::restore));

  private HistoryStatements() {}

  /** The newest first. It reads no more manifests than it shows. */
  private static List<Row> history(Clauses clauses) {
    long limit =
        clauses.slots().options().number(0, Long.MAX_VALUE, "limit").orElse(Long.MAX_VALUE);
    TableRef table = clauses.table();
    TableLog log = table.log();
    long last = Damage.numberOf(log, table::manifest);
    List<Long> shown =
        log.versions().stream()
            .filter(version -> version <= last)
            .sorted(Comparator.reverseOrder())
            .limit(limit)
            .toList();
    return Damage.describe(
        log,
        shown,
        version -> commit(version, log.transaction(version)),
        number -> row(number, null, Damage.OPERATION, null, null, null, null, null));
  }

  private static Row commit(Manifest version, Transaction commit) {
    Map<String, String> parameters = new TreeMap<>(commit.properties());
    String label = parameters.remove(CommitLabel.USER_METADATA);
    Map<String, String> metrics = new TreeMap<>();
    commit
        .statement()
        .map(METRICS::get)
        .orElse(Map.of())
        .forEach((key, name) -> metrics.put(name, parameters.get(key)));
    parameters.remove(Transaction.STATEMENT);
    parameters.keySet().removeAll(MERGE_METRICS.keySet());
    return row(
        version.version(),
        version.timestamp(),
        commit.statement().orElse(commit.kind().toString()),
        parameters,
        commit.readVersion() > 0 ? commit.readVersion() : null,
        metrics,
        label,
        version.writer());
  }

  private static List<Row> detail(Clauses clauses) {
    TableRef table = clauses.table();
    Manifest version = table.manifest();
    Manifest first = table.log().branch(null).findVersion(1);
    Map<String, String> properties = TableProperties.of(version);
    String comment = properties.remove(TableCatalog.PROP_COMMENT);
    return List.of(
        row(
            "lance",
            clauses.text("table"),
            comment,
            table.location().toString(),
            first == null ? null : first.timestamp(),
            version.timestamp(),
            PartitionSpec.of(version).names(),
            ClusterKey.of(version).names(),
            version.fragments().stream().mapToLong(fragment -> fragment.allFiles().size()).sum(),
            MetadataTables.sizeBytes(table.log(), version),
            properties,
            version.version(),
            version.rowCount()));
  }

  private static List<Row> restore(Clauses clauses) {
    ProcedureCall call = clauses.call("restore");
    for (String slot : List.of("version", "timestamp")) {
      clauses.slots().value(slot).ifPresent(value -> call.with(slot, value));
    }
    return call.run("version");
  }
}
