package dev.javelin.format.internal.change;

import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.internal.write.WriteSettings;
import dev.javelin.format.storage.ObjectStore;

/**
 * What all the writers of one statement share.
 *
 * @param store the folder of the branch being changed
 * @param read the version that the statement read
 * @param assigned the whole top-level columns that updates bring values for
 * @param jobId goes into every data file's name, so that a failed job can find what it left
 */
public record UpdateContext(
    ObjectStore store,
    FileLocator locator,
    Manifest read,
    Schema assigned,
    UpdateMode mode,
    WriteSettings writeSettings,
    ReadSettings readSettings,
    String jobId) {
  /** Reference Lance passes over an overlay of a blob or a packed struct, so none is written. */
  UpdateMode effectiveMode() {
    return mode == UpdateMode.OVERLAY
            && assigned.flatten().anyMatch(f -> f.isBlob() || f.isPacked())
        ? UpdateMode.AUTO
        : mode;
  }

  FragmentWriter rowWriter() {
    return new FragmentWriter(store, read.schema(), read.fileVersion(), writeSettings, jobId);
  }

  FragmentWriter columnWriter() {
    return new FragmentWriter(
        store, assigned, read.fileVersion(), writeSettings.inOneFile(), jobId);
  }

  StoredRows storedRows(Fragment fragment, Schema projection) {
    return new StoredRows(store, locator, fragment, read.schema(), projection, readSettings);
  }
}
