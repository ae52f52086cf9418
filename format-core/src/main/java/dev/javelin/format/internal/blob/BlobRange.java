package dev.javelin.format.internal.blob;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;

/**
 * Where one blob's bytes are.
 *
 * @param inDataFile whether the file is a data file, whose checksums then cover the range
 */
record BlobRange(ObjectStore store, String path, boolean inDataFile, long position, long size) {
  BlobRange {
    if (position < 0 || size < 0 || position + size < 0) {
      throw new CorruptDataException(
          "A blob in %s/%s has the impossible range of %d bytes from %d."
              .formatted(store.location(), path, size, position));
    }
  }

  /** Opens just this range, as a file of its own. */
  ReadableFile open(ReadSettings settings) {
    ReadableFile file = openFile(settings);
    return new ReadableFile() {
      @Override
      public long size() {
        return size;
      }

      @Override
      public void read(long from, byte[] target, int offset, int length) {
        file.read(position + from, target, offset, length);
      }

      @Override
      public void close() {
        file.close();
      }
    };
  }

  /** Opens the whole file that holds the range. */
  ReadableFile openFile(ReadSettings settings) {
    if (!inDataFile) {
      return store.open(path);
    }
    FileReader file = FileReader.open(store, path, -1, settings);
    return new DataFileBytes(file, file::close);
  }

  boolean sharesFileWith(BlobRange other) {
    return path.equals(other.path) && store.location().equals(other.store.location());
  }

  long end() {
    return position + size;
  }

  /** Refuses a range that its file cannot hold, before anything is allocated for it. */
  void checkWithin(long fileSize) {
    if (end() > fileSize) {
      throw new CorruptDataException(
          "A blob of %d bytes at position %d does not fit in %s/%s, which has %d bytes."
              .formatted(size, position, store.location(), path, fileSize));
    }
  }
}
