package dev.javelin.format.internal.maintenance.cleanup;

import dev.javelin.format.internal.commit.CleanupRecord;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import java.util.List;

/** Deletes manifests for as long as a {@link CleanupRecord} keeps others from taking them. */
record DeleteVersionsTask(String record, List<String> paths) implements Task<Integer> {

  @Override
  public Integer run(TaskIo io) {
    for (String path : paths) {
      CleanupRecord.checkHolds(io.store(), record);
      io.store().delete(path);
    }
    return paths.size();
  }
}
