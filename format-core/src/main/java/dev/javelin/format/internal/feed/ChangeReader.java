package dev.javelin.format.internal.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.feed.ChangeTask.Part;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.scan.ScannedRows;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskIo;
import java.time.temporal.ChronoField;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Reads change tasks in order, and adds to their rows what their commits say. */
public final class ChangeReader implements ScannedRows {
  private final TaskIo io;
  private final Iterator<ChangeTask> tasks;
  private final Deque<Part> parts = new ArrayDeque<>();
  private final Batch batch;
  private long version;
  private long micros;
  private byte[] type = {};
  private @Nullable ScanReader rows;

  /** {@code result} is a {@link ChangeFeed#resultSchema} of the columns that the tasks read. */
  public ChangeReader(TaskIo io, Schema result, List<ChangeTask> tasks) {
    this.io = io;
    this.tasks = tasks.iterator();
    batch = new Batch(result);
  }

  @Override
  public Schema schema() {
    return batch.schema();
  }

  @Override
  public boolean next() {
    while (rows == null || !rows.next()) {
      close();
      while (parts.isEmpty() && tasks.hasNext()) {
        start(tasks.next());
      }
      if (parts.isEmpty()) {
        return false;
      }
      Part part = parts.remove();
      type = part.type().toString().getBytes(UTF_8);
      rows = new ScanReader(io, part.rows());
    }
    fill(rows.batch());
    return true;
  }

  @Override
  public Batch batch() {
    return batch;
  }

  @Override
  public Origin origin() {
    return requireNonNull(rows).origin();
  }

  @Override
  public void close() {
    if (rows != null) {
      rows.close();
      rows = null;
    }
  }

  private void fill(Batch changed) {
    batch.clear();
    int count = changed.rowCount();
    Iterator<Column> scanned = changed.columns().iterator();
    for (int i = 0; i < batch.columns().size(); i++) {
      Field field = batch.schema().field(i);
      Column column = batch.column(i);
      if (field.equals(ChangeFeed.CHANGE_TYPE)) {
        for (int row = 0; row < count; row++) {
          ((BinaryColumn) column).appendValue(type);
        }
      } else if (field.equals(ChangeFeed.COMMIT_VERSION)) {
        repeat(version, count, (FixedColumn) column);
      } else if (field.equals(ChangeFeed.COMMIT_TIMESTAMP)) {
        repeat(micros, count, (FixedColumn) column);
      } else {
        column.append(scanned.next(), 0, count);
      }
    }
    batch.setRowCount(count);
  }

  private static void repeat(long value, int count, FixedColumn column) {
    for (int row = 0; row < count; row++) {
      column.appendLong(value);
    }
  }

  private void start(ChangeTask task) {
    version = task.version();
    micros =
        task.time().getEpochSecond() * 1_000_000 + task.time().get(ChronoField.MICRO_OF_SECOND);
    if (task.compared().isEmpty()) {
      parts.addAll(task.parts());
      return;
    }
    RoaringBitmap differing = differingRows(task.compared().get(0), task.compared().get(1));
    for (Part part : task.parts()) {
      List<FragmentRows> narrowed = new ArrayList<>();
      part.rows().pieces().forEach(p -> narrowed.add(new FragmentRows(p.fragment(), differing)));
      parts.add(new Part(part.type(), part.rows().withPieces(narrowed)));
    }
  }

  private RoaringBitmap differingRows(ScanTask before, ScanTask after) {
    RoaringBitmap differing = new RoaringBitmap();
    IntIterator offsets = before.pieces().get(0).rows().getIntIterator();
    try (ScanReader old = new ScanReader(io, before);
        ScanReader now = new ScanReader(io, after)) {
      int nowRow = 0;
      while (old.next()) {
        for (int oldRow = 0; oldRow < old.batch().rowCount(); oldRow++, nowRow++) {
          if (nowRow == now.batch().rowCount()) {
            now.next();
            nowRow = 0;
          }
          int offset = offsets.next();
          if (!sameRow(old.batch().columns(), oldRow, now.batch().columns(), nowRow)) {
            differing.add(offset);
          }
        }
      }
    }
    return differing;
  }

  private static boolean sameRow(List<Column> a, int rowA, List<Column> b, int rowB) {
    for (int i = 0; i < a.size(); i++) {
      if (!Columns.sameValue(a.get(i), rowA, b.get(i), rowB)) {
        return false;
      }
    }
    return true;
  }
}
