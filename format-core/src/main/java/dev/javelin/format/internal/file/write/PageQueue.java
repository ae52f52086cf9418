package dev.javelin.format.internal.file.write;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.LanceException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one file's page work, and puts the pages in the file in the order that it was given.
 *
 * <p>Without spare cores the writer's thread does the work at once. With them, work waits for a
 * helper while the writer buffers more rows, and the writer joins in when too much waits. The
 * oldest unwritten job owns the output and streams to it; later ones encode into memory. Only the
 * writer's thread calls these methods, and the callbacks run on it.
 */
final class PageQueue implements AutoCloseable {
  /** Less than this is encoded before a thread would have started. */
  private static final long MIN_HELPED_BYTES = 1 << 20;

  private static final class Job {
    final PageWork work;
    final long firstRow;
    final boolean inTurn;
    final Consumer<PageSink> onWritten;
    @Nullable PageSink encoded;
    @Nullable PageSink written;

    /** The cost of the rows that are free once this job is written. */
    long freedBytes;

    Job(PageWork work, long firstRow, boolean inTurn, Consumer<PageSink> onWritten) {
      this.work = work;
      this.firstRow = firstRow;
      this.inTurn = inTurn;
      this.onWritten = onWritten;
    }
  }

  private final FileOutput output;
  private final Scratch scratch;
  private final long memoryLimit;
  private final Deque<Job> unreported = new ArrayDeque<>();
  private @Nullable SpareCores cores;
  private long offeredBytes;
  private long waitingBytes;
  private long reportedPosition;

  /** Guards the fields below it, and the jobs' sinks. */
  private final Object lock = new Object();

  private final Deque<Job> unstarted = new ArrayDeque<>();
  private final Deque<Job> unwritten = new ArrayDeque<>();
  private final Deque<Scratch> idleScratches = new ArrayDeque<>();
  private int helpers;
  private @Nullable Throwable failure;

  PageQueue(FileOutput output, Scratch scratch, long memoryLimit) {
    this.output = output;
    this.scratch = scratch;
    this.memoryLimit = memoryLimit;
  }

  void use(SpareCores spare) {
    cores = spare;
  }

  /** The working memory of the writer's thread. */
  Scratch scratch() {
    return scratch;
  }

  /** The file's size, without the work that {@link #waitingBytes} counts. */
  long position() {
    return unreported.isEmpty() ? output.position() : reportedPosition;
  }

  /** The cost of the rows whose pages are not reported yet. */
  long waitingBytes() {
    return waitingBytes;
  }

  /** Whether rows of this cost are to be queued. If not, {@link #runNow} may be called. */
  boolean takes(long cost) {
    offeredBytes += cost;
    if (cores != null && offeredBytes >= MIN_HELPED_BYTES && cores.exist()) {
      report();
      return true;
    }
    await();
    return false;
  }

  PageSink runNow(PageWork work, long firstRow) {
    PageSink sink = PageSink.writing(output, firstRow);
    work.encode(scratch, sink);
    return sink;
  }

  /** Work that is {@code inTurn} only copies, so holding its bytes would gain nothing. */
  void add(PageWork work, long firstRow, boolean inTurn, Consumer<PageSink> onWritten) {
    reportedPosition = position();
    Job job = new Job(work, firstRow, inTurn, onWritten);
    unreported.add(job);
    synchronized (lock) {
      unstarted.add(job);
      unwritten.add(job);
    }
    callHelper();
  }

  private void callHelper() {
    SpareCores spare = requireNonNull(cores);
    synchronized (lock) {
      if (canStartNext()) {
        Scratch own = idleScratches.isEmpty() ? new Scratch() : idleScratches.pop();
        if (spare.tryStart(() -> help(spare, own))) {
          helpers++;
        } else {
          idleScratches.push(own);
        }
      }
    }
  }

  private boolean canStartNext() {
    Job next = unstarted.peek();
    return failure == null && next != null && (!next.inTurn || unwritten.peek() == next);
  }

  /** Ends the work on one buffer, and returns once no more than the writer's memory waits. */
  void endBuffer(long cost, Runnable onFree) {
    add((unused, sink) -> {}, 0, false, sink -> onFree.run());
    unreported.getLast().freedBytes = cost;
    waitingBytes += cost;
    do {
      report();
    } while (waitingBytes > memoryLimit && advance());
    callHelper();
  }

  /** Returns once all pages are in the file, which the caller may then write to. */
  void await() {
    do {
      report();
    } while (advance());
  }

  private void report() {
    while (!unreported.isEmpty()) {
      Job job = unreported.getFirst();
      PageSink sink;
      synchronized (lock) {
        if (failure instanceof Error error) {
          throw error;
        } else if (failure != null) {
          throw failure instanceof RuntimeException known
              ? known
              : new IllegalStateException(failure);
        }
        sink = job.written;
      }
      if (sink == null) {
        return;
      }
      unreported.removeFirst();
      reportedPosition = sink.end();
      waitingBytes -= job.freedBytes;
      job.onWritten.accept(sink);
    }
  }

  /** Does a job, or waits for the oldest. False if there is none. */
  private boolean advance() {
    if (unreported.isEmpty()) {
      return false;
    }
    Job job;
    synchronized (lock) {
      job = canStartNext() ? unstarted.poll() : null;
      while (job == null && failure == null && unreported.getFirst().written == null) {
        try {
          lock.wait();
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new LanceException("The write was interrupted. Nothing was committed.", e);
        }
      }
    }
    if (job != null) {
      attempt(job, scratch);
    }
    return true;
  }

  private void help(SpareCores spare, Scratch own) {
    while (true) {
      Job job;
      synchronized (lock) {
        job = canStartNext() ? unstarted.poll() : null;
        if (job == null) {
          // Under the lock, so that the next job finds either this helper or a free core.
          spare.giveBack();
          helpers--;
          lock.notifyAll();
          idleScratches.push(own);
          return;
        }
      }
      attempt(job, own);
    }
  }

  /** Leaves a failure for {@link #report} to throw. No later job is written then. */
  private void attempt(Job job, Scratch own) {
    try {
      run(job, own);
    } catch (Throwable e) {
      synchronized (lock) {
        failure = failure == null ? e : failure;
        lock.notifyAll();
      }
    }
  }

  private void run(Job job, Scratch own) {
    boolean oldest;
    synchronized (lock) {
      oldest = unwritten.peek() == job;
    }
    PageSink sink =
        oldest ? PageSink.writing(output, job.firstRow) : PageSink.holding(job.firstRow);
    job.work.encode(own, sink);
    synchronized (lock) {
      job.encoded = sink;
      sink = unwritten.peek() == job ? sink : null;
    }
    while (sink != null) {
      sink.moveTo(output);
      synchronized (lock) {
        unwritten.removeFirst().written = sink;
        lock.notifyAll();
        sink = unwritten.isEmpty() ? null : unwritten.getFirst().encoded;
      }
    }
  }

  /** Drops the work that has not started, and returns once no helper touches the file. */
  @Override
  public void close() {
    boolean interrupted = false;
    synchronized (lock) {
      unstarted.clear();
      unreported.clear();
      while (helpers > 0) {
        try {
          lock.wait();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      idleScratches.forEach(Scratch::close);
      idleScratches.clear();
    }
    scratch.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
