package dev.javelin.format.internal.file.structural;

/**
 * Reads one page into the columns that its {@link LeafPath} is bound to. Rows count from the page's
 * first, and ranges are never empty. Creating one reads nothing.
 */
interface PageReader {
  void read(int from, int count);

  /** Reads the ascending rows {@code rows[from, to)}, from each of which {@code base} comes off. */
  default void take(int[] rows, int from, int to, int base) {
    int next = from;
    while (next < to) {
      int first = next;
      next = endOfRun(rows, first, to);
      read(rows[first] - base, next - first);
    }
  }

  /** A bound on the decoded size of some rows, from the page's metadata alone. */
  long maxBytes(int from, int count);

  /** Spends the budget on rows from {@code from} on, and returns how many it paid for. */
  int rowsWithin(int from, int count, Budget budget);

  /** The same for rows given as to {@link #take}. Returns the index of the first not paid for. */
  default int rowsWithin(int[] rows, int from, int to, int base, Budget budget) {
    int next = from;
    while (next < to) {
      int end = endOfRun(rows, next, to);
      next += rowsWithin(rows[next] - base, end - next, budget);
      if (next < end) {
        break;
      }
    }
    return next;
  }

  private static int endOfRun(int[] rows, int from, int to) {
    int next = from + 1;
    while (next < to && rows[next] == rows[next - 1] + 1) {
      next++;
    }
    return next;
  }

  /** Starts fetching whatever must be read before any value can be. */
  void requestMetadata();

  /** Tells the column's window which bytes some rows need. */
  void plan(int from, int count);
}
