package dev.javelin.spark.internal.procedure;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.spark.internal.options.Times;
import dev.javelin.spark.internal.table.ChangesTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DatetimeType;
import scala.Option;

/** {@code lance_changes(table, from_version, to_version)}. Either bound may be a time. */
public final class ChangesFunction {
  public static final String NAME = "lance_changes";

  private static final String FROM = "from_version";
  private static final String TO = "to_version";
  private static final String FROM_TIME = "from_timestamp";
  private static final String TO_TIME = "to_timestamp";

  public static final List<Parameter> PARAMETERS =
      List.of(
          Parameter.TABLE,
          Parameter.optional(
              FROM,
              DataTypes.LongType,
              "The number or tag of the version before the changes, or 0"),
          Parameter.optional(TO, DataTypes.LongType, "The last version; by default the latest"),
          Parameter.BRANCH,
          Parameter.optional(FROM_TIME, DataTypes.TimestampType, "Gives the commits after it"),
          Parameter.optional(TO_TIME, DataTypes.TimestampType, "Gives the commits up to it"));

  private ChangesFunction() {}

  public static LogicalPlan plan(Arguments arguments) {
    TableRef table = arguments.tableToQuery();
    Optional<Long> start = time(arguments, FROM, FROM_TIME);
    Optional<Long> end = time(arguments, TO, TO_TIME);
    if (start.isPresent() && end.isPresent() && start.get() > end.get()) {
      throw new InvalidInputException(
          "The changes from %s to %s were asked for. Give the earlier time first."
              .formatted(Times.ofMicros(start.get()), Times.ofMicros(end.get())));
    }
    TableRef last = end.map(table::asOf).orElseGet(() -> arguments.versionToQuery(table, TO));
    long from =
        start
            .map(
                micros -> ChangeFeed.versionAt(last.log(), Times.ofMicros(micros), last.manifest()))
            .orElseGet(() -> first(arguments, last));
    ChangesTable changes = new ChangesTable(last, from);
    return DataSourceV2Relation.create(changes, Option.empty(), Option.empty());
  }

  /**
   * A bound in microseconds, if it is a time. Text in a version's place is one only if it has a
   * colon, which no tag has: a tag may be named like a date.
   */
  private static Optional<Long> time(Arguments arguments, String version, String time) {
    Literal given = arguments.value(version).orElse(null);
    if (given == null) {
      return arguments.micros(time);
    }
    if (arguments.value(time).isPresent()) {
      throw new InvalidOptionException(
          time, "%s was given both %s and %s. Keep one.".formatted(NAME, version, time));
    }
    return given.dataType() instanceof DatetimeType || arguments.text(version).contains(":")
        ? arguments.micros(version)
        : Optional.empty();
  }

  private static long first(Arguments arguments, TableRef last) {
    if (arguments.value(FROM).isEmpty()) {
      throw new InvalidOptionException(
          FROM,
          "%s needs the argument %s, or %s. Give 0 for all changes."
              .formatted(NAME, FROM, FROM_TIME));
    }
    Optional<Long> number = arguments.versionNumber(last, FROM);
    if (number.isPresent()) {
      return number.get();
    }
    String text = arguments.text(FROM).strip();
    TableRef tagged = last.atTag(text);
    if (!tagged.log().location().equals(last.log().location())) {
      throw new InvalidInputException(
          "Tag '%s' is not on the branch whose changes are read. Give a version's number."
              .formatted(text));
    }
    return tagged.manifest().version();
  }
}
