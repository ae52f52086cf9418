package dev.javelin.format.internal.maintenance.widen;

import dev.javelin.format.internal.change.ColumnRewriter;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.proto.BoundsProto.FileBounds.PartitionValue;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.internal.write.WriteSettings;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * Writes some columns of a fragment's stored rows, overlays applied, as one file of wider types.
 *
 * @param partition what is known of the rows, in the terms of the new file
 */
record WidenTask(
    Target target, FileLocator locator, Fragment fragment, List<PartitionValue> partition)
    implements Task<DataFile> {

  /**
   * @param read the columns in their wider types, under the ids that they have in {@code table}
   * @param written the same under their new ids
   * @param keyIds the new ids of the fields that the table is laid out by
   */
  record Target(
      Schema table,
      Schema read,
      Schema written,
      FileVersion version,
      WriteSettings settings,
      Set<Integer> keyIds,
      String jobId)
      implements Serializable {}

  @Override
  public DataFile run(TaskIo io) {
    FragmentWriter writer =
        new FragmentWriter(
                io.store(), target.written(), target.version(), target.settings(), target.jobId())
            .bounding(target.keyIds());
    writer.startPartition(partition);
    ColumnRewriter unchanged =
        new ColumnRewriter(
            target.read(),
            fragment,
            writer,
            columns -> new StoredRows(io, locator, fragment, target.table(), columns));
    return unchanged.copyAll().files().get(0);
  }
}
