package dev.javelin.format.internal.search;

import com.google.common.primitives.Longs;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.scan.RowTaker;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.task.TaskIo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Measures an index's candidates from the table. A row is read once, for all queries that want it.
 */
final class Refiner {
  /**
   * One query's candidates, each once, by rising address.
   *
   * @param marks those of {@link Candidates} that every offer of the row had
   * @param distances NaN if the row has none
   */
  record Refined(long[] addresses, int[] marks, double[] distances) {}

  private Refiner() {}

  /** {@code table} reads {@link VectorQuery#columnsIn} of any row. */
  static List<Refined> refine(
      TaskIo io,
      VectorQuery search,
      ScanTask table,
      List<QueryVector> queries,
      List<Candidates> found) {
    List<Refined> refined = found.stream().map(Refiner::distinct).toList();
    long[] rows = sortedOnce(refined.stream().map(Refined::addresses).toArray(long[][]::new));
    if (rows.length == 0) {
      return refined;
    }
    // The queries that want each row form a chain. Rows come in order, as each query lists them.
    int[] firstQuery = new int[rows.length];
    int[] nextQuery = new int[queries.size()];
    int[] done = new int[queries.size()];
    Arrays.fill(firstQuery, -1);
    for (int query = 0; query < queries.size(); query++) {
      chain(query, refined.get(query).addresses(), 0, rows, 0, firstQuery, nextQuery);
    }
    int dimension = queries.get(0).dimension;
    Scorer scorer = new Scorer(search.metric(), search.itemKind(), dimension);
    try (BatchSource source = RowTaker.byAddress(io, table, rows)) {
      for (int place = 0; source.next(); ) {
        StoredVectors vectors = new StoredVectors(search, source.batch());
        for (int row = 0; row < source.batch().rowCount(); row++, place++) {
          boolean whole = vectors.isWhole(row, dimension);
          if (whole) {
            vectors.load(row, scorer);
          }
          for (int query = firstQuery[place]; query >= 0; ) {
            int following = nextQuery[query];
            Refined own = refined.get(query);
            own.distances()[done[query]++] =
                whole ? vectors.distance(row, scorer, queries.get(query)) : Double.NaN;
            chain(query, own.addresses(), done[query], rows, place, firstQuery, nextQuery);
            query = following;
          }
        }
      }
    }
    return refined;
  }

  /** Lets a query wait for its next row, if it has one. */
  private static void chain(
      int query, long[] wanted, int done, long[] rows, int from, int[] first, int[] next) {
    if (done < wanted.length) {
      int place = Arrays.binarySearch(rows, from, rows.length, wanted[done]);
      next[query] = first[place];
      first[place] = query;
    }
  }

  private static Refined distinct(Candidates found) {
    List<Best.Ranked> lists = new ArrayList<>();
    long[][] offered = new long[found.estimated().size()][];
    for (int vector = 0; vector < offered.length; vector++) {
      lists.add(found.estimated(vector).sorted());
      offered[vector] = lists.get(vector).addresses();
    }
    long[] addresses = sortedOnce(offered);
    int[] marks = new int[addresses.length];
    Arrays.fill(marks, -1);
    boolean full = found.isFull();
    for (Best.Ranked list : lists) {
      int count = list.addresses().length;
      for (int rank = 0; rank < count; rank++) {
        int poor = full && rank >= count / 2 ? Candidates.POOR_ESTIMATE : 0;
        marks[Arrays.binarySearch(addresses, list.addresses()[rank])] &=
            Candidates.marksOf(list.costs()[rank]) | poor;
      }
    }
    return new Refined(addresses, marks, new double[addresses.length]);
  }

  private static long[] sortedOnce(long[][] lists) {
    long[] all = Longs.concat(lists);
    Arrays.sort(all);
    int count = 0;
    for (int i = 0; i < all.length; i++) {
      if (i == 0 || all[i] != all[count - 1]) {
        all[count++] = all[i];
      }
    }
    return Arrays.copyOf(all, count);
  }
}
