package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;

/** A file, or a folder, and the store through which to reach it. */
public record StoredFile(ObjectStore store, String path) {
  /** The most that is read into memory at once; a manifest of millions of fragments fits. */
  static final int MAX_BYTES = 1 << 30;

  /** The full location, for messages and listings. */
  public String location() {
    return store.location() + "/" + path;
  }

  /** Reads the whole file. */
  public byte[] readAll() {
    try (ReadableFile file = store.open(path)) {
      long size = file.size();
      if (size > MAX_BYTES) {
        throw new UnsupportedFeatureException(
            location() + " has " + size + " bytes, and the limit for metadata is 1 GiB.");
      }
      return file.read(0, (int) size);
    }
  }

  /** For a data file, the size of the blob files in the folder that goes by its name. */
  public long sidecarBytes() {
    return store.list(TableLayout.sidecarFolder(path)).stream().mapToLong(FileStatus::size).sum();
  }
}
