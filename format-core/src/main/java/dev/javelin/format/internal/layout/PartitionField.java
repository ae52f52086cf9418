package dev.javelin.format.internal.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.proto.BoundsProto.FileBounds.PartitionValue;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.Unit;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One term of a {@link PartitionSpec}. It turns {@link Keys} of its source into keys of its
 * results, and keeps their order unless it is a bucket. Times are counted from 1970, in UTC.
 *
 * @param path the names from the top-level column down to the source
 * @param parameter the number of buckets, the width to truncate to, or 0
 */
public record PartitionField(Field source, List<String> path, Transform transform, int parameter)
    implements Serializable {
  private static final int EPOCH_YEAR = 1970;
  private static final long SECONDS_AN_HOUR = 3600;
  private static final int HOURS_A_DAY = 24;
  private static final int MONTHS_A_YEAR = 12;
  private static final int MAX_BUCKETS = 10_000;

  /** Within the range of {@code LocalDate} and {@code Instant}. */
  private static final long MAX_DAYS = Integer.MAX_VALUE;

  /** Refuses a transform that does not fit the field. */
  public static PartitionField of(Schema table, Field source, Transform transform, int parameter) {
    List<Field> way = table.pathTo(source.id());
    PartitionField field =
        new PartitionField(source, way.stream().map(Field::name).toList(), transform, parameter);
    boolean reachable =
        way.stream().noneMatch(each -> each.isBlob() || each.isPacked())
            && table.isOutsideLists(source.id());
    if (!reachable || !transform.fits(source.type())) {
      throw new SchemaMismatchException(
          table.nameOf(source.id()),
          "Cannot partition by %s: the column is %s, and must be %s."
              .formatted(
                  field,
                  reachable
                      ? "of type " + source.type()
                      : "a blob, or inside a list or a packed struct",
                  transform.needs));
    }
    int most = transform == Transform.BUCKET ? MAX_BUCKETS : Integer.MAX_VALUE;
    if (transform.hasParameter() && (parameter < 1 || parameter > most)) {
      throw new InvalidInputException(
          "Cannot partition by %s: the number must be from 1 to %d.".formatted(field, most));
    }
    return field;
  }

  /** The buckets that a stored value tells of, if it is a bucket of this field. */
  public static Optional<PartitionField> bucketsOf(Field source, PartitionValue value) {
    return value.getFieldId() == source.id()
            && value.getTransform() == Transform.BUCKET.code
            && value.getParameter() > 0
        ? Optional.of(
            new PartitionField(
                source, List.of(source.name()), Transform.BUCKET, value.getParameter()))
        : Optional.empty();
  }

  /** Whether a stored value is that of its source in every row. */
  public static boolean isIdentity(PartitionValue value) {
    return value.getTransform() == Transform.IDENTITY.code;
  }

  /** What listings call its values, as Iceberg does: {@code day}, {@code at_hour}. */
  public String name() {
    return String.join(".", path) + transform.nameSuffix;
  }

  /** For a source that has ranks. */
  public long applyToRank(long rank) {
    return switch (transform) {
      case IDENTITY -> rank;
      case BUCKET -> bucketOf(BucketHash.ofRank(source.type(), rank));
      case TRUNCATE -> {
        long lower = rank - Math.floorMod(rank, (long) parameter);
        yield lower > rank ? Long.MIN_VALUE : lower;
      }
      case YEARS -> dateOf(dayOf(rank)).getYear() - EPOCH_YEAR;
      case MONTHS ->
          dateOf(dayOf(rank)).getLong(ChronoField.PROLEPTIC_MONTH) - EPOCH_YEAR * MONTHS_A_YEAR;
      case DAYS -> dayOf(rank);
      case HOURS -> hourOf(rank);
    };
  }

  /** Null stands for null, which as in Lance lies in bucket 0. */
  public byte @Nullable [] apply(byte @Nullable [] key) {
    if (key == null) {
      return transform == Transform.BUCKET ? Keys.ofRank(0) : null;
    } else if (Keys.hasRank(source.type())) {
      return Keys.ofRank(applyToRank(Keys.rankOf(key)));
    } else if (transform == Transform.BUCKET) {
      return Keys.ofRank(bucketOf(BucketHash.ofBytes(key)));
    }
    return transform == Transform.TRUNCATE ? Arrays.copyOf(key, truncatedLength(key)) : key;
  }

  /** The type of what {@link #toJava} gives. */
  public LogicalType resultType() {
    LogicalType type = source.type().withoutDictionary();
    boolean truncates = transform == Transform.TRUNCATE;
    return switch (transform) {
      case BUCKET, YEARS -> LogicalType.of(Kind.INT32);
      case MONTHS, HOURS -> LogicalType.of(Kind.STRING);
      case DAYS -> LogicalType.of(Kind.DATE32);
      case IDENTITY, TRUNCATE ->
          switch (type.kind()) {
            case INT8, INT16, UINT8, UINT16, INT32 ->
                LogicalType.of(truncates ? Kind.INT64 : Kind.INT32);
            case UINT32 -> LogicalType.of(Kind.INT64);
            case UINT64 -> LogicalType.decimal(Kind.DECIMAL128, 20, 0);
            case DECIMAL128 ->
                LogicalType.decimal(
                    Kind.DECIMAL128, type.precision() + (truncates ? 10 : 0), type.scale());
            case TIMESTAMP -> LogicalType.timestamp(Unit.MICROSECOND, type.zone());
            case FIXED_BINARY -> LogicalType.of(Kind.BINARY);
            default -> type;
          };
    };
  }

  /** A result as users read it: a year is 2024, a month "2024-01" and an hour "2024-01-31-09". */
  public Object toJava(byte[] result) {
    long rank = Keys.rankOf(result);
    return switch (transform) {
      case BUCKET -> (int) rank;
      case YEARS -> (int) rank + EPOCH_YEAR;
      case MONTHS -> YearMonth.of(EPOCH_YEAR, 1).plusMonths(rank).toString();
      case DAYS -> dateOf(rank);
      case HOURS ->
          String.format(
              Locale.ROOT,
              "%s-%02d",
              dateOf(Math.floorDiv(rank, HOURS_A_DAY)),
              Math.floorMod(rank, HOURS_A_DAY));
      case IDENTITY, TRUNCATE -> sourceValue(result, rank);
    };
  }

  /** As in {@code PARTITIONED BY}. */
  @Override
  public String toString() {
    String column = SpecText.name(path);
    return transform == Transform.IDENTITY
        ? column
        : "%s(%s%s)".formatted(transform, transform.hasParameter() ? parameter + ", " : "", column);
  }

  PartitionValue stored(byte @Nullable [] result) {
    PartitionValue.Builder value =
        PartitionValue.newBuilder()
            .setFieldId(source.id())
            .setTransform(transform.code)
            .setParameter(parameter);
    return (result == null ? value : value.setKey(ByteString.copyFrom(result))).build();
  }

  boolean made(PartitionValue value) {
    return value.getFieldId() == source.id()
        && value.getTransform() == transform.code
        && value.getParameter() == parameter;
  }

  private Object sourceValue(byte[] key, long rank) {
    return switch (resultType().kind()) {
      case BOOL -> rank != 0;
      case INT32 -> (int) rank;
      case INT64 -> rank;
      case FLOAT32 -> (float) Keys.floatOf(rank);
      case FLOAT64 -> Keys.floatOf(rank);
      case DATE32 -> dateOf(rank);
      case TIMESTAMP -> timestampOf(rank);
      case DECIMAL128 -> {
        BigInteger offset =
            source.kind() == Kind.UINT64
                ? BigInteger.ZERO
                : BigInteger.ONE.shiftLeft(Byte.SIZE * key.length - 1);
        yield new BigDecimal(new BigInteger(1, key).subtract(offset), source.type().scale());
      }
      case STRING, LARGE_STRING -> new String(key, UTF_8);
      default -> key.clone();
    };
  }

  private Object timestampOf(long rank) {
    long perSecond = source.type().unit().perSecond();
    long nanos = Math.floorMod(rank, perSecond) * (Unit.NANOSECOND.perSecond() / perSecond);
    Instant time = Instant.ofEpochSecond(Math.floorDiv(rank, perSecond), nanos);
    return source.type().zone() == null ? LocalDateTime.ofInstant(time, ZoneOffset.UTC) : time;
  }

  private int bucketOf(int hash) {
    return (hash & Integer.MAX_VALUE) % parameter;
  }

  private long hourOf(long timestamp) {
    return Math.floorDiv(timestamp, SECONDS_AN_HOUR * source.type().unit().perSecond());
  }

  private long dayOf(long rank) {
    return source.kind() == Kind.DATE32 ? rank : Math.floorDiv(hourOf(rank), HOURS_A_DAY);
  }

  private static LocalDate dateOf(long day) {
    return LocalDate.ofEpochDay(Math.max(-MAX_DAYS - 1, Math.min(MAX_DAYS, day)));
  }

  /** Text is cut between characters. */
  private int truncatedLength(byte[] key) {
    int length = 0;
    for (int started = 0; length < key.length; length++) {
      boolean starts = !source.kind().isString() || (key[length] & 0xC0) != 0x80;
      if (starts && started++ == parameter) {
        break;
      }
    }
    return length;
  }
}
