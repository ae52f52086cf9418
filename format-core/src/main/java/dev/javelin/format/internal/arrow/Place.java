package dev.javelin.format.internal.arrow;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Where a vector sits in a batch.
 *
 * @param path its dotted name, for messages
 * @param hidden which of its rows lie beneath a null struct or fixed-size list; null if none can
 */
record Place(String path, @Nullable IntPredicate hidden) {
  static final Place ROOT = new Place("", null);

  Place child(String name, @Nullable IntPredicate hiddenRows) {
    return new Place(path.isEmpty() ? name : path + "." + name, hiddenRows);
  }

  boolean isHidden(int row) {
    return hidden != null && hidden.test(row);
  }
}
