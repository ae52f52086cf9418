package dev.javelin.spark.internal.options;

import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;

/** How a scan runs. None of these changes its rows. */
public record ReadOptions(
    int batchRows,
    boolean pushDownFilters,
    boolean useIndexes,
    boolean verifyChecksums,
    boolean useStatistics,
    boolean pushDownLimit,
    boolean pushDownTopN,
    boolean pushDownAggregate,
    boolean runtimeFilters) {
  private static final String BATCH_SIZE = "batch_size";
  private static final String PUSH_DOWN_FILTERS = "pushDownFilters";
  private static final String USE_SCALAR_INDEX = "use_scalar_index";
  private static final String VERIFY_CHECKSUMS = "verify_checksums";
  private static final String USE_STATISTICS = "use_statistics";
  private static final String PUSH_DOWN_LIMIT = "pushDownLimit";
  private static final String PUSH_DOWN_TOP_N = "topN_push_down";
  private static final String PUSH_DOWN_AGGREGATE = "pushDownAggregate";
  private static final String RUNTIME_FILTERS = "runtime_filters";

  public static final List<String> KEYS =
      List.of(
          BATCH_SIZE,
          PUSH_DOWN_FILTERS,
          USE_SCALAR_INDEX,
          VERIFY_CHECKSUMS,
          USE_STATISTICS,
          PUSH_DOWN_LIMIT,
          PUSH_DOWN_TOP_N,
          PUSH_DOWN_AGGREGATE,
          RUNTIME_FILTERS);

  public static ReadOptions from(Options options) {
    return new ReadOptions(
        options
            .number(1, Integer.MAX_VALUE, BATCH_SIZE)
            .map(Long::intValue)
            .orElse(ScanSpec.DEFAULT_BATCH_ROWS),
        options.flag(PUSH_DOWN_FILTERS).orElse(true),
        options.flag(USE_SCALAR_INDEX).orElse(true),
        options.flag(VERIFY_CHECKSUMS).orElse(true),
        options.flag(USE_STATISTICS).orElse(true),
        options.flag(PUSH_DOWN_LIMIT).orElse(true),
        options.flag(PUSH_DOWN_TOP_N).orElse(true),
        options.flag(PUSH_DOWN_AGGREGATE).orElse(true),
        options.flag(RUNTIME_FILTERS).orElse(true));
  }

  /** A scan of every row of these columns. */
  public ScanSpec scanOf(Schema projection) {
    return ScanSpec.of(projection)
        .withBatchRows(batchRows)
        .withIndexes(useIndexes)
        .withStatistics(useStatistics)
        .withChecksums(verifyChecksums);
  }
}
