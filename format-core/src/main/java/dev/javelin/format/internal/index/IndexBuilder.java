package dev.javelin.format.internal.index;

import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.sort.Sort;
import dev.javelin.format.internal.task.Shared;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import java.io.Serializable;
import java.util.List;

/** Plans the segments of one index, on the driver. */
public interface IndexBuilder {
  /**
   * How the manifest describes a segment.
   *
   * @param typeUrl such as {@code /lance.table.BTreeIndexDetails}, which tells the kind
   * @param message a serialized message of that type
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Details(String typeUrl, byte[] message, int formatVersion) {
    public static Details of(IndexMetadata index) {
      return new Details(index.detailsTypeUrl(), index.details(), index.formatVersion());
    }
  }

  /**
   * What one new segment is made of.
   *
   * @param scanned rows of the table, in shares that each suit one task
   * @param kept rows of old segments that {@link #canMerge} accepted
   */
  record Inputs(List<EntrySource> scanned, List<KeptRows> kept) {}

  /** What a builder may do before the segments are written. */
  interface Rounds {
    TaskIo io();

    /** The version of new index files. */
    FileVersion fileVersion();

    /** What one task may gather in memory. */
    long memoryBytes();

    /** How many rows are scanned, for all segments together. */
    long rows();

    /**
     * About so many of the scanned rows, or all if they are fewer, in shares for tasks. They are
     * spread evenly, and are the same each time.
     */
    List<EntrySource> sample(long rows);

    /** Runs one round, which progress displays show as the verb and the index's name. */
    <R> List<R> run(String verb, List<? extends Task<R>> tasks);

    /** For a model that many tasks need. */
    <T extends Serializable> Shared<T> broadcast(T value);

    /** Like {@link #run}, for an external sort. Returns a result for each range. */
    <R> List<R> sort(String verb, Sort<R> sort);
  }

  /** Asked before {@link #plan} for the format version, and again after it for the manifest. */
  Details details();

  /** For a kind that describes itself otherwise in a table with stable row ids. */
  default Details details(boolean stableRowIds) {
    return details();
  }

  /** Whether a readable segment can be an input. If not, its rows are read from the table. */
  default boolean canMerge(Segment old) {
    return false;
  }

  /** Fewer scanned rows are not worth a task of their own. */
  default long minTaskRows() {
    return 1 << 16;
  }

  /** The rows above which it wants another segment. No fragment is split for that. */
  default long segmentRows() {
    return Long.MAX_VALUE;
  }

  /**
   * Samples and trains, if the kind needs that, and returns one job for each segment. The jobs of
   * all indexes in a commit then run together.
   */
  List<SegmentJob> plan(List<Inputs> segments, Rounds rounds);
}
