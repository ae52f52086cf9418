package dev.javelin.format.internal.blob;

import dev.javelin.format.internal.blob.Descriptors.Descriptor;
import dev.javelin.format.internal.file.BlockChecksums;
import dev.javelin.format.internal.file.write.FileWriter;
import dev.javelin.format.internal.manifest.TableLayout;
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
  private final SidecarChecksums.Writer checksums;
  private int lastId;
  private long bytesWritten;
  private @Nullable Output pack;

  /** Takes the path and the writer of the data file, which gets the sidecars' checksums. */
  Sidecars(ObjectStore store, String dataFile, FileWriter writer) {
    this.store = store;
    this.dataFile = dataFile;
    checksums = new SidecarChecksums.Writer(writer);
  }

  Descriptor addPacked(long size, long maxPackBytes, Content content) {
    if (pack == null || pack.size() + size > maxPackBytes) {
      finishPack();
      pack = new Output(++lastId);
    }
    long position = pack.size();
    content.writeTo(pack);
    return new Descriptor(Descriptors.PACKED, position, size, pack.id, "");
  }

  Descriptor addDedicated(long size, Content content) {
    try (Output file = new Output(++lastId)) {
      content.writeTo(file);
      file.finish();
    }
    return new Descriptor(Descriptors.DEDICATED, 0, size, lastId, "");
  }

  public long bytesWritten() {
    return bytesWritten;
  }

  /** Completes the last sidecar, and the data file's record of them all. */
  public void finish() {
    finishPack();
    checksums.finish();
  }

  private void finishPack() {
    if (pack != null) {
      try (Output file = pack) {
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
      store.delete(TableLayout.sidecarFolder(dataFile));
    }
  }

  private final class Output implements Sink, AutoCloseable {
    private final int id;
    private final WritableFile file;
    private final BlockChecksums blocks = new BlockChecksums(SidecarChecksums.BLOCK_BYTES);

    Output(int id) {
      this.id = id;
      file = store.create(Descriptors.sidecarPath(dataFile, id));
    }

    long size() {
      return blocks.covered();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      file.write(bytes, offset, length);
      blocks.update(bytes, offset, length);
      bytesWritten += length;
    }

    void finish() {
      file.finish();
      checksums.add(id, size(), blocks.finish(0));
    }

    @Override
    public void close() {
      file.close();
    }
  }
}
