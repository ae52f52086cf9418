package dev.javelin.spark.internal.fetch;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.scan.RowFetcher;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.task.Serial;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One task of a {@link FetchExec}: holds back a slice of rows, and fetches for all at once. */
final class FetchedRows implements Iterator<InternalRow> {
  /** Slices start small and grow, since a limit above may want only a few rows. */
  private static final int FIRST_SLICE_ROWS = 32;

  private static final int GROWTH = 8;

  /** Bounds both the rows that are held and the columns that are fetched for them. */
  private static final long SLICE_BYTES = 8 << 20;

  /** An executor's tasks share the parsed fragments, for as long as Spark keeps their broadcast. */
  private static final Map<byte[], RowFetcher.Source> SOURCES =
      Collections.synchronizedMap(new WeakHashMap<>());

  record Setup(
      StoreHandle store,
      Broadcast<byte[]> scan,
      long rowBytes,
      int addressPlace,
      List<Expression> result,
      SQLMetric rows,
      SQLMetric bytesRead,
      SQLMetric requests)
      implements Serializable {}

  private final Setup setup;
  private final Iterator<InternalRow> input;
  private final TaskIo io;
  private final RowFetcher fetcher;
  private final BatchVectors vectors;
  private final @Nullable UnsafeProjection projection;
  private final JoinedRow joined = new JoinedRow();
  private final List<InternalRow> slice = new ArrayList<>();
  private int sliceRows = FIRST_SLICE_ROWS;
  private int next;
  private long lastAddress;
  private @Nullable ColumnarBatch batch;
  private int place;

  /**
   * Waits behind the rows before it, because a limit above may never ask for the row that failed.
   */
  private @Nullable RuntimeException failure;

  FetchedRows(Setup setup, Supplier<Iterator<InternalRow>> narrow) {
    this.setup = setup;
    io = setup.store().openForTask();
    fetcher =
        new RowFetcher(
            io,
            SOURCES.computeIfAbsent(
                setup.scan().value(), bytes -> new RowFetcher.Source(Serial.fromBytes(bytes))));
    vectors = new BatchVectors(fetcher.schema());
    projection =
        setup.result().isEmpty() ? null : UnsafeProjection.create(Scala.seq(setup.result()));
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) this::finish);
    input = narrow.get();
  }

  @Override
  public boolean hasNext() {
    if (next == slice.size() && failure == null) {
      readSlice();
    }
    if (next == slice.size() && failure != null) {
      throw failure;
    }
    return next < slice.size();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    InternalRow narrow = slice.get(next++);
    long address = narrow.getLong(setup.addressPlace());
    if (batch == null || (address != lastAddress && ++place == batch.numRows())) {
      if (!fetcher.next()) {
        throw new IllegalStateException("No row was fetched for the address " + address + ".");
      }
      batch = vectors.wrap(fetcher.batch());
      place = 0;
    }
    lastAddress = address;
    setup.rows().add(1);
    InternalRow row = joined.apply(narrow, requireNonNull(batch).getRow(place));
    return projection == null ? row : projection.apply(row);
  }

  private void readSlice() {
    slice.clear();
    next = 0;
    batch = null;
    int most = (int) Math.max(1, Math.min(sliceRows, SLICE_BYTES / setup.rowBytes()));
    sliceRows = Math.min(sliceRows * GROWTH, ScanSpec.DEFAULT_BATCH_ROWS);
    long[] addresses = new long[most];
    int count = 0;
    try {
      for (long held = 0; slice.size() < most && held < SLICE_BYTES && input.hasNext(); ) {
        InternalRow row = input.next().copy();
        slice.add(row);
        held += row instanceof UnsafeRow packed ? packed.getSizeInBytes() : 0;
        long address = row.getLong(setup.addressPlace());
        if (count == 0 || address != addresses[count - 1]) { // A join repeats a row for each match.
          addresses[count++] = address;
        }
      }
    } catch (RuntimeException e) {
      failure = e;
    }
    fetcher.start(Arrays.copyOf(addresses, count));
  }

  private void finish(TaskContext task) {
    fetcher.close();
    setup.bytesRead().add(io.counters().bytes());
    setup.requests().add(io.counters().requests());
    StoreHandle.reportBytesRead(io, task);
  }
}
