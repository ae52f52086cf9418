package dev.javelin.format.internal.blob;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.blob.Descriptors.Descriptor;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;

/** The files that the descriptors of one open data file point into. */
public final class BlobFiles {
  private final ObjectStore store;
  private final String path;
  private final FileReader file;
  private final FileLocator locator;

  /** Takes where the data file is, its open reader, and the locator of its manifest. */
  public BlobFiles(StoredFile where, FileReader file, FileLocator locator) {
    this.store = where.store();
    this.path = where.path();
    this.file = file;
    this.locator = locator;
  }

  boolean isRemote() {
    return store.isRemote();
  }

  FileReader dataFile() {
    return file;
  }

  BlobRange locate(Descriptor blob) {
    return switch (blob.kind()) {
      case Descriptors.INLINE -> BlobRange.inline(store, path, blob.position(), blob.size());
      case Descriptors.PACKED -> sidecar(blob, blob.position());
      case Descriptors.DEDICATED -> sidecar(blob, 0);
      case Descriptors.EXTERNAL -> ExternalBlobs.locate(blob, store, locator);
      default ->
          throw new UnsupportedFeatureException(
              ("%s holds a blob of storage kind %d, which Javelin does not know. Upgrade Javelin,"
                      + " or select the other columns.")
                  .formatted(path, blob.kind()));
    };
  }

  /** Opens the file of a range that {@link #locate} gave. */
  ReadableFile open(BlobRange range) {
    return range.dataFile() == null
        ? range.store().open(range.path())
        : range.openFile(file, () -> {});
  }

  private BlobRange sidecar(Descriptor blob, long position) {
    return BlobRange.sidecar(store, path, blob.id(), position, blob.size());
  }
}
