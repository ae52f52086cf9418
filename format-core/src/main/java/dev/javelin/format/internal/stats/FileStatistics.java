package dev.javelin.format.internal.stats;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.util.LittleEndian;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data file's statistics, kept in a global buffer that the schema metadata names under {@link
 * #METADATA_KEY}. All integers are little-endian.
 *
 * <pre>
 * u32 rows in the file, u32 rows in a zone, u32 columns
 * for each column: u32 column index, u32 bytes of its zones
 * for each column, for each zone: u16 nulls, u8 length + minimum, u8 length + maximum
 * </pre>
 *
 * <p>A maximum of length 255 has no bytes and means unbounded. Columns are parsed only when asked
 * for.
 */
public final class FileStatistics {
  /** Its value is the buffer's index. A new layout would take a new key. */
  public static final String METADATA_KEY = "javelin:zones";

  static final int UNBOUNDED = 255;
  static final int HEADER_BYTES = 12;
  static final int DIRECTORY_ENTRY_BYTES = 8;

  private final byte[] bytes;
  private final int rowCount;
  private final String path;

  public FileStatistics(byte[] bytes, int rowCount, String path) {
    this.bytes = bytes;
    this.rowCount = rowCount;
    this.path = path;
  }

  /** A column's zones in row order; none if it has no statistics. */
  public List<Zone> zones(int columnIndex) {
    try {
      ByteBuffer in = LittleEndian.wrap(bytes, 0, bytes.length);
      int rows = in.getInt();
      int zoneRows = in.getInt();
      int columns = in.getInt();
      if (rows != rowCount || zoneRows <= 0) {
        throw damaged(null);
      }
      long start = HEADER_BYTES + (long) columns * DIRECTORY_ENTRY_BYTES;
      for (int i = 0; i < columns; i++) {
        if (in.getInt() == columnIndex) {
          return parse(in.position(Math.toIntExact(start)), zoneRows);
        }
        start += Integer.toUnsignedLong(in.getInt());
      }
      return List.of();
    } catch (BufferUnderflowException | IllegalArgumentException | ArithmeticException e) {
      throw damaged(e);
    }
  }

  private List<Zone> parse(ByteBuffer in, int zoneRows) {
    List<Zone> zones = new ArrayList<>();
    for (long first = 0; first < rowCount; first += zoneRows) {
      int nulls = Short.toUnsignedInt(in.getShort());
      byte[] min = new byte[Byte.toUnsignedInt(in.get())];
      in.get(min);
      int maxLength = Byte.toUnsignedInt(in.get());
      byte[] max = maxLength == UNBOUNDED ? null : new byte[maxLength];
      if (max != null) {
        in.get(max);
      }
      zones.add(new Zone((int) first, (int) Math.min(zoneRows, rowCount - first), nulls, min, max));
    }
    return zones;
  }

  private CorruptDataException damaged(@Nullable Throwable cause) {
    return new CorruptDataException("The statistics in " + path + " are damaged.", cause);
  }
}
