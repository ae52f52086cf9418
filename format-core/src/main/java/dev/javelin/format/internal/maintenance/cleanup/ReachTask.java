package dev.javelin.format.internal.maintenance.cleanup;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads some versions of a branch, on the table's root store, for the files that they need. */
record ReachTask(String branch, List<Long> versions) implements Task<ReachTask.Result> {
  /**
   * @param complete false if another cleanup has removed one of the versions
   * @param damaged the versions whose needs cannot be known
   */
  record Result(boolean complete, Set<String> names, List<Long> damaged) implements Serializable {}

  @Override
  public Result run(TaskIo io) {
    TableLog log = new TableLog(io).branch(branch);
    Set<String> names = new HashSet<>();
    boolean complete = true;
    List<Long> damaged = new ArrayList<>();
    for (long version : versions) {
      Manifest manifest;
      try {
        manifest = log.findVersion(version);
      } catch (CorruptDataException e) {
        damaged.add(version);
        continue;
      }
      if (manifest == null) {
        complete = false;
      } else {
        manifest.checkWritable(); // An unknown feature may need files that we cannot see.
        FileNames.addNeeded(log, manifest, names);
      }
    }
    return new Result(complete, names, damaged);
  }
}
