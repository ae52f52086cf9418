package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Finds the fragments in which a scan returns any row; the result is a bitmap of their ids. */
public record MatchTask(ScanTask scan) implements Task {
  public static MatchTask read(Wire.Reader in) {
    return new MatchTask(ScanTask.fromBytes(in.getBytes()));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.MATCH;
  }

  @Override
  public void write(Wire.Writer out) {
    out.putBytes(scan.toBytes());
  }

  @Override
  public byte[] run(ObjectStore store) {
    RoaringBitmap ids = new RoaringBitmap();
    for (FragmentRows piece : scan.pieces()) {
      try (ScanReader reader =
          new ScanReader(store, scan.withPieces(List.of(piece)), ReadSettings.DEFAULT)) {
        if (reader.next()) {
          ids.add(piece.fragment().id());
        }
      }
    }
    return new Wire.Writer().putBitmap(ids).toBytes();
  }
}
