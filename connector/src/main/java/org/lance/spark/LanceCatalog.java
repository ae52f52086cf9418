package org.lance.spark;

/** Javelin's catalog, with the official connector's behaviour where the two differ. */
public final class LanceCatalog extends dev.javelin.spark.LanceCatalog {
  /** Called by Spark. */
  public LanceCatalog() {}
}
