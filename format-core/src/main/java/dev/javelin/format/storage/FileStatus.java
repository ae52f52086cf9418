package dev.javelin.format.storage;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a store knows about one file. */
public final class FileStatus {
  private final String path;
  private final long size;
  private final Instant modified;
  private final @Nullable String revision;

  /** For stores to report a file by its path from their root, its bytes and its last write. */
  public FileStatus(String path, long size, Instant modified) {
    this(path, size, modified, null);
  }

  /** The same with a {@link #revision}, or null if the store has none. */
  public FileStatus(String path, long size, Instant modified, @Nullable String revision) {
    this.revision = revision;
    this.path = path;
    this.size = size;
    this.modified = modified;
  }

  /** The path from the store's root. */
  public String path() {
    return path;
  }

  /** The length in bytes. */
  public long size() {
    return size;
  }

  /** When the file was last written. Cleanup judges its age by this. */
  public Instant modified() {
    return modified;
  }

  /** Text such as an ETag, which differs whenever other bytes are stored under this path. */
  public Optional<String> revision() {
    return Optional.ofNullable(revision);
  }

  @Override
  public String toString() {
    return path + " (" + size + " bytes)";
  }
}
