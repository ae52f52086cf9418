package dev.javelin.spark.internal.options;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.manifest.BlobRoots;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.shim.Shims;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** What users set on the session. */
public final class SessionSettings {
  private static final String CACHE_MANIFESTS = "spark.javelin.cache_manifests";
  private static final String LATE_COLUMNS = "spark.javelin.late_columns";

  /** Only keys that start with {@code spark.} can be given to spark-submit. */
  private static final List<String> UPDATE_MODE =
      List.of(UpdateMode.KEY, "spark." + UpdateMode.KEY);

  public static final List<String> KEYS =
      Stream.concat(
              Stream.concat(UPDATE_MODE.stream(), SessionWrites.KEYS.stream()),
              Stream.of(CACHE_MANIFESTS, LATE_COLUMNS, BlobRoots.KEY))
          .toList();

  /** The name of a rule by which the extension shows in a session. */
  public static final String EXTENSION_RULE = "LanceKeptVersions";

  private static final String NO_JAR =
      "This session started without Javelin's jar, so it lacks the rules that keep results right."
          + " Start Spark again with the jar in --jars, --packages or spark.jars.";

  /** Spark 3.5 does not look in jars for extensions when Python or R makes the session. */
  private static final String NO_EXTENSION =
      "This session lacks Javelin's rules, which keep results right. Start Spark again with"
          + " spark.sql.extensions=dev.javelin.spark.extensions.LanceSparkExtensions and with"
          + " the jar in --jars, --packages or spark.jars.";

  private SessionSettings() {}

  /** Only the extension's rules keep a query to one version, and its samples and types right. */
  public static void requireExtension() {
    if (!hasRule(SparkSession.active(), EXTENSION_RULE)) {
      throw new UnsupportedFeatureException(
          OfficialJar.clash().orElse(Shims.MAJOR_VERSION > 3 ? NO_JAR : NO_EXTENSION));
    }
  }

  static boolean hasRule(SparkSession spark, String name) {
    return spark
        .sessionState()
        .analyzer()
        .postHocResolutionRules()
        .exists(rule -> rule.ruleName().equals(name));
  }

  public static boolean cachesManifests() {
    return isOn(SQLConf.get(), CACHE_MANIFESTS);
  }

  /** Whether wide columns may be left unread until Spark has chosen its rows. */
  public static boolean readsColumnsLate(SQLConf session) {
    return isOn(session, LATE_COLUMNS);
  }

  private static boolean isOn(SQLConf session, String key) {
    return Options.of(Map.of(key, session.getConfString(key, "true"))).flag(key).orElse(true);
  }

  /** Where external blobs may be read, besides under their table and its base paths. */
  public static List<String> externalBlobRoots(SparkSession spark) {
    return BlobRoots.checked(
        Stream.of(spark.conf().get(BlobRoots.KEY, "").split(",", -1))
            .map(String::strip)
            .filter(root -> !root.isEmpty())
            .toList());
  }

  /** A statement's options, falling back on the session's update mode. */
  public static Options withUpdateMode(Options given) {
    SQLConf session = SQLConf.get();
    Options options = given;
    for (String key : UPDATE_MODE) {
      if (session.contains(key)) {
        options = options.withDefaults(Map.of(UpdateMode.KEY, session.getConfString(key)));
      }
    }
    return options;
  }
}
