package dev.javelin.format.internal.blob;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import java.util.ArrayList;
import java.util.List;

/** Reads a table's own blobs in bounded pieces, only to learn that they can be read. */
public final class StoredBlobs {
  private static final int STEP_BYTES = 4 << 20;

  /** A sidecar as its data file describes it. */
  public record Sidecar(StoredFile file, int id, long size) {}

  private StoredBlobs() {}

  /** The sidecars of which an open data file has checksums. */
  public static List<Sidecar> sidecars(StoredFile where, FileReader dataFile) {
    SidecarChecksums checksums = SidecarChecksums.of(dataFile);
    List<Sidecar> sidecars = new ArrayList<>();
    for (int id = 1; id <= checksums.count(); id++) {
      StoredFile file = new StoredFile(where.store(), Descriptors.sidecarPath(where.path(), id));
      sidecars.add(new Sidecar(file, id, checksums.size(id)));
    }
    return sidecars;
  }

  /** Reads one of {@link #sidecars} through its checksums. */
  public static void verify(StoredFile where, FileReader dataFile, Sidecar sidecar) {
    BlobRange all = BlobRange.sidecar(where.store(), where.path(), sidecar.id(), 0, sidecar.size());
    readAll(CheckedSidecar.open(all, dataFile, () -> {}));
  }

  /** Reads what a batch's {@link BlobReferences} leave unread, except for external blobs. */
  public static void readAll(Batch references, ObjectStore table, ReadSettings settings) {
    BlobColumns.Measure reading =
        (blob, in, row) -> {
          byte tag = BlobReferences.tag((BinaryColumn) in, row);
          if (tag == BlobReferences.DATA_FILE || tag == BlobReferences.SIDECAR) {
            readAll(BlobReferences.range((BinaryColumn) in, row, table).open(settings));
          }
          return 0;
        };
    for (int i = 0; i < references.schema().fields().size(); i++) {
      Field field = references.schema().field(i);
      int rows = Blobs.contains(field) ? references.rowCount() : 0;
      for (int row = 0; row < rows; row++) {
        BlobColumns.sum(field, references.column(i), row, reading);
      }
    }
  }

  private static void readAll(ReadableFile file) {
    try (file) {
      long size = file.size();
      byte[] buffer = new byte[(int) Math.min(STEP_BYTES, size)];
      for (long done = 0; done < size; done += buffer.length) {
        file.read(done, buffer, 0, (int) Math.min(buffer.length, size - done));
      }
    }
  }
}
