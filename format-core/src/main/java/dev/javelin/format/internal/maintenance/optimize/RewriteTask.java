package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;

/** Copies the live rows of some fragments, in order and with overlays applied, into new ones. */
public record RewriteTask(RewriteTarget target, ScanTask rows) implements Task {
  public static RewriteTask read(Wire.Reader in) {
    return new RewriteTask(RewriteTarget.read(in), ScanTask.fromBytes(in.getBytes()));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.REWRITE;
  }

  @Override
  public void write(Wire.Writer out) {
    target.write(out);
    out.putBytes(rows.toBytes());
  }

  @Override
  public byte[] run(ObjectStore store) {
    try (ScanReader reader = new ScanReader(store, rows, ReadSettings.DEFAULT);
        MovedRowWriter writer = new MovedRowWriter(store, target)) {
      while (reader.next()) {
        writer.write(reader.batch());
      }
      return writer.finish().toBytes();
    }
  }
}
