package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.BatchSource;

/** Batches of a table's rows, each from one fragment. */
public interface ScannedRows extends BatchSource {
  /** A data file. Its size is negative if the manifest does not record it. */
  record Origin(String location, long sizeBytes) {
    static final Origin NONE = new Origin("", -1);
  }

  /** The first data file of the current batch's fragment, whichever columns are read. */
  Origin origin();
}
