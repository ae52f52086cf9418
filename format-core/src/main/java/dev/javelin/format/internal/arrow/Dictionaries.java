package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.vector.BaseIntVector;

/** Converts each dictionary of one input once, so that all its slices and batches share it. */
final class Dictionaries {
  private record Identity(long id, Kind target) {}

  private final Map<Identity, Column> converted = new HashMap<>();
  private final boolean mayChange;
  private long convertedBytes;

  /** A stream may replace a dictionary between batches, even in place: see {@code mayChange}. */
  Dictionaries(boolean mayChange) {
    this.mayChange = mayChange;
  }

  /** The values that {@code keys} refer to, as a column of {@code target} that never changes. */
  synchronized Column values(long id, VectorImporter source, BaseIntVector keys, Field target) {
    Identity identity = new Identity(id, target.kind());
    Column known = converted.get(identity);
    if (known != null && (!mayChange || stillServes(known, source, keys))) {
      return known;
    }
    Column values = Columns.create(target);
    source.append(0, source.vector.getValueCount(), values);
    converted.put(identity, values);
    convertedBytes += values.retainedBytes();
    return values;
  }

  /** The size of all that was converted since the last call. */
  synchronized long takeConvertedBytes() {
    long bytes = convertedBytes;
    convertedBytes = 0;
    return bytes;
  }

  /** Compares the entries in use or all of them, whichever are fewer: a tiny batch costs little. */
  private static boolean stillServes(Column known, VectorImporter source, BaseIntVector keys) {
    int size = known.size();
    if (size != source.vector.getValueCount()) {
      return false;
    }
    Column current = known.newEmpty();
    boolean byKey = keys.getValueCount() < size;
    for (int i = 0; i < Math.min(keys.getValueCount(), size); i++) {
      long entry = !byKey ? i : keys.isNull(i) ? -1 : keys.getValueAsLong(i);
      if (entry >= 0 && entry < size) {
        current.clear();
        source.append((int) entry, 1, current);
        if (!sameValue(known, (int) entry, current)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean sameValue(Column known, int row, Column single) {
    if (known.isNull(row) || single.isNull(0)) {
      return known.isNull(row) && single.isNull(0);
    }
    if (known instanceof FixedColumn fixed) {
      int width = fixed.width();
      byte[] value = ((FixedColumn) single).data();
      return Arrays.equals(fixed.data(), row * width, (row + 1) * width, value, 0, width);
    }
    BinaryColumn values = (BinaryColumn) known;
    BinaryColumn value = (BinaryColumn) single;
    int start = values.start(row);
    return Arrays.equals(
        values.bytes(), start, start + values.length(row), value.bytes(), 0, value.length(0));
  }
}
