package dev.javelin.spark.internal.options;

import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;

/** How a scan runs. None of these changes its rows. */
public record ReadOptions(
    int batchRows, boolean pushDownFilters, boolean useIndexes, boolean verifyChecksums) {
  private static final String BATCH_SIZE = "batch_size";
  private static final String PUSH_DOWN_FILTERS = "pushDownFilters";
  private static final String USE_SCALAR_INDEX = "use_scalar_index";
  private static final String VERIFY_CHECKSUMS = "verify_checksums";

  public static final List<String> KEYS =
      List.of(BATCH_SIZE, PUSH_DOWN_FILTERS, USE_SCALAR_INDEX, VERIFY_CHECKSUMS);

  public static ReadOptions from(Options options) {
    return new ReadOptions(
        options
            .number(1, Integer.MAX_VALUE, BATCH_SIZE)
            .map(Long::intValue)
            .orElse(ScanSpec.DEFAULT_BATCH_ROWS),
        options.flag(PUSH_DOWN_FILTERS).orElse(true),
        options.flag(USE_SCALAR_INDEX).orElse(true),
        options.flag(VERIFY_CHECKSUMS).orElse(true));
  }

  /** A scan of every row of these columns. */
  public ScanSpec scanOf(Schema projection) {
    return ScanSpec.of(projection)
        .withBatchRows(batchRows)
        .withIndexes(useIndexes)
        .withChecksums(verifyChecksums);
  }
}
