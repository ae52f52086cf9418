package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.sort.KeyOrder;
import java.util.Map;

/** Writes entries that come in {@link KeyOrder}. Closing it discards unfinished files. */
public interface EntryWriter extends AutoCloseable {
  /** Copies a batch of values and ids. */
  void write(Batch entries);

  /** Completes the files, and returns their sizes by name. */
  Map<String, Long> finish();

  @Override
  void close();
}
