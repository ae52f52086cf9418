package dev.javelin.format.internal.layout;

import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** How a partition value is made from a column's. */
public enum Transform {
  IDENTITY(1, "", "a boolean, number, date, timestamp, string or binary"),
  BUCKET(2, "_bucket", "a boolean, number, date, time, timestamp, string or binary"),
  TRUNCATE(3, "_trunc", "an integer, a decimal of up to 18 digits, a string or a binary"),
  YEARS(4, "_year", "a date or a timestamp"),
  MONTHS(5, "_month", "a date or a timestamp"),
  DAYS(6, "_day", "a date or a timestamp"),
  HOURS(7, "_hour", "a timestamp");

  /** Stored with partition values. */
  final int code;

  final String nameSuffix;
  final String needs;

  Transform(int code, String nameSuffix, String needs) {
    this.code = code;
    this.nameSuffix = nameSuffix;
    this.needs = needs;
  }

  /** In any case, and with Iceberg's other spellings, such as {@code day} and {@code date}. */
  public static Optional<Transform> named(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    String usual = Map.of("date", "days", "date_hour", "hours").getOrDefault(lower, lower);
    return Arrays.stream(values())
        .filter(each -> each.toString().equals(usual) || each.toString().equals(usual + "s"))
        .findFirst();
  }

  /** Whether it takes a number: of buckets, or the width. */
  public boolean hasParameter() {
    return this == BUCKET || this == TRUNCATE;
  }

  boolean fits(LogicalType type) {
    Kind kind = type.kind();
    boolean bytes = kind.isVariableWidth() && kind != Kind.JSON;
    boolean integer = kind.isInteger();
    boolean calendar = kind == Kind.DATE32 || kind == Kind.TIMESTAMP;
    boolean plain =
        bytes
            || integer
            || calendar
            || List.of(Kind.BOOL, Kind.FLOAT32, Kind.FLOAT64, Kind.DECIMAL128, Kind.FIXED_BINARY)
                .contains(kind);
    return switch (this) {
      case IDENTITY -> plain;
      case BUCKET -> plain || kind == Kind.TIME32 || kind == Kind.TIME64;
      case TRUNCATE ->
          bytes
              || (integer && kind != Kind.UINT64)
              || (kind == Kind.DECIMAL128 && Keys.hasRank(type));
      case YEARS, MONTHS, DAYS -> calendar;
      case HOURS -> kind == Kind.TIMESTAMP;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
