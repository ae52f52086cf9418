package dev.javelin.format.internal.maintenance;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.maintenance.task.TaskRunner;
import dev.javelin.format.storage.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/**
 * Runs each round on threads of its own. None outlives the round, even a failed one, so a job may
 * then remove what its tasks wrote.
 */
public final class ThreadRunner implements TaskRunner {
  /** A task may buffer tens of megabytes. */
  private static final long HEAP_BYTES_PER_THREAD = 128 << 20;

  private final int threads;

  /** One thread a processor, or fewer if the heap is small. */
  public ThreadRunner() {
    this(
        (int)
            Math.min(
                Runtime.getRuntime().availableProcessors(),
                Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_THREAD));
  }

  public ThreadRunner(int threads) {
    this.threads = Math.max(1, threads);
  }

  @Override
  public int parallelism() {
    return threads;
  }

  @Override
  public List<byte[]> runEncoded(ObjectStore store, String description, List<byte[]> tasks) {
    return map(description, tasks, task -> TaskWorker.execute(store, task));
  }

  /** Runs a round of work that never leaves this process, and so need not be encoded. */
  public <T> List<byte[]> map(String description, List<T> tasks, Function<T, byte[]> run) {
    byte[][] results = new byte[tasks.size()][];
    AtomicInteger next = new AtomicInteger();
    AtomicReference<Throwable> failure = new AtomicReference<>();
    Runnable work =
        () -> {
          for (int i; failure.get() == null && (i = next.getAndIncrement()) < results.length; ) {
            results[i] = run.apply(tasks.get(i));
          }
        };
    List<Thread> workers = new ArrayList<>();
    while (workers.size() < Math.min(threads, tasks.size())) {
      Thread worker = new Thread(work, "javelin: " + description);
      worker.setDaemon(true);
      worker.setUncaughtExceptionHandler((thread, e) -> failure.compareAndSet(null, e));
      worker.start();
      workers.add(worker);
    }
    if (awaitAll(workers, failure, description)) {
      Thread.currentThread().interrupt();
    }
    if (failure.get() instanceof Error error) {
      throw error;
    }
    if (failure.get() instanceof RuntimeException exception) {
      throw exception;
    }
    if (failure.get() != null) {
      throw new LanceException(description + " failed: " + failure.get(), failure.get());
    }
    return List.of(results);
  }

  /** Returns whether the caller was interrupted, which stops the round. */
  private static boolean awaitAll(
      List<Thread> workers, AtomicReference<Throwable> failure, String description) {
    boolean interrupted = false;
    for (Thread worker : workers) {
      while (worker.isAlive()) {
        try {
          worker.join();
        } catch (InterruptedException e) {
          interrupted = true;
          failure.compareAndSet(null, new LanceException(description + " was interrupted.", e));
          workers.forEach(Thread::interrupt);
        }
      }
    }
    return interrupted;
  }
}
