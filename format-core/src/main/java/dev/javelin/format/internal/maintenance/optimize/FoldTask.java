package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.blob.BlobReferences;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.storage.ObjectStore;

/** Writes a fragment's overlaid columns as one new file. Rows stay where they are. */
public record FoldTask(RewriteTarget target, FileLocator locator, Fragment fragment)
    implements Task {
  public static FoldTask read(Wire.Reader in) {
    return new FoldTask(
        RewriteTarget.read(in),
        FileLocator.fromBytes(in.getBytes()),
        Fragment.fromBytes(in.getBytes()));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.FOLD;
  }

  @Override
  public void write(Wire.Writer out) {
    target.write(out);
    out.putBytes(locator.toBytes()).putBytes(fragment.toBytes());
  }

  @Override
  public byte[] run(ObjectStore store) {
    Schema table = target.table();
    Schema folded = overlaidColumns(table, fragment);
    Batch batch = new Batch(BlobReferences.mark(folded));
    FragmentWriter writer = target.newWriter(store, folded, true);
    try (StoredRows rows =
        new StoredRows(store, locator, fragment, table, batch.schema(), ReadSettings.DEFAULT)) {
      for (int row = 0; row < fragment.physicalRows(); row += batch.rowCount()) {
        rows.read(row, batch);
        writer.write(batch);
      }
      return new Rewritten(writer.finish(), writer.bytesWritten()).toBytes();
    } catch (RuntimeException e) {
      writer.abort();
      throw e;
    }
  }

  /** How many files a fold takes from a fragment: its overlays, and those left with no column. */
  static long filesReplaced(Schema table, Fragment fragment) {
    Schema folded = overlaidColumns(table, fragment);
    return fragment.allFiles().stream()
        .filter(file -> !file.holdsAny(id -> folded.byId(id).isEmpty()))
        .count();
  }

  private static Schema overlaidColumns(Schema table, Fragment fragment) {
    return table.withFields(
        table.fields().stream().filter(column -> isOverlaid(fragment, column)).toList());
  }

  private static boolean isOverlaid(Fragment fragment, Field column) {
    return fragment.overlays().stream()
        .anyMatch(overlay -> column.flatten().anyMatch(field -> overlay.file().holds(field.id())));
  }
}
