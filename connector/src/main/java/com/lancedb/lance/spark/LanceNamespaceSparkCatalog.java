package com.lancedb.lance.spark;

/** Javelin's catalog, with the official connector's behaviour where the two differ. */
public final class LanceNamespaceSparkCatalog extends dev.javelin.spark.LanceCatalog {
  /** Called by Spark. */
  public LanceNamespaceSparkCatalog() {}
}
