package dev.javelin.format.internal.file;

import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import org.jspecify.annotations.Nullable;

/** Opens its file on first use, which a reader served by the cache may never reach. */
final class LazyFile implements ReadableFile {
  private final ObjectStore store;
  private final String path;
  private final long knownSize;
  private @Nullable ReadableFile file;
  private boolean closed;

  LazyFile(ObjectStore store, String path, long knownSize) {
    this.knownSize = knownSize;
    this.store = store;
    this.path = path;
  }

  @Override
  public long size() {
    return file().size();
  }

  @Override
  public void read(long position, byte[] target, int offset, int length) {
    file().read(position, target, offset, length);
  }

  @Override
  public synchronized void close() {
    if (file != null && !closed) {
      file.close();
    }
    closed = true;
  }

  private synchronized ReadableFile file() {
    if (closed) {
      throw new IllegalStateException(path + " is closed.");
    }
    if (file == null) {
      file = knownSize > 0 ? store.open(path, knownSize) : store.open(path);
    }
    return file;
  }
}
