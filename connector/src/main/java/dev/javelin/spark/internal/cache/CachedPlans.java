package dev.javelin.spark.internal.cache;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.spark.internal.isolation.KnownVersions;
import dev.javelin.spark.internal.isolation.PlannedRead;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.version.Lookups;
import dev.javelin.spark.internal.version.QueryTable;
import dev.javelin.spark.internal.version.RowsTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.CachedData;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.Seq;

/**
 * Keeps Spark's cached data in step with commits. Spark itself refreshes only what was read under
 * the same name, and in 4.0 with the same options, as was written.
 */
public final class CachedPlans {
  private static final Logger LOG = LoggerFactory.getLogger(CachedPlans.class);

  /** Spark normalizes the plans that it refreshes, which leads back here. */
  private static final ThreadLocal<Boolean> REFRESHING = ThreadLocal.withInitial(() -> false);

  private CachedPlans() {}

  /**
   * Before a query looks into the cache, refreshes what has missed a commit. Spark takes an entry
   * out while it plans it again, and a commit in that time finds nothing to refresh.
   */
  public static LogicalPlan catchUp(SparkSession session, LogicalPlan query) {
    if (REFRESHING.get() || KnownVersions.isEmpty()) {
      return query;
    }
    try {
      Set<TableRef> missed = new HashSet<>();
      for (CachedData entry : entries(session.sharedState().cacheManager())) {
        followedBy(entry.plan()).filter(ref -> isBehind(entry, ref)).forEach(missed::add);
      }
      for (TableRef ref : missed) {
        KnownVersions.noteLatest(ref.log());
        refresh(ref);
      }
    } catch (ReflectiveOperationException | LinkageError e) {
      LOG.warn("Data cached from Lance tables may be stale. Unpersist it.", e);
    }
    return query;
  }

  /**
   * Has all that was cached from this branch computed again, or dropped if one of its columns has
   * changed. A new column costs no entry its data. It does not throw, because the commit has
   * happened.
   *
   * @param committed the new version, or null if the branch is gone; main takes the others along
   */
  public static void refresh(TableRef ref, @Nullable Manifest committed) {
    boolean keepsRows = committed != null && onlyAddsColumns(ref, committed);
    if (!keepsRows) {
      KnownVersions.note(ref.log(), committed);
    }
    Lookups.forget();
    if (committed != null) {
      MetastoreEntries.refresh(ref, committed);
    }
    REFRESHING.set(true);
    try {
      SparkSession spark = SparkSession.active();
      CacheManager caches = spark.sharedState().cacheManager();
      List<LogicalPlan> cached = entries(caches).stream().map(CachedData::plan).toList();
      if (committed == null) {
        cached.stream()
            .filter(plan -> readsFrom(plan, ref))
            .forEach(plan -> refresh(spark, plan, false));
        return;
      }
      for (CachedData entry : entries(caches)) {
        // No name leads to such an entry any more, so nobody could uncache it.
        if (entry.cachedRepresentation().cacheBuilder().tableName().isDefined()
            && relationsOf(entry.plan(), ref).stream()
                .anyMatch(read -> hasGrown(read, committed))) {
          Shims.dataFrame(spark, entry.plan()).unpersist();
        }
      }
      Predicate<DataSourceV2Relation> stale =
          read -> !keepsRows || !(read.table() instanceof RowsTable);
      for (LogicalPlan plan : cached) {
        List<DataSourceV2Relation> reads = relationsOf(plan, ref).stream().filter(stale).toList();
        markRecached(reads, committed);
        reads.forEach(read -> refresh(spark, read, serves(read, committed)));
      }
      // Spark does not look into subqueries. These come second, as they may use the data above.
      for (LogicalPlan plan : cached) {
        List<DataSourceV2Relation> reads =
            Scala.asJava(plan.subqueriesAll()).stream()
                .flatMap(subquery -> relationsOf(subquery, ref).stream())
                .filter(stale)
                .toList();
        if (!reads.isEmpty()) {
          markRecached(reads, committed);
          refresh(spark, plan, reads.stream().allMatch(read -> serves(read, committed)));
        }
      }
    } catch (Exception | LinkageError e) {
      LOG.warn("Data cached from {} may be stale. Unpersist it.", ref, e);
    } finally {
      REFRESHING.remove();
    }
  }

  /** Refreshes after a job that may or may not have committed. It does not throw. */
  public static void refresh(TableRef ref) {
    try {
      refresh(ref, ref.log().findLatest());
    } catch (LanceException e) {
      refresh(ref, null);
    }
  }

  private static void refresh(SparkSession spark, LogicalPlan plan, boolean keep) {
    if (keep) {
      Shims.recache(spark, plan);
    } else {
      Shims.uncache(spark, plan);
    }
  }

  private static Stream<TableRef> followedBy(LogicalPlan plan) {
    return QueryTable.in(plan)
        .filter(table -> table instanceof RowsTable rows && !rows.keepsVersion())
        .map(QueryTable::ref)
        .distinct();
  }

  private static boolean isBehind(CachedData entry, TableRef ref) {
    return PlannedRead.in(entry.cachedRepresentation()).stream()
        .filter(read -> read.isOf(ref.log()) && !read.keepsVersion())
        .anyMatch(read -> KnownVersions.haveNewerThan(read.source()));
  }

  private static void markRecached(List<DataSourceV2Relation> reads, Manifest committed) {
    for (DataSourceV2Relation read : reads) {
      if (read.table() instanceof RowsTable table) {
        table.recachedAfter(committed);
      }
    }
  }

  /** Whether a version has more columns than what is cached of its branch, and the same rows. */
  private static boolean onlyAddsColumns(TableRef ref, Manifest committed) {
    try {
      List<Manifest> read =
          entries(SparkSession.active().sharedState().cacheManager()).stream()
              .flatMap(entry -> PlannedRead.in(entry.cachedRepresentation()).stream())
              .filter(each -> each.isOf(ref.log()) && !each.keepsVersion())
              .map(each -> each.source().manifest())
              .toList();
      return !read.isEmpty()
          && read.stream()
              .allMatch(
                  old ->
                      hasMoreColumns(committed, old)
                          && old.fragments().equals(committed.fragments())
                          && old.indexes().equals(committed.indexes()));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return false; // The refresh then reports it.
    }
  }

  /** Whether a relation's columns are all still the table's. */
  private static boolean serves(DataSourceV2Relation read, Manifest committed) {
    return !(read.table() instanceof RowsTable table)
        || committed.schema().equals(table.loaded().schema())
        || hasGrown(read, committed);
  }

  private static boolean hasGrown(DataSourceV2Relation read, Manifest committed) {
    return read.table() instanceof RowsTable table && hasMoreColumns(committed, table.loaded());
  }

  private static boolean hasMoreColumns(Manifest now, Manifest old) {
    return now.schema().fields().size() > old.schema().fields().size()
        && now.schema().fields().containsAll(old.schema().fields());
  }

  /** Whether a plan or one of its subqueries reads any version of what is gone. */
  private static boolean readsFrom(LogicalPlan plan, TableRef gone) {
    boolean whole = gone.log().branchName() == null;
    Function<TableRef, String> place =
        ref -> whole ? ref.log().rootStore().identity() : ref.log().store().identity();
    return QueryTable.in(plan)
        .anyMatch(table -> place.apply(table.ref()).equals(place.apply(gone)));
  }

  /** Those that follow the branch, and those of its metadata tables, outside subqueries. */
  private static List<DataSourceV2Relation> relationsOf(LogicalPlan plan, TableRef ref) {
    List<DataSourceV2Relation> relations = new ArrayList<>();
    for (LogicalPlan leaf : Scala.asJava(plan.collectLeaves())) {
      if (leaf instanceof DataSourceV2Relation relation
          && relation.table() instanceof QueryTable table
          && table.ref().equals(ref)
          && !table.keepsVersion()) {
        relations.add(relation);
      }
    }
    return relations;
  }

  /** Oldest first. Spark has no public way to list its cache. */
  private static List<CachedData> entries(CacheManager caches) throws ReflectiveOperationException {
    if (caches.isEmpty()) {
      return List.of();
    }
    java.lang.reflect.Field field = CacheManager.class.getDeclaredField("cachedData");
    field.setAccessible(true);
    List<CachedData> entries = new ArrayList<>();
    for (Object entry : Scala.asJava((Seq<?>) field.get(caches))) {
      entries.add(0, (CachedData) entry);
    }
    return entries;
  }
}
