package dev.javelin.format.internal.maintenance.cleanup;

import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads some versions of a branch, on the table's root store, for the files that they need. */
public record ReachTask(String branch, List<Long> versions) implements Task {
  /**
   * @param complete false if another cleanup has removed one of the versions
   */
  record Result(boolean complete, List<String> names) {
    static Result of(byte[] bytes) {
      Wire.Reader in = new Wire.Reader(bytes);
      return new Result(in.getFlag(), in.getList(Wire.Reader::getText));
    }
  }

  public static ReachTask read(Wire.Reader in) {
    return new ReachTask(in.getText(), in.getList(Wire.Reader::getLong));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.REACH;
  }

  @Override
  public void write(Wire.Writer out) {
    out.putText(branch).putList(versions, Wire.Writer::putLong);
  }

  @Override
  public byte[] run(ObjectStore root) {
    TableLog log = new TableLog(root).branch(branch);
    Set<String> names = new HashSet<>();
    boolean complete = true;
    for (long version : versions) {
      Manifest manifest = log.findVersion(version);
      if (manifest == null) {
        complete = false;
      } else {
        manifest.checkWritable(); // An unknown feature may need files that we cannot see.
        FileNames.addNeeded(log, manifest, names);
      }
    }
    return new Wire.Writer().putFlag(complete).putList(names, Wire.Writer::putText).toBytes();
  }
}
