package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Fills one Arrow dictionary, and finds the keys of a batch in it. */
final class DictionaryExporter {
  private final FieldVector values;
  private final FixedColumn keys;
  private final long capacity;
  private @Nullable Column loaded;

  DictionaryExporter(Dictionary dictionary) {
    ArrowType.Int keyType = dictionary.getEncoding().getIndexType();
    values = ArrowTypes.storage(dictionary.getVector());
    keys = new FixedColumn(keyType.getBitWidth() / Byte.SIZE);
    capacity =
        1L << Math.min(Integer.SIZE, keyType.getBitWidth() - (keyType.getIsSigned() ? 1 : 0));
  }

  /** The keys of the rows last exported. */
  FixedColumn keys() {
    return keys;
  }

  /** False if the rows have more distinct values than there are keys. */
  boolean export(Column column, int from, int count) {
    keys.clear();
    BinaryColumn stored = column instanceof BinaryColumn binary ? binary.dictionary() : null;
    if (stored == null || stored.size() > capacity) {
      return exportDistinct(column, from, count);
    }
    int[] storedKeys = ((BinaryColumn) column).keys();
    for (int row = from; row < from + count; row++) {
      keys.appendLong(storedKeys[row]);
    }
    load(stored);
    return true;
  }

  private boolean exportDistinct(Column column, int from, int count) {
    Map<ByteBuffer, Integer> known = new HashMap<>();
    Column distinct = column.newEmpty();
    for (int row = from; row < from + count; row++) {
      if (column.isNull(row)) {
        keys.appendLong(0);
        continue;
      }
      ByteBuffer value = bytesOf(column, row);
      Integer key = known.get(value);
      if (key == null) {
        if (known.size() == capacity) {
          return false;
        }
        key = known.size();
        known.put(value, key);
        distinct.append(column, row, 1);
      }
      keys.appendLong(key);
    }
    load(distinct);
    return true;
  }

  private void load(Column dictionary) {
    // A consumer may have taken the buffers of a dictionary that has not changed.
    if (dictionary == loaded && values.getValueCount() == dictionary.size()) {
      return;
    }
    try (VectorLoad load = new VectorLoad(values, dictionary.size())) {
      load.addAllValid();
      load.addValues(dictionary, 0);
      load.finish();
    }
    values.setValueCount(dictionary.size());
    loaded = dictionary;
  }

  private static ByteBuffer bytesOf(Column column, int row) {
    if (column instanceof BinaryColumn binary) {
      return ByteBuffer.wrap(binary.bytes(), binary.start(row), binary.length(row));
    }
    FixedColumn fixed = (FixedColumn) column;
    return ByteBuffer.wrap(fixed.data(), row * fixed.width(), fixed.width());
  }
}
