package dev.javelin.spark.internal.options;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.feed.ChangeStream.OnChange;
import dev.javelin.format.internal.option.Options;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The commits that a batch read asks for, under Delta's names and Iceberg's. Each bound is a
 * version or a time.
 *
 * @param after the version before the first commit
 * @param since the earliest time of a commit
 * @param last the last commit; with no {@code until} either, the latest
 * @param until the latest time of a commit
 */
public record RangeOptions(
    @Nullable Long after,
    @Nullable Instant since,
    @Nullable Long last,
    @Nullable Instant until,
    OnChange onChange) {
  private static final String AFTER_VERSION = "start-snapshot-id";
  private static final String AFTER_MILLIS = "start-timestamp";
  private static final String[] LAST = {"endingVersion", "end-snapshot-id"};
  private static final String[] UNTIL = {"endingTimestamp"};
  private static final String UNTIL_MILLIS = "end-timestamp";

  /** Those that a stream does not share. */
  static final List<String> KEYS =
      List.of(AFTER_VERSION, AFTER_MILLIS, LAST[0], LAST[1], UNTIL[0], UNTIL_MILLIS);

  /** Nothing if the options ask for no range. */
  public static Optional<RangeOptions> from(Options options) {
    String key = StreamOptions.startAmong(options).orElse(null);
    if (key == null) {
      return Optional.empty();
    }
    if (OptionKeys.VERSIONS.stream()
        .anyMatch(other -> !other.equals(OptionKeys.BRANCH) && options.text(other).isPresent())) {
      throw besideVersion(key);
    }
    StreamOptions shared = StreamOptions.shared(options);
    Optional<Long> first = Optional.ofNullable(shared.startingVersion());
    Optional<Long> after = options.number(0, Long.MAX_VALUE, AFTER_VERSION);
    Optional<Instant> time = Optional.ofNullable(shared.startingTime());
    Optional<Instant> millis = millis(options, AFTER_MILLIS).map(end -> end.plusNanos(1));
    if (count(first, after, time, millis) != 1 || first.orElse(0L) == StreamOptions.LATEST) {
      throw new InvalidOptionException(
          key,
          "A batch read with %s needs one start: a number as startingVersion, or a startingTimestamp."
              .formatted(key));
    }
    Optional<Long> last = options.number(1, Long.MAX_VALUE, LAST);
    // A commit's time has nanoseconds, and Spark shows it without them.
    Optional<Instant> until =
        options.parsed(UNTIL, Times.EXPECTED, Times::parse).map(end -> end.plusNanos(999));
    Optional<Instant> untilMillis = millis(options, UNTIL_MILLIS);
    if (count(last, until, untilMillis) > 1) {
      throw new InvalidInputException(
          "A range has one end. Give only one of %s, %s and %s."
              .formatted(LAST[0], UNTIL[0], UNTIL_MILLIS));
    }
    return Optional.of(
        new RangeOptions(
            first.map(version -> Math.max(0, version - 1)).or(() -> after).orElse(null),
            time.or(() -> millis).orElse(null),
            last.orElse(null),
            until.or(() -> untilMillis).orElse(null),
            shared.onChange()));
  }

  /** For a statement that would use the whole table. */
  public static void refuse(Options options) {
    Optional<String> key = StreamOptions.startAmong(options);
    if (key.isPresent()) {
      throw besideVersion(key.get());
    }
  }

  private static InvalidOptionException besideVersion(String key) {
    return new InvalidOptionException(
        key,
        ("%s reads a range of the commits of a table or a branch. It does not go with one version,"
                + " time or tag, nor with a metadata table or a write. To end a range, give"
                + " endingVersion or endingTimestamp.")
            .formatted(key));
  }

  /** The last instant of a millisecond. */
  private static Optional<Instant> millis(Options options, String key) {
    return options
        .number(0, Long.MAX_VALUE, key)
        .map(millis -> Instant.ofEpochMilli(millis).plusNanos(999_999));
  }

  private static long count(Optional<?>... bounds) {
    return Stream.of(bounds).filter(Optional::isPresent).count();
  }
}
