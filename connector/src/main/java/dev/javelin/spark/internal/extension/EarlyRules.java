package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.options.Redaction;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.version.Lookups;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rules that must see a plan before Spark resolves any name in it. The parser cannot apply
 * them: it sees no plan of a DataFrame, and it sees a script before its {@code USE} has run.
 *
 * <p>They are a hint resolution rule, which a session with Hive support ignores (SPARK-59081), and
 * Spark's shells have Hive support by default. There they are put into the analyzer directly. Spark
 * has no hook between making an analyzer and using it, so that happens when the session first
 * parses a statement or a name, or else during its first analysis. Spark 3.5 has no such rules, so
 * every session gets them in that way.
 */
final class EarlyRules extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(EarlyRules.class);
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private final List<PlanRule> rules;

  private EarlyRules(SparkSession session) {
    Refusals refusals = new Refusals(session);
    rules =
        List.of(
            new PlanRule("LanceRedaction", plan -> Redaction.beforeLogging(session, plan)),
            new PlanRule("LanceLookups", Lookups::begin),
            new PlanRule("LanceCatalogs", OwnCatalogs::register),
            new PlanRule("LanceReplacedCatalog", new ReplacedCatalog(session)::serve),
            PlanRule.perNode("LanceComputedNames", new ComputedNames(session)::resolveEarly),
            PlanRule.perNode("LanceCalls", new BareCalls(session)::qualify),
            PlanRule.perCommand("LanceLike", new LikeTables(session)::create),
            PlanRule.perNode("LanceRanges", new RangeReads(session)::resolve),
            PlanRule.perNode("LanceReads", new NamedReads(session)::redirect),
            PlanRule.perNode("LanceSchemas", new UserSchemas(session)::apply),
            PlanRule.perNode("LanceBlobDescriptors", new BlobDescriptors(session)::show),
            PlanRule.perNode("LanceBlobCopies", new BlobCopies(session)::copyBytes),
            PlanRule.perNode("LanceWrites", new WritesByName(session)::adapt),
            PlanRule.perNode("LanceChangeStreams", new NamedChangeStreams(session)::resolve),
            PlanRule.perCommand(
                "LanceConstraints", new ConstraintStatements(session)::toProperties),
            PlanRule.perCommand("LanceFormat", new DefaultFormat(session)::remove),
            PlanRule.perNode("LanceMissingTables", refusals::ofMissingTable),
            new PlanRule("LanceSchemaEvolution", new EvolvingMerges(session)::apply));
  }

  static void injectInto(SparkSessionExtensions spark) {
    Shims.injectEarlyRule(spark, EarlyRules::new);
    spark.injectResolutionRule(
        session ->
            new PlanRule(
                "LanceEarlyRules",
                plan -> {
                  install(session);
                  return plan;
                }));
  }

  /** Never throws: the jar's presence must not break queries that do not use it. */
  static void install(SparkSession session) {
    try {
      Shims.ensureEarlyRule(
          session.sessionState().analyzer(), EarlyRules.class, () -> new EarlyRules(session));
    } catch (ReflectiveOperationException | RuntimeException e) {
      if (!WARNED.getAndSet(true)) {
        LOG.warn(
            "Javelin cannot add its SQL rules to this session. Start Spark 4 with"
                + " spark.sql.catalogImplementation=in-memory.",
            e);
      }
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    LogicalPlan result = plan;
    for (PlanRule rule : rules) {
      result = rule.apply(result);
    }
    return result;
  }
}
