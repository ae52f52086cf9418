package dev.javelin.format.internal.write;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.file.write.FileLimits;
import dev.javelin.format.internal.file.write.WriteCompression;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Schema;
import java.io.Serializable;
import java.util.List;

/** The limits of a write, from its options. */
public final class WriteSettings implements Serializable {
  private static final long serialVersionUID = 1;

  private static final String MAX_PARTITIONS = "max_partitions_per_write";
  public static final String MAX_RECORDS = "maxRecordsPerFile";

  /** The options that {@link #from} reads. */
  public static final List<String> KEYS =
      List.of(
          "max_rows_per_file",
          "max_row_per_file",
          MAX_RECORDS,
          "max_bytes_per_file",
          "max_page_bytes",
          "write_max_bytes",
          "write_concurrency",
          WriteCompression.OPTION,
          MAX_PARTITIONS);

  public static final WriteSettings DEFAULT = from(Options.NONE);

  private final int maxRowsPerFile;
  private final long maxBytesPerFile;
  private final long maxPageBytes;
  private final long memoryBytes;
  private final WriteCompression compression;
  private final int concurrency;
  private final long maxPartitions;

  private WriteSettings(
      int maxRowsPerFile, FileLimits limits, int concurrency, long maxPartitions) {
    this.maxPartitions = maxPartitions;
    this.maxRowsPerFile = maxRowsPerFile;
    this.maxBytesPerFile = limits.fileBytes();
    this.maxPageBytes = limits.pageBytes();
    this.memoryBytes = limits.memoryBytes();
    this.compression = limits.compression();
    this.concurrency = concurrency;
  }

  public static WriteSettings from(Options options) {
    long rows =
        options.number(1, Long.MAX_VALUE, "max_rows_per_file", "max_row_per_file").orElse(1L << 20);
    // Spark's option is a further bound, and none unless it is positive.
    long records = options.number(-1, Long.MAX_VALUE, MAX_RECORDS).orElse(0L);
    return new WriteSettings(
        (int) Math.min(records > 0 ? Math.min(rows, records) : rows, Integer.MAX_VALUE),
        new FileLimits(
            options.size(1, "max_bytes_per_file").orElse(90L << 30),
            options.size(1, "max_page_bytes").orElse(FileLimits.ONE_FILE.pageBytes()),
            options.size(1, "write_max_bytes").orElse(0L),
            WriteCompression.from(options)),
        options.number(1, 1024, "write_concurrency").orElse(8L).intValue(),
        options.number(1, Long.MAX_VALUE, MAX_PARTITIONS).orElse(10_000L));
  }

  public WriteSettings withMaxRowsPerFile(int rows) {
    return new WriteSettings(rows, limits(), concurrency, maxPartitions);
  }

  public WriteSettings withMaxBytesPerFile(long bytes) {
    FileLimits limits = new FileLimits(bytes, maxPageBytes, memoryBytes, compression);
    return new WriteSettings(maxRowsPerFile, limits, concurrency, maxPartitions);
  }

  /** Puts all rows in one file, as a new column or an overlay of an existing fragment needs. */
  public WriteSettings inOneFile() {
    return new WriteSettings(Integer.MAX_VALUE, limits().inOneFile(), concurrency, maxPartitions);
  }

  public int maxRowsPerFile() {
    return maxRowsPerFile;
  }

  public long maxBytesPerFile() {
    return maxBytesPerFile;
  }

  /** Refuses a write whose rows are known to fall into at least this many partitions. */
  public void checkPartitions(long count) {
    if (count > maxPartitions) {
      throw new InvalidInputException(
          ("These rows fall into more than %d partitions, and each needs a file of its own. Partition"
                  + " by something coarser, such as days(column) or bucket(16, column), or raise the"
                  + " option or table property %s.")
              .formatted(maxPartitions, MAX_PARTITIONS));
    }
  }

  /** What a sort's task may hold. A driver decides that, so its own heap must not shrink it. */
  public long sortBytes(Schema schema) {
    return memoryBytes > 0 ? memoryBytes : Math.max(FileLimits.DEFAULT_MEMORY, memoryBytes(schema));
  }

  /** What one writer may buffer. */
  public long memoryBytes(Schema schema) {
    return limits().memoryBytes(schema);
  }

  /** Writers for one input stream. */
  int concurrency() {
    return concurrency;
  }

  public FileLimits limits() {
    return new FileLimits(maxBytesPerFile, maxPageBytes, memoryBytes, compression);
  }
}
