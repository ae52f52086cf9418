package dev.javelin.format.internal.manifest;

/** A row's place in a table: its fragment's id in the high 32 bits, its offset in the low. */
public final class RowAddress {
  private RowAddress() {}

  /** The address of a row. */
  public static long of(int fragmentId, int row) {
    return (long) fragmentId << Integer.SIZE | row;
  }

  /** The fragment that an address lies in. */
  public static int fragmentId(long address) {
    return (int) (address >>> Integer.SIZE);
  }

  /** The physical offset of an address within its fragment. */
  public static int row(long address) {
    return (int) address;
  }
}
