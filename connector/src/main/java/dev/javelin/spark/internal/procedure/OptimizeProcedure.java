package dev.javelin.spark.internal.procedure;

import static dev.javelin.spark.internal.table.LocalRows.row;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.maintenance.optimize.OptimizeJob;
import dev.javelin.format.internal.maintenance.optimize.OptimizeSettings;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.search.SqlFilter;
import dev.javelin.spark.internal.task.SparkRunner;
import dev.javelin.spark.internal.version.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The procedure that compacts a table. */
final class OptimizeProcedure {
  private static final String FILTER = "filter";
  private static final String SORT_BY = "sort_by";
  private static final String ZORDER_BY = "zorder_by";
  private static final String FORCE = "force";
  private static final String DRY_RUN = "dry_run";

  static final List<Definition> ALL =
      List.of(
          new Definition(
              "optimize",
              "Merges small fragments, folds overlays, and removes deleted rows and dropped columns",
              List.of(
                  Parameter.optional(
                      "target_rows_per_fragment",
                      LongType,
                      "Rows to merge up to; 1048576 by default"),
                  Parameter.optional(
                      "max_bytes_per_file", StringType, "Bytes to merge up to, such as '512 MiB'"),
                  Parameter.optional(
                      "materialize_deletions_threshold",
                      DoubleType,
                      "Rewrite a fragment with more than this share deleted; 0.1 by default"),
                  Parameter.optional(
                      "max_overlays_per_fragment",
                      StringType,
                      "Fold a fragment with more overlays than this; 10 by default, or 'none'"),
                  Parameter.optional(
                      "max_source_fragments", LongType, "The most fragments to take"),
                  Parameter.optional("max_source_rows", LongType, "The most live rows to take"),
                  Parameter.optional(
                      "max_source_bytes", StringType, "The most bytes to take, such as '10 GiB'"),
                  Parameter.optional(
                      FILTER,
                      StringType,
                      "Take only fragments with a row that meets this condition"),
                  Parameter.optional(
                      SORT_BY, StringType, "Also sort the rows, as in 'day, id DESC'"),
                  Parameter.optional(DRY_RUN, BooleanType, "Only report what would be done"),
                  Parameter.BRANCH,
                  Parameter.optional(ZORDER_BY, StringType, "Also cluster the rows, as in 'x, y'"),
                  Parameter.optional(
                      FORCE, BooleanType, "Rewrite even the fragments that need nothing")),
              "version BIGINT, fragments_removed BIGINT, fragments_added BIGINT,"
                  + " files_removed BIGINT, files_added BIGINT, overlays_folded BIGINT,"
                  + " fragments_erased BIGINT, bytes_written BIGINT, fragments_left BIGINT,"
                  + " fragments_unindexed BIGINT",
              OptimizeProcedure::run));

  private OptimizeProcedure() {}

  private static List<Row> run(Arguments arguments) {
    Options options = arguments.options();
    Map<String, String> limits = new HashMap<>();
    OptimizeSettings.KEYS.forEach(key -> options.text(key).ifPresent(v -> limits.put(key, v)));
    TableRef table = arguments.table();
    Manifest read = table.manifest();
    OptimizeJob job = new OptimizeJob(table.log(), read, new SparkRunner(table.location()), limits);
    TableRef version = table.at(read);
    options.text(FILTER).ifPresent(sql -> job.filter(predicate(arguments.session(), version, sql)));
    options.text(SORT_BY).ifPresent(job::sortBy);
    options.text(ZORDER_BY).ifPresent(job::zorderBy);
    job.force(options.flag(FORCE).orElse(false));
    OptimizeJob.Result result =
        options.flag(DRY_RUN).orElse(false)
            ? job.run(true)
            : Procedures.change(table, () -> job.run(false));
    return List.of(
        row(
            result.version(),
            result.fragmentsRemoved(),
            result.fragmentsAdded(),
            result.filesRemoved(),
            result.filesAdded(),
            result.overlaysFolded(),
            result.fragmentsErased(),
            result.bytesWritten(),
            result.fragmentsLeft(),
            result.fragmentsUnindexed()));
  }

  private static Predicate predicate(SparkSession spark, TableRef version, String sql) {
    return new SqlFilter(spark, version, sql, true)
        .pushed()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    ("Cannot use the filter '%s': only Spark can evaluate it. Compare columns with"
                            + " constants, and join the comparisons with AND, OR and NOT.")
                        .formatted(sql)));
  }
}
