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
      int first = next++;
      while (next < to && rows[next] == rows[next - 1] + 1) {
        next++;
      }
      read(rows[first] - base, next - first);
    }
  }

  /** A bound on the decoded size of some rows, from the page's metadata alone. */
  long maxBytes(int from, int count);

  /** Spends the budget on rows from {@code from} on, and returns how many it paid for. */
  int rowsWithin(int from, int count, Budget budget);

  /** Starts fetching whatever must be read before any value can be. */
  void requestMetadata();

  /** Tells the column's window which bytes some rows need. */
  void plan(int from, int count);
}
