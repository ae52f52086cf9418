package dev.javelin.spark.internal.options;

import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Whose behaviour applies where Javelin and the official connector differ. */
public enum Dialect {
  OWN,
  OFFICIAL;

  /** The name of a rule by which the official extension shows in a session. */
  public static final String EXTENSION_RULE = "LanceOfficialNames";

  /** The official connector's package, and that of its 0.0.x releases. */
  static final List<String> PACKAGES = List.of("org.lance.spark.", "com.lancedb.lance.spark.");

  /** That of a class by which a user has named a catalog or a format. */
  public static Dialect ofClass(String name) {
    return PACKAGES.stream().anyMatch(name::startsWith) ? OFFICIAL : OWN;
  }

  /** Whether any name in a session could have the official behaviour. It loads no catalog. */
  public static boolean isOfficialAnywhere(SparkSession spark) {
    return ofSession(spark) == OFFICIAL
        || spark.sessionState().conf().getAllConfs().values().exists(Dialect::isOfficial);
  }

  private static boolean isOfficial(String setting) {
    return ofClass(setting) == OFFICIAL;
  }

  /**
   * That of paths and of {@code spark_catalog}. The official connector gives its paths to the
   * catalog {@code lance}, so a job may have set up that one and no extension.
   */
  public static Dialect ofSession(SparkSession spark) {
    return SessionSettings.hasRule(spark, EXTENSION_RULE)
        ? OFFICIAL
        : ofClass(spark.conf().get("spark.sql.catalog.lance", ""));
  }
}
