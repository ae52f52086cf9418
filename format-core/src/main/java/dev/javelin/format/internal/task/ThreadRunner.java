package dev.javelin.format.internal.task;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.storage.ObjectStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Runs each round on threads of its own. None outlives the round, even a failed one, so a job may
 * then remove what its tasks wrote.
 */
public final class ThreadRunner implements TaskRunner {
  /** A task may buffer tens of megabytes. */
  private static final long HEAP_BYTES_PER_THREAD = 128 << 20;

  /** A scan reads ahead in its open file and as much again in the next ones. */
  private static final int READ_AHEAD_HEAP_SHARE = 8;

  private static final ThreadFactory THREADS =
      new ThreadFactoryBuilder().setDaemon(true).setNameFormat("javelin-task-%d").build();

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
  public OtherStore reach(ObjectStore store) {
    return io -> store;
  }

  @Override
  public int parallelism() {
    return threads;
  }

  @Override
  public <R> List<R> run(TaskIo io, String description, List<? extends Task<R>> tasks) {
    long heapShare = Runtime.getRuntime().maxMemory() / READ_AHEAD_HEAP_SHARE / threads;
    TaskIo each = io.withReadAheadBytes(Math.min(io.reads().readAheadBytes(), heapShare));
    AtomicReference<Throwable> failure = new AtomicReference<>();
    List<R> results = new ArrayList<>(Collections.nCopies(tasks.size(), null));
    ExecutorService pool = Executors.newFixedThreadPool(threads, THREADS);
    try {
      for (int i = 0; i < tasks.size(); i++) {
        int place = i;
        pool.execute(
            () -> {
              try {
                if (failure.get() == null) {
                  results.set(place, tasks.get(place).run(each));
                }
              } catch (Throwable e) {
                failure.compareAndSet(null, e);
              }
            });
      }
    } finally {
      awaitEnd(pool, failure);
    }
    Throwable cause = failure.get();
    if (cause == null) {
      return List.copyOf(results);
    }
    if (cause instanceof Error error) {
      throw error;
    }
    if (cause instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    String outcome =
        cause instanceof InterruptedException ? "was interrupted." : "failed: " + cause;
    throw new LanceException(description + " " + outcome, cause);
  }

  /** All parcels go into one spill, in {@code java.io.tmpdir}. */
  @Override
  public <R> List<R> exchange(TaskIo io, String description, Exchange<R> exchange) {
    Scratch scratch = Scratch.temporary();
    try (Mailboxes mail = new Mailboxes(scratch, exchange.receivers().size())) {
      List<Task<Boolean>> senders = new ArrayList<>();
      for (Exchange.Sender sender : exchange.senders()) {
        Exchange.Outbox out = mail.outbox(senders.size());
        senders.add(
            each -> {
              sender.send(each, out);
              return true;
            });
      }
      run(io, description, senders);
      List<Task<R>> receivers = new ArrayList<>();
      for (Exchange.Receiver<R> receiver : exchange.receivers()) {
        int box = receivers.size();
        receivers.add(each -> receiver.receive(each, mail.parcels(box), scratch));
      }
      return run(io, description, receivers);
    }
  }

  /** An interrupt stops the round, but the wait goes on until its tasks have ended. */
  private static void awaitEnd(ExecutorService pool, AtomicReference<Throwable> failure) {
    pool.shutdown();
    try {
      pool.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      failure.compareAndSet(null, e);
      pool.shutdownNow();
      awaitEnd(pool, failure);
      Thread.currentThread().interrupt();
    }
  }
}
