package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.storage.ObjectStore;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** The threads on which one task reads ahead from a remote store. A local store needs none. */
public final class ReadAhead implements AutoCloseable {
  private static final int THREADS = 16;

  private final @Nullable ExecutorService threads;

  public ReadAhead(ObjectStore store) {
    threads = store.isRemote() ? Executors.newFixedThreadPool(THREADS, ReadAhead::daemon) : null;
  }

  public ReadSettings settings() {
    return ReadSettings.DEFAULT.withExecutor(threads);
  }

  @Override
  public void close() {
    if (threads != null) {
      threads.shutdownNow();
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "javelin-read-ahead");
    thread.setDaemon(true);
    return thread;
  }
}
