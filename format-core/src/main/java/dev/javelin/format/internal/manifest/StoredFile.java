package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import dev.javelin.format.storage.WritableFile;

/** A file, or a folder, and the store through which to reach it. */
public record StoredFile(ObjectStore store, String path) {
  /** The most that is read into memory at once; a manifest of millions of fragments fits. */
  static final int MAX_BYTES = 1 << 30;

  private static final int COPY_BYTES = 8 << 20;

  /** The full location, for messages and listings. */
  public String location() {
    return store.location() + "/" + path;
  }

  /** Reads the whole file. */
  public byte[] readAll() {
    return readAll(store.open(path));
  }

  /** The same for a file that a listing has just shown with this size. */
  byte[] readAll(long listedSize) {
    return readAll(store.open(path, listedSize));
  }

  private byte[] readAll(ReadableFile opened) {
    try (ReadableFile file = opened) {
      long size = file.size();
      if (size > MAX_BYTES) {
        throw new UnsupportedFeatureException(
            location() + " has " + size + " bytes, and the limit for metadata is 1 GiB.");
      }
      return file.read(0, (int) size);
    }
  }

  /** Writes a new file of the same bytes, and returns their number. */
  public long copyTo(StoredFile target) {
    try (ReadableFile in = store.open(path);
        WritableFile out = target.store.create(target.path)) {
      long size = in.size();
      byte[] buffer = new byte[(int) Math.min(COPY_BYTES, size)];
      for (long position = 0; position < size; position += buffer.length) {
        int length = (int) Math.min(buffer.length, size - position);
        in.read(position, buffer, 0, length);
        out.write(buffer, 0, length);
      }
      out.finish();
      return size;
    }
  }

  /** The size that the store tells, or 0 if there is no such file. */
  public long sizeOrZero() {
    return store.stat(path).map(FileStatus::size).orElse(0L);
  }

  /** For a data file, the size of the blob files in the folder that goes by its name. */
  public long sidecarBytes() {
    return store.list(TableLayout.sidecarFolder(path)).stream().mapToLong(FileStatus::size).sum();
  }
}
