package dev.javelin.format.internal.codes;

import dev.javelin.format.internal.distance.Metric;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The codes of one partition, ready to be searched. Immutable. */
public abstract sealed class Codes permits DenseCodes, HammingCodes, ProductCodes, RabitCodes {
  /** Rows that a scan measures at a time. */
  static final int BLOCK = 256;

  /** Ints or floats in a line of the processor's cache. */
  static final int WORDS_IN_A_LINE = 16;

  final VectorSpace space;
  private final int size;

  Codes(VectorSpace space, int size) {
    this.space = space;
    this.size = size;
  }

  /** Distances from one point to rows. For one thread. */
  interface Measure {
    /** Sets {@code out[i]} for {@code rows[from + i]}. */
    void measure(int[] rows, int from, int count, float[] out);
  }

  /** Measures from one query after another. */
  interface Estimator extends Measure {
    /** Takes a query as {@link VectorSpace#prepare} gives it. */
    void aim(float[] query);

    default void aim(Query query) {
      aim(query.vector);
    }
  }

  /** Distances among the rows, for building a graph. For one thread. */
  interface RowDistances {
    float between(int a, int b);

    default Measure from(int row) {
      return (rows, from, count, out) -> {
        for (int i = 0; i < count; i++) {
          out[i] = between(row, rows[from + i]);
        }
      };
    }
  }

  public final int size() {
    return size;
  }

  public abstract long retainedBytes();

  /**
   * Finds each query's nearest n rows, or all that are allowed if those are fewer, less those
   * beyond its bound. What a query finds does not depend on the others.
   *
   * @param allowed null for every row
   */
  public final Found[] search(Query[] queries, int n, @Nullable BitSet allowed) {
    int[] rows =
        (allowed == null ? IntStream.range(0, size) : allowed.get(0, size).stream()).toArray();
    Found[] found = new Found[queries.length];
    if (n == 0 || rows.length == 0) {
      Arrays.fill(found, Found.of(new long[0], 0));
      return found;
    }
    scan(queries, n, rows, found);
    return found;
  }

  /** Takes the queries one at a time. A storage overrides it where a batch can share work. */
  void scan(Query[] queries, int n, int[] rows, Found[] found) {
    Estimator estimator = estimator();
    float[] estimates = new float[BLOCK];
    for (int q = 0; q < queries.length; q++) {
      estimator.aim(queries[q]);
      Shortlist best = new Shortlist(n, rows.length, queries[q].bound());
      for (int from = 0; from < rows.length; from += BLOCK) {
        int count = Math.min(BLOCK, rows.length - from);
        estimator.measure(rows, from, count, estimates);
        for (int i = 0; i < count; i++) {
          best.offer(estimates[i], rows[from + i]);
        }
      }
      found[q] = best.finish();
    }
  }

  /**
   * Reads a little of each cache line of some rows. Java has no prefetch, but reads that do not
   * depend on each other wait for memory together, which a kernel's do not.
   *
   * @return something of what was read, which the caller keeps so that the JIT keeps the reads
   */
  int touch(int[] rows, int from, int count) {
    return 0;
  }

  final boolean isDot() {
    return space.metric() == Metric.DOT;
  }

  abstract Estimator estimator();

  abstract RowDistances rowDistances();
}
