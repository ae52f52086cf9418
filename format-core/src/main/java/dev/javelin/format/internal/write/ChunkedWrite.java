package dev.javelin.format.internal.write;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.blob.BlobReferences;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.file.write.SpareCores;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.scan.ScanSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes one input as chunks of {@code max_rows_per_file} rows, each by a writer of its own. The
 * writers get the same slices however many run at once, so the files are the same too. The first
 * failure stops them all, and every file is removed before it is thrown.
 */
public final class ChunkedWrite {
  /** Read-ahead takes at most this part of the heap. */
  private static final int HEAP_SHARE = 8;

  /** A thread that encodes pages needs this many times a writer's buffers, of the heap. */
  private static final int HEAP_FOR_A_CORE = 8;

  /** Gives a chunk's next slice, valid until the next call, or null at its end. */
  private interface Chunk {
    @Nullable Batch next() throws InterruptedException;
  }

  private interface Work {
    void run() throws InterruptedException;
  }

  private final TableWrite write;
  private final int chunkRows;
  private final SliceQueue readAhead;
  private final SpareCores cores;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final List<CompletableFuture<List<Fragment>>> results = new ArrayList<>();
  private final @Nullable ExecutorService writers;

  private ChunkedWrite(TableWrite write, long concurrency) {
    this.write = write;
    chunkRows = write.settings().maxRowsPerFile();
    cores = coresOf(write);
    long heapShare = Runtime.getRuntime().maxMemory() / HEAP_SHARE;
    long eachWriter = Math.min(heapShare, write.settings().memoryBytes(write.schema()));
    readAhead =
        new SliceQueue(
            BlobReferences.mark(write.schema()),
            Math.min(heapShare, write.settings().concurrency() * eachWriter));
    writers =
        concurrency <= 1
            ? null
            : Executors.newFixedThreadPool(
                (int) concurrency, task -> new Thread(task, "javelin-chunk-writer"));
  }

  private static SpareCores coresOf(TableWrite write) {
    Runtime runtime = Runtime.getRuntime();
    long byHeap =
        runtime.maxMemory() / HEAP_FOR_A_CORE / write.settings().memoryBytes(write.schema());
    int allowed = Math.min(write.settings().concurrency(), runtime.availableProcessors());
    return new SpareCores((int) Math.min(allowed, byHeap));
  }

  /** For rows that can be read only in order, which the calling thread does. */
  public static List<Fragment> ofStream(TableWrite write, RowFeed rows) {
    if (!write.spec().isEmpty()) {
      return ofPartitions(write, rows);
    }
    int concurrency = write.settings().concurrency();
    ChunkedWrite chunks = new ChunkedWrite(write, concurrency);
    return chunks.run(concurrency == 1 ? () -> chunks.writeInTurn(rows) : () -> chunks.deal(rows));
  }

  /** For rows in memory, of which each writer reads its own from the position that it names. */
  public static List<Fragment> ofRowsInHand(
      TableWrite write, long rowCount, LongFunction<RowFeed> rowsFrom) {
    if (!write.spec().isEmpty()) {
      return ofPartitions(write, rowsFrom.apply(0));
    }
    long chunkCount = (rowCount - 1) / write.settings().maxRowsPerFile() + 1;
    ChunkedWrite chunks =
        new ChunkedWrite(write, Math.min(chunkCount, write.settings().concurrency()));
    return chunks.run(
        () -> {
          for (long first = 0; first < rowCount && !chunks.failed(); first += chunks.chunkRows) {
            chunks.start(chunks.new DirectChunk(rowsFrom.apply(first)));
          }
        });
  }

  /** One writer takes all rows, since each chunk would start a file in every partition. */
  private static List<Fragment> ofPartitions(TableWrite write, RowFeed rows) {
    try (SpareCores cores = coresOf(write)) {
      return cores.occupy(() -> writePartitions(write, rows, write.newWriter().using(cores)));
    }
  }

  private static List<Fragment> writePartitions(
      TableWrite write, RowFeed rows, FragmentWriter files) {
    PartitionedWriter writer =
        new PartitionedWriter(
            files, write.spec(), Arrival.inAnyOrder(), PartitionedWriter.Listener.NONE);
    Batch batch = new Batch(BlobReferences.mark(write.schema()));
    try {
      for (; rows.fill(batch, ScanSpec.DEFAULT_BATCH_ROWS); batch.clear()) {
        if (Thread.currentThread().isInterrupted()) {
          throw new LanceException(
              "The write was interrupted. Nothing was committed.", new InterruptedException());
        }
        writer.write(batch);
      }
      return writer.finish();
    } catch (RuntimeException | Error e) {
      writer.abort();
      throw e;
    }
  }

  private void writeInTurn(RowFeed rows) {
    DirectChunk chunk;
    do {
      chunk = new DirectChunk(rows);
      start(chunk);
    } while (chunk.rowsLeft == 0 && !failed());
  }

  /** Reads the stream as far ahead as there is room, and starts each chunk on reaching it. */
  private void deal(RowFeed rows) throws InterruptedException {
    SliceQueue.Lane lane = new SliceQueue.Lane();
    int rowsLeft = chunkRows;
    Batch batch;
    while ((batch = readAhead.awaitRoom(lane, rowsLeft)) != null && rows.fill(batch, rowsLeft)) {
      if (rowsLeft == chunkRows) {
        SliceQueue.Lane started = lane;
        start(() -> readAhead.awaitSlice(started));
      }
      rowsLeft -= batch.rowCount();
      readAhead.add(lane, batch, rows.newSharedBytes());
      if (rowsLeft == 0) {
        readAhead.end(lane);
        lane = new SliceQueue.Lane();
        rowsLeft = chunkRows;
      }
    }
    readAhead.end(lane);
  }

  private void start(Chunk chunk) {
    Supplier<List<Fragment>> writer = () -> cores.occupy(() -> write(chunk));
    results.add(
        writers == null
            ? CompletableFuture.completedFuture(writer.get())
            : CompletableFuture.supplyAsync(writer, writers));
  }

  /** Records a failure instead of throwing it, and then leaves no file. */
  private List<Fragment> write(Chunk chunk) {
    List<Fragment> fragments = new ArrayList<>();
    attempt(
        () -> {
          if (failed()) {
            return;
          }
          FragmentWriter writer = write.newWriter().using(cores);
          attempt(
              () -> {
                for (Batch slice; !failed() && (slice = chunk.next()) != null; ) {
                  writer.write(slice);
                }
                fragments.addAll(failed() ? List.of() : writer.finish());
              });
          if (failed()) {
            fragments.clear();
            writer.abort();
          }
        });
    return fragments;
  }

  private List<Fragment> run(Work startChunks) {
    attempt(startChunks);
    List<Fragment> fragments = new ArrayList<>();
    for (CompletableFuture<List<Fragment>> result : results) {
      attempt(() -> await(result));
      fragments.addAll(result.join());
    }
    if (writers != null) {
      writers.shutdown();
    }
    cores.close();
    Throwable cause = failure.get();
    if (cause == null) {
      return fragments;
    }
    write.abort(fragments);
    if (cause instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    if (cause instanceof Error error) {
      throw error;
    }
    throw new LanceException("The write was interrupted. Nothing was committed.", cause);
  }

  /** Waits until the chunk ends or this thread is interrupted. */
  private static void await(CompletableFuture<?> result) throws InterruptedException {
    try {
      result.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  private void attempt(Work work) {
    try {
      work.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      fail(e);
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  private void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
    readAhead.stop();
  }

  private boolean failed() {
    return failure.get() != null;
  }

  /** A chunk whose writer reads the input itself. */
  private final class DirectChunk implements Chunk {
    private final RowFeed rows;
    private @Nullable Batch batch;
    private int rowsLeft = chunkRows;

    DirectChunk(RowFeed rows) {
      this.rows = rows;
    }

    @Override
    public @Nullable Batch next() throws InterruptedException {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      if (batch == null) {
        batch = new Batch(BlobReferences.mark(write.schema()));
      }
      batch.clear();
      if (rowsLeft == 0 || !rows.fill(batch, rowsLeft)) {
        return null;
      }
      rowsLeft -= batch.rowCount();
      return batch;
    }
  }
}
