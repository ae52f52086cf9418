package dev.javelin.spark.internal.options;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.option.Options;
import java.util.List;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The options of Delta, Iceberg and Spark's file sources that confine an overwrite.
 *
 * @param where the text of {@code replaceWhere}
 */
public record OverwriteOptions(@Nullable String where, @Nullable Mode mode) {
  static final String WHERE = "replaceWhere";
  private static final String[] MODE = {"partitionOverwriteMode", "overwrite-mode"};
  static final List<String> KEYS = List.of(WHERE, MODE[0], MODE[1]);

  /** Whether an overwrite replaces all rows, or the partitions that it writes. */
  public enum Mode {
    STATIC,
    DYNAMIC
  }

  /**
   * Refuses those that contradict the write, or each other.
   *
   * @param overwrites whether it would otherwise replace all rows, or partitions
   * @param hasCondition whether it has a condition of its own
   */
  public static OverwriteOptions of(Options options, boolean overwrites, boolean hasCondition) {
    String where = options.text(WHERE).orElse(null);
    Mode mode = options.choice(Mode.class, MODE).orElse(null);
    if (where != null && (where.isBlank() || !overwrites)) {
      throw new InvalidOptionException(
          WHERE,
          "replaceWhere takes a condition, on a write with mode(\"overwrite\") and no other condition.");
    } else if (mode == Mode.DYNAMIC && (where != null || hasCondition)) {
      throw new InvalidOptionException(
          MODE[0],
          "An overwrite replaces the rows that match a condition, or with partitionOverwriteMode=dynamic the partitions that it writes. Keep one.");
    }
    return new OverwriteOptions(where, mode);
  }

  /** Refuses to keep some rows of a table of another format. */
  public static void checkConversion(Options options, String table) {
    if (of(options, true, false).confine()) {
      throw new InvalidInputException(
          ("%s is not a Lance table, so a save as Lance replaces all of it. Leave out replaceWhere"
                  + " and partitionOverwriteMode.")
              .formatted(table));
    }
  }

  public static boolean isSessionDynamic() {
    return SQLConf.get()
        .getConfString("spark.sql.sources.partitionOverwriteMode")
        .equalsIgnoreCase("dynamic");
  }

  /** Whether they ask that some rows stay. */
  public boolean confine() {
    return where != null || mode == Mode.DYNAMIC;
  }

  /** Whether an overwrite of an existing table is by partition. */
  public boolean isDynamic(boolean byPlan, boolean bySession, boolean partitioned) {
    if (mode == Mode.DYNAMIC && !partitioned) {
      throw new InvalidOptionException(
          MODE[0],
          "The table has no partitions, so a dynamic partitionOverwriteMode or overwrite-mode would replace all rows. Partition it first. "
              + ForeignOptions.SOME_ROWS);
    } else if (mode == Mode.STATIC && byPlan && partitioned) {
      throw new InvalidOptionException(
          MODE[0],
          "partitionOverwriteMode is static, but Spark has planned a dynamic overwrite. Leave the option out, or set spark.sql.sources.partitionOverwriteMode to static.");
    }
    return byPlan || (mode == null ? bySession : mode == Mode.DYNAMIC);
  }
}
