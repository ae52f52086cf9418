package dev.javelin.format.internal.maintenance;

import dev.javelin.format.storage.ObjectStore;
import java.util.List;

/** All that an engine supplies to a job: it maps tasks to their results, one round at a time. */
public interface TaskRunner {
  /**
   * Passes each task to {@link Task#execute} and returns the results in the tasks' order. If one
   * fails for good, this throws what it threw.
   *
   * @param store the table's folder, which workers must reach too
   * @param description what the round does, for progress displays
   */
  List<byte[]> runEncoded(ObjectStore store, String description, List<byte[]> tasks);

  /** About how many tasks run at once, so that a job can cut its work to suit. */
  int parallelism();

  /** Runs one round. An empty one never reaches the engine. */
  default List<byte[]> run(ObjectStore store, String description, List<? extends Task> tasks) {
    return tasks.isEmpty()
        ? List.of()
        : runEncoded(store, description, tasks.stream().map(Task::toBytes).toList());
  }
}
