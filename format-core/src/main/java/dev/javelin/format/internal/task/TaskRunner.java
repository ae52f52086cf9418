package dev.javelin.format.internal.task;

import com.google.common.collect.Lists;
import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/** All that an engine supplies to a job: it runs rounds of tasks, and moves bytes between them. */
public interface TaskRunner {
  /** Fewer items are not worth the start of another task. */
  int MIN_ITEMS_A_TASK = 16;

  /**
   * Runs one round and returns the results in the tasks' order. If a task fails for good, this
   * throws what it threw.
   *
   * @param io the driver's own; workers in other processes make theirs for the same folder
   * @param description what the round does, for progress displays
   */
  <R> List<R> run(TaskIo io, String description, List<? extends Task<R>> tasks);

  /**
   * Runs the senders and then the receivers, like two rounds, and returns the receivers' results.
   */
  <R> List<R> exchange(TaskIo io, String description, Exchange<R> exchange);

  /** Hands a value to the tasks of later rounds, for as long as this runner is in use. */
  default <T extends Serializable> Shared<T> broadcast(T value) {
    return () -> value;
  }

  /** Hands tasks another table's store. By default they open it with their own settings. */
  default OtherStore reach(ObjectStore store) {
    String location = store.location();
    return io -> io.store().at(location);
  }

  /** About how many tasks run at once, so that a job can cut its work to suit. */
  int parallelism();

  /** Spreads many small items over a few tasks. */
  default <I, T extends Task<?>> List<T> share(List<I> items, Function<List<I>, T> toTask) {
    int size = Math.max(MIN_ITEMS_A_TASK, items.size() / (2 * parallelism()) + 1);
    return Lists.partition(items, size).stream().map(toTask).toList();
  }
}
