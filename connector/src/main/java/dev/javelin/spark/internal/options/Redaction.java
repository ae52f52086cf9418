package dev.javelin.spark.internal.options;

import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.spark.internal.shim.Scala;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.command.SetCommand;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.Tuple2;

/**
 * Spark prints options and settings in plans, in its UI and in its event log, except those that
 * match its patterns. By default these miss names such as {@code account_key}.
 */
public final class Redaction {
  private static final Logger LOG = LoggerFactory.getLogger(Redaction.class);

  private static final String EVENT_LOG = "spark.eventLog.enabled";
  private static final String OF_SETTINGS = "spark.redaction.regex";
  private static final String SPARKS_DEFAULT = "(?i)secret|password|token|access[.]?key";
  private static final String CATALOGS = "spark.sql.catalog.";

  /** Spark tests values too, so this also finds such a setting in the JVM's command line. */
  private static final String CATALOG_SECRETS =
      "(?i)spark\\.sql\\.catalog\\.[^.=]+\\."
          + "(headers?\\.[^\\s=]*|[^\\s=]*(key|secret|token|password|authorization)([._][^\\s=]*)?)(=|$)";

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
      // Spark logs its start-up settings before it loads any extension.
      for (String key : exposed(settings, Pattern.compile(before))) {
        LOG.warn(
            "Spark has written the value of {} to its event log. Add its name to {}, or set it on"
                + " the running session.",
            key,
            OF_SETTINGS);
      }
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
    if (plan instanceof SetCommand set && set.kv().exists(kv -> IS_CATALOG_SECRET.test(kv._1()))) {
      // Its plan shows the value after the key.
      addToPattern(
          session,
          SQLConf.SQL_STRING_REDACTION_PATTERN(),
          Pattern.quote(set.kv().get()._1()) + ".*");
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
      addToPattern(
          session, SQLConf.SQL_OPTIONS_REDACTION_PATTERN(), "(?i)^" + Pattern.quote(key) + "$");
    }
  }

  private static synchronized void addToPattern(
      SparkSession session, ConfigEntry<?> setting, String pattern) {
    SQLConf settings = session.sessionState().conf();
    Object current = settings.getConf(setting);
    String before =
        current instanceof Option<?> optional ? optional.toList().mkString() : current.toString();
    if (!before.contains(pattern)) {
      settings.setConfString(setting.key(), before.isEmpty() ? pattern : before + "|" + pattern);
    }
  }

  /** The secrets of Lance catalogs that a pattern does not hide. */
  static List<String> exposed(SparkConf settings, Pattern hidden) {
    return Stream.of(settings.getAll())
        .filter(setting -> !hidden.matcher(setting._1()).find())
        .filter(setting -> !hidden.matcher(setting._2()).find())
        .map(Tuple2::_1)
        .filter(key -> IS_CATALOG_SECRET.test(key) && isOfLanceCatalog(settings, key))
        .toList();
  }

  /** The catalog of paths needs no class. */
  private static boolean isOfLanceCatalog(SparkConf settings, String key) {
    String type = settings.get(key.substring(0, key.indexOf('.', CATALOGS.length())), "");
    return type.isEmpty()
        || type.startsWith("dev.javelin.")
        || Dialect.ofClass(type) == Dialect.OFFICIAL;
  }
}
