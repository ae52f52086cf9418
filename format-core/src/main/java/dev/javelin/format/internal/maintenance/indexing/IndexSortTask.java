package dev.javelin.format.internal.maintenance.indexing;

import dev.javelin.format.internal.index.EntryWriter;
import dev.javelin.format.internal.index.SortedRuns;
import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;
import java.util.UUID;

/** Turns a source's entries into sorted runs in the job's scratch folder. */
public record IndexSortTask(
    EntrySource source, LogicalType valueType, UUID scratch, long memoryBytes) implements Task {
  @Override
  public TaskKind kind() {
    return TaskKind.INDEX_SORT;
  }

  @Override
  public byte[] run(ObjectStore store) {
    SortedRuns runs = new SortedRuns(store, IndexFiles.pathOf(scratch), valueType);
    try (EntryWriter sorter = runs.sorter(memoryBytes)) {
      source.readInto(store, sorter);
      return new IndexFiles(scratch, sorter.finish()).toBytes();
    }
  }

  @Override
  public void write(Wire.Writer out) {
    source.write(out);
    out.putText(valueType.toString()).putText(scratch.toString()).putLong(memoryBytes);
  }

  public static IndexSortTask read(Wire.Reader in) {
    return new IndexSortTask(
        EntrySource.read(in),
        LogicalType.parse(in.getText()),
        UUID.fromString(in.getText()),
        in.getLong());
  }
}
