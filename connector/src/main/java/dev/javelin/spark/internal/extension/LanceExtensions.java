package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.fetch.LateColumns;
import dev.javelin.spark.internal.fetch.ShuffledReads;
import dev.javelin.spark.internal.isolation.MergeReads;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.options.OfficialJar;
import dev.javelin.spark.internal.options.Redaction;
import dev.javelin.spark.internal.options.SessionSettings;
import dev.javelin.spark.internal.options.WrongSpark;
import dev.javelin.spark.internal.read.HandOverExec;
import dev.javelin.spark.internal.read.NarrowedScanExec;
import dev.javelin.spark.internal.search.SearchPlanning;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * Spark finds this class in the jar and applies it to every session, with no setting. Spark 3.5
 * does not look for it when Python or R makes the session.
 */
public final class LanceExtensions implements SparkSessionExtensionsProvider {
  /** Those that have our rules, since a setting may ask for them again. */
  private static final Set<SparkSessionExtensions> EXTENDED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** A job that names an extension needs it, so the wrong Spark fails here and not only logs. */
  public static void applyAsNamed(SparkSessionExtensions spark) {
    WrongSpark.refuse();
    new LanceExtensions().apply(spark);
  }

  /** Makes a session one that is set up under the official connector's names. */
  public static void markOfficial(SparkSessionExtensions spark) {
    applyAsNamed(spark);
    spark.injectPostHocResolutionRule(
        session -> new PlanRule(Dialect.EXTENSION_RULE, plan -> plan));
  }

  @Override
  public BoxedUnit apply(SparkSessionExtensions spark) {
    if (EXTENDED.add(spark)) {
      if (WrongSpark.advice().isPresent()) {
        RefusingCatalog.injectInto(spark);
      }
      WrongSpark.advice()
          .or(OfficialJar::clash)
          .ifPresentOrElse(
              LoggerFactory.getLogger(LanceExtensions.class)::error, () -> injectAll(spark));
    }
    return BoxedUnit.UNIT;
  }

  private static void injectAll(SparkSessionExtensions spark) {
    Redaction.hideCatalogSettings();
    OuterParser.injectInto(spark);
    EarlyRules.injectInto(spark);
    // Again, for a statement whose names were not known early.
    spark.injectResolutionRule(
        session -> PlanRule.perCommand("LanceLike", new LikeTables(session)::create));
    spark.injectResolutionRule(
        session -> PlanRule.perCommand("LanceRefusals", new Refusals(session)::ofCommand));
    spark.injectResolutionRule(
        session ->
            PlanRule.perNode("LanceReplaces", node -> ReplacedFormats.create(session, node)));
    spark.injectResolutionRule(
        session -> PlanRule.perCommand("LanceDdl", new MetastoreDdl(session)::redirect));
    spark.injectResolutionRule(
        session ->
            PlanRule.perCommand("LanceDefinitions", new ShownDefinitions(session)::separate));
    spark.injectResolutionRule(session -> PlanRule.perNode("LanceStreams", StreamedColumns::adapt));
    spark.injectResolutionRule(
        session -> PlanRule.perCommand("LanceViewTargets", RowChangePlans::unwrapTarget));
    spark.injectResolutionRule(
        session -> PlanRule.perCommand("LanceCharTargets", RowChangePlans::unpadTarget));
    spark.injectResolutionRule(
        session -> PlanRule.perCommand("LanceTargetMetadata", TargetMetadata::repair));
    spark.injectPostHocResolutionRule(
        session -> PlanRule.perCommand("LanceRandomActions", RandomActions::passCheck));
    spark.injectPostHocResolutionRule(
        session -> new PlanRule(SessionSettings.EXTENSION_RULE, KeptVersions::mark));
    spark.injectPlanNormalizationRule(
        session -> new PlanRule("LanceCaches", plan -> CachedPlans.catchUp(session, plan)));
    spark.injectPlanNormalizationRule(
        session -> new PlanRule("LanceQueryVersions", plan -> QueryVersions.pin(session, plan)));
    spark.injectPlanNormalizationRule(session -> new PlanRule("LanceWords", MatchedWords::bind));
    spark.injectPlanNormalizationRule(
        session -> new PlanRule("LanceRowChanges", RowChangePlans::prepare));
    spark.injectPlanNormalizationRule(
        session -> new PlanRule("LanceMerges", plan -> MergeReads.prepare(session, plan)));
    spark.injectPlanNormalizationRule(
        session -> new PlanRule("LanceSearchJoins", plan -> SearchJoins.flatten(session, plan)));
    spark.injectPreCBORule(session -> new PlanRule("LanceKeyLists", new KeyLists(session)::bring));
    spark.injectPreCBORule(
        session -> new PlanRule("LanceJoinRoles", plan -> JoinRoles.assign(session, plan)));
    spark.injectColumnar(session -> new NarrowedScanExec.Insertion());
    spark.injectPlannerStrategy(AnalyzeExec.Planning::new);
    spark.injectPlannerStrategy(session -> new ColumnDescriptions());
    spark.injectPreCBORule(session -> new PlanRule("LanceFilters", OfferedFilters::arrange));
    spark.injectPreCBORule(
        session -> new PlanRule(SearchPlanning.RULE, SearchPlanning::replaceCalls));
    spark.injectPlannerStrategy(session -> new SearchPlanning());
    spark.injectPostHocResolutionRule(
        session -> PlanRule.perNode("LanceColumnOrigins", ColumnOrigins::mark));
    spark.injectPostHocResolutionRule(
        session -> PlanRule.perCommand("LanceNotNull", ConstraintStatements::allowNotNull));
    spark.injectPlannerStrategy(session -> new WritePlans());
    spark.injectQueryStagePrepRule(session -> new ShuffledReads());
    spark.injectColumnar(session -> new LateColumns());
    spark.injectColumnar(session -> new HandOverExec.Insertion());
    spark.injectCheckRule(
        session ->
            plan -> {
              WideDecimals.check(plan);
              return BoxedUnit.UNIT;
            });
    spark.injectPlannerStrategy(ExtendedListings::new);
    Functions.register();
  }
}
