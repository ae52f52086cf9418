package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.internal.util.Crc;
import dev.javelin.format.storage.ObjectStore;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads and writes deletion files, which list the offsets of a fragment's deleted rows.
 *
 * <p>A file is an Arrow array ({@link ArrowDeletions}) or a portable Roaring bitmap. Javelin writes
 * bitmaps, which are the smaller at any density, and ends them with a little-endian CRC32C and
 * "JVLNCRC1". Reference Lance stops reading where the bitmap ends.
 */
public final class Deletions {
  private static final int TRAILER_BYTES = Integer.BYTES + Long.BYTES;

  private Deletions() {}

  /** The deleted rows of a fragment, in a bitmap that the caller may change. */
  public static RoaringBitmap read(ObjectStore store, FileLocator locator, Fragment fragment) {
    DeletionFile deletions = fragment.deletionFile();
    if (deletions == null) {
      return new RoaringBitmap();
    }
    StoredFile file = locator.deletionFile(store, fragment.id(), deletions);
    String what = "deletion file " + file.location();
    RoaringBitmap rows = parse(file, deletions, deletions.deletedRows());
    if (rows.getLongCardinality() != deletions.deletedRows()
        || (!rows.isEmpty() && Integer.toUnsignedLong(rows.last()) >= fragment.physicalRows())) {
      throw new CorruptDataException(
          "The %s is damaged: it should list %s of the %s rows of fragment %s."
              .formatted(what, deletions.deletedRows(), fragment.physicalRows(), fragment.id()),
          null,
          file.location(),
          null);
    }
    return rows;
  }

  /** How many rows a file lists, where the manifest does not say. */
  static long count(StoredFile file, DeletionFile deletions) {
    return parse(file, deletions, ArrowDeletions.ANY_COUNT).getLongCardinality();
  }

  private static RoaringBitmap parse(StoredFile file, DeletionFile deletions, int expectedRows) {
    return deletions.isBitmap()
        ? parseBitmap(file.readAll(), file.location())
        : ArrowDeletions.parse(file.readAll(), expectedRows, file.location());
  }

  private static RoaringBitmap parseBitmap(byte[] bytes, String location) {
    String what = "deletion file " + location;
    ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int end = bytes.length - TRAILER_BYTES;
    if (end >= 0 && file.getLong(end + Integer.BYTES) == Checksums.MARK) {
      if (file.getInt(end) != Crc.of(bytes, 0, end)) {
        throw new CorruptDataException(
            "The " + what + " is damaged: its checksum does not match.", null, location, null);
      }
      file.limit(end);
    }
    try {
      return Bitmaps.parse(file, what);
    } catch (CorruptDataException e) {
      throw new CorruptDataException(
          "The " + what + " is not a Roaring bitmap.", e, location, null);
    }
  }

  /**
   * Writes a new deletion file.
   *
   * @param rows all deleted rows of the fragment, those of earlier versions included
   */
  public static DeletionFile write(
      ObjectStore store, int fragmentId, long readVersion, RoaringBitmap rows) {
    UUID random = UUID.randomUUID();
    DeletionFile file =
        new DeletionFile(
            TableProto.DeletionFile.newBuilder()
                .setKind(TableProto.DeletionFile.Kind.BITMAP)
                .setReadVersion(readVersion)
                .setId(random.getMostSignificantBits() ^ random.getLeastSignificantBits())
                .setDeletedRows(rows.getLongCardinality())
                .build());
    byte[] bitmap = Bitmaps.toBytes(rows);
    ByteBuffer bytes =
        ByteBuffer.allocate(bitmap.length + TRAILER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.put(bitmap).putInt(Crc.of(bitmap, 0, bitmap.length)).putLong(Checksums.MARK);
    store.put(TableLayout.DELETIONS + "/" + file.name(fragmentId), bytes.array());
    return file;
  }
}
