package dev.javelin.format.internal.blob;

import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.file.write.FileWriter;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/**
 * The checksums of a data file's sidecars. They lie in the data file, under its own checksums, so a
 * sidecar holds nothing but blobs. All numbers are little-endian.
 *
 * <pre>
 * for each sidecar, among the pages:   u32 CRC32C of each 16 KiB block (the last may be short)
 * a global buffer, by id from 1:       u64 position of those checksums, u64 size of the sidecar
 * </pre>
 */
final class SidecarChecksums {
  static final int BLOCK_BYTES = 16 << 10;

  /** Its value in the file's schema metadata is the index of the global buffer. */
  private static final String METADATA_KEY = "javelin:sidecars";

  private static final int ENTRY_BYTES = 2 * Long.BYTES;

  private final byte[] entries;

  private SidecarChecksums(byte[] entries) {
    this.entries = entries;
  }

  /** Empty unless the data file is itself being verified, which proves that we wrote it. */
  static SidecarChecksums of(FileReader dataFile) {
    return dataFile.cached(
        METADATA_KEY,
        SidecarChecksums.class,
        () -> {
          String index = dataFile.isVerified() ? dataFile.metadata().get(METADATA_KEY) : null;
          boolean found = index != null && index.matches("\\d{1,9}");
          return new SidecarChecksums(
              found ? dataFile.globalBuffer(Integer.parseInt(index)) : new byte[0]);
        },
        checksums -> checksums.entries.length);
  }

  /** The sidecars with ids from 1 to this have checksums. */
  int count() {
    return entries.length / ENTRY_BYTES;
  }

  long tablePosition(int id) {
    return LittleEndian.getLong(entries, (id - 1) * ENTRY_BYTES);
  }

  long size(int id) {
    return LittleEndian.getLong(entries, (id - 1) * ENTRY_BYTES + Long.BYTES);
  }

  /** Collects the checksums of a data file that is being written. */
  static final class Writer {
    private final FileWriter dataFile;
    private byte[] entries = {};
    private int count;

    Writer(FileWriter dataFile) {
      this.dataFile = dataFile;
    }

    /** Records a finished sidecar. They may come in any order. */
    void add(int id, long size, byte[] table) {
      count = Math.max(count, id);
      if (entries.length < count * ENTRY_BYTES) {
        entries = Arrays.copyOf(entries, 2 * count * ENTRY_BYTES);
      }
      LittleEndian.putLong(entries, (id - 1) * ENTRY_BYTES, dataFile.bytesWritten());
      LittleEndian.putLong(entries, (id - 1) * ENTRY_BYTES + Long.BYTES, size);
      dataFile.writeOutOfLine(table, 0, table.length);
    }

    void finish() {
      if (count > 0) {
        int index = dataFile.addGlobalBuffer(Arrays.copyOf(entries, count * ENTRY_BYTES));
        dataFile.putMetadata(METADATA_KEY, Integer.toString(index));
      }
    }
  }
}
