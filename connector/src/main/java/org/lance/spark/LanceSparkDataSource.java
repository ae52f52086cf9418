package org.lance.spark;

import dev.javelin.spark.LanceDataSource;

/** Javelin's data source, with the official connector's behaviour where the two differ. */
public final class LanceSparkDataSource extends LanceDataSource {
  /** Called by Spark. */
  public LanceSparkDataSource() {}

  /** The official jar lists this class, and a second {@code lance} would hide that it is there. */
  @Override
  public String shortName() {
    return getClass().getName();
  }
}
