package dev.javelin.spark;

import dev.javelin.spark.internal.catalog.NamespaceCatalog;
import dev.javelin.spark.internal.options.SessionSettings;
import dev.javelin.spark.internal.options.WrongSpark;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A Spark catalog of the Lance tables under one folder, laid out as Lance's directory namespace.
 *
 * <pre>
 * spark.sql.catalog.shop      = dev.javelin.spark.LanceCatalog
 * spark.sql.catalog.shop.root = /data/shop
 * </pre>
 *
 * <p>Table {@code shop.orders} is then {@code /data/shop/orders.lance}. A catalog with no root, or
 * with the name {@code lance}, also takes paths as table names. Spark creates and calls this class.
 */
public class LanceCatalog extends NamespaceCatalog {
  /** Called by Spark. */
  public LanceCatalog() {}

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    WrongSpark.refuse();
    SessionSettings.requireExtension();
    super.initialize(name, options);
  }
}
