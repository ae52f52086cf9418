package dev.javelin.format.internal.maintenance.indexing;

import dev.javelin.format.internal.index.EntryWriter;
import dev.javelin.format.internal.index.SegmentShape;
import dev.javelin.format.internal.index.SortedRuns;
import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;
import java.util.UUID;

/**
 * Merges sorted runs. It leaves them in place, since another attempt may need them.
 *
 * @param isLast whether to write a segment, in a folder of this attempt's own, or one longer run
 */
public record IndexMergeTask(IndexFiles runs, SegmentShape shape, boolean isLast) implements Task {
  @Override
  public TaskKind kind() {
    return TaskKind.INDEX_MERGE;
  }

  @Override
  public byte[] run(ObjectStore store) {
    SortedRuns sorted = new SortedRuns(store, IndexFiles.pathOf(runs.folder()), shape.valueType());
    UUID folder = isLast ? UUID.randomUUID() : runs.folder();
    try (EntryWriter out =
        isLast ? EntryWriter.ofSegment(store, IndexFiles.pathOf(folder), shape) : sorted.newRun()) {
      sorted.merge(runs.sizes(), out);
      return new IndexFiles(folder, out.finish()).toBytes();
    } catch (RuntimeException e) {
      if (isLast) {
        IndexFiles.remove(store, folder);
      }
      throw e;
    }
  }

  @Override
  public void write(Wire.Writer out) {
    shape.write(out.putBytes(runs.toBytes()));
    out.putFlag(isLast);
  }

  public static IndexMergeTask read(Wire.Reader in) {
    return new IndexMergeTask(
        IndexFiles.fromBytes(in.getBytes()), SegmentShape.read(in), in.getFlag());
  }
}
