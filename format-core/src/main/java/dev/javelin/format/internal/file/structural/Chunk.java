package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.encoding.Decoders;
import dev.javelin.format.internal.encoding.Slice;
import dev.javelin.format.internal.encoding.ValueDecoder;
import dev.javelin.format.internal.encoding.WordDecoder;
import dev.javelin.format.internal.proto.StructuralProto.MiniBlockLayout;
import dev.javelin.format.internal.util.LittleEndian;
import org.jspecify.annotations.Nullable;

/**
 * The chunk that a mini-block page is reading.
 *
 * <p>Its header has, in 16 bits each, the number of levels and the sizes of the repetition and
 * definition buffers that the page uses; then the size of each value buffer, in 32 bits if the page
 * has large chunks. The header and each buffer are padded to 8 bytes.
 */
final class Chunk {
  /** Picking fewer than one level in this many is cheaper one by one. */
  private static final int SPARSE = 32;

  final Slice[] valueBuffers;

  private final Levels levels = new Levels();
  private final Nesting nesting;
  private final @Nullable WordDecoder repDecoder;
  private final @Nullable WordDecoder defDecoder;
  private final Slice[] levelBuffers = Slice.array(2);
  private final int sizeBytes;
  private int levelCount;
  private boolean decoded;

  /** With lists: by row that starts here, with one more entry, its first level and value. */
  private int[] rowLevels = {};

  private int[] rowValues = {};

  Chunk(Decoders decoders, MiniBlockLayout layout, Nesting nesting, ValueDecoder values) {
    this.nesting = nesting;
    repDecoder =
        layout.hasRepCompression() ? decoders.integers(layout.getRepCompression(), 2) : null;
    defDecoder =
        layout.hasDefCompression() ? decoders.integers(layout.getDefCompression(), 2) : null;
    sizeBytes = layout.getHasLargeChunk() ? Integer.BYTES : Short.BYTES;
    if (layout.getNumBuffers() != values.bufferCount()
        || layout.hasRepCompression() != (nesting.maxRep > 0)) {
      throw new CorruptDataException("a page's buffers do not match its encoding");
    }
    valueBuffers = Slice.array(values.bufferCount());
  }

  boolean hasLevels() {
    return repDecoder != null || defDecoder != null;
  }

  /** All of the chunk's levels. */
  Levels levels() {
    if (!decoded) {
      levels.reserve(levelCount);
      if (defDecoder != null) {
        defDecoder.copy(0, levelCount, levels.def, 0);
      }
      if (repDecoder != null) {
        repDecoder.copy(0, levelCount, levels.rep, 0);
      }
      decoded = true;
    }
    return levels;
  }

  /** Copies the definition levels of some values of a chunk without lists. */
  void pickLevels(int[] values, int count, Levels out) {
    out.reserve(count);
    for (int i = 0; i < count; i++) {
      if (defDecoder != null && !decoded && count * SPARSE < levelCount) {
        defDecoder.copy(values[i], 1, out.def, i * Short.BYTES);
      } else {
        out.set(i, 0, levels().def(values[i]));
      }
    }
  }

  /** The first level of the nth row that starts here; past the last row, the end. */
  int rowLevel(int row) {
    return rowLevels[row];
  }

  int rowValue(int row) {
    return rowValues[row];
  }

  /** Finds the buffers of the chunk in {@code array[start, start + size)}. */
  void split(byte[] array, int start, int size) {
    int levelKinds = (repDecoder == null ? 0 : 1) + (defDecoder == null ? 0 : 1);
    int sizeAt = start + Short.BYTES;
    long next = padded(Short.BYTES * (1L + levelKinds) + (long) sizeBytes * valueBuffers.length);
    for (int i = 0; i < levelKinds + valueBuffers.length; i++) {
      int width = i < levelKinds ? Short.BYTES : sizeBytes;
      long length = next > size ? 0 : LittleEndian.getUnsigned(array, sizeAt, width);
      if (next + length > size) {
        throw new CorruptDataException("a chunk's buffers overrun it");
      }
      Slice buffer = i < levelKinds ? levelBuffers[i] : valueBuffers[i - levelKinds];
      buffer.set(array, start + (int) next, (int) length);
      sizeAt += width;
      next = padded(next + length);
    }
    levelCount = LittleEndian.getShort(array, start) & 0xffff;
  }

  /** Binds the levels of the chunk last split, in which {@code rows} rows start. */
  void loadLevels(int values, int rows) {
    if (!hasLevels()) {
      return;
    }
    levelCount = repDecoder == null ? values : levelCount;
    decoded = false;
    if (defDecoder != null) {
      defDecoder.load(levelBuffers, repDecoder == null ? 0 : 1, levelCount);
    }
    if (repDecoder != null) {
      repDecoder.load(levelBuffers, 0, levelCount);
      findRows(levels(), values, rows);
    }
  }

  /** Whether a value of this chunk is null. Slow with lists, and rarely needed. */
  boolean isNull(int value) {
    if (repDecoder == null) {
      return defDecoder != null && levels().def(value) != 0;
    }
    int seen = 0;
    for (int level = 0; level < levelCount; level++) {
      if (levels.def(level) <= nesting.maxVisibleDef && seen++ == value) {
        return levels.def(level) != 0;
      }
    }
    return false;
  }

  private void findRows(Levels all, int values, int rows) {
    if (rowLevels.length <= levelCount) {
      rowLevels = new int[levelCount + 1];
      rowValues = new int[levelCount + 1];
    }
    int row = 0;
    int value = 0;
    all.longLists = levelCount >= (rows + 1L) * Levels.LONG_LIST;
    int level = 0;
    while (level < levelCount) {
      rowLevels[row] = level;
      rowValues[row] = value;
      row += all.rep(level) == nesting.maxRep ? 1 : 0;
      value += all.def(level) <= nesting.maxVisibleDef ? 1 : 0;
      int next = all.next(level, levelCount);
      value += next - level - 1;
      level = next;
    }
    if (row != rows || value != values) {
      throw new CorruptDataException("a chunk's levels do not match its rows and values");
    }
    rowLevels[row] = levelCount;
    rowValues[row] = value;
  }

  private static long padded(long size) {
    return (size + 7) & -8;
  }
}
