package dev.javelin.format.internal.write;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.layout.Partition;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.layout.RowPartitions;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.sort.HeldRows;
import dev.javelin.format.internal.task.Scratch;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes whole rows so that each fragment holds one partition, with one file open at a time. Rows
 * for any other partition than that file's wait until the end, unless they arrive grouped. Within a
 * partition they keep their order. One thread uses it, and calls {@link #abort} after any failure.
 */
public final class PartitionedWriter {
  /** Hears of the rows in the order in which they go into the fragments. */
  public interface Listener {
    Listener NONE = (batch, from, count) -> {};

    void written(Batch batch, int from, int count);
  }

  private final FragmentWriter files;
  private final PartitionSpec spec;
  private final RowPartitions partitions;
  private final Scratch scratch;
  private final Listener listener;
  private final Set<Partition> seen = new HashSet<>();
  private boolean grouped;
  private @Nullable Partition open;
  private @Nullable HeldRows<Partition> held;

  public PartitionedWriter(
      FragmentWriter files, PartitionSpec spec, Arrival arrival, Listener listener) {
    this.files = files;
    this.spec = spec;
    this.listener = listener;
    partitions = new RowPartitions(spec, files.schema());
    grouped = arrival.grouped();
    scratch = arrival.scratch();
  }

  /** Refuses the fragments of several writers, if together they have too many partitions. */
  public static void checkCount(List<Fragment> written, WriteSettings settings) {
    settings.checkPartitions(
        written.stream()
            .map(fragment -> fragment.files().get(0).newBounds().partition())
            .distinct()
            .count());
  }

  /** Copies a batch. Any columns after the table's go only to the listener. */
  public void write(Batch batch) {
    if (spec.isEmpty()) {
      emit(batch, 0, batch.rowCount());
      return;
    }
    Partition[] ofRows = partitions.of(batch);
    Map<Partition, IntStream.Builder> groups = new LinkedHashMap<>();
    for (int row = 0; row < ofRows.length; ) {
      Partition partition = ofRows[row];
      IntStream.Builder rows = groups.computeIfAbsent(partition, any -> IntStream.builder());
      do {
        rows.add(row++);
      } while (row < ofRows.length && ofRows[row].equals(partition));
    }
    files.settings().checkPartitions(groups.size());
    groups.forEach((partition, rows) -> route(partition, batch, rows.build().toArray()));
  }

  /** Writes the rows that waited, and returns the fragments without ids. */
  public List<Fragment> finish() {
    if (held != null) {
      held.drain(
          (partition, rows) -> {
            moveTo(partition);
            emit(rows, 0, rows.rowCount());
          });
      held.close();
      held = null;
    }
    return files.finish();
  }

  /** Removes this writer's files, finished ones too. */
  public void abort() {
    files.abort();
    if (held != null) {
      held.close();
      held = null;
    }
  }

  public long bytesWritten() {
    return files.bytesWritten();
  }

  private void route(Partition partition, Batch batch, int[] rows) {
    if (seen.add(partition)) {
      files.settings().checkPartitions(seen.size());
      if (grouped || open == null) {
        moveTo(partition);
      }
    }
    if (!partition.equals(open)) {
      grouped = false;
      if (held == null) {
        held =
            new HeldRows<>(batch.schema(), files.settings().memoryBytes(files.schema()), scratch);
      }
      held.add(partition, batch, rows);
    } else if (rows[rows.length - 1] - rows[0] == rows.length - 1) {
      emit(batch, rows[0], rows.length);
    } else {
      Batch gathered = new Batch(batch.schema());
      gathered.gather(batch, rows, 0, rows.length);
      emit(gathered, 0, rows.length);
    }
  }

  private void moveTo(Partition partition) {
    if (!partition.equals(open)) {
      files.startPartition(spec.stored(partition));
      open = partition;
    }
  }

  private void emit(Batch batch, int from, int count) {
    int width = files.schema().fields().size();
    files.write(batch.columns().size() == width ? batch : batch.columns(0, width), from, count);
    listener.written(batch, from, count);
  }
}
