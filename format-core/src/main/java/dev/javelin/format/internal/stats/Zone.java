package dev.javelin.format.internal.stats;

import dev.javelin.format.internal.expr.Predicate.InSet;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one field in a run of rows. The bounds are {@code Keys}, and need not occur.
 *
 * @param max null if there is no upper bound
 */
public record Zone(int firstRow, int rowCount, int nullCount, byte[] min, byte @Nullable [] max) {
  public boolean mayMatch(InSet test) {
    return (nullCount > 0 && test.matchesNull())
        || (nullCount < rowCount && test.values().overlaps(min, max));
  }

  public boolean allMatch(InSet test) {
    return (nullCount == 0 || test.matchesNull())
        && (nullCount == rowCount || test.values().covers(min, max));
  }
}
