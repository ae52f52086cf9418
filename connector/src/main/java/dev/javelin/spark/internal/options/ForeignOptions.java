package dev.javelin.spark.internal.options;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.option.Options;
import java.util.Map;

/** The options of other connectors that would lose, repeat or misread rows if they were ignored. */
public final class ForeignOptions {
  /** The official connector's. The save mode decides, and this may only agree with it. */
  static final String WRITE_MODE = "write_mode";

  private static final String SOME_ROWS =
      "To replace some rows, use writeTo(\"lance.`/path`\").overwrite(condition), or INSERT INTO"
          + " ... REPLACE WHERE.";
  private static final String A_RANGE = "For a range of versions, query lance_changes.";

  /** Each key, and what to do instead. */
  private static final Map<String, String> REFUSED =
      Map.of(
          "replaceWhere",
          SOME_ROWS,
          "txnAppId",
          "The streaming sink commits each epoch once; in foreachBatch, use MERGE.",
          "nearest",
          "Query vector_search instead.",
          "snapshot-id",
          "Give versionAsOf instead.",
          "as-of-timestamp",
          "Give timestampAsOf instead.",
          "start-snapshot-id",
          A_RANGE,
          "endingVersion",
          A_RANGE,
          "endingTimestamp",
          A_RANGE);

  private enum WriteMode {
    CREATE,
    APPEND,
    OVERWRITE
  }

  private ForeignOptions() {}

  static void refuseAmong(Options options) {
    REFUSED.forEach(
        (key, instead) -> {
          if (options.text(key).isPresent()) {
            throw new InvalidInputException("The option " + key + " is not supported. " + instead);
          }
        });
  }

  /** Refuses options that ask an append to overwrite, or an overwrite to keep some rows. */
  public static void checkMode(Options options, boolean overwrites) {
    WriteMode asked = options.choice(WriteMode.class, WRITE_MODE).orElse(null);
    if (!overwrites && asked == WriteMode.OVERWRITE) {
      throw new InvalidInputException(
          "write_mode is overwrite, but this write appends. Use mode(\"overwrite\"), or leave the option out.");
    }
    if (overwrites
        && options.text("partitionOverwriteMode").orElse("").equalsIgnoreCase("dynamic")) {
      throw new InvalidInputException(
          "Lance tables have no partitions, so partitionOverwriteMode=dynamic would replace all rows. "
              + SOME_ROWS);
    }
  }
}
