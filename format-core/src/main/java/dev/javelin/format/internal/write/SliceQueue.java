package dev.javelin.format.internal.write;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The slices that one thread has read from a stream and its chunks' writers have yet to take,
 * bounded in bytes. Their batches are reused.
 */
final class SliceQueue {
  /** What a column's objects cost, so that slices of one row are bounded too. */
  private static final long COLUMN_OVERHEAD = 128;

  /** Enough for reading and writing to overlap. */
  private static final long SHORT_LANE_BYTES = 4 << 20;

  private record Slice(Batch batch, long bytes) {}

  /** One chunk's slices. The first stays, and is charged, while its writer works on it. */
  static final class Lane {
    private final Deque<Slice> slices = new ArrayDeque<>();
    private long bytes;
    private long rows;
    private boolean firstIsTaken;
    private boolean ended;
  }

  private final Schema schema;
  private final long maxBytes;
  private final Deque<Batch> spare = new ArrayDeque<>();
  private long heldBytes;
  private boolean stopped;

  SliceQueue(Schema schema, long maxBytes) {
    this.schema = schema;
    this.maxBytes = maxBytes;
  }

  /**
   * An empty batch, as soon as there is room for a slice; null once stopped. Reading far ahead pays
   * only by reaching the next chunk, so until the rest of this one fits, a lane stays short.
   */
  synchronized @Nullable Batch awaitRoom(Lane lane, int rowsLeft) throws InterruptedException {
    while (!stopped && (heldBytes >= maxBytes || isFarEnoughAhead(lane, rowsLeft))) {
      wait();
    }
    if (stopped) {
      return null;
    }
    return spare.isEmpty() ? new Batch(schema) : spare.pop();
  }

  private boolean isFarEnoughAhead(Lane lane, int rowsLeft) {
    return lane.slices.size() > 1
        && lane.bytes >= SHORT_LANE_BYTES
        && (double) lane.bytes / lane.rows * rowsLeft > maxBytes;
  }

  synchronized void add(Lane lane, Batch batch, long sharedBytes) {
    long bytes = sharedBytes;
    for (Column column : batch.columns()) {
      bytes += COLUMN_OVERHEAD + column.retainedBytes();
    }
    heldBytes += bytes;
    lane.bytes += bytes;
    lane.rows += batch.rowCount();
    lane.slices.add(new Slice(batch, bytes));
    notifyAll();
  }

  synchronized void end(Lane lane) {
    lane.ended = true;
    notifyAll();
  }

  /** Releases the lane's previous slice and waits for its next; null at its end or once stopped. */
  synchronized @Nullable Batch awaitSlice(Lane lane) throws InterruptedException {
    if (lane.firstIsTaken) {
      Slice written = lane.slices.remove();
      lane.bytes -= written.bytes;
      lane.rows -= written.batch.rowCount();
      written.batch.clear();
      spare.push(written.batch);
      heldBytes -= written.bytes;
      notifyAll();
    }
    while (!stopped && !lane.ended && lane.slices.isEmpty()) {
      wait();
    }
    lane.firstIsTaken = !stopped && !lane.slices.isEmpty();
    return lane.firstIsTaken ? lane.slices.element().batch : null;
  }

  /** Wakes everyone who waits, for good. */
  synchronized void stop() {
    stopped = true;
    notifyAll();
  }
}
