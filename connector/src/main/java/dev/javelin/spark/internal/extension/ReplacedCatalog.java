package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.name.TableNames;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogExtension;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Puts an {@link OwnSessionCatalog} in place of Spark's own catalog. Where Delta, Iceberg or the
 * like replaces {@code spark_catalog}, that is the one to which it passes other formats' tables.
 */
final class ReplacedCatalog {
  private static final String KEY = "spark.sql.catalog." + TableNames.SPARK_CATALOG;

  private final SparkSession session;
  private volatile boolean installed;
  private volatile @Nullable CatalogPlugin served;

  ReplacedCatalog(SparkSession session) {
    this.session = session;
  }

  LogicalPlan serve(LogicalPlan plan) {
    if (!installed) {
      OwnSessionCatalog.install(session);
      installed = true;
    }
    if (!SQLConf.get().contains(KEY)) {
      return plan;
    }
    CatalogPlugin catalog;
    try {
      catalog = new Catalogs(session).named(TableNames.SPARK_CATALOG);
    } catch (RuntimeException e) {
      return plan; // Spark reports this to the statements that need that catalog.
    }
    if (catalog != served && catalog instanceof CatalogExtension extension) {
      extension.setDelegateCatalog(new OwnSessionCatalog(session));
      served = catalog;
    }
    return plan;
  }
}
