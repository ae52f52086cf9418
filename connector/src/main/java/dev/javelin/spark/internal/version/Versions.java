package dev.javelin.spark.internal.version;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.spark.internal.shim.Scala;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import scala.Option;
import scala.Tuple2;

/** One version of each branch: the one that was the latest when it was first asked for. */
public final class Versions {
  /** On a node of a plan, the versions that the tables below it read for good. */
  public static final TreeNodeTag<Versions> KEPT = new TreeNodeTag<>("lance.kept_versions");

  private final Map<String, Manifest> byBranch = new ConcurrentHashMap<>();

  /**
   * A node whose tags last as long as the analysis of this thread's statement. It lives in the
   * analyzer's cache of relations, which views and subqueries share, under a name that no table
   * has.
   */
  static LogicalPlan statementNode() {
    return AnalysisContext.get()
        .relationCache()
        .getOrElseUpdate(new Tuple2<>(Scala.seq(List.of("")), Option.empty()), OneRowRelation::new);
  }

  /** Those that this thread's statement has had to choose. Only analysis may ask. */
  public static Versions ofStatement() {
    LogicalPlan holder = statementNode();
    if (holder.getTagValue(KEPT).isEmpty()) {
      holder.setTagValue(KEPT, new Versions());
    }
    return holder.getTagValue(KEPT).get();
  }

  /** Those that a part of a query reads, for running that part by itself. */
  public static Versions readBy(LogicalPlan part) {
    Versions versions = new Versions();
    QueryTable.in(part)
        .flatMap(table -> table instanceof RowsTable rows ? Stream.of(rows) : Stream.empty())
        .filter(table -> table.ref().pinned() == null)
        .sorted(Comparator.comparing(RowsTable::keepsVersion))
        .forEach(table -> versions.offer(table.ref(), table.version()));
    return versions;
  }

  /** The version that {@code ref} is pinned to, or else the one of its branch. */
  public Manifest of(TableRef ref) {
    return ref.pinned() != null
        ? ref.pinned()
        : byBranch.computeIfAbsent(ref.log().identity(), branch -> ref.manifest());
  }

  /** {@code ref}, pinned to {@link #of its version}. */
  public TableRef pin(TableRef ref) {
    return ref.at(of(ref));
  }

  /** The branch's version, if one has been chosen. */
  public Optional<Manifest> find(TableRef branch) {
    return Optional.ofNullable(byBranch.get(branch.log().identity()));
  }

  /** Chooses a branch's version, unless it has one. */
  public void offer(TableRef branch, Manifest version) {
    byBranch.putIfAbsent(branch.log().identity(), version);
  }

  public boolean isEmpty() {
    return byBranch.isEmpty();
  }
}
