package dev.javelin.format.internal.schema;

/** What a time, timestamp or duration counts. */
public enum Unit {
  SECOND("s", 1L),
  MILLISECOND("ms", 1_000L),
  MICROSECOND("us", 1_000_000L),
  NANOSECOND("ns", 1_000_000_000L);

  final String storedName;
  private final long perSecond;

  Unit(String storedName, long perSecond) {
    this.storedName = storedName;
    this.perSecond = perSecond;
  }

  public long perSecond() {
    return perSecond;
  }
}
