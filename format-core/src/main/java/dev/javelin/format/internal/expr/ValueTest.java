package dev.javelin.format.internal.expr;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.expr.Predicate.Contains;
import dev.javelin.format.internal.expr.Predicate.HasItem;
import dev.javelin.format.internal.expr.Predicate.HasWords;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.text.TextMatcher;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The loop that tests one column's values against a leaf. What it says of nulls is unspecified. */
interface ValueTest {
  void run(Column column, int count, boolean[] out);

  static ValueTest of(Leaf leaf) {
    if (leaf instanceof Contains contains) {
      byte[] part = HexFormat.of().parseHex(contains.hex());
      return new OfBytes(
          (bytes, from, to) -> {
            int first = contains.atEnd() ? Math.max(from, to - part.length) : from;
            return holds(bytes, first, to, part) != contains.negated();
          });
    }
    if (leaf instanceof HasWords words) {
      TextMatcher matcher = new TextMatcher(words.analysis(), words.query());
      return new OfBytes(
          (bytes, from, to) -> (matcher.read(bytes, from, to) > 0) != words.negated());
    }
    if (leaf instanceof HasItem has) {
      return new OfItems(has);
    }
    InSet set = (InSet) leaf;
    ValueSet values = set.values();
    Kind kind = set.type().kind();
    if (set.ignoresValues()) {
      return (column, count, out) -> Arrays.fill(out, 0, count, values.equals(ValueSet.ALL));
    }
    if (kind.isVariableWidth()) {
      return new OfBytes(values::contains);
    }
    if (Keys.hasRank(set.type())) {
      return new OfRanks(kind, values);
    }
    byte[] key = new byte[set.type().byteWidth()];
    return (column, count, out) -> {
      for (int row = 0; row < count; row++) {
        Keys.wideKey(kind, (FixedColumn) column, row, key);
        out[row] = values.contains(key);
      }
    };
  }

  private static boolean holds(byte[] bytes, int from, int to, byte[] part) {
    int last = part.length - 1;
    if (last < 0) {
      return true;
    }
    for (int at = from; at + last < to; at++) {
      if (bytes[at] == part[0]
          && bytes[at + last] == part[last]
          && Arrays.equals(bytes, at, at + last, part, 0, last)) {
        return true;
      }
    }
    return false;
  }

  interface BytesCondition {
    boolean test(byte[] bytes, int from, int to);
  }

  /** Tests each entry of a dictionary at most once, however many rows and batches use it. */
  final class OfBytes implements ValueTest {
    private static final byte NO = 1;
    private static final byte YES = 2;

    private final BytesCondition condition;
    private @Nullable BinaryColumn dictionary;
    private byte[] answers = {};

    OfBytes(BytesCondition condition) {
      this.condition = condition;
    }

    @Override
    public void run(Column column, int count, boolean[] out) {
      BinaryColumn values = (BinaryColumn) column;
      BinaryColumn shared = values.dictionary();
      if (shared == null) {
        for (int row = 0; row < count; row++) {
          out[row] = test(values, row);
        }
        return;
      }
      if (shared != dictionary) {
        dictionary = shared;
        answers = new byte[shared.size()];
      }
      int[] keys = values.keys();
      for (int row = 0; row < count; row++) {
        int key = keys[row];
        if (answers[key] == 0) {
          answers[key] = test(shared, key) ? YES : NO;
        }
        out[row] = answers[key] == YES;
      }
    }

    private boolean test(BinaryColumn values, int row) {
      int start = values.start(row);
      return condition.test(values.bytes(), start, start + values.length(row));
    }
  }

  /** Tests the items of all rows at once, and then looks through each row's answers. */
  final class OfItems implements ValueTest {
    private final ValueTest itemTest;
    private final boolean negated;
    private boolean[] hits = {};

    OfItems(HasItem has) {
      itemTest = of(has.itemTest());
      negated = has.negated();
    }

    @Override
    public void run(Column column, int count, boolean[] out) {
      if (column instanceof ListColumn lists) {
        testItems(lists.items());
        for (int row = 0; row < count; row++) {
          out[row] = anyHit(lists.start(row), lists.length(row)) != negated;
        }
      } else {
        FixedListColumn lists = (FixedListColumn) column;
        testItems(lists.items());
        for (int row = 0; row < count; row++) {
          out[row] = anyHit(row * lists.dimension(), lists.dimension()) != negated;
        }
      }
    }

    private void testItems(Column items) {
      if (hits.length < items.size()) {
        hits = new boolean[items.size()];
      }
      itemTest.run(items, items.size(), hits);
      if (items.mayHaveNulls()) {
        // A null is never the item, but it rules out that the list lacks it.
        for (int i = 0; i < items.size(); i++) {
          hits[i] = items.isNull(i) ? negated : hits[i];
        }
      }
    }

    private boolean anyHit(int from, int count) {
      for (int i = from; i < from + count; i++) {
        if (hits[i]) {
          return true;
        }
      }
      return false;
    }
  }

  final class OfRanks implements ValueTest {
    private static final int BLOCK = 1024;

    private final Kind kind;
    private final long[] boundaries;
    private final long[] ranks = new long[BLOCK];

    OfRanks(Kind kind, ValueSet values) {
      this.kind = kind;
      long[] all = values.boundaries().stream().mapToLong(Keys::rankOf).toArray();
      // The empty key and the lowest value's have one rank, and no value lies between them.
      boolean startsEmpty = all.length >= 2 && all[0] == all[1];
      boundaries = Arrays.copyOfRange(all, startsEmpty ? 2 : 0, all.length);
    }

    @Override
    public void run(Column column, int count, boolean[] out) {
      for (int from = 0; from < count; from += BLOCK) {
        int length = Math.min(BLOCK, count - from);
        Keys.ranks(kind, (FixedColumn) column, from, length, ranks);
        if (boundaries.length == 1 || boundaries.length == 2) {
          testRange(length, out, from);
        } else {
          for (int i = 0; i < length; i++) {
            int found = Arrays.binarySearch(boundaries, ranks[i]);
            out[from + i] = ((found >= 0 ? found + 1 : -found - 1) & 1) == 1;
          }
        }
      }
    }

    /** One unsigned comparison a row, by subtracting the lower bound. */
    private void testRange(int length, boolean[] out, int offset) {
      long low = boundaries[0];
      long high = boundaries.length == 2 ? boundaries[1] - 1 : Long.MAX_VALUE;
      long limit = high - low + Long.MIN_VALUE;
      long shift = Long.MIN_VALUE - low;
      for (int i = 0; i < length; i++) {
        out[offset + i] = ranks[i] + shift <= limit;
      }
    }
  }
}
