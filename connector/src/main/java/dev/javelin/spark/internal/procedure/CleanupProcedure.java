package dev.javelin.spark.internal.procedure;

import static dev.javelin.spark.internal.table.LocalRows.row;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.maintenance.cleanup.CleanupJob;
import dev.javelin.format.internal.maintenance.cleanup.Retention;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.options.Times;
import dev.javelin.spark.internal.task.SparkRunner;
import dev.javelin.spark.internal.version.TableRef;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.IntervalUtils;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The procedure that removes old versions and their files. */
final class CleanupProcedure {
  private static final String KEEP_VERSIONS = "keep_versions";
  private static final String OLDER_THAN = "older_than";
  private static final String BEFORE_VERSION = "before_version";
  private static final String DELETE_UNVERIFIED = "delete_unverified";
  private static final String DRY_RUN = "dry_run";

  static final List<Definition> ALL =
      List.of(
          new Definition(
              "cleanup",
              "Removes old versions, and the files that no version, tag or branch needs",
              List.of(
                  Parameter.optional(
                      KEEP_VERSIONS, LongType, "How many of the latest versions to keep"),
                  Parameter.optional(
                      OLDER_THAN,
                      TimestampType,
                      "Removes versions replaced before a time, or an age such as '7 days', the default if no limit is given"),
                  Parameter.optional(
                      DELETE_UNVERIFIED,
                      BooleanType,
                      "Also remove young files that no version names; only while nothing writes"),
                  Parameter.optional(DRY_RUN, BooleanType, "Only report what would be removed"),
                  Parameter.BRANCH,
                  Parameter.optional(
                      BEFORE_VERSION, LongType, "Removes only versions with a lower number")),
              "old_versions BIGINT, files_removed BIGINT, bytes_removed BIGINT, retained_by ARRAY<STRING>",
              CleanupProcedure::run));

  private CleanupProcedure() {}

  private static List<Row> run(Arguments arguments) {
    Options options = arguments.options();
    Retention retention =
        new Retention(
            options.number(1, Long.MAX_VALUE, KEEP_VERSIONS).orElse(null),
            arguments
                .value(OLDER_THAN)
                .map(value -> time(value, arguments.text(OLDER_THAN)))
                .orElse(null),
            options.number(0, Long.MAX_VALUE, BEFORE_VERSION).orElse(null));
    TableRef table = arguments.table();
    table.checkWritable();
    CleanupJob.Result result =
        new CleanupJob(table.log(), new SparkRunner(table.location()))
            .run(
                retention,
                options.flag(DELETE_UNVERIFIED).orElse(false),
                options.flag(DRY_RUN).orElse(false));
    return List.of(
        row(
            result.oldVersions(),
            result.filesRemoved(),
            result.bytesRemoved(),
            result.retainedBy()));
  }

  /** A bare number is refused: it could be days, seconds or a year. */
  private static Instant time(Literal value, String text) {
    boolean dated =
        value.dataType() instanceof TimestampType || text.strip().matches("\\d{4}-\\d.*");
    Optional<Instant> time = dated ? Times.of(value, text) : Optional.empty();
    if (time.isPresent()) {
      return time.get();
    }
    CalendarInterval age = age(value, text);
    if (age == null || age.months < 0 || age.days < 0 || age.microseconds < 0) {
      throw new InvalidOptionException(
          OLDER_THAN,
          "Bad value '%s' for %s: it must be a timestamp, or an age such as '7 days'."
              .formatted(text, OLDER_THAN));
    }
    return ZonedDateTime.now(Times.zone())
        .minusMonths(age.months)
        .minusDays(age.days)
        .toInstant()
        .minus(age.microseconds, java.time.temporal.ChronoUnit.MICROS);
  }

  private static @Nullable CalendarInterval age(Literal value, String text) {
    if (value.dataType() instanceof DayTimeIntervalType) {
      return new CalendarInterval(0, 0, (Long) value.value());
    }
    return value.dataType() instanceof YearMonthIntervalType
        ? new CalendarInterval((Integer) value.value(), 0, 0)
        : IntervalUtils.safeStringToInterval(UTF8String.fromString(text));
  }
}
