package dev.javelin.format.internal.maintenance.cleanup;

import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.time.Instant;
import java.util.List;

/** Lists one folder at every depth. */
public record ListTask(String folder) implements Task {
  public static ListTask read(Wire.Reader in) {
    return new ListTask(in.getText());
  }

  static List<FileStatus> result(byte[] bytes) {
    return new Wire.Reader(bytes)
        .getList(
            in -> new FileStatus(in.getText(), in.getLong(), Instant.ofEpochMilli(in.getLong())));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.LIST;
  }

  @Override
  public void write(Wire.Writer out) {
    out.putText(folder);
  }

  @Override
  public byte[] run(ObjectStore store) {
    return new Wire.Writer()
        .putList(
            store.list(folder),
            (out, file) ->
                out.putText(file.path())
                    .putLong(file.size())
                    .putLong(file.modified().toEpochMilli()))
        .toBytes();
  }
}
