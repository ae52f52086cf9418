package dev.javelin.format.internal.maintenance.verify;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.DeletionFile;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.ObjectStore;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks every file of some fragments. Its result is its {@link Findings}, then the stable ids of
 * their live rows.
 *
 * @param manifest the manifest's location, which takes the blame for what it holds itself
 */
public record VerifyFragmentsTask(
    String manifest, Schema schema, FileLocator locator, List<Fragment> fragments) implements Task {

  public static VerifyFragmentsTask read(Wire.Reader in) {
    return new VerifyFragmentsTask(
        in.getText(),
        SchemaCodec.fromBytes(in.getBytes()),
        FileLocator.fromBytes(in.getBytes()),
        in.getList(from -> Fragment.fromBytes(from.getBytes())));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.VERIFY_FRAGMENTS;
  }

  @Override
  public void write(Wire.Writer out) {
    out.putText(manifest).putBytes(SchemaCodec.toBytes(schema)).putBytes(locator.toBytes());
    out.putList(fragments, (to, fragment) -> to.putBytes(fragment.toBytes()));
  }

  @Override
  public byte[] run(ObjectStore store) {
    Findings findings = new Findings();
    LiveRowIds ids = new LiveRowIds();
    DataFileCheck files = new DataFileCheck(store, locator, schema, findings);
    for (Fragment fragment : fragments) {
      int rows = fragment.physicalRows();
      for (DataFile file : fragment.files()) {
        findings.check(manifest, () -> files.check(file, count -> count == rows, id -> rows));
      }
      for (Overlay overlay : fragment.overlays()) {
        findings.check(manifest, () -> checkOverlay(fragment, overlay, files));
      }
      findings.check(manifest, () -> checkRows(store, fragment, findings, ids));
    }
    return ids.write(findings.write(new Wire.Writer())).toBytes();
  }

  private static void checkOverlay(Fragment fragment, Overlay overlay, DataFileCheck files) {
    RoaringBitmap rows = overlay.rows();
    if (!rows.isEmpty() && Integer.toUnsignedLong(rows.last()) >= fragment.physicalRows()) {
      throw new CorruptDataException(
          "The overlay %s covers rows beyond the %d of fragment %d."
              .formatted(overlay.file().path(), fragment.physicalRows(), fragment.id()));
    }
    IntUnaryOperator values = id -> overlay.coverage(id).getCardinality();
    int longest =
        Arrays.stream(overlay.file().fieldIds()).filter(id -> id >= 0).map(values).max().orElse(0);
    files.check(overlay.file(), count -> count >= longest, values);
  }

  private void checkRows(ObjectStore store, Fragment fragment, Findings findings, LiveRowIds ids) {
    RoaringBitmap deleted = new RoaringBitmap();
    DeletionFile deletions = fragment.deletionFile();
    if (deletions != null) {
      StoredFile file = locator.deletionFile(store, fragment.id(), deletions);
      if (!findings.isWhole(file, -1)
          || !findings.check(
              file.location(), () -> deleted.or(Deletions.read(store, locator, fragment)))) {
        return;
      }
    }
    if (fragment.hasRowIds()) {
      RowLineage.createdAt(store, locator, fragment);
      RowLineage.updatedAt(store, locator, fragment);
      LiveRowIds.forEach(RowLineage.rowIds(store, locator, fragment), deleted, ids::add);
    }
  }
}
