package dev.javelin.spark.internal.options;

import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.spark.internal.shim.Scala;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/**
 * Spark prints options and settings in plans, in its UI and in its event log, except those that
 * match two patterns. By default these miss names such as {@code account_key}.
 */
public final class Redaction {
  private static final Logger LOG = LoggerFactory.getLogger(Redaction.class);

  private static final String EVENT_LOG = "spark.eventLog.enabled";
  private static final String OF_SETTINGS = "spark.redaction.regex";
  private static final String SPARKS_DEFAULT = "(?i)secret|password|token|access[.]?key";
  private static final String OF_OPTIONS = "spark.sql.redaction.options.regex";

  private static final String CATALOG_SECRETS =
      "(?i)^spark\\.sql\\.catalog\\.[^.]+\\."
          + "(headers?\\..*|.*(key|secret|token|password|authorization)([._].*)?)$";

  private static final Predicate<String> IS_CATALOG_SECRET =
      Pattern.compile(CATALOG_SECRETS).asMatchPredicate();

  private static final Pattern SECRET_OPTION =
      Pattern.compile("(?i)key|secret|token|password|authorization");

  private Redaction() {}

  /** Hides the keys of all catalogs, in the sessions and the events to come. */
  public static void hideCatalogSettings() {
    SparkEnv env = SparkEnv.get();
    if (env == null) {
      return;
    }
    SparkConf settings = env.conf();
    String before = settings.get(OF_SETTINGS, SPARKS_DEFAULT);
    if (before.contains(CATALOG_SECRETS)) {
      return;
    }
    settings.set(OF_SETTINGS, before + "|" + CATALOG_SECRETS);
    if (settings.getBoolean(EVENT_LOG, false)) {
      warnOfFirstEvent(settings, Pattern.compile(before));
    }
  }

  /** A rule that hides what a statement's plans and jobs would show, before Spark logs either. */
  public static LogicalPlan beforeLogging(SparkSession session, LogicalPlan plan) {
    for (int i = 0; i < plan.productArity(); i++) {
      // A write is the root of its plan, and has its options in a field.
      if (plan.productElement(i) instanceof scala.collection.Map<?, ?> options) {
        Scala.asJava(options).keySet().forEach(key -> hideOption(session, String.valueOf(key)));
      }
    }
    SparkConf shared = session.sparkContext().conf();
    if (shared.getBoolean(EVENT_LOG, false)) {
      // A job's event has all of its session's settings, and hides only those that the context has.
      Scala.asJava(session.conf().getAll()).keySet().stream()
          .filter(IS_CATALOG_SECRET)
          .forEach(key -> shared.setIfMissing(key, ""));
    }
    return plan;
  }

  /**
   * Hides the credentials among some options in the active session. Spark also hides each value
   * that matches, and a column may be called {@code account_key}, so this waits until there is one.
   */
  public static void hideOptions(Map<String, String> options) {
    options.keySet().forEach(key -> hideOption(SparkSession.active(), key));
  }

  private static void hideOption(SparkSession session, String key) {
    if (SECRET_OPTION.matcher(key).find() && StoreSettings.isOption(key)) {
      addToPattern(session.conf(), key);
    }
  }

  private static synchronized void addToPattern(RuntimeConfig session, String key) {
    String before = session.get(OF_OPTIONS);
    String pattern = "(?i)^" + Pattern.quote(key) + "$";
    if (!before.contains(pattern)) {
      session.set(OF_OPTIONS, before + "|" + pattern);
    }
  }

  /** Spark logs its start-up settings before it loads any extension. */
  private static void warnOfFirstEvent(SparkConf settings, Pattern hidden) {
    for (Tuple2<String, String> setting : settings.getAll()) {
      String key = setting._1();
      if (IS_CATALOG_SECRET.test(key)
          && key.contains("." + StoreSettings.PREFIX)
          && !hidden.matcher(key).find()
          && !hidden.matcher(setting._2()).find()) {
        LOG.warn(
            "Spark has written the value of {} to its event log. Add its name to {}, or set it on"
                + " the running session.",
            key,
            OF_SETTINGS);
      }
    }
  }
}
