package dev.javelin.format.internal.file.write;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A leaf's {@code lance-encoding:*} metadata, together with that of the fields above it. An absent
 * value leaves the choice to the data.
 */
record EncodingHints(
    Optional<Scheme> compression,
    Optional<Long> level,
    Optional<Layout> layout,
    Optional<Switch> byteStreamSplit,
    Optional<Double> runThreshold,
    Optional<Long> dictionaryDivisor,
    Optional<Double> dictionarySizeRatio,
    Optional<Scheme> dictionaryCompression,
    Optional<Long> dictionaryLevel,
    Optional<Long> chunkSize,
    Map<String, String> metadata) {
  private static final String PREFIX = "lance-encoding:";
  private static final int DEFAULT_CHUNK_BYTES = 8 << 10;

  static final EncodingHints NONE = parse(Map.of());

  enum Scheme {
    NONE,
    LZ4,
    ZSTD,
    FSST
  }

  enum Layout {
    MINIBLOCK,
    FULLZIP,
    /** Accepted because reference writers set it, and left to the data. */
    SPARSE
  }

  enum Switch {
    OFF,
    ON,
    AUTO
  }

  /** These hints, overridden by those of a field below. */
  EncodingHints with(Field field, String name) {
    if (field.metadata().keySet().stream().noneMatch(key -> key.startsWith(PREFIX))) {
      return this;
    }
    Map<String, String> merged = new HashMap<>(metadata);
    merged.putAll(field.metadata());
    try {
      return parse(merged);
    } catch (InvalidInputException e) {
      throw new InvalidInputException("Column '%s': %s".formatted(name, e.getMessage()), e);
    }
  }

  private static EncodingHints parse(Map<String, String> metadata) {
    Options options = Options.of(metadata);
    return new EncodingHints(
        options.choice(Scheme.class, PREFIX + "compression"),
        options.number(-(1 << 17), 22, PREFIX + "compression-level"),
        options.choice(Layout.class, PREFIX + "structural-encoding"),
        options.choice(Switch.class, PREFIX + "bss"),
        fraction(options, "rle-threshold"),
        options.number(0, Integer.MAX_VALUE, PREFIX + "dict-divisor"),
        fraction(options, "dict-size-ratio"),
        options.choice(Scheme.class, PREFIX + "dict-values-compression"),
        options.number(-(1 << 17), 22, PREFIX + "dict-values-compression-level"),
        options.size(1, PREFIX + "minichunk-size"),
        metadata);
  }

  private static Optional<Double> fraction(Options options, String key) {
    return options.parsed(
        new String[] {PREFIX + key},
        "a number from 0 to 1",
        text -> {
          try {
            return Optional.of(Double.parseDouble(text)).filter(value -> value >= 0 && value <= 1);
          } catch (NumberFormatException e) {
            return Optional.empty();
          }
        });
  }

  boolean asksFor(Scheme scheme) {
    return compression.equals(Optional.of(scheme));
  }

  boolean asksFor(Layout wanted) {
    return layout.equals(Optional.of(wanted));
  }

  /** The general-purpose compression that values must get. */
  Compressor.@Nullable Method general() {
    return method(compression.orElse(Scheme.NONE), level);
  }

  /** The compression to try on a dictionary's values, in versions that have it. */
  Compressor.@Nullable Method forDictionary() {
    if (dictionaryCompression.isPresent()) {
      return method(dictionaryCompression.get(), dictionaryLevel);
    }
    return compression.isEmpty() ? Compressor.Method.LZ4 : general();
  }

  private static Compressor.@Nullable Method method(Scheme scheme, Optional<Long> level) {
    Compressor.Method zstd = Compressor.Method.ZSTD;
    return switch (scheme) {
      case LZ4 -> Compressor.Method.LZ4;
      case ZSTD -> level.map(n -> new Compressor.Method(zstd.scheme(), n.intValue())).orElse(zstd);
      case NONE, FSST -> null;
    };
  }

  boolean allowsDictionary() {
    return !asksFor(Scheme.NONE) && !asksFor(Scheme.FSST) && !asksFor(Layout.FULLZIP);
  }

  /** A chosen dictionary has at most one entry for this many values. */
  int divisor() {
    return Math.max(1, dictionaryDivisor.orElse(2L).intValue());
  }

  /** A chosen dictionary page is smaller than this share of the page without one. */
  double dictionaryRatio(double fallback) {
    return dictionarySizeRatio.orElse(fallback);
  }

  /** Whether a dictionary that was discovered on a page's first rows suits all of them. */
  boolean keepsDictionary(long entries, long entryBytes, long rows, long plainBytes) {
    return entries * divisor() <= rows || entryBytes * divisor() <= plainBytes;
  }

  /** The size to aim a mini-block chunk's values at. */
  int chunkBytes(FileVersion version) {
    long wanted = chunkSize.orElse((long) DEFAULT_CHUNK_BYTES);
    return (int) Math.min(wanted, MiniBlockWriter.maxValueBytes(version));
  }
}
