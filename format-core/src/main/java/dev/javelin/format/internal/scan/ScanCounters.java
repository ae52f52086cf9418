package dev.javelin.format.internal.scan;

/** What one reader has done so far. */
public final class ScanCounters {
  long fragmentsRead;
  long fragmentsSkipped;
  long rowsSkipped;

  public long fragmentsRead() {
    return fragmentsRead;
  }

  /** Fragments that statistics ruled out. */
  public long fragmentsSkipped() {
    return fragmentsSkipped;
  }

  /** Rows that statistics ruled out. */
  public long rowsSkipped() {
    return rowsSkipped;
  }
}
