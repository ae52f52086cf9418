package dev.javelin.format.storage;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The files under one root folder. Paths are relative to the root, separated by {@code /}, and are
 * plain text: nothing is URL-encoded. Implementations are thread-safe, and report failures as
 * {@link dev.javelin.format.error.StorageException} or {@link
 * dev.javelin.format.error.MissingFileException}.
 *
 * <p>You may implement this, {@link ReadableFile} and {@link WritableFile}: later releases add only
 * default methods.
 */
public interface ObjectStore {
  /** The root as an absolute path or URI, with no trailing slash and no credentials. */
  String location();

  /**
   * The root in a form that differs for the same location on another server, such as a bucket of
   * one name behind two endpoints. Caches are keyed by it. A folder's starts with its parent's.
   */
  default String identity() {
    return location();
  }

  /** A store of the same kind and settings, rooted at an absolute path or URI. */
  ObjectStore at(String location);

  /** Opens a file for ranged reads. A missing file may be reported only by the first read. */
  ReadableFile open(String path);

  /** The same for a file whose size the caller knows, so that the store need not ask for it. */
  default ReadableFile open(String path, long size) {
    return open(path);
  }

  /** A file's status, or nothing if no file is there. */
  Optional<FileStatus> stat(String path);

  /** Starts a file under a name that no one else writes. */
  WritableFile create(String path);

  /**
   * Writes a whole file, replacing any that is there. It need not be atomic: until it returns, a
   * reader may find the file empty or partial.
   */
  void put(String path, byte[] content);

  /**
   * Writes a whole file unless one is there. Of racing callers exactly one gets {@code true}, and
   * no reader sees part of a file. After an exception the file may or may not exist.
   */
  boolean putIfAbsent(String path, byte[] content);

  /** Every file at any depth under a folder ({@code ""} is the root), in no order. */
  List<FileStatus> list(String folder);

  /** The names directly inside a folder, in no order. Those of folders end with {@code /}. */
  List<String> children(String folder);

  /** The {@code count} files directly inside a folder whose names sort first, in that order. */
  default List<FileStatus> listFirst(String folder, int count) {
    return list(folder).stream()
        .filter(file -> file.path().indexOf('/', folder.length() + 1) < 0)
        .sorted(Comparator.comparing(FileStatus::path))
        .limit(count)
        .toList();
  }

  /**
   * Whether {@link #listFirst} is the way to find the latest version, as on S3, GCS, Azure and
   * HDFS. Commits then leave no version hint, which reference Lance reads only on other stores.
   */
  default boolean listsInOrder() {
    return false;
  }

  /** Removes a file or an empty folder. It is no error if nothing is there. */
  void delete(String path);

  /** Reads a whole small file. */
  default byte[] read(String path) {
    try (ReadableFile file = open(path)) {
      return file.read(0, Math.toIntExact(file.size()));
    }
  }

  /** Whether each request waits on a network, so that fewer, larger and earlier reads pay off. */
  default boolean isRemote() {
    return true;
  }
}
