package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.optimize.OptimizePlan.Unit;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.sort.ExternalSort;
import dev.javelin.format.internal.sort.ExternalSort.Sampling;
import dev.javelin.format.internal.sort.KeyRanges;
import dev.javelin.format.internal.sort.RowSource;
import dev.javelin.format.internal.sort.Sort;
import dev.javelin.format.internal.task.Shared;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites fragments by partition and in a sort order. The new ones hold disjoint ranges of keys.
 */
record SortedRewrite(
    TableLog log, Manifest read, RewriteTarget target, SortOrder order, TaskRunner runner) {
  private static final Field KEY = Field.of("key", LogicalType.of(Kind.BINARY));
  private static final int SAMPLES_A_FRAGMENT = 1024;
  private static final long SPLIT_BYTES = 128 << 20;

  /** Samples miss a range's size by a little, and overshooting would leave a tiny fragment. */
  private static final double SAMPLED_FILL = 0.95;

  /** In all columns but the first, samples are as good as random, and miss by more. */
  private static final double CELL_FILL = 0.9;

  /** The cuts of more fragments are too large to be copied into each task. */
  private static final int MAX_COPIED_FRAGMENTS = 16;

  /** Sorts each unit by itself, all in one exchange. */
  List<Rewritten> run(List<Unit> units) {
    ExternalSort sorter =
        new ExternalSort(log.io(), runner, target.settings().sortBytes(target.table()));
    Schema moved = target.movedColumns();
    List<Sort<Rewritten>> sorts = new ArrayList<>();
    List<Cells> cells = order.clusters() ? cells(sorter, units) : List.of();
    for (Unit unit : units) {
      PartitionSpec spec = unit.scatters() ? target.spec() : PartitionSpec.NONE;
      Cells own = order.clusters() ? cells.get(sorts.size()) : null;
      sorts.add(
          new Sort<>(
              keyAnd(moved.fields()),
              sources(
                  unit,
                  new Key(spec, order, true, own == null ? null : share(own)),
                  moved,
                  moved.fields().size()),
              own == null ? ranges(sorter, unit) : ranges(own),
              new FragmentSink(target)));
    }
    List<Rewritten> parts =
        sorts.isEmpty() ? List.of() : sorter.run("optimize: sorting rows", sorts);
    List<Rewritten> results = new ArrayList<>();
    int first = 0;
    for (Sort<Rewritten> sort : sorts) {
      results.add(Rewritten.join(parts.subList(first, first + sort.ranges().count())));
      first += sort.ranges().count();
    }
    return results;
  }

  private List<Cells> cells(ExternalSort sorter, List<Unit> units) {
    Key key = new Key(PartitionSpec.NONE, order, true, null);
    List<Sampling> samplings = new ArrayList<>();
    for (Unit unit : units) {
      long every = unit.cost().rows() / fragmentsFor(unit, 1) / SAMPLES_A_FRAGMENT;
      samplings.add(
          new Sampling(
              sources(unit, key, order.columns(target.table()), 0), Math.max(1, (int) every)));
    }
    List<Cells> cells = new ArrayList<>();
    for (Batch samples : sorter.sample("optimize: sampling keys", KEY, samplings)) {
      Unit unit = units.get(cells.size());
      boolean exact = samplings.get(cells.size()).every() == 1;
      boolean fitsInOne = fragmentsFor(unit, 1) == 1;
      int count = fragmentsFor(unit, exact || fitsInOne ? 1 : CELL_FILL);
      cells.add(
          new Cells(
              (BinaryColumn) samples.column(0), samples.rowCount(), order.terms().size(), count));
    }
    return cells;
  }

  private int fragmentsFor(Unit unit, double fill) {
    double full =
        Math.max(
            (double) unit.cost().rows() / target.settings().maxRowsPerFile(),
            (double) unit.cost().bytes() / target.settings().maxBytesPerFile());
    return Math.max(1, (int) Math.ceil(full / fill));
  }

  private Shared<Cells> share(Cells cells) {
    return cells.fragments() > MAX_COPIED_FRAGMENTS ? runner.broadcast(cells) : () -> cells;
  }

  private static KeyRanges ranges(Cells cells) {
    BinaryColumn starts = new BinaryColumn();
    for (int fragment = 1; fragment < cells.fragments(); fragment++) {
      starts.appendValue(cells.startOf(fragment));
    }
    return cells.fragments() == 1
        ? KeyRanges.ONE
        : KeyRanges.startingAt(new Batch(Schema.of(KEY), List.of(starts), cells.fragments() - 1));
  }

  /** A unit that scatters is cut only between partitions, so that none ends in two small files. */
  private KeyRanges ranges(ExternalSort sorter, Unit unit) {
    int limit = target.settings().maxRowsPerFile();
    int sampleEvery = Math.max(1, limit / SAMPLES_A_FRAGMENT);
    long total = unit.cost().rows();
    double fill = sampleEvery == 1 ? 1 : SAMPLED_FILL;
    List<KeyedRows> keys =
        unit.scatters()
            ? sources(
                unit,
                new Key(target.spec(), SortOrder.NONE, false, null),
                target.spec().sourcesIn(target.table()),
                0)
            : sources(
                unit,
                new Key(PartitionSpec.NONE, order, true, null),
                order.columns(target.table()),
                0);
    int count = total <= limit ? 1 : (int) Math.ceil(total / (fill * limit));
    return sorter.evenRanges("optimize: sampling keys", KEY, keys, count, sampleEvery);
  }

  private record Key(
      PartitionSpec spec, SortOrder order, boolean addressed, @Nullable Shared<Cells> cells)
      implements Serializable {}

  private List<KeyedRows> sources(Unit unit, Key key, Schema columns, int carried) {
    List<Field> fields = new ArrayList<>(columns.fields());
    fields.add(MetadataColumn.ROW_ADDRESS.field());
    return new ScanPlanner(log, read, ScanSpec.of(new Schema(fields)))
        .split(unit.fragments().stream().map(FragmentRows::all).toList(), SPLIT_BYTES).stream()
            .map(scan -> new KeyedRows(key, scan, carried))
            .toList();
  }

  private static Schema keyAnd(List<Field> others) {
    return new Schema(Stream.concat(Stream.of(KEY), others.stream()).toList());
  }

  /**
   * Gives each row's key, and then the scan's first {@code carried} columns.
   *
   * @param scan has the key's fields, and ends with the row address
   */
  private record KeyedRows(Key key, ScanTask scan, int carried) implements RowSource {
    @Override
    public void forEachBatch(TaskIo io, Consumer<Batch> action) {
      Schema schema = keyAnd(scan.spec().projection().fields().subList(0, carried));
      BinaryColumn keys = new BinaryColumn();
      BinaryColumn placed = new BinaryColumn();
      Cells cells = key.cells() == null ? null : key.cells().get();
      try (ScanReader reader = new ScanReader(io, scan)) {
        while (reader.next()) {
          Batch rows = reader.batch();
          keys.clear();
          FixedColumn addresses = (FixedColumn) rows.column(rows.columns().size() - 1);
          key.order().appendKeys(rows, key.spec(), key.addressed() ? addresses : null, keys);
          placed.clear();
          for (int row = 0; cells != null && row < rows.rowCount(); row++) {
            placed.appendValue(cells.placed(keys.get(row)));
          }
          List<Column> columns = new ArrayList<>(List.of(cells == null ? keys : placed));
          columns.addAll(rows.columns().subList(0, carried));
          action.accept(new Batch(schema, columns, rows.rowCount()));
        }
      }
    }
  }

  private record FragmentSink(RewriteTarget target) implements Sort.Sink<Rewritten> {
    @Override
    public Rewritten write(TaskIo io, BatchSource sorted) {
      Schema moved = target.movedColumns();
      try (MovedRowWriter writer = new MovedRowWriter(io.store(), target)) {
        while (sorted.next()) {
          List<Column> columns = sorted.batch().columns();
          writer.write(
              new Batch(moved, columns.subList(1, columns.size()), sorted.batch().rowCount()));
        }
        return writer.finish();
      }
    }
  }
}
