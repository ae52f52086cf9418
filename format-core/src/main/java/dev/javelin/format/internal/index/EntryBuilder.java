package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.task.TaskIo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;

/** Builds, merges and remaps btrees and bitmaps, all by one sort. */
record EntryBuilder(EntryKind kind, LogicalType valueType) implements IndexBuilder {
  @Override
  public Details details() {
    String url = "/lance.table." + kind.storedName() + "IndexDetails";
    return new Details(url, new byte[0], OrderedKind.FORMAT_VERSION);
  }

  @Override
  public boolean canMerge(Segment old) {
    return old.kind().equals(kind);
  }

  @Override
  public List<SegmentJob> plan(List<Inputs> segments, Rounds rounds) {
    return segments.stream().map(each -> job(each, rounds.fileVersion(), rounds.io())).toList();
  }

  SegmentJob job(Inputs inputs, FileVersion version, TaskIo io) {
    List<EntrySource> sources = new ArrayList<>();
    boolean inheritsNulls = true;
    for (KeptRows rows : inputs.kept()) {
      sources.add(new KeptEntries(kind, rows));
      try (EntryIndex old = kind.entries(rows.segment(), io.uncached())) {
        inheritsNulls &= old.inheritsNulls();
      }
    }
    sources.addAll(inputs.scanned());
    SegmentShape shape = new SegmentShape(valueType, version, inheritsNulls);
    return new SegmentJob.Sorted(
        EntryIndex.entries(valueType.withoutDictionary()), sources, new SortedWriter(kind, shape));
  }

  private record SortedWriter(EntryKind kind, SegmentShape shape)
      implements SegmentJob.Sorted.Writer {
    @Override
    public Map<String, Long> write(TaskIo io, String folder, BatchSource entries) {
      try (EntryWriter out =
          DictionaryGuard.around(kind.writer(io.store(), folder, shape), shape.valueType())) {
        while (entries.next()) {
          out.write(entries.batch());
        }
        return out.finish();
      }
    }
  }

  private record KeptEntries(EntryKind kind, KeptRows old) implements EntrySource {
    @Override
    public void forEachBatch(TaskIo io, Consumer<Batch> action) {
      LongUnaryOperator newId = old.newIds(io);
      Batch kept = new Batch(EntryIndex.entries(old.segment().valueType()));
      try (EntryIndex index = kind.entries(old.segment(), io)) {
        index.forEachBatch(
            entries -> {
              kept.clear();
              int[] rows = new int[entries.rowCount()];
              int count = 0;
              for (int row = 0; row < rows.length; row++) {
                long id = newId.applyAsLong(((FixedColumn) entries.column(1)).getLong(row));
                if (id != RowMoves.GONE) {
                  ((FixedColumn) kept.column(1)).appendLong(id);
                  rows[count++] = row;
                }
              }
              kept.column(0).gather(entries.column(0), rows, 0, count);
              kept.setRowCount(count);
              action.accept(kept);
            });
      }
    }
  }
}
