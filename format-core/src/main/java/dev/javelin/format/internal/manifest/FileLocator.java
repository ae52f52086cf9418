package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalInt;

/**
 * Finds the files that a manifest names. It is small, so tasks carry it instead of the manifest.
 * Every method takes the store of the branch being read, {@link TableLog#store}.
 */
public final class FileLocator implements Serializable {
  private static final long serialVersionUID = 1L;

  /** For files that lie in the store itself, such as those just written. */
  public static final FileLocator LOCAL = new FileLocator(List.of(), List.of());

  private final List<BasePath> bases;
  private final List<String> blobRoots;

  FileLocator(List<BasePath> bases, List<String> blobRoots) {
    this.blobRoots = List.copyOf(blobRoots);
    this.bases = List.copyOf(bases);
  }

  /** The locations under which external blobs may be read. */
  public List<String> blobRoots() {
    return blobRoots;
  }

  /** A data file's size. The store is asked if the manifest lacks it, and a lost file has none. */
  public long sizeOf(ObjectStore store, DataFile file) {
    return file.sizeBytes() >= 0 ? file.sizeBytes() : dataFile(store, file).sizeOrZero();
  }

  /** The base path with this id. */
  public BasePath base(int id) {
    return bases.stream()
        .filter(base -> base.id() == id)
        .findFirst()
        .orElseThrow(
            () ->
                new CorruptDataException(
                    "A file lies in base path " + id + ", which the manifest does not list."));
  }

  /** A data file, or the file of an overlay. */
  public StoredFile dataFile(ObjectStore store, DataFile file) {
    return locate(store, file.baseId(), TableLayout.DATA, file.path());
  }

  /** The deletion file of a fragment. */
  public StoredFile deletionFile(ObjectStore store, int fragmentId, DeletionFile file) {
    return locate(store, file.baseId(), TableLayout.DELETIONS, file.name(fragmentId));
  }

  /** The folder that holds all files of an index segment. */
  public StoredFile indexFolder(ObjectStore store, IndexMetadata index) {
    return locate(store, index.baseId(), TableLayout.INDICES, index.uuid().toString());
  }

  /** One file of an index segment. */
  public StoredFile indexFile(ObjectStore store, IndexMetadata index, String name) {
    return locate(store, index.baseId(), TableLayout.INDICES, index.uuid() + "/" + confined(name));
  }

  /** A file named by its path from the table's folder. */
  StoredFile tableFile(ObjectStore store, String path) {
    return new StoredFile(store, confined(path));
  }

  private StoredFile locate(ObjectStore store, OptionalInt baseId, String folder, String path) {
    if (baseId.isEmpty()) {
      return new StoredFile(store, folder + "/" + confined(path));
    }
    BasePath base = base(baseId.getAsInt());
    return new StoredFile(
        store.at(base.location()), (base.isTableRoot() ? folder + "/" : "") + confined(path));
  }

  /** Refuses a stored path that could name a file outside the folder that it is relative to. */
  public static String confined(String path) {
    String slashed = "/" + path.replace('\\', '/') + "/";
    if (slashed.contains("//") || slashed.contains("/../") || slashed.contains("/./")) {
      throw new CorruptDataException(
          "The manifest names the file '" + path + "', which is not a path inside the table.");
    }
    return path;
  }
}
