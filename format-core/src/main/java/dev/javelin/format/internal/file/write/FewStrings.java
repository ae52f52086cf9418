package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;

/**
 * The leading rows of a plain string buffer that one dictionary page of 2.0 can hold. They count as
 * keys against the page limit, since cutting them apart would repeat the dictionary.
 */
final class FewStrings {
  /** Such a page's keys are bytes, and 0 is null. */
  static final int MAX_VALUES = 255;

  private final ValueDictionary values = new ValueDictionary();
  private int rows;
  private long valueBytes;

  /** Takes in the rows that the column has gained, up to the first value that is one too many. */
  void follow(BinaryColumn column) {
    while (rows < column.size() && values.size() <= MAX_VALUES) {
      if (column.isNull(rows)
          || values.keyOf(column.bytes(), column.start(rows), column.length(rows)) < MAX_VALUES) {
        valueBytes = values.bytes();
        rows++;
      }
    }
  }

  int rows() {
    return rows;
  }

  /** The larger part of their page: its keys or its dictionary. */
  long pageCost() {
    return Math.max(rows, valueBytes);
  }

  /** Whether all of the column's rows would get a dictionary. */
  boolean cover(BinaryColumn column, EncodingHints hints) {
    return rows == column.size() && values.size() <= rows / hints.divisor();
  }
}
