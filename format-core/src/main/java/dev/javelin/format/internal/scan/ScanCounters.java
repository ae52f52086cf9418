package dev.javelin.format.internal.scan;

/** What one reader has done so far. Thread-safe, since fragments are started ahead. */
public final class ScanCounters {
  private long fragmentsRead;
  private long fragmentsSkipped;
  private long rowsSkipped;

  synchronized void addFragment(long plannedRows, long candidateRows) {
    rowsSkipped += plannedRows - candidateRows;
    if (candidateRows == 0) {
      fragmentsSkipped++;
    } else {
      fragmentsRead++;
    }
  }

  public synchronized long fragmentsRead() {
    return fragmentsRead;
  }

  /** Fragments that statistics ruled out. */
  public synchronized long fragmentsSkipped() {
    return fragmentsSkipped;
  }

  /** Rows that statistics ruled out. */
  public synchronized long rowsSkipped() {
    return rowsSkipped;
  }
}
