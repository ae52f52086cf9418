package dev.javelin.format.internal.file;

import dev.javelin.format.error.StorageException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One open file's reads ahead of need. Columns share its byte limit equally.
 *
 * <p>Finding rows in a page takes the page's metadata. So a column that learns what is coming asks
 * for that metadata at once, and defers the rest until any column is first read. By then every
 * column has asked, and all of them wait through the same two rounds of requests.
 */
public final class ReadAhead {
  private static final int MIN_SHARE = 16 << 10;

  private final FileInput input;
  private final @Nullable Executor executor;
  private final long maxBytes;
  private final Map<Extent, FutureTask<byte[]>> requested = new HashMap<>();
  private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
  private long requestedBytes;
  private int windows;
  private volatile boolean closed;

  ReadAhead(FileInput input, @Nullable Executor executor, long maxBytes) {
    this.input = input;
    this.executor = executor;
    this.maxBytes = maxBytes;
  }

  /** Whether reads can run in the background. */
  public boolean isAsynchronous() {
    return executor != null;
  }

  /** Starts reading a buffer that {@link #take} will want, if there is room. */
  public void request(Extent buffer) {
    boolean room = requested.isEmpty() || requestedBytes + buffer.size() <= maxBytes;
    if (executor != null && room && !input.holds(buffer) && !requested.containsKey(buffer)) {
      requested.put(buffer, start(() -> input.read(buffer.position(), buffer.size())));
      requestedBytes += buffer.size();
    }
  }

  /** Whether a buffer was requested and not yet taken. */
  public boolean isRequested(Extent buffer) {
    return !requested.isEmpty() && requested.containsKey(buffer);
  }

  /** A whole buffer, whether or not it was requested. */
  public byte[] take(Extent buffer) {
    FutureTask<byte[]> task = requested.isEmpty() ? null : requested.remove(buffer);
    if (task == null) {
      return input.read(buffer.position(), buffer.size());
    }
    requestedBytes -= buffer.size();
    return await(task);
  }

  /** Runs {@code plan} at the next {@link #runDeferred}. */
  public void defer(Runnable plan) {
    deferred.add(plan);
  }

  /** Every column calls this before it waits for data. */
  public void runDeferred() {
    while (!deferred.isEmpty()) {
      deferred.remove().run();
    }
  }

  /** The columns that are being read. */
  public int windows() {
    return windows;
  }

  void addWindow() {
    windows++;
  }

  long share() {
    return Math.max(MIN_SHARE, (maxBytes - input.held.bytes()) / Math.max(1, windows));
  }

  /**
   * Fetches ranges at once and keeps them, unless all that is kept would then exceed a part of the
   * limit. Returns whether it did.
   */
  boolean hold(List<Extent> ranges, double part) {
    List<Extent> blocks = ranges.stream().map(input::blocksOf).filter(b -> b.size() > 0).toList();
    List<Extent> missing = input.held.missing(blocks, ByteWindow.REMOTE_GAP_BYTES);
    long bytes = missing.stream().mapToLong(Extent::size).sum();
    if (bytes > 0 && (double) (input.held.bytes() + bytes) > (double) maxBytes * part) {
      return false;
    }
    missing.forEach(range -> input.held.fetch(range, this));
    return true;
  }

  FutureTask<byte[]> start(Callable<byte[]> read) {
    FutureTask<byte[]> task = new FutureTask<>(() -> closed ? new byte[0] : read.call());
    try {
      if (executor != null) {
        executor.execute(task);
      }
    } catch (RejectedExecutionException expected) {
      // The thread that needs the bytes reads them.
    }
    return task;
  }

  /** Runs a read that no thread has started, so a busy executor cannot stall its own callers. */
  public static <T> T await(FutureTask<T> task) {
    task.run();
    return result(task);
  }

  void close() {
    closed = true;
    requested.clear();
    input.held.clear();
    deferred.clear();
  }

  private static <T> T result(Future<T> task) {
    try {
      return task.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StorageException("Interrupted while reading a data file.", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw new StorageException("Cannot read a data file: " + e.getCause(), e);
    }
  }
}
