package dev.javelin.format.internal.feed;

/** What one batch of a stream may still take. A batch gets one row even if that is over budget. */
public final class StreamBudget {
  private long rows;
  private double bytes;
  private long fragments;
  private boolean untouched = true;

  public StreamBudget(long rows, long bytes, long fragments) {
    this.rows = rows;
    this.bytes = (double) bytes;
    this.fragments = fragments;
  }

  public static StreamBudget unlimited() {
    return new StreamBudget(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);
  }

  /** Pays for as many as it can of one fragment's rows, and returns how many. */
  long take(long wanted, double bytesPerRow) {
    if (fragments == 0) {
      return 0;
    }
    long affordable = bytesPerRow == 0 ? wanted : (long) (bytes / bytesPerRow);
    long taken = Math.max(untouched ? 1 : 0, Math.min(wanted, Math.min(rows, affordable)));
    rows -= taken;
    bytes -= taken * bytesPerRow;
    fragments--;
    untouched = false;
    return taken;
  }
}
