package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import java.util.function.IntPredicate;

/** Keys into a page's dictionary. Strings reach their column still encoded. */
public final class DictionaryValues implements ValueDecoder {
  /**
   * A decoded dictionary, which nobody changes.
   *
   * @param widest the decoded size of its largest value
   */
  public record Dictionary(Column values, long widest) {
    /** Measures {@code values}. */
    public static Dictionary of(Column values) {
      long widest = values.size() == 0 ? 0 : values.byteSize(0, 1);
      if (values instanceof BinaryColumn strings) {
        for (int row = 1; row < strings.size(); row++) {
          widest = Math.max(widest, (long) Integer.BYTES + strings.length(row));
        }
      }
      return new Dictionary(values, widest);
    }
  }

  private final WordDecoder keyWords;
  private final Dictionary dictionary;
  private final IntPredicate isNull;
  private byte[] raw = {};
  private int[] keys = {};

  /** {@code isNull} tells of an item of the loaded chunk, whose key then need not be valid. */
  public DictionaryValues(WordDecoder keyWords, Dictionary dictionary, IntPredicate isNull) {
    if (Integer.bitCount(keyWords.width()) != 1 || keyWords.width() > Long.BYTES) {
      throw new CorruptDataException("dictionary keys are " + keyWords.width() + " bytes wide");
    }
    this.keyWords = keyWords;
    this.dictionary = dictionary;
    this.isNull = isNull;
  }

  @Override
  public int bufferCount() {
    return keyWords.bufferCount();
  }

  @Override
  public void load(Slice[] buffers, int count) {
    keyWords.load(buffers, 0, count);
  }

  @Override
  public void append(int from, int count, Column out) {
    decodeKeys(from, count);
    emit(count, out);
  }

  @Override
  public void gather(int[] items, int count, Column out) {
    int first = items[0];
    int span = items[count - 1] - first + 1;
    if (count * FixedValues.SPARSE < span) {
      for (int i = 0; i < count; i++) {
        append(items[i], 1, out);
      }
      return;
    }
    decodeKeys(first, span);
    for (int i = 0; i < count; i++) {
      keys[i] = keys[items[i] - first];
    }
    emit(count, out);
  }

  @Override
  public long maxBytes(long storedBytes, long count) {
    return Math.min(UNBOUNDED, count * dictionary.widest());
  }

  @Override
  public long bytes(int from, int count) {
    if (!(dictionary.values() instanceof BinaryColumn strings) || strings.size() == 0) {
      return maxBytes(0, count);
    }
    decodeKeys(from, count);
    long total = (long) Integer.BYTES * count;
    for (int i = 0; i < count; i++) {
      total += strings.length(keys[i]);
    }
    return total;
  }

  private void emit(int count, Column out) {
    Column values = dictionary.values();
    if (values.size() == 0) {
      out.appendBlanks(count);
    } else if (values instanceof BinaryColumn strings) {
      ((BinaryColumn) out).appendKeys(strings, keys, 0, count);
    } else {
      out.gather(values, keys, 0, count);
    }
  }

  private void decodeKeys(int from, int count) {
    if (count > keys.length) {
      keys = new int[count];
      raw = new byte[count * keyWords.width()];
    }
    keyWords.copy(from, count, raw, 0);
    Words.widen(raw, keyWords.width(), count, keys);
    int last = dictionary.values().size() - 1;
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= keys[i] | (last - keys[i]);
    }
    for (int i = 0; signs < 0 && i < count; i++) {
      if (keys[i] < 0 || keys[i] > last) {
        if (!isNull.test(from + i)) {
          throw new CorruptDataException("a key lies outside its dictionary");
        }
        keys[i] = 0;
      }
    }
  }
}
