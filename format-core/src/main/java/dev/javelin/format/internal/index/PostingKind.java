package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.task.TaskIo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kinds that find many <em>keys</em> in a value, and keep the ids of each key's rows. Their one
 * file has a row for each key: the key, and the set of ids as bytes.
 */
interface PostingKind extends IndexKind {
  /** Takes sets of ids. A key may come several times, with some of its rows each time. */
  interface Sink {
    void add(Column keys, int row, RowSet ids);

    /** Rows whose value is null, and so has no keys. */
    void addNullRows(RowSet ids);
  }

  /** Gathers the sets of some rows in memory. */
  interface Inverter {
    /** Takes a value that is not null, and returns about how many bytes that cost. */
    long add(Column values, int row, long id);

    /** Passes on what it has gathered, and forgets it. */
    void drain(Sink sink);
  }

  /** Writes a file whose keys come once each, in order. */
  interface Output extends Sink {
    /** Adds what follows the keys. */
    void finish();
  }

  String fileName();

  IndexBuilder.Details details();

  Field keys(Field indexed);

  Field sets();

  /**
   * @param certain whether to give only the keys on which every release of Lance agrees
   */
  Inverter inverter(Field indexed, boolean certain);

  /** The null rows come first. */
  Output output(IndexFileWriter file);

  /** Passes on all that a file holds. */
  void read(IndexFile file, Field indexed, Sink sink);

  /** The ids that may pass a claimed test; null if that is too much work, or cannot be told. */
  @Nullable RowSet search(IndexFile file, Segment segment, Leaf test, long budget);

  /** Whether Lance returns its hits without testing the rows. */
  boolean isTrusted();

  static boolean isNullTest(Leaf test) {
    return test instanceof InSet set && set.matchesNull() && set.values().isEmpty();
  }

  /** Passes on the sets of some rows, a bounded number of bytes at a time. */
  default void invert(EntrySource rows, Inverter inverter, TaskIo io, Sink sink) {
    RowSet nullRows = new RowSet();
    long[] held = {0};
    rows.forEachBatch(
        io,
        entries -> {
          Column values = entries.column(0);
          for (int row = 0; row < entries.rowCount(); row++) {
            long id = ((FixedColumn) entries.column(1)).getLong(row);
            if (values.isNull(row)) {
              nullRows.add(id);
            } else {
              held[0] += inverter.add(values, row, id);
            }
            if (held[0] >= PostingBuilder.INVERTER_BYTES) {
              inverter.drain(sink);
              held[0] = 0;
            }
          }
        });
    inverter.drain(sink);
    sink.addNullRows(nullRows);
  }

  @Override
  default boolean holdsRowIds(int formatVersion) {
    return formatVersion <= details().formatVersion();
  }

  @Override
  default boolean reads(IndexMetadata index) {
    return holdsRowIds(index.formatVersion()) && !index.hasUnknownFields();
  }

  @Override
  default IndexBuilder builder(String type, Field field, Options options) {
    return new PostingBuilder(this, field, old -> false);
  }

  /** Lance's own may hold old values under ids that are in use, so their rows are read again. */
  @Override
  default IndexBuilder builderLike(Segment segment, TaskIo io) {
    return new PostingBuilder(
        this, segment.field(), old -> old.kind().equals(this) && old.isOurs(io, fileName()));
  }

  /** With several, older releases of Lance fail to update any index of the table. */
  @Override
  default boolean prefersOneSegment() {
    return true;
  }

  @Override
  default SegmentReader open(Segment segment, TaskIo io) {
    return new PostingReader(this, segment, segment.file(io, fileName()), io);
  }

  @Override
  default boolean canRemap(Segment segment, TaskIo io) {
    return segment.opens(io);
  }

  @Override
  default SegmentJob remap(KeptRows rows, FileVersion version, TaskIo io) {
    Segment old = rows.segment();
    return new PostingBuilder(this, old.field(), other -> false)
        .job(
            new IndexBuilder.Inputs(List.of(), List.of(rows)), version, old.isOurs(io, fileName()));
  }

  @Override
  default boolean remapDropsRows() {
    return true;
  }
}
