package dev.javelin.format.internal.index;

import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.RowMatcher;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;

/** Finds the rows of an index file whose values pass a test of the indexed field. */
final class Matches {
  private final RowMatcher matcher;
  private int[] rows = {};

  Matches(InSet test, Field values) {
    matcher =
        new RowMatcher(
            new InSet(values.id(), test.type(), test.values(), test.onNull()), Schema.of(values));
  }

  /** Tests the first column of the cursor's batch, and returns how many {@link #rows} match. */
  int find(IndexFile.Cursor cursor) {
    int size = cursor.batch().rowCount();
    boolean[] flags = matcher.match(cursor.batch());
    rows = rows.length < size ? new int[size] : rows;
    int count = 0;
    for (int row = 0; row < size; row++) {
      if (flags[row]) {
        rows[count++] = cursor.firstRow() + row;
      }
    }
    return count;
  }

  /** Rows of the file, ascending. */
  int[] rows() {
    return rows;
  }
}
