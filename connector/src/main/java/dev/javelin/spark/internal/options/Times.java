package dev.javelin.spark.internal.options;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.spark.internal.shim.Scala;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/** Points in a table's history, as users give them. */
public final class Times {
  /** The year 9999 is over in every time zone. */
  private static final Instant END = Instant.parse("+10000-01-02T00:00:00Z");

  static final String EXPECTED = "a time such as 2026-01-31 12:00:00";

  private Times() {}

  /** The time zone in which the session's times are typed. */
  public static ZoneId zone() {
    return DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone());
  }

  /** Reads text as a cast to a timestamp does. */
  public static Optional<Instant> parse(String text) {
    return Scala.asJava(DateTimeUtils.stringToTimestamp(UTF8String.fromString(text), zone()))
        .map(micros -> ofMicros((Long) micros));
  }

  /** A timestamp, or any other value by its text. */
  public static Optional<Instant> of(Literal value, String text) {
    return value.dataType() instanceof TimestampType
        ? Optional.of(ofMicros((Long) value.value()))
        : parse(text);
  }

  /** A Spark timestamp. One made from a number in too fine a unit would follow every version. */
  public static Instant ofMicros(long micros) {
    Instant time = DateTimeUtils.microsToInstant(micros);
    if (time.isAfter(END)) {
      throw new InvalidInputException(
          ("The time %s is past the year 9999. Spark takes a number for seconds since 1970, not"
                  + " milliseconds: give seconds, or a time such as '2026-01-31 12:00:00'.")
              .formatted(time));
    }
    return time;
  }
}
