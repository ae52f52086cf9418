package dev.javelin.spark.internal.search;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.search.LocalSearch;
import dev.javelin.format.internal.search.SearchPlan;
import dev.javelin.format.internal.search.SearchResults;
import dev.javelin.format.internal.search.Searcher;
import dev.javelin.format.internal.search.Winners;
import dev.javelin.format.internal.task.Shared;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One task of any stage of a search: from left rows to batches, and from winners to rows. */
final class SearchTask {
  /** The most queries, answers and left rows that a task holds. */
  static final long BATCH_BYTES = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 32);

  private static final int OBJECT_BYTES = 64;

  /** What grows with the table, and so is broadcast. */
  record Parts(SearchPlan plan, ScanTask fetch, List<Field> scores, Search.Encoder encoder)
      implements Serializable {}

  /**
   * What every task is given.
   *
   * @param carried the columns of a left row that the result has
   * @param types those of the result
   */
  record Setup(
      StoreHandle store,
      Shared<Parts> shared,
      List<Expression> carried,
      List<Expression> query,
      List<DataType> types,
      boolean outer,
      SearchMetrics metrics)
      implements Serializable {}

  /**
   * A left row on its way.
   *
   * @param query null if it finds nothing
   * @param answer that of all its shards, once they have answered
   */
  record Asked(byte[] row, byte @Nullable [] query, byte @Nullable [] answer) {
    static Asked in(Message message) {
      return new Asked(requireNonNull(message.row()), message.bytes(), null);
    }

    static List<byte[]> queries(List<Asked> batch) {
      return batch.stream().map(Asked::query).filter(Objects::nonNull).toList();
    }
  }

  private final Setup setup;
  private final Parts parts;
  private final TaskContext context = TaskContext.get();
  private final TaskIo io;
  private final Searcher searcher;
  private @Nullable SearchResults results;

  SearchTask(Setup setup) {
    this.setup = setup;
    parts = setup.shared().get();
    io = setup.store().openForTask();
    searcher = parts.plan().open(io);
    context.addTaskCompletionListener((TaskCompletionListener) ended -> close());
  }

  SearchPlan plan() {
    return parts.plan();
  }

  /** Each use is a long step, before which a task that was cancelled stops. */
  Searcher searcher() {
    context.killTaskIfInterrupted();
    return searcher;
  }

  static long sizeOf(byte @Nullable [] bytes) {
    return bytes == null ? 0 : OBJECT_BYTES + bytes.length;
  }

  Iterator<Asked> read(Iterator<InternalRow> left) {
    UnsafeProjection carried = UnsafeProjection.create(Scala.seq(setup.carried()));
    UnsafeProjection values = UnsafeProjection.create(Scala.seq(setup.query()));
    return Chunks.of(
        left,
        row -> {
          byte[] query = parts.encoder().encode(values.apply(row));
          if (query != null) {
            setup.metrics().queries().add(1);
          } else if (!setup.outer()) {
            return Collections.emptyIterator();
          }
          return List.of(new Asked(carried.apply(row).copy().getBytes(), query, null)).iterator();
        });
  }

  Iterator<List<Asked>> batches(Iterator<Asked> rows, int most) {
    int limit = Math.min(most, plan().batchSize());
    return new Chunks<>(
        rows::hasNext,
        () -> {
          List<Asked> batch = new ArrayList<>();
          for (long bytes = 0; bytes < BATCH_BYTES && batch.size() < limit && rows.hasNext(); ) {
            Asked asked = rows.next();
            batch.add(asked);
            bytes += sizeOf(asked.row()) + sizeOf(asked.query()) + sizeOf(asked.answer());
          }
          context.killTaskIfInterrupted();
          return List.of(batch).iterator();
        });
  }

  Iterator<InternalRow> searchWhole(Iterator<Asked> rows) {
    return Chunks.of(
        batches(rows, Integer.MAX_VALUE),
        batch -> joined(batch, LocalSearch.run(plan(), io, Asked.queries(batch))));
  }

  Iterator<InternalRow> finish(Iterator<Asked> answered) {
    return Chunks.of(
        batches(answered, Integer.MAX_VALUE),
        batch -> {
          List<byte[]> answers =
              batch.stream()
                  .filter(asked -> asked.query() != null)
                  .map(asked -> requireNonNull(asked.answer()))
                  .toList();
          return joined(batch, searcher().finish(Asked.queries(batch), answers));
        });
  }

  /** Takes winners for the rows that have a query. Each row is valid until the next is made. */
  private Iterator<InternalRow> joined(List<Asked> batch, List<Winners> winners) {
    closeResults();
    SearchResults fetched = new SearchResults(io, parts.fetch(), parts.scores(), winners);
    results = fetched;
    BatchVectors vectors = new BatchVectors(fetched.schema());
    Iterator<InternalRow> found =
        new Chunks<>(
            fetched::next,
            () -> {
              ColumnarBatch view = vectors.wrap(fetched.batch());
              return view.rowIterator();
            });
    UnsafeProjection output = UnsafeProjection.create(setup.types().toArray(DataType[]::new));
    UnsafeRow left = new UnsafeRow(setup.carried().size());
    InternalRow nulls = new GenericInternalRow(setup.types().size() - setup.carried().size());
    JoinedRow pair = new JoinedRow();
    Iterator<Winners> each = winners.iterator();
    return Chunks.of(
        batch.iterator(),
        asked -> {
          int count = asked.query() == null ? 0 : each.next().addresses().length;
          left.pointTo(asked.row(), asked.row().length);
          setup.metrics().rows().add(setup.outer() ? Math.max(1, count) : count);
          Iterator<InternalRow> own =
              count == 0 && setup.outer()
                  ? List.of(nulls).iterator()
                  : Iterators.limit(found, count);
          return Iterators.transform(own, row -> output.apply(pair.apply(left, row)));
        });
  }

  private void closeResults() {
    if (results != null) {
      results.close();
    }
  }

  private void close() {
    setup.metrics().bytesRead().add(io.counters().bytes());
    setup.metrics().requests().add(io.counters().requests());
    StoreHandle.reportBytesRead(io, context);
    try (searcher) {
      closeResults();
    }
  }
}
