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
    Map<String, String> metadata,
    WriteCompression fallback) {
  private static final String PREFIX = "lance-encoding:";
  private static final int DEFAULT_CHUNK_BYTES = 8 << 10;

  /** Fetching one row decodes a whole dictionary, which lz4 does several times as fast. */
  private static final int MAX_ZSTD_DICTIONARY = 256 << 10;

  static final EncodingHints NONE = of(WriteCompression.AUTO);

  enum Scheme {
    NONE,
    LZ4,
    ZSTD,
    FSST
  }

  enum Layout {
    MINIBLOCK,
    FULLZIP,
    /** Below 2.3, left to the data. */
    SPARSE
  }

  enum Switch {
    OFF,
    ON,
    AUTO
  }

  /** The hints above a top-level field. */
  static EncodingHints of(WriteCompression fallback) {
    return parse(Map.of(), fallback);
  }

  /** These hints, overridden by those of a field below. */
  EncodingHints with(Field field, String name) {
    if (field.metadata().keySet().stream().noneMatch(key -> key.startsWith(PREFIX))) {
      return this;
    }
    Map<String, String> merged = new HashMap<>(metadata);
    merged.putAll(field.metadata());
    try {
      return parse(merged, fallback);
    } catch (InvalidInputException e) {
      throw new InvalidInputException("Column '%s': %s".formatted(name, e.getMessage()), e);
    }
  }

  private static EncodingHints parse(Map<String, String> metadata, WriteCompression fallback) {
    Options options = Options.of(metadata);
    Optional<Scheme> forAll =
        switch (fallback) {
          case LZ4 -> Optional.of(Scheme.LZ4);
          case ZSTD -> Optional.of(Scheme.ZSTD);
          case AUTO, NONE, FOR_LOOKUPS -> Optional.empty();
        };
    return new EncodingHints(
        options.choice(Scheme.class, PREFIX + "compression").or(() -> forAll),
        options.number(-(1 << 17), 22, PREFIX + "compression-level"),
        options.choice(Layout.class, PREFIX + "structural-encoding"),
        options.choice(Switch.class, PREFIX + "bss"),
        fraction(options, "rle-threshold"),
        options.number(0, Integer.MAX_VALUE, PREFIX + "dict-divisor"),
        fraction(options, "dict-size-ratio"),
        options.choice(Scheme.class, PREFIX + "dict-values-compression"),
        options.number(-(1 << 17), 22, PREFIX + "dict-values-compression-level"),
        options.size(1, PREFIX + "minichunk-size"),
        metadata,
        fallback);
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

  /** Whether general-purpose compression is left to the data. */
  boolean choosesCompression() {
    return compression.isEmpty() && fallback == WriteCompression.AUTO;
  }

  /**
   * Whether what is only ever decoded whole, a dictionary or a large value, is left to the data.
   */
  boolean choosesForWholes() {
    return compression.isEmpty() && fallback != WriteCompression.NONE;
  }

  /** The compression to try on levels. */
  Compressor.@Nullable Method forLevels() {
    return choosesCompression() ? Compressor.Method.FAST_ZSTD : general();
  }

  /** The compression to try on a dictionary's values, in versions that have it. */
  Compressor.@Nullable Method forDictionary(int bytes) {
    if (dictionaryCompression.isPresent()) {
      return method(dictionaryCompression.get(), dictionaryLevel);
    }
    if (!choosesForWholes()) {
      return general();
    }
    return choosesCompression() && bytes <= MAX_ZSTD_DICTIONARY
        ? Compressor.Method.FAST_ZSTD
        : Compressor.Method.LZ4;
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
    return chunkBytes(version, DEFAULT_CHUNK_BYTES);
  }

  int chunkBytes(FileVersion version, long unlessGiven) {
    long wanted = chunkSize.orElse(unlessGiven);
    return (int) Math.min(wanted, MiniBlockWriter.maxValueBytes(version));
  }
}
