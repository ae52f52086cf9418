package dev.javelin.format.internal.write;

import dev.javelin.format.internal.column.Batch;

/** Rows for a writer, a slice of bounded size at a time. */
public interface RowFeed {
  /** Puts from 1 to {@code maxRows} rows into an empty batch; false once there are no more. */
  boolean fill(Batch batch, int maxRows);

  /** The bytes of dictionaries that the last slice was the first to refer to. */
  default long newSharedBytes() {
    return 0;
  }
}
