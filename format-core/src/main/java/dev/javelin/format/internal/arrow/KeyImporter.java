package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Imports a dictionary's keys. Strings and binaries stay encoded; other values are looked up. */
final class KeyImporter extends VectorImporter {
  private final Column values;
  private final VectorImporter rawKeys;
  private final FixedColumn raw;
  private final boolean signed;

  KeyImporter(FieldVector keys, Place place, Column values) {
    super(keys, place);
    this.values = values;
    rawKeys = ScalarImporters.of(keys, place);
    raw = new FixedColumn(((BaseFixedWidthVector) keys).getTypeWidth());
    signed = ((ArrowType.Int) keys.getField().getType()).getIsSigned();
  }

  @Override
  long byteSize(int from, int count) {
    return (long) count * (values instanceof FixedColumn fixed ? fixed.width() : Integer.BYTES);
  }

  @Override
  void appendValues(int from, int count, Column into) {
    int[] keys = keys(from, count);
    int first = into.size();
    if (values.size() == 0) {
      into.appendNulls(count);
    } else if (into instanceof BinaryColumn column) {
      column.appendKeys((BinaryColumn) values, keys, 0, count);
      for (int i = 0; values.mayHaveNulls() && i < count; i++) {
        if (values.isNull(keys[i])) {
          column.setNull(first + i);
        }
      }
    } else {
      into.gather(values, keys, 0, count);
    }
  }

  /** The keys of some rows, with 0 in place of one that is out of range beneath a null. */
  private int[] keys(int from, int count) {
    raw.clear();
    rawKeys.appendValues(from, count, raw);
    int[] keys = new int[count];
    for (int i = 0; i < count; i++) {
      long key = signed ? raw.getSigned(i) : raw.getUnsigned(i);
      if (key >= 0 && key < values.size()) {
        keys[i] = (int) key;
      } else if (!isVoid(from + i)) {
        throw invalid(
            "has the key %d, and its dictionary has %d values".formatted(key, values.size()));
      }
    }
    return keys;
  }
}
