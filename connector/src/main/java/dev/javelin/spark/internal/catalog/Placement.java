package dev.javelin.spark.internal.catalog;

/**
 * Where a new table goes.
 *
 * @param publish gives the table its name, once its first version is committed
 * @param withdraw undoes what was done for a table that was not published
 */
record Placement(String folder, Runnable publish, Runnable withdraw) {
  /** A table that its folder alone makes known. */
  static Placement at(String folder) {
    return new Placement(folder, () -> {}, () -> {});
  }
}
