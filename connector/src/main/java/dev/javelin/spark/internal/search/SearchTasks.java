package dev.javelin.spark.internal.search;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.scan.RowTaker;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.search.NearestRows;
import dev.javelin.format.internal.search.Neighbors;
import dev.javelin.format.internal.search.Ranker;
import dev.javelin.format.internal.search.VectorQuery;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.read.ReadAhead;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.TaskCompletionListener;

/** What executors do in the two stages of a search. */
final class SearchTasks implements Serializable {
  private static final long serialVersionUID = 1L;

  private final StoreHandle handle;
  private final byte[] query;

  SearchTasks(StoreHandle handle, VectorQuery query) {
    this.handle = handle;
    this.query = query.toBytes();
  }

  byte[] rank(byte[] scanTask) {
    ObjectStore store = handle.open();
    try (ReadAhead reads = new ReadAhead(store)) {
      return Ranker.rank(
          VectorQuery.fromBytes(query), store, ScanTask.fromBytes(scanTask), reads.settings());
    }
  }

  /** Merges every task's rows, and reads the winners with the named columns in this order. */
  Iterator<InternalRow> fetch(Iterator<byte[]> ranked, byte[] wholeTable, String[] names) {
    Neighbors nearest = new Neighbors(VectorQuery.fromBytes(query).k());
    ranked.forEachRemaining(nearest::merge);
    ObjectStore store = handle.open();
    ReadAhead reads = new ReadAhead(store);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> reads.close());
    ScanTask table = ScanTask.fromBytes(wholeTable);
    return new ResultRows(
        new NearestRows(
            nearest, addresses -> RowTaker.byAddress(store, table, reads.settings(), addresses)),
        names);
  }

  /** Each row is valid until the next is asked for. The source holds no file between batches. */
  private static final class ResultRows implements Iterator<InternalRow> {
    private final BatchSource source;
    private final List<Integer> order;
    private final Schema schema;
    private final BatchVectors vectors;
    private Iterator<InternalRow> rows = Collections.emptyIterator();

    ResultRows(BatchSource source, String[] names) {
      this.source = source;
      List<String> stored = source.schema().fields().stream().map(Field::name).toList();
      order = Arrays.stream(names).map(stored::indexOf).toList();
      schema = new Schema(order.stream().map(source.schema()::field).toList());
      vectors = new BatchVectors(schema);
    }

    @Override
    public boolean hasNext() {
      if (!rows.hasNext() && source.next()) {
        Batch batch = source.batch();
        Batch shown =
            new Batch(schema, order.stream().map(batch::column).toList(), batch.rowCount());
        rows = vectors.wrap(shown).rowIterator();
      }
      return rows.hasNext();
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return rows.next();
    }
  }
}
