package dev.javelin.spark.internal.isolation;

import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.isolation.Isolation;
import dev.javelin.format.internal.isolation.ReadSet;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.QueryExecution;
import org.jspecify.annotations.Nullable;

/**
 * What the running statement has read of the branch that it is about to commit to. Spark tells a
 * write nothing of its query, so this looks at the plan.
 */
public final class StatementReads {
  private final TableLog log;

  /** Empty under snapshot isolation. */
  private final Optional<QueryExecution> query;

  private final Optional<MergeReads> merge;

  public StatementReads(TableLog log, Options options) {
    this.log = log;
    query =
        Running.statement(SparkSession.active())
            .filter(running -> Isolation.from(options) == Isolation.SERIALIZABLE)
            .map(Running::query);
    merge = query.flatMap(running -> MergeReads.of(running.normalized()));
  }

  /** Whether the running statement is a MERGE, which Spark may have turned into an append. */
  public static boolean isMerge() {
    return Running.statement(SparkSession.active())
        .flatMap(running -> MergeReads.of(running.query().normalized()))
        .isPresent();
  }

  /** For a commit that replaces every row, also those that it did not see. */
  public List<ReadSet> ofOverwrite() {
    return planned().stream().map(read -> read.rows().get()).toList();
  }

  /**
   * For a commit that leaves the rows which it did not see. To that, a DataFrame which keeps a
   * version from before the statement, as a sample does, is like time travel.
   */
  public List<ReadSet> ofChange(@Nullable Manifest base) {
    // The inserts of one FROM clause are committed in turn, and must not stop each other.
    if (query.filter(running -> running.optimizedPlan() instanceof V2WriteCommand).isEmpty()) {
      return List.of();
    }
    List<PlannedRead> all = planned();
    // A MERGE may run its source before its write is planned.
    long start =
        all.stream()
            .filter(this::isMergeTarget)
            .map(read -> read.source().manifest())
            .findFirst()
            .or(() -> Optional.ofNullable(base))
            .map(Manifest::version)
            .orElse(0L);
    start = Math.min(start, merge.map(MergeReads::firstVersion).orElse(start));
    List<ReadSet> reads = new ArrayList<>();
    for (PlannedRead read : all) {
      ReadSet rows = read.rows().get();
      if (isMergeTarget(read)) {
        reads.addAll(merge.orElseThrow().narrow(rows));
      } else if (!read.keepsVersion() || rows.version().version() >= start) {
        reads.add((read.treatsEachRow() ? rows.ignoringRemovals() : rows).ignoringAppends());
      }
    }
    return reads;
  }

  /** For a commit that writes primary keys: any other new key may be one of them. */
  public List<ReadSet> ofPrimaryKey(Manifest read) {
    Schema key =
        read.schema().select(id -> read.schema().byId(id).filter(Field::isPrimaryKey).isPresent());
    return key.fields().isEmpty()
            || merge.filter(reads -> reads.looksUpPrimaryKeyOf(read.schema())).isPresent()
        ? List.of()
        : List.of(ReadSet.of(read, key, Predicates.TRUE).ignoringRemovals());
  }

  private List<PlannedRead> planned() {
    List<PlannedRead> reads = new ArrayList<>();
    query.ifPresent(running -> reads.addAll(PlannedRead.in(running.optimizedPlan())));
    merge.ifPresent(prepared -> reads.addAll(prepared.sourceReads()));
    reads.removeIf(read -> !read.isOf(log) || read.travelsInTime());
    return reads;
  }

  private boolean isMergeTarget(PlannedRead read) {
    return merge.filter(prepared -> prepared.isTarget(read)).isPresent();
  }
}
