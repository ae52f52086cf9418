package dev.javelin.spark.internal.options;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.shim.Scala;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** The settings of a store among those of a session, and among the options of a read or write. */
public final class StorageOptions {
  /** The official connector's: the catalog whose store settings a path gets. */
  public static final String CATALOG = "catalog";

  private static final String CATALOGS = "spark.sql.catalog.";
  private static final String PATH_CATALOG = "lance";

  private StorageOptions() {}

  /** Those of a path that no catalog was asked for. */
  public static StoreSettings forPath(Options options) {
    Optional<String> named = options.text(CATALOG);
    if (named.isPresent() && !SparkSession.active().conf().contains(CATALOGS + named.get())) {
      throw new InvalidOptionException(
          CATALOG,
          "The option catalog is '%1$s', but %2$s%1$s is not set."
              .formatted(named.get(), CATALOGS));
    }
    return ofCatalog(named.orElse(PATH_CATALOG)).overriddenBy(among(options));
  }

  /** This reads the session's settings, and does not start the catalog. */
  public static StoreSettings ofCatalog(String name) {
    String prefix = CATALOGS + name + ".";
    Map<String, String> options = new HashMap<>();
    Scala.asJava(SparkSession.active().conf().getAll())
        .forEach(
            (key, value) -> {
              if (key.startsWith(prefix)) {
                options.put(key.substring(prefix.length()), value);
              }
            });
    return StoreSettings.ofCatalog(options);
  }

  /** The other options of a read or write, once these have been checked. */
  static Map<String, String> without(Map<String, String> options) {
    among(Options.of(options));
    Map<String, String> rest = new HashMap<>(options);
    rest.keySet().removeIf(StoreSettings::isOption);
    return rest;
  }

  /** Those of one read or write, whose credentials no plan shows from here on. */
  public static StoreSettings among(Options options) {
    Redaction.hideOptions(options.asMap());
    return StoreSettings.ofOptions(options.asMap());
  }
}
