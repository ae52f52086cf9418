package dev.javelin.format.internal.maintenance.task;

import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;

/**
 * One worker's share of a job. It carries all that it needs from the manifest, and commits nothing.
 * It may run twice, even at once, so each attempt names its files anew and returns those names.
 */
public interface Task {
  /** Tells a worker how to read this task back. */
  TaskKind kind();

  void write(Wire.Writer out);

  /** Does the work and returns its result, in a form that the job knows. */
  byte[] run(ObjectStore store);

  default byte[] toBytes() {
    Wire.Writer out = new Wire.Writer().putText(kind().name());
    write(out);
    return out.toBytes();
  }
}
