package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.file.ReadAhead;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;

/**
 * A fragment whose scan may be started on another thread, so that its first requests overlap with
 * the reading of the fragments before it. A failure there is reported when its turn comes.
 */
final class OpenFragment implements AutoCloseable {
  private final FragmentFiles files;
  private final FutureTask<FragmentScan> scan;
  private boolean closed;

  /** Nothing is read yet. {@code start} runs at most once. */
  OpenFragment(FragmentFiles files, Supplier<FragmentScan> start) {
    this.files = files;
    scan = new FutureTask<>(() -> startUnlessClosed(start));
  }

  void startOn(Executor executor) {
    try {
      executor.execute(scan);
    } catch (RejectedExecutionException expected) {
      // The thread that needs the rows starts the scan.
    }
  }

  FragmentScan scan() {
    return ReadAhead.await(scan);
  }

  /** Waits for a start that is under way, since it may still open files. */
  @Override
  public synchronized void close() {
    closed = true;
    files.close();
  }

  private synchronized FragmentScan startUnlessClosed(Supplier<FragmentScan> start) {
    if (closed) {
      throw new IllegalStateException("The scan is closed.");
    }
    return start.get();
  }
}
