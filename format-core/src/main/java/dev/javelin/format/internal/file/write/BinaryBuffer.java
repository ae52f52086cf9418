package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Buffers strings or binaries: plainly at first, and as keys into a dictionary of its own once
 * values are seen to repeat. A dictionary field holds keys from the start. Either way each distinct
 * value is then held, and charged, once.
 */
final class BinaryBuffer extends RowBuffer {
  static final int KEY_COST = Integer.BYTES + SLOT_COST;

  /** A dictionary entry's offset and its part of the hash table. */
  private static final int ENTRY_COST = 40;

  /** The latest rows are one in this many. */
  private static final int LATEST = 16;

  /**
   * A larger array of plain values is not kept beside the dictionary that replaces it, if large
   * too.
   */
  private static final int MAX_IDLE_BYTES = 4 << 20;

  private static final int[] NO_KEYS = {};

  private final BinaryColumn column = new BinaryColumn();
  private final EncodingHints hints;
  private final boolean dictionaryField;
  private final boolean discover;
  private final int offsetCost;

  /** Whether rows stay plain here, and the encoder gives a page of few values a dictionary. */
  private final boolean pagesFindDictionaries;

  private @Nullable FewStrings fewStrings;

  private @Nullable ValueDictionary dictionary;
  private int[] keys = NO_KEYS;

  /** The bytes that the encoded rows would take if they were plain. */
  private long plainBytes;

  /** The last dictionary that rows came with, and our key plus one for each of its entries. */
  private WeakReference<@Nullable BinaryColumn> given = new WeakReference<>(null);

  private int[] givenKeys = NO_KEYS;
  private long largestGivenBytes;

  BinaryBuffer(Field field, String name, EncodingHints hints, boolean discover, boolean packed) {
    super(field, name);
    this.hints = hints;
    this.discover = discover && !packed && hints.allowsDictionary();
    pagesFindDictionaries = !discover && hints.allowsDictionary() && field.kind() == Kind.STRING;
    dictionaryField = field.type().dictionaryKey() != null;
    offsetCost = OFFSET_COST + (field.kind().isLarge() ? Integer.BYTES : 0);
    dictionary = dictionaryField ? new ValueDictionary() : null;
  }

  @Override
  Column column() {
    return column;
  }

  @Override
  long cost(Column source, int from, int count) {
    long bytes = source.byteSize(from, count) - (long) Integer.BYTES * count;
    return bytes + (long) count * (dictionary == null ? offsetCost : KEY_COST + ENTRY_COST);
  }

  @Override
  void append(Column source, int from, int count) {
    checkNulls(source, from, count);
    BinaryColumn values = (BinaryColumn) source;
    if (dictionary != null) {
      appendKeys(dictionary, values, from, count);
    } else if (hasBytesBeneathNulls(values, from, count)) {
      appendByRuns(values, from, count, (start, rows) -> appendPlain(values, start, rows));
    } else {
      appendPlain(values, from, count);
    }
  }

  private static boolean hasBytesBeneathNulls(BinaryColumn values, int from, int count) {
    for (int row = from; values.mayHaveNulls() && row < from + count; row++) {
      if (values.isNull(row) && values.length(row) > 0) {
        return true;
      }
    }
    return false;
  }

  private void appendPlain(BinaryColumn values, int from, int count) {
    column.append(values, from, count);
    column.flatten();
  }

  private void appendKeys(ValueDictionary target, BinaryColumn values, int from, int count) {
    if (keys.length < count) {
      keys = new int[count];
    }
    BinaryColumn sourceDictionary = values.dictionary();
    if (sourceDictionary == null) {
      plainBytes += target.encode(values, from, count, keys);
    } else {
      translateKeys(target, sourceDictionary, values, from, count);
    }
    int first = column.size();
    column.appendKeys(target.valuesOrBlank(), keys, 0, count);
    for (int i = 0; values.mayHaveNulls() && i < count; i++) {
      if (values.isNull(from + i)) {
        column.setNull(first + i);
      }
    }
  }

  private void translateKeys(
      ValueDictionary target, BinaryColumn entries, BinaryColumn values, int from, int count) {
    if (given.get() != entries) {
      given = new WeakReference<>(entries);
      givenKeys = new int[entries.size()];
      largestGivenBytes = Math.max(largestGivenBytes, storedBytes(entries));
    }
    int[] sourceKeys = values.keys();
    for (int i = 0; i < count; i++) {
      if (values.isNull(from + i)) {
        keys[i] = 0;
        continue;
      }
      int entry = sourceKeys[from + i];
      if (givenKeys[entry] == 0) {
        givenKeys[entry] =
            1 + target.keyOf(entries.bytes(), entries.start(entry), entries.length(entry));
      }
      keys[i] = givenKeys[entry] - 1;
      plainBytes += entries.length(entry);
    }
  }

  private static long storedBytes(BinaryColumn entries) {
    return entries.byteSize(0, entries.size()) + (long) Integer.BYTES * entries.size();
  }

  @Override
  void appendNulls(int count) {
    if (dictionary != null && column.size() == 0) {
      column.appendKeys(dictionary.valuesOrBlank(), new int[1], 0, 1);
      column.setNull(0);
      column.appendNulls(count - 1);
    } else {
      column.appendNulls(count);
    }
  }

  @Override
  void addTo(Usage usage, long inherited) {
    long rows = column.size();
    if (dictionary == null) {
      long cost = inherited + rows * offsetCost + column.offsets()[column.size()];
      long pageCost = cost;
      if (fewStrings != null) {
        fewStrings.follow(column);
        int few = fewStrings.rows();
        pageCost =
            Math.max(fewStrings.pageCost(), cost - (long) few * offsetCost - column.offsets()[few]);
      }
      usage.addLeaf(cost, pageCost);
      return;
    }
    long entriesCost = entriesCost(dictionary);
    long keysCost = inherited + rows * KEY_COST;
    long pageCost = dictionary.bytes() > keysCost / LeafPages.KEYS_TO_DICTIONARY ? 0 : keysCost;
    if (dictionaryField) {
      // The hash table is ours to pay for, but in proportion to a dictionary the caller holds.
      long bytes = storedBytes(dictionary.values());
      double share = Math.min(1, (double) largestGivenBytes / Math.max(1, bytes));
      usage.givenDictionaries += (long) (entriesCost * share);
      usage.givenDictionaryBytes += Math.min(bytes, largestGivenBytes);
      usage.largestGivenDictionary = Math.max(usage.largestGivenDictionary, largestGivenBytes);
    } else if (hints.keepsDictionary(dictionary.size(), dictionary.bytes(), rows, plainBytes)) {
      pageCost = Math.max(pageCost, dictionary.bytes());
    } else {
      pageCost = inherited + rows * offsetCost + plainBytes;
    }
    usage.addLeaf(keysCost + entriesCost, pageCost);
  }

  @Override
  boolean discoverDictionaries(int repeats) {
    int rows = column.size();
    if (pagesFindDictionaries && dictionary == null && fewStrings == null && repeats == 1) {
      return rows > 0 && findFewStrings();
    }
    if (!discover || dictionary != null || rows == 0) {
      return false;
    }
    int[] found = new int[rows];
    ValueDictionary discovered = ValueDictionary.discover(column, 0, rows, repeats, hints, found);
    return discovered != null && switchTo(discovered, found);
  }

  @Override
  boolean discoverLateRepeats() {
    int rows = column.size();
    int limit = ValueDictionary.MAX_DISCOVERED_ENTRIES;
    // With more rows, a dictionary within the limit would have shown on the whole.
    if (!discover || dictionary != null || rows < LATEST || rows / hints.divisor() > limit) {
      return false;
    }
    long bytes = column.offsets()[rows];
    if (bytes < (long) rows * ENTRY_COST
        || !isMost(Cardinality.repeatedShare(column, rows - rows / LATEST))) {
      return false;
    }
    int[] found = new int[rows];
    ValueDictionary all = ValueDictionary.of(column, 0, rows, limit, found);
    return all != null
        && entriesCost(all) + (long) rows * KEY_COST < bytes + (long) rows * offsetCost
        && switchTo(all, found);
  }

  @Override
  long usefulDictionaryCost() {
    if (dictionary == null
        || dictionaryField
        || dictionary.size() > ValueDictionary.MAX_DISCOVERED_ENTRIES
        || entriesCost(dictionary) < (long) column.size() * KEY_COST) {
      return 0;
    }
    // Keys are numbered as they first appear.
    int latest = column.size() - column.size() / LATEST;
    int earlier = 1 + Arrays.stream(column.keys(), 0, latest).max().orElse(0);
    int values = column.size() - latest - column.nullCount(latest, column.size() - latest);
    double added = dictionary.size() - earlier;
    return isMost(1 - added / Math.max(1, values)) ? entriesCost(dictionary) : 0;
  }

  /** Whether rows that go on repeating at this rate come to deserve a dictionary. */
  private boolean isMost(double repeatedShare) {
    return repeatedShare > 0 && (1 - repeatedShare) * hints.divisor() <= 1;
  }

  private static long entriesCost(ValueDictionary entries) {
    return entries.bytes() + (long) ENTRY_COST * entries.size();
  }

  private boolean switchTo(ValueDictionary discovered, int[] found) {
    int rows = column.size();
    boolean[] flags = column.nulls();
    boolean[] nulls = flags == null ? null : Arrays.copyOf(flags, rows);
    plainBytes = column.offsets()[rows];
    dictionary = discovered;
    if (plainBytes > MAX_IDLE_BYTES && discovered.bytes() > plainBytes / 4) {
      column.clearAndRelease();
    } else {
      column.clear();
    }
    column.appendKeys(discovered.valuesOrBlank(), found, 0, rows);
    if (nulls != null) {
      System.arraycopy(nulls, 0, column.writableNulls(), 0, rows);
    }
    return true;
  }

  private boolean findFewStrings() {
    FewStrings found = new FewStrings();
    found.follow(column);
    fewStrings = found.cover(column, hints) ? found : null;
    return fewStrings != null;
  }

  @Override
  void checkText() {
    checkText(dictionary == null ? column : dictionary.values());
  }

  @Override
  void reset() {
    fewStrings = null;
    dictionary = dictionaryField ? new ValueDictionary() : null;
    plainBytes = 0;
    given.clear();
    givenKeys = NO_KEYS;
    largestGivenBytes = 0;
  }
}
