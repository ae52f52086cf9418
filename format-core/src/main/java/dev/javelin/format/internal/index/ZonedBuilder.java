package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.sort.RowSource;
import dev.javelin.format.internal.task.TaskIo;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Builds and merges zonemaps and bloom filters. Many tasks sum up zones, and a sort by address
 * brings them to the one that writes.
 */
record ZonedBuilder(
    ZonedKind kind, LogicalType type, Map<String, String> settings, Predicate<Segment> mergeable)
    implements IndexBuilder {
  /** The sort's rows start with a zone's address and how many rows it was built from. */
  private static final int LEADING_COLUMNS = 2;

  @Override
  public Details details() {
    return details(false);
  }

  @Override
  public Details details(boolean stableRowIds) {
    int version = stableRowIds ? ZonedKind.HIDDEN_VERSION : OrderedKind.FORMAT_VERSION;
    return new Details(kind.typeUrl(), new byte[0], version);
  }

  @Override
  public boolean canMerge(Segment old) {
    return mergeable.test(old);
  }

  @Override
  public List<SegmentJob> plan(List<Inputs> segments, Rounds rounds) {
    Shape shape = new Shape(kind, type, settings, rounds.fileVersion());
    List<SegmentJob> jobs = new ArrayList<>();
    for (Inputs inputs : segments) {
      List<RowSource> sources = new ArrayList<>();
      inputs.kept().forEach(old -> sources.add((io, action) -> shape.copy(old, io, action)));
      inputs.scanned().forEach(rows -> sources.add((io, action) -> shape.sumUp(rows, io, action)));
      jobs.add(new SegmentJob.Sorted(shape.sorted(), sources, shape::write));
    }
    return jobs;
  }

  /** Turns zones into rows for the sort. */
  record Output(PendingRows zones) {

    /** The kind's own columns. */
    List<Column> summary() {
      return zones.columns().subList(LEADING_COLUMNS, placeColumn());
    }

    void endZone(long address, long length, long rows) {
      append(0, address);
      append(1, rows);
      append(placeColumn(), RowAddress.fragmentId(address));
      append(placeColumn() + 1, RowAddress.row(address));
      append(placeColumn() + 2, length);
      zones.endRow();
    }

    private int placeColumn() {
      return zones.columns().size() - ZonedKind.PLACE.size();
    }

    private void append(int column, long value) {
      ((FixedColumn) zones.column(column)).appendLong(value);
    }
  }

  /** Cuts rows into zones, each from its first live row to its last. */
  private static final class Cutter {
    private final ZonedKind.Summary summary;
    private final Output out;
    private long first;
    private long last;
    private long rows;

    Cutter(ZonedKind.Summary summary, Output out) {
      this.summary = summary;
      this.out = out;
    }

    void add(Batch entries) {
      FixedColumn addresses = (FixedColumn) entries.column(1);
      for (int from = 0, to; from < entries.rowCount(); from = to) {
        if (rows == summary.capacity() || !inFragment(addresses.getLong(from))) {
          endZone();
        }
        first = rows == 0 ? addresses.getLong(from) : first;
        long end = from + Math.min(entries.rowCount() - from, summary.capacity() - rows);
        to = from + 1;
        while (to < end && inFragment(addresses.getLong(to))) {
          to++;
        }
        summary.add(entries.column(0), from, to - from);
        rows += to - from;
        last = addresses.getLong(to - 1);
      }
    }

    private boolean inFragment(long address) {
      return RowAddress.fragmentId(address) == RowAddress.fragmentId(first);
    }

    void endZone() {
      if (rows > 0) {
        summary.endZone(out.summary());
        out.endZone(first, last - first + 1, rows);
        rows = 0;
      }
    }
  }

  /** What the tasks need. */
  private record Shape(
      ZonedKind kind, LogicalType type, Map<String, String> settings, FileVersion version)
      implements Serializable {
    Schema sorted() {
      List<Field> fields = new ArrayList<>();
      fields.add(IndexFileWriter.required("address", Kind.UINT64));
      fields.add(IndexFileWriter.required("rows", Kind.UINT64));
      fields.addAll(kind.columns(type.withoutDictionary()));
      fields.addAll(ZonedKind.PLACE);
      return new Schema(fields).withIdsFrom(0);
    }

    void sumUp(EntrySource rows, TaskIo io, Consumer<Batch> action) {
      Output out = new Output(PendingRows.forSort(sorted(), action));
      Cutter cutter = new Cutter(kind.summary(type, Options.of(settings)), out);
      rows.forEachBatch(io, cutter::add);
      cutter.endZone();
      out.zones().flush();
    }

    void copy(KeptRows old, TaskIo io, Consumer<Batch> action) {
      Output out = new Output(PendingRows.forSort(sorted(), action));
      try (ZonedReader zones = new ZonedReader(kind, old.segment(), io)) {
        zones.copy(old.fragments(), out);
      }
      out.zones().flush();
    }

    Map<String, Long> write(TaskIo io, String folder, BatchSource sorted) {
      Field[] columns =
          Stream.concat(kind.columns(type).stream(), ZonedKind.PLACE.stream())
              .toArray(Field[]::new);
      try (IndexFileWriter file =
          new IndexFileWriter(io.store(), folder + "/" + kind.fileName(), version, columns)) {
        long rows = 0;
        while (sorted.next()) {
          Batch zones = sorted.batch();
          for (int row = 0; row < zones.rowCount(); row++) {
            rows += ZonedReader.number(zones, 1, row);
            for (int i = 0; i < columns.length; i++) {
              file.column(i).append(zones.column(LEADING_COLUMNS + i), row, 1);
            }
            file.endRow();
          }
        }
        kind.storedKeys()
            .forEach(
                (option, key) ->
                    file.putMetadata(key, Objects.requireNonNull(settings.get(option))));
        file.putMetadata(ZonedKind.ROWS, rows);
        file.putMetadata(Segment.INHERITS_NULLS, true);
        return Map.of(kind.fileName(), file.finish());
      }
    }
  }
}
