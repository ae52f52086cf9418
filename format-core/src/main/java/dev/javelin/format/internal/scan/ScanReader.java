package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskIo;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Reads one task's rows in order, one fragment at a time. A batch never spans two fragments. On a
 * remote store the next fragments are started early, within the read-ahead limit.
 */
public final class ScanReader implements ScannedRows {
  private static final int MAX_FRAGMENTS_AHEAD = 16;

  private record Waiting(OpenFragment fragment, long bytes) {}

  private final TaskIo io;
  private final ScanTask task;
  private final Batch batch;
  private final Set<Integer> fieldIds;
  private final ArrayDeque<Waiting> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private int opened;
  private long rowsLeft;
  private @Nullable OpenFragment current;
  private @Nullable Origin origin;

  public ScanReader(TaskIo io, ScanTask task) {
    this.io = io.withChecksums(task.spec().verifyChecksums());
    this.task = task;

    batch = new Batch(task.spec().projection());
    rowsLeft = task.spec().limit();
    fieldIds = new HashSet<>(task.spec().projection().ids());
    task.spec().predicate().leaves().forEach(leaf -> fieldIds.add(leaf.fieldId()));
  }

  @Override
  public Schema schema() {
    return batch.schema();
  }

  @Override
  public boolean next() {
    batch.clear();
    while (rowsLeft > 0) {
      if (current != null && current.scan().fill(batch, rowsLeft)) {
        rowsLeft -= batch.rowCount();
        return true;
      }
      closeFragment();
      if (!waiting.isEmpty()) {
        waitingBytes -= waiting.element().bytes();
        current = waiting.remove().fragment();
      } else if (opened < task.pieces().size()) {
        current = openNext(false);
      } else {
        break;
      }
      lookAhead();
    }
    close();
    return false;
  }

  @Override
  public Batch batch() {
    return batch;
  }

  @Override
  public Origin origin() {
    if (origin == null) {
      origin =
          task.pieces().get(opened - waiting.size() - 1).fragment().files().stream()
              .findFirst()
              .map(
                  file ->
                      new Origin(
                          task.locator().dataFile(io.store(), file).location(), file.sizeBytes()))
              .orElse(Origin.NONE);
    }
    return origin;
  }

  @Override
  public void close() {
    rowsLeft = 0;
    try {
      closeFragment();
    } finally {
      while (!waiting.isEmpty()) {
        waiting.remove().fragment().close();
      }
    }
  }

  private void lookAhead() {
    Executor executor = io.store().isRemote() ? io.reads().executor() : null;
    // A limit is often met by the first fragment, so such a scan looks further only as it goes.
    int reach =
        task.spec().limit() == Long.MAX_VALUE ? MAX_FRAGMENTS_AHEAD : opened - waiting.size() - 1;
    long budget = io.reads().readAheadBytes();
    while (executor != null && opened < task.pieces().size() && waiting.size() < reach) {
      long stored = storedBytes(task.pieces().get(opened));
      long charged = Math.max(stored <= budget ? stored : 0, budget / MAX_FRAGMENTS_AHEAD);
      if (waitingBytes + charged > budget || waiting.size() == MAX_FRAGMENTS_AHEAD) {
        return;
      }
      OpenFragment next = openNext(stored <= budget);
      waiting.add(new Waiting(next, charged));
      waitingBytes += charged;
      next.startOn(executor);
    }
  }

  /** Without {@code fetchValues}, starting it reads only footers, statistics and deletions. */
  private OpenFragment openNext(boolean fetchValues) {
    FragmentRows piece = task.pieces().get(opened++);
    FragmentFiles files = FragmentFiles.reading(fieldIds, io, task.locator(), piece.fragment());
    long limit = rowsLeft;
    return new OpenFragment(
        files,
        () -> {
          FragmentScan scan = new FragmentScan(files, task, piece.rows(), limit, io.counters());
          if (fetchValues) {
            scan.prefetch(limit);
          } else if (io.store().isRemote()) {
            scan.openColumns();
          }
          return scan;
        });
  }

  private long storedBytes(FragmentRows piece) {
    long bytes = 0;
    for (DataFile file : piece.fragment().files()) {
      bytes += file.sizeBytes() < 0 ? io.reads().readAheadBytes() + 1 : file.sizeBytes();
    }
    return bytes;
  }

  private void closeFragment() {
    OpenFragment open = current;
    current = null;
    origin = null;
    if (open != null) {
      open.close();
    }
  }
}
