package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.file.ReadCache;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.storage.ObjectStore;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** What hides a remote store's latency from one task. A local store needs none of it. */
public final class ReadAhead implements AutoCloseable {
  private static final int THREADS = 16;

  /** Shared by an executor's tasks. A data file never changes, and no name is used twice. */
  private static final ReadCache FOOTERS =
      new ReadCache(Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32));

  private final @Nullable ExecutorService threads;

  public ReadAhead(ObjectStore store) {
    threads = store.isRemote() ? Executors.newFixedThreadPool(THREADS, ReadAhead::daemon) : null;
  }

  public ReadSettings settings() {
    return ReadSettings.DEFAULT.withExecutor(threads).withCache(threads == null ? null : FOOTERS);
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
