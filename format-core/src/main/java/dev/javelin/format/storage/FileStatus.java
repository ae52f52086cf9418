package dev.javelin.format.storage;

import java.time.Instant;

/** What a store knows about one file. */
public final class FileStatus {
  private final String path;
  private final long size;
  private final Instant modified;

  public FileStatus(String path, long size, Instant modified) {
    this.path = path;
    this.size = size;
    this.modified = modified;
  }

  /** The path from the store's root. */
  public String path() {
    return path;
  }

  public long size() {
    return size;
  }

  public Instant modified() {
    return modified;
  }

  @Override
  public String toString() {
    return path + " (" + size + " bytes)";
  }
}
