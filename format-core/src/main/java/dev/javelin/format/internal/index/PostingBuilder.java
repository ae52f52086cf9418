package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.sort.KeyOrder;
import dev.javelin.format.internal.sort.RowSource;
import dev.javelin.format.internal.task.TaskIo;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Builds, merges and remaps label lists and n-gram indexes. The sort moves a set of ids for each
 * key of many rows, which is far less than an entry for each key of each row.
 */
record PostingBuilder(PostingKind kind, Field indexed, Predicate<Segment> mergeable)
    implements IndexBuilder {
  static final long INVERTER_BYTES = 16 << 20;

  @Override
  public Details details() {
    return kind.details();
  }

  @Override
  public boolean canMerge(Segment old) {
    return mergeable.test(old);
  }

  @Override
  public List<SegmentJob> plan(List<Inputs> segments, Rounds rounds) {
    return segments.stream().map(each -> job(each, rounds.fileVersion(), true)).toList();
  }

  SegmentJob job(Inputs inputs, FileVersion version, boolean ours) {
    Shape shape = new Shape(kind, indexed, version, ours);
    List<RowSource> sources = new ArrayList<>();
    inputs.kept().forEach(old -> sources.add((io, action) -> shape.copy(old, io, action)));
    inputs.scanned().forEach(rows -> sources.add((io, action) -> shape.scan(rows, io, action)));
    return new SegmentJob.Sorted(shape.sorted(), sources, shape::write);
  }

  /** Turns sets into rows for the sort. The null rows go under a null key, with a flag. */
  private record Parts(PendingRows parts, Function<RowSet, RowSet> change)
      implements PostingKind.Sink {

    @Override
    public void add(Column keys, int row, RowSet ids) {
      RowSet changed = change.apply(ids);
      if (changed.size() > 0) {
        parts.column(0).append(keys, row, 1);
        endRow(changed, false);
      }
    }

    @Override
    public void addNullRows(RowSet ids) {
      parts.column(0).appendNulls(1);
      endRow(change.apply(ids), true);
    }

    private void endRow(RowSet ids, boolean ofNullRows) {
      ids.store((BinaryColumn) parts.column(1));
      ((FixedColumn) parts.column(2)).appendLong(ofNullRows ? 1 : 0);
      parts.endRow();
    }
  }

  /** What the tasks need. */
  private record Shape(PostingKind kind, Field indexed, FileVersion version, boolean ours)
      implements Serializable {
    Schema sorted() {
      return Schema.of(
              kind.keys(indexed),
              IndexFileWriter.required("ids", Kind.BINARY),
              IndexFileWriter.required("of_null_rows", Kind.BOOL))
          .withIdsFrom(0);
    }

    void scan(EntrySource rows, TaskIo io, Consumer<Batch> action) {
      PendingRows parts = PendingRows.forSort(sorted(), action);
      kind.invert(rows, kind.inverter(indexed, false), io, new Parts(parts, ids -> ids));
      parts.flush();
    }

    void copy(KeptRows old, TaskIo io, Consumer<Batch> action) {
      LongUnaryOperator newId = old.newIds(io);
      PendingRows parts = PendingRows.forSort(sorted(), action);
      try (IndexFile file = old.segment().file(io, kind.fileName())) {
        kind.read(file, indexed, new Parts(parts, ids -> ids.map(newId)));
      }
      parts.flush();
    }

    Map<String, Long> write(TaskIo io, String folder, BatchSource sorted) {
      Field keys = kind.keys(indexed);
      try (IndexFileWriter file =
          new IndexFileWriter(
              io.store(), folder + "/" + kind.fileName(), version, keys, kind.sets())) {
        PostingKind.Output out = kind.output(file);
        Joiner joiner = new Joiner(keys, out);
        while (sorted.next()) {
          joiner.add(sorted.batch());
        }
        joiner.endKey();
        out.finish();
        file.putMetadata(Segment.INHERITS_NULLS, ours);
        return Map.of(kind.fileName(), file.finish());
      }
    }
  }

  /** Joins the sorted parts of each key's set. */
  private static final class Joiner {
    private final PostingKind.Output out;
    private final KeyOrder order;
    private final Column key;
    private RowSet ids = new RowSet();
    private @Nullable RowSet nullRows = new RowSet();

    Joiner(Field keys, PostingKind.Output out) {
      this.out = out;
      order = new KeyOrder(keys.type());
      key = Columns.create(keys);
      key.appendNulls(1);
    }

    void add(Batch parts) {
      for (int row = 0; row < parts.rowCount(); row++) {
        if (order.compare(key, 0, parts.column(0), row) != 0) {
          endKey();
          key.clear();
          key.append(parts.column(0), row, 1);
        }
        boolean ofNullRows = ((FixedColumn) parts.column(2)).getByte(row) != 0;
        (ofNullRows ? Objects.requireNonNull(nullRows) : ids)
            .addStored((BinaryColumn) parts.column(1), row);
      }
    }

    /** The first key is null, so the null rows are whole when it ends. */
    void endKey() {
      if (nullRows != null) {
        out.addNullRows(nullRows);
        nullRows = null;
      }
      if (ids.size() > 0) {
        out.add(key, 0, ids);
        ids = new RowSet();
      }
    }
  }
}
