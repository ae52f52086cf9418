package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.util.LittleEndian;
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

  private static final int MIN_BULK_VALUES = 64;

  private final WordDecoder keyWords;
  private final Dictionary dictionary;
  private final IntPredicate isNull;
  private byte[] raw = {};
  private int[] keys = {};
  private long emitted;
  private long[] entryWords = {};
  private long[] gathered = {};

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
    } else if (values instanceof FixedColumn fixed && hasEntryWords(fixed, count)) {
      emitWords(count, (FixedColumn) out);
    } else {
      out.gather(values, keys, 0, count);
    }
  }

  /** Copies entries of one or two longs into an array, once a reader has asked for as many. */
  private boolean hasEntryWords(FixedColumn entries, int count) {
    int width = entries.width();
    if (count < MIN_BULK_VALUES || (width != 8 && width != 16) || entries.mayHaveNulls()) {
      return false;
    }
    emitted += count;
    if (entryWords.length == 0 && emitted >= entries.size()) {
      entryWords = new long[entries.size() * (width / Long.BYTES)];
      LittleEndian.wrap(entries.data(), 0, entries.size() * width).asLongBuffer().get(entryWords);
    }
    return entryWords.length > 0;
  }

  /** Until the JIT has optimized a loop, a word costs many times as much in an array of bytes. */
  private void emitWords(int count, FixedColumn out) {
    int total = count * (out.width() / Long.BYTES);
    if (total > gathered.length) {
      gathered = new long[total];
    }
    long[] from = entryWords;
    long[] to = gathered;
    if (total == count) {
      for (int i = 0; i < count; i++) {
        to[i] = from[keys[i]];
      }
    } else {
      for (int i = 0; i < count; i++) {
        to[2 * i] = from[2 * keys[i]];
        to[2 * i + 1] = from[2 * keys[i] + 1];
      }
    }
    int position = out.extend(count);
    LittleEndian.wrap(out.data(), position, total * Long.BYTES).asLongBuffer().put(to, 0, total);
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
