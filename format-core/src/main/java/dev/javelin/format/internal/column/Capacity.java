package dev.javelin.format.internal.column;

import dev.javelin.format.error.UnsupportedFeatureException;

/** How columns' arrays grow. */
final class Capacity {
  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 16;

  private static final int DOUBLING_LIMIT = 8 << 20;

  private Capacity() {}

  static int grow(int current, long needed) {
    // Each step copies and zeroes, so small arrays take long ones; large ones spare the heap.
    long step = current < DOUBLING_LIMIT ? current : current >> 1;
    long length = Math.max(checked(needed), current + step + 16);
    return (int) Math.min(length, MAX_ARRAY_LENGTH);
  }

  static int checked(long needed) {
    if (needed < 0 || needed > MAX_ARRAY_LENGTH) {
      throw new UnsupportedFeatureException(
          ("One batch of a column needs %d bytes or items, and the limit is 2 GiB."
                  + " Store values this large as blobs, and stream them.")
              .formatted(needed));
    }
    return (int) needed;
  }
}
