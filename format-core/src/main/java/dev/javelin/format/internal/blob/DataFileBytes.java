package dev.javelin.format.internal.blob;

import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.storage.ReadableFile;

/** A data file as plain bytes, read through its checksums. */
record DataFileBytes(FileReader file, Runnable onClose) implements ReadableFile {
  @Override
  public long size() {
    return file.size();
  }

  @Override
  public void read(long position, byte[] target, int offset, int length) {
    file.read(position, target, offset, length);
  }

  @Override
  public void close() {
    onClose.run();
  }
}
