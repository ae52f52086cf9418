package dev.javelin.format.internal.maintenance.cleanup;

import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;
import java.util.List;

/** Deletes files or empty folders, in order. */
public record DeleteTask(List<String> paths) implements Task {
  public static DeleteTask read(Wire.Reader in) {
    return new DeleteTask(in.getList(Wire.Reader::getText));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.DELETE;
  }

  @Override
  public void write(Wire.Writer out) {
    out.putList(paths, Wire.Writer::putText);
  }

  @Override
  public byte[] run(ObjectStore store) {
    paths.forEach(store::delete);
    return new byte[0];
  }
}
