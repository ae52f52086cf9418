package dev.javelin.spark.internal.statement;

import static dev.javelin.spark.internal.statement.Statement.WITH;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.procedure.ProcedureCall;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;

/** {@code OPTIMIZE} and {@code VACUUM}, with the clauses of the official connector and of Delta. */
final class MaintenanceStatements {
  private static final String MATERIALIZE = "materialize_deletions";
  private static final String BEFORE_TIME = "before_timestamp_millis";
  private static final String ERROR_IF_TAGGED = "error_if_tagged_old_versions";
  private static final String OLDER_THAN = "older_than";
  private static final String DRY_RUN = "dry_run";

  /** All but the first tune the native library, and change nothing that a reader sees. */
  private static final List<String> OPTIMIZE_OPTIONS =
      List.of(MATERIALIZE, "max_rows_per_group", "num_threads", "batch_size", "defer_index_remap");

  /** The end of the year 9999. A later time is in a smaller unit. */
  private static final long MAX_MILLIS = 253_402_300_799_999L;

  static final List<Statement> ALL =
      List.of(
          new Statement(
              "OPTIMIZE",
              "<table> [FULL] [WHERE <condition>] [ZORDER BY {(<columns>) | <columns>}]" + WITH,
              "fragments_removed BIGINT, fragments_added BIGINT, files_removed BIGINT,"
                  + " files_added BIGINT",
              MaintenanceStatements::optimize),
          new Statement(
              "VACUUM",
              "<table> [FULL | LITE] [RETAIN {<hours> HOURS | <days> DAYS}] [DRY RUN]" + WITH,
              "bytes_removed BIGINT, old_versions BIGINT",
              MaintenanceStatements::vacuum));

  private MaintenanceStatements() {}

  private static List<Row> optimize(Clauses clauses) {
    String threshold = MATERIALIZE + "_threshold";
    ProcedureCall call = clauses.callWithOptions("optimize", OPTIMIZE_OPTIONS);
    if (!clauses.options().options().flag(MATERIALIZE).orElse(true)) {
      call.without(threshold).with(threshold, 1);
    }
    clauses.condition().ifPresent(condition -> call.with("filter", condition));
    if (clauses.has("ZORDER")) {
      call.with("zorder_by", String.join(", ", clauses.columns()));
    }
    if (clauses.has("FULL")) {
      call.with("force", true);
    }
    return call.run("fragments_removed", "fragments_added", "files_removed", "files_added");
  }

  private static List<Row> vacuum(Clauses clauses) {
    if (clauses.options().options().flag(ERROR_IF_TAGGED).orElse(false)) {
      Row plan = cleanup(clauses).without(DRY_RUN).with(DRY_RUN, true).run("retained_by").get(0);
      List<String> tags =
          new Refs(clauses.table().log())
              .tagNames().stream().filter(((List<?>) plan.get(0))::contains).toList();
      if (!tags.isEmpty()) {
        throw new InvalidInputException(
            "The tags %s name old versions, so nothing was removed. Drop them, or leave out %s."
                .formatted(tags, ERROR_IF_TAGGED));
      }
    }
    return cleanup(clauses).run("bytes_removed", "old_versions");
  }

  private static ProcedureCall cleanup(Clauses clauses) {
    ProcedureCall call = clauses.callWithOptions("cleanup", List.of(BEFORE_TIME, ERROR_IF_TAGGED));
    clauses
        .options()
        .options()
        .number(0, MAX_MILLIS, BEFORE_TIME)
        .ifPresent(millis -> call.with(OLDER_THAN, Instant.ofEpochMilli(millis)));
    Options slots = clauses.slots().options();
    age(slots, "hours", Duration.ofHours(1))
        .or(() -> age(slots, "days", Duration.ofDays(1)))
        .ifPresent(age -> call.with(OLDER_THAN, age));
    return clauses.has("DRY") ? call.with(DRY_RUN, true) : call;
  }

  private static Optional<Duration> age(Options slots, String slot, Duration unit) {
    return slots
        .text(slot)
        .map(
            text -> {
              if (!text.strip().matches("\\d{1,7}(\\.\\d*)?")) {
                throw new InvalidOptionException(
                    slot,
                    "Cannot retain '%s' %s: give a number from 0 to 9999999."
                        .formatted(text, slot));
              }
              return Duration.ofMillis(Math.round(Double.parseDouble(text) * unit.toMillis()));
            });
  }
}
