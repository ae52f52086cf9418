package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;

/**
 * What some fragments were written for.
 *
 * @param schema with the field ids that their files use
 * @param stableRowIds whether a table that they start or replace is to have stable row ids
 */
public record TableShape(Schema schema, FileVersion fileVersion, boolean stableRowIds) {
  /** The shape of an existing version. */
  public static TableShape of(Manifest manifest) {
    return new TableShape(manifest.schema(), manifest.fileVersion(), manifest.stableRowIds());
  }

  void checkFileVersions(List<Fragment> fragments) {
    fragments.forEach(fragment -> fragment.allFiles().forEach(this::checkFileVersion));
  }

  void checkFileVersion(DataFile file) {
    if (file.version() != fileVersion) {
      throw new InvalidInputException(
          "Cannot commit %s: it is in file format %s, but the table's is %s. Write it again."
              .formatted(file.path(), file.version(), fileVersion));
    }
  }
}
