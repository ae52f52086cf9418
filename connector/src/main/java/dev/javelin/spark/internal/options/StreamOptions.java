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
 * Where a stream starts, how much a batch takes, and what it makes of changed rows. The names are
 * Delta's, with Iceberg's as second names. An absent bound is {@code Long.MAX_VALUE}.
 *
 * @param startingVersion {@link #LATEST} for only what is committed from now on
 */
public record StreamOptions(
    @Nullable Long startingVersion,
    @Nullable Instant startingTime,
    long maxRows,
    long maxBytes,
    long maxFragments,
    OnChange onChange) {
  public static final long LATEST = -1;
  public static final String READ_CHANGE_FEED = "readChangeFeed";

  private static final String[] VERSION = {"startingVersion"};
  private static final String[] TIME = {"startingTimestamp"};
  private static final String[] MILLIS = {"stream-from-timestamp"};
  private static final String[] ROWS = {"maxRowsPerTrigger", "streaming-max-rows-per-micro-batch"};
  private static final String[] BYTES = {"maxBytesPerTrigger"};
  private static final String[] FRAGMENTS = {
    "maxFilesPerTrigger", "maxFragmentsPerTrigger", "streaming-max-files-per-micro-batch"
  };
  private static final String[] SKIP_DELETES = {"ignoreDeletes", "streaming-skip-delete-snapshots"};
  private static final String[] SKIP = {"skipChangeCommits", "streaming-skip-overwrite-snapshots"};

  public static final List<String> KEYS =
      Stream.concat(
              Stream.of(READ_CHANGE_FEED),
              Stream.of(VERSION, TIME, MILLIS, ROWS, BYTES, FRAGMENTS, SKIP_DELETES, SKIP)
                  .flatMap(Stream::of))
          .toList();

  public static StreamOptions from(Options options) {
    for (String key : RangeOptions.KEYS) {
      if (options.text(key).isPresent()) {
        throw new InvalidOptionException(
            key,
            key
                + " is an option of a batch read. A stream takes startingVersion or startingTimestamp, and has no end.");
      }
    }
    return shared(options);
  }

  /** Without the check for what only a batch read takes. */
  static StreamOptions shared(Options options) {
    Optional<Long> version =
        options.parsed(VERSION, "a version number or latest", StreamOptions::parseVersion);
    Optional<Instant> time = options.parsed(TIME, Times.EXPECTED, Times::parse);
    Optional<Instant> millis = options.number(0, Long.MAX_VALUE, MILLIS).map(Instant::ofEpochMilli);
    if (Stream.of(version, time, millis).filter(Optional::isPresent).count() > 1) {
      throw new InvalidInputException(
          "A read has one start. Give only one of %s, %s and %s."
              .formatted(VERSION[0], TIME[0], MILLIS[0]));
    }
    return new StreamOptions(
        version.orElse(null),
        time.or(() -> millis).orElse(null),
        options.number(1, Long.MAX_VALUE, ROWS).orElse(Long.MAX_VALUE),
        options.size(1, BYTES).orElse(Long.MAX_VALUE),
        options.number(1, Integer.MAX_VALUE, FRAGMENTS).orElse(Long.MAX_VALUE),
        onChange(options));
  }

  public static boolean readsChangeFeed(Options options) {
    return options.flag(READ_CHANGE_FEED).orElse(false);
  }

  /** The key that asks for commits from some point on, or for changes, in place of all rows. */
  public static Optional<String> startAmong(Options options) {
    return Stream.concat(Stream.of(VERSION[0], TIME[0], MILLIS[0]), RangeOptions.KEYS.stream())
        .filter(key -> options.text(key).isPresent())
        .findFirst()
        .or(
            () ->
                options
                    .text(READ_CHANGE_FEED)
                    .filter(on -> !on.strip().equalsIgnoreCase("false"))
                    .map(on -> READ_CHANGE_FEED));
  }

  private static OnChange onChange(Options options) {
    boolean skip = options.flag(SKIP).orElse(false);
    boolean skipDeletes = options.flag(SKIP_DELETES).orElse(false);
    if (!readsChangeFeed(options)) {
      return skip ? OnChange.SKIP : skipDeletes ? OnChange.SKIP_DELETES : OnChange.STOP;
    }
    if (skip || skipDeletes) {
      throw new InvalidOptionException(
          READ_CHANGE_FEED,
          "%s gives every change, and %s passes over some. Keep one, or filter on _change_type."
              .formatted(READ_CHANGE_FEED, skip ? SKIP[0] : SKIP_DELETES[0]));
    }
    return OnChange.EMIT;
  }

  private static Optional<Long> parseVersion(String given) {
    String text = given.strip();
    if (text.equalsIgnoreCase("latest")) {
      return Optional.of(LATEST);
    }
    return text.matches("\\d{1,18}") ? Optional.of(Long.parseLong(text)) : Optional.empty();
  }
}
