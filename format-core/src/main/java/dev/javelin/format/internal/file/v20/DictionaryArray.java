package dev.javelin.format.internal.file.v20;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keys into the items of one page. Byte strings stay encoded in the output. */
final class DictionaryArray implements ArrayReader {
  /** Rows are sized by the longest item, unless that could be far off. */
  private static final int LONG_ITEM_BYTES = 1024;

  private static final int KEYS_AT_ONCE = 1 << 16;

  private final ArrayReader storedKeys;
  private final FixedColumn words;
  private final Supplier<Column> loadItems;
  private @Nullable Column items;
  private long longestItem;
  private int[] keys = {};

  /** A null row is a key to a null item. */
  DictionaryArray(ArrayReader storedKeys, int keyWidth, Supplier<Column> loadItems) {
    this.storedKeys = storedKeys;
    this.words = new FixedColumn(keyWidth);
    this.loadItems = loadItems;
  }

  @Override
  public void read(long first, int count, Column out) {
    Column dictionary = items();
    loadKeys(first, count);
    if (!(out instanceof BinaryColumn values)) {
      out.gather(dictionary, keys, 0, count);
      return;
    }
    int row = values.size();
    values.appendKeys((BinaryColumn) dictionary, keys, 0, count);
    for (int i = 0; i < count && dictionary.mayHaveNulls(); i++) {
      if (dictionary.isNull(keys[i])) {
        values.setNull(row + i);
      }
    }
  }

  @Override
  public void plan(long first, long count) {
    storedKeys.plan(first, count);
  }

  @Override
  public long byteSize(long first, long count) {
    Column dictionary = items();
    if (longestItem <= LONG_ITEM_BYTES) {
      return count * longestItem;
    }
    long total = 0;
    for (long done = 0; done < count; done += KEYS_AT_ONCE) {
      int step = (int) Math.min(KEYS_AT_ONCE, count - done);
      loadKeys(first + done, step);
      for (int i = 0; i < step; i++) {
        total += dictionary.byteSize(keys[i], 1);
      }
    }
    return total;
  }

  private Column items() {
    if (items == null) {
      items = loadItems.get();
      for (int i = 0; i < items.size(); i++) {
        longestItem = Math.max(longestItem, items.byteSize(i, 1));
      }
    }
    return items;
  }

  private void loadKeys(long first, int count) {
    words.clear();
    storedKeys.read(first, count, words);
    if (keys.length < count) {
      keys = new int[count];
    }
    int itemCount = items().size();
    for (int i = 0; i < count; i++) {
      long key = words.getUnsigned(i);
      if (key < 0 || key >= itemCount) {
        throw new CorruptDataException(
            "key " + key + " is outside a dictionary of " + itemCount + " items");
      }
      keys[i] = (int) key;
    }
  }
}
