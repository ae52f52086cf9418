package dev.javelin.format.internal.blob;

import dev.javelin.format.internal.blob.Descriptors.Descriptor;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.WritableFile;
import org.jspecify.annotations.Nullable;

/** Writes the sidecars of one data file: packs that blobs share, and files of one blob. */
public final class Sidecars {
  /** Puts one blob's bytes into a file. */
  interface Content {
    void writeTo(Sink sink);
  }

  interface Sink {
    void write(byte[] bytes, int offset, int length);
  }

  private final ObjectStore store;
  private final String dataFile;
  private int lastId;
  private long bytesWritten;
  private @Nullable WritableFile pack;
  private int packId;
  private long packBytes;

  Sidecars(ObjectStore store, String dataFile) {
    this.store = store;
    this.dataFile = dataFile;
  }

  Descriptor addPacked(long size, long maxPackBytes, Content content) {
    if (pack == null || packBytes + size > maxPackBytes) {
      finish();
      packId = ++lastId;
      packBytes = 0;
      pack = store.create(Descriptors.sidecarPath(dataFile, packId));
    }
    content.writeTo(pack::write);
    packBytes += size;
    bytesWritten += size;
    return new Descriptor(Descriptors.PACKED, packBytes - size, size, packId, "");
  }

  Descriptor addDedicated(long size, Content content) {
    try (WritableFile file = store.create(Descriptors.sidecarPath(dataFile, ++lastId))) {
      content.writeTo(file::write);
      file.finish();
    }
    bytesWritten += size;
    return new Descriptor(Descriptors.DEDICATED, 0, size, lastId, "");
  }

  public long bytesWritten() {
    return bytesWritten;
  }

  /** Completes the open pack, if there is one. */
  public void finish() {
    if (pack != null) {
      try (WritableFile file = pack) {
        pack = null;
        file.finish();
      }
    }
  }

  /** Removes every sidecar, finished or not. */
  public void abort() {
    if (pack != null) {
      pack.close();
      pack = null;
    }
    if (lastId > 0) {
      for (; lastId > 0; lastId--) {
        store.delete(Descriptors.sidecarPath(dataFile, lastId));
      }
      store.delete(Descriptors.sidecarFolder(dataFile));
    }
  }
}
