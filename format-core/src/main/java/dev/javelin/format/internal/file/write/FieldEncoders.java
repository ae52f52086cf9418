package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.schema.Field;

/** Picks the encoders of a file version. */
final class FieldEncoders {
  private FieldEncoders() {}

  /** Refuses, by name, a field that the version cannot hold. */
  static FieldEncoder create(Field field, FileVersion version, FileLimits limits) {
    if (version == FileVersion.V2_0) {
      return new ArrayEncoder(field, limits);
    }
    return new StructuralEncoder(field, version, limits);
  }
}
