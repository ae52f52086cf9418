package dev.javelin.format.internal.search;

import dev.javelin.format.internal.codes.Found;
import dev.javelin.format.internal.codes.Graph;
import dev.javelin.format.internal.codes.Query;
import dev.javelin.format.internal.codes.VectorSpace;
import dev.javelin.format.internal.index.ivf.IvfPartition;
import dev.javelin.format.internal.index.ivf.IvfSegment;
import dev.javelin.format.internal.task.TaskIo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches partitions of one segment for a batch of queries, loading each once. */
final class PartitionScan {
  private record Ask(Query query, int marks, Best out) {}

  private final IvfSegment segment;
  private final SearchedSegment searched;
  private final VectorQuery search;
  private final LongUnaryOperator addressOf;
  private final Map<Integer, Map<Effort, List<Ask>>> byPartition = new TreeMap<>();

  PartitionScan(TaskIo io, IvfSegment segment, SearchedSegment searched, VectorQuery search) {
    this.segment = segment;
    this.searched = searched;
    this.search = search;
    addressOf = searched.rows().open(io);
  }

  void add(QueryVector query, Effort effort, List<Router.Visit> visits, Candidates out) {
    VectorSpace space = segment.model().space();
    Query[] shared = new Query[query.count];
    Arrays.setAll(shared, vector -> new Query(space, query.forIndex(vector, search.metric())));
    for (Router.Visit visit : visits) {
      int vector = visit.vector();
      int marks = visit.far() ? Candidates.FAR_PARTITION : 0;
      byPartition
          .computeIfAbsent(visit.partition(), partition -> new HashMap<>())
          .computeIfAbsent(effort, same -> new ArrayList<>())
          .add(new Ask(shared[vector], marks, out.estimated(vector)));
    }
  }

  /** Offers the rows to the candidates of their queries. */
  void run() {
    byPartition.forEach(
        (number, groups) -> {
          Loaded partition = new Loaded(segment.partition(number));
          groups.forEach(partition::search);
        });
  }

  /**
   * Where no row is known to be excluded, rows are traced only once they are found. If one of them
   * proves to be gone, all are traced and the search is repeated.
   */
  private final class Loaded {
    private final IvfPartition partition;
    private long @Nullable [] addresses;
    private @Nullable BitSet allowed;

    Loaded(IvfPartition partition) {
      this.partition = partition;
      if (searched.excludesRows()) {
        trace();
      }
    }

    void search(Effort effort, List<Ask> asks) {
      int depth = Math.min(effort.depth(), partition.rowIds().length);
      if (addresses == null && (long) depth * asks.size() >= partition.rowIds().length) {
        trace();
      }
      Found[] found = find(asks, depth, effort.ef());
      if (addresses == null
          && Stream.of(found)
              .flatMapToInt(some -> IntStream.of(some.rows()))
              .anyMatch(row -> address(row) < 0)) {
        trace();
        found = find(asks, depth, effort.ef());
      }
      boolean compares =
          partition.graph() != null
              && search.tuning().ef() == 0
              && depth < partition.rowIds().length;
      Found[] sooner = compares ? find(asks, depth, effort.ef() / 2) : null;
      for (int i = 0; i < found.length; i++) {
        offer(asks.get(i), found[i], sooner == null ? null : sooner[i]);
      }
    }

    private void offer(Ask ask, Found found, @Nullable Found sooner) {
      int[] reached = sooner == null ? null : IntStream.of(sooner.rows()).sorted().toArray();
      for (int rank = 0; rank < found.rows().length; rank++) {
        float estimate = found.estimates()[rank];
        if (estimate > (float) ask.out().bound() && estimate < Float.MAX_VALUE) {
          return;
        }
        int row = found.rows()[rank];
        boolean late = reached != null && Arrays.binarySearch(reached, row) < 0;
        int marks = ask.marks() | (late ? Candidates.LONG_WALK : 0);
        ask.out().offer(Candidates.marked(estimate, marks), address(row));
      }
    }

    private Found[] find(List<Ask> asks, int depth, int ef) {
      Graph graph = partition.graph();
      Query[] queries = new Query[asks.size()];
      for (int i = 0; i < queries.length; i++) {
        queries[i] = asks.get(i).query();
        float bound = (float) asks.get(i).out().bound();
        if (graph == null && bound < Float.MAX_VALUE) { // Estimates that overflowed tie there.
          queries[i].setBound(bound);
        }
      }
      return graph == null
          ? partition.codes().search(queries, depth, allowed)
          : graph.search(partition.codes(), queries, depth, ef, allowed);
    }

    private long address(int row) {
      return addresses == null ? addressOf.applyAsLong(partition.rowIds()[row]) : addresses[row];
    }

    private void trace() {
      long[] traced = new long[partition.rowIds().length];
      BitSet live = new BitSet(traced.length);
      for (int row = 0; row < traced.length; row++) {
        traced[row] = addressOf.applyAsLong(partition.rowIds()[row]);
        live.set(row, traced[row] >= 0);
      }
      addresses = traced;
      allowed = live.cardinality() == traced.length ? null : live;
    }
  }
}
