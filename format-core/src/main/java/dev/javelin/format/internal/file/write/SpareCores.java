package dev.javelin.format.internal.file.write;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** The cores of one write. Those that no writer is using help the writers to encode pages. */
public final class SpareCores implements AutoCloseable {
  private final ExecutorService helpers =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("javelin-encoder-%d").build());
  private final int cores;
  private int writers;
  private int helping;

  public SpareCores(int cores) {
    this.cores = cores;
  }

  /** Runs a writer on the calling thread, whose core is not spare meanwhile. */
  public <T> T occupy(Supplier<T> writer) {
    addWriters(1);
    try {
      return writer.get();
    } finally {
      addWriters(-1);
    }
  }

  private synchronized void addWriters(int count) {
    writers += count;
  }

  synchronized boolean exist() {
    return writers < cores;
  }

  /** Starts a helper if a core is free. The helper calls {@link #giveBack} as it ends. */
  synchronized boolean tryStart(Runnable helper) {
    if (writers + helping >= cores) {
      return false;
    }
    helpers.execute(helper);
    helping++;
    return true;
  }

  synchronized void giveBack() {
    helping--;
  }

  @Override
  public void close() {
    helpers.shutdown();
  }
}
