package dev.javelin.format.internal.maintenance.copy;

import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.task.OtherStore;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.util.Map;
import java.util.UUID;

/**
 * Copies files byte for byte from the folder of a task's store to another. Like any task, each
 * attempt names them anew.
 */
final class CopyTask {
  private CopyTask() {}

  /** A data file with its blobs. */
  record OfData(FileLocator locator, DataFile file, OtherStore target, String jobId)
      implements Task<DataFile> {
    @Override
    public DataFile run(TaskIo io) {
      ObjectStore store = target.open(io);
      DataFile copy = file.asCopy(jobId + UUID.randomUUID().toString().substring(0, 8));
      StoredFile from = locator.dataFile(io.store(), file);
      StoredFile to = FileLocator.LOCAL.dataFile(store, copy);
      String blobs = TableLayout.sidecarFolder(from.path());
      for (FileStatus blob : from.store().list(blobs)) {
        String name = blob.path().substring(blobs.length());
        new StoredFile(from.store(), blob.path())
            .copyTo(new StoredFile(store, TableLayout.sidecarFolder(to.path()) + name));
      }
      from.copyTo(to);
      return copy;
    }
  }

  /** The files of an index segment. */
  record OfIndex(FileLocator locator, IndexMetadata index, OtherStore target)
      implements Task<IndexMetadata> {
    @Override
    public IndexMetadata run(TaskIo io) {
      ObjectStore store = target.open(io);
      Map<String, Long> sizes = Segment.fileSizes(index, locator, io.store());
      IndexMetadata copy = index.withFiles(UUID.randomUUID(), sizes);
      for (String name : sizes.keySet()) {
        locator
            .indexFile(io.store(), index, name)
            .copyTo(FileLocator.LOCAL.indexFile(store, copy, name));
      }
      return copy;
    }
  }
}
