package dev.javelin.format.internal.file;

import dev.javelin.format.internal.column.Column;
import java.util.Arrays;

/**
 * Reads one top-level field of one file, on one thread. Rows count from the file's first. Reads
 * append to a column made by {@code Columns.create} for the projected field; they may come in any
 * order, and are cheapest when they ascend.
 */
public interface FieldReader {
  /** Appends consecutive rows. */
  void read(int firstRow, int count, Column out);

  /** Appends the strictly ascending rows from {@code rows[from]} on, fetching only their chunks. */
  void read(int[] rows, int from, int count, Column out);

  /**
   * How many rows from {@code firstRow} on decode to about {@code maxBytes} or less: at least one,
   * and at most {@code maxRows}. It reads values only where page metadata cannot tell, as with
   * compressed text, and keeps them for the read that follows.
   */
  int rowsWithin(int firstRow, int maxRows, long maxBytes);

  /** The same for the strictly ascending rows from {@code rows[from]} on. */
  default int rowsWithin(int[] rows, int from, int count, long maxBytes) {
    int first = rows[from];
    int end = first + rowsWithin(first, rows[from + count - 1] - first + 1, maxBytes);
    int found = Arrays.binarySearch(rows, from, from + count, end);
    return (found < 0 ? -found - 1 : found) - from;
  }

  /** Says that most of these rows are about to be read in order, so reading ahead in them pays. */
  default void willScan(int firstRow, int count) {}

  /**
   * Says that these strictly ascending rows are about to be read. Callers tell every field before
   * they read any, so that on a remote store the requests overlap.
   */
  default void willTake(int[] rows, int from, int count) {}
}
