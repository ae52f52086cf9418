package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.sort.RowSource;
import dev.javelin.format.internal.task.TaskIo;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The work that writes the files of one segment. */
public sealed interface SegmentJob {
  /** One task does it all. It is serialized, with any model that it holds. */
  @FunctionalInterface
  non-sealed interface Direct extends SegmentJob, Serializable {
    /** Writes into a new folder, and returns the files' sizes by name. */
    Map<String, Long> write(TaskIo io, String folder);
  }

  /**
   * Many tasks write into one folder, so each attempt must name its files anew. The driver then
   * adds the files that tie those of the attempts that counted together.
   */
  record Shared(List<Direct> shares, Finish finish) implements SegmentJob {
    @FunctionalInterface
    public interface Finish {
      /** Is given the names of the shares' files, and returns the sizes of its own by name. */
      Map<String, Long> write(TaskIo io, String folder, Set<String> names);
    }
  }

  /**
   * Many tasks sort rows by their first column, and one gives them to the writer.
   *
   * @param rows the columns of the sources' batches
   */
  record Sorted(Schema rows, List<? extends RowSource> sources, Writer writer)
      implements SegmentJob {
    @FunctionalInterface
    public interface Writer extends Serializable {
      /** Writes into a new folder, and returns the files' sizes by name. */
      Map<String, Long> write(TaskIo io, String folder, BatchSource sorted);
    }
  }
}
