package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.file.ReadCache;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;

/**
 * What a task makes of its rows before it hands them over. The engine combines the tasks' results.
 * The fields it names are top-level columns of the task's projection.
 */
public sealed interface Reduction permits Aggregates, TopRows {
  /** Runs the task. A reduction passes over the files several times. */
  BatchSource open(ObjectStore store, ScanTask task, ReadSettings settings, ScanCounters counters);

  byte[] toBytes();

  static Reduction fromBytes(byte[] bytes) {
    Wire.Reader in = new Wire.Reader(bytes);
    return in.getFlag() ? TopRows.read(in) : Aggregates.read(in);
  }

  /** Settings under which the later passes find the footers parsed. */
  static ReadSettings forSeveralPasses(ReadSettings settings, ScanSpec spec) {
    ReadCache shared = settings.cache();
    return settings
        .withChecksums(spec.verifyChecksums())
        .withCache(shared == null ? new ReadCache(16 << 20) : shared);
  }
}
