package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.option.Options;
import java.util.Locale;
import java.util.Optional;

/** The general-purpose compression of the columns whose metadata names none. */
public enum WriteCompression {
  /** Where a sample of a page shows that it pays. */
  AUTO,
  /** Nowhere. Bit-packing, runs, dictionaries and FSST remain. */
  NONE,
  LZ4,
  ZSTD,
  /**
   * For the files of indexes, which are read a few rows at a time: dictionaries and large values.
   */
  FOR_LOOKUPS;

  public static final String OPTION = "compression";

  public static WriteCompression from(Options options) {
    return options
        .parsed(new String[] {OPTION}, "auto, none, lz4 or zstd", WriteCompression::named)
        .orElse(AUTO);
  }

  /** Takes the names of Parquet's codecs too, so that a job for Parquet runs as it is. */
  private static Optional<WriteCompression> named(String name) {
    return switch (name.strip().toLowerCase(Locale.ROOT)) {
      case "auto", "snappy", "gzip", "lzo", "brotli", "lz4_raw", "lz4raw" -> Optional.of(AUTO);
      case "none", "uncompressed" -> Optional.of(NONE);
      case "lz4" -> Optional.of(LZ4);
      case "zstd" -> Optional.of(ZSTD);
      default -> Optional.empty();
    };
  }
}
