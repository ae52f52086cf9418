package dev.javelin.format.internal.file.structural;

/** The decoded bytes that a batch may still take from one column. */
final class Budget {
  /** A loose bound may waste no more than one part in this many. */
  private static final int COARSE_STEPS = 8;

  private final long total;
  private long left;

  /** Whether values may be read to measure them. Not if that would evict those read before. */
  boolean mayRead = true;

  Budget(long total) {
    this.total = total;
    this.left = total;
  }

  long left() {
    return left;
  }

  /** Takes {@code bytes} if they are left. */
  boolean spend(long bytes) {
    if (bytes > left) {
      return false;
    }
    left -= bytes;
    return true;
  }

  /** Whether a bound is small enough to use in place of the real size. */
  boolean isNegligible(long bound) {
    return bound <= total / COARSE_STEPS;
  }
}
