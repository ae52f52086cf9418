package dev.javelin.bench;

import java.nio.file.Path;
import java.util.List;

/** What the command line sets for all benchmarks, through system properties. */
final class Settings {
  /** Less data and fewer runs. */
  static final boolean QUICK = Boolean.getBoolean("bench.quick");

  /** The flights Parquet file, or nothing. */
  static final String FLIGHTS = System.getProperty("bench.flights", "");

  static final Path CHART = Path.of(System.getProperty("bench.chart", "target/spark.svg"));

  private static final String DATA = System.getProperty("bench.data", "");

  private Settings() {}

  static int size(int full, int quick) {
    return QUICK ? quick : full;
  }

  /** Whether a data set is to be run; all are, unless some are named. */
  static boolean includes(String data) {
    return DATA.isEmpty() || List.of(DATA.split(",")).contains(data);
  }
}
