package dev.javelin.format.table;

import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.write.StagedFragments;

/**
 * Rows that are in a table's folder but in no version yet. Pass it, in this process or another, to
 * {@link LanceTable#commit} or {@link LanceTable#abort}.
 */
public final class StagedWrite {
  private final StagedFragments fragments;

  StagedWrite(StagedFragments fragments) {
    this.fragments = fragments;
  }

  /**
   * Reverses {@link #toBytes}.
   *
   * @throws dev.javelin.format.error.CorruptDataException if the bytes are anything else
   */
  public static StagedWrite fromBytes(byte[] bytes) {
    return new StagedWrite(StagedFragments.fromBytes(bytes));
  }

  /**
   * A small description of the files, for the process that commits. That must run the same release
   * of Javelin.
   */
  public byte[] toBytes() {
    return fragments.toBytes();
  }

  /** The number of rows written. */
  public long rowCount() {
    return fragments.fragments().stream().mapToLong(Fragment::physicalRows).sum();
  }

  StagedFragments fragments() {
    return fragments;
  }
}
