package dev.javelin.format.internal.codes;

import dev.javelin.format.internal.distance.Floats;
import dev.javelin.format.internal.distance.VectorPanels;
import java.util.Arrays;

/**
 * Codes that are vectors themselves. A query becomes a vector too, and a distance is the query's
 * own term, less {@link #weight} times the product of the two, plus half that weight times the
 * row's squared length unless the metric is dot.
 *
 * <p>So a batch of queries can go through the blocked kernel. Its sums round differently and cancel
 * badly, so they only rule rows out, and the few others are measured one by one.
 */
abstract sealed class DenseCodes extends Codes permits FlatCodes, ScalarCodes {
  private static final int FEWEST_QUERIES = 8;
  private static final int MOST_QUERIES = 192;

  /** With fewer rows for each that is wanted, only the bounds of queries rule enough out. */
  private static final int FEWEST_ROWS_FOR_ONE = 32;

  DenseCodes(VectorSpace space, int size) {
    super(space, size);
  }

  interface DenseEstimator extends Estimator {
    /** Copies the present query's vector, and returns its own term. */
    double queryInto(float[] out, int at);
  }

  @Override
  abstract DenseEstimator estimator();

  abstract void rowInto(int row, float[] out, int at);

  abstract double weight();

  @Override
  final void scan(Query[] queries, int n, int[] rows, Found[] found) {
    long bounded = Arrays.stream(queries).filter(query -> Float.isFinite(query.bound())).count();
    boolean rulesOutMost = rows.length / FEWEST_ROWS_FOR_ONE >= n || 2 * bounded > queries.length;
    if (queries.length < FEWEST_QUERIES || !rulesOutMost) {
      super.scan(queries, n, rows, found);
      return;
    }
    int groups = (queries.length + MOST_QUERIES - 1) / MOST_QUERIES;
    int groupSize = (queries.length + groups - 1) / groups;
    for (int first = 0; first < queries.length; first += groupSize) {
      int end = Math.min(queries.length, first + groupSize);
      Group group = new Group(Arrays.copyOfRange(queries, first, end), n, rows.length);
      group.scan(rows);
      for (int q = first; q < end; q++) {
        found[q] = group.best[q - first].finish();
      }
    }
  }

  /** Queries that meet the rows together. */
  private final class Group {
    private final int dimension = space.dimension();

    /** The most by which two ways to sum a product differ, as a share of the vectors' lengths. */
    private final double error = (dimension + 16) * 0x1p-23;

    private final double weight = weight();
    private final DenseEstimator[] estimators;
    private final Shortlist[] best;
    private final VectorPanels panels;
    private final double[] terms;
    private final double[] lengths;
    private final float[] estimate = new float[1];

    Group(Query[] queries, int n, int rowCount) {
      int count = queries.length;
      estimators = new DenseEstimator[count];
      best = new Shortlist[count];
      terms = new double[count];
      lengths = new double[count];
      float[] vectors = new float[count * dimension];
      for (int q = 0; q < count; q++) {
        best[q] = new Shortlist(n, rowCount, queries[q].bound());
        estimators[q] = estimator();
        estimators[q].aim(queries[q]);
        double own = estimators[q].queryInto(vectors, q * dimension);
        terms[q] = own - error * Math.abs(own);
      }
      panels = VectorPanels.of(vectors, count, dimension);
      Arrays.setAll(lengths, q -> Math.sqrt(panels.squaredNorms()[q]));
    }

    void scan(int[] rows) {
      float[] tile = new float[VectorPanels.BLOCK_ROWS * dimension];
      float[] dots = new float[VectorPanels.BLOCK_ROWS * panels.stride()];
      for (int from = 0; from < rows.length; from += VectorPanels.BLOCK_ROWS) {
        int count = Math.min(VectorPanels.BLOCK_ROWS, rows.length - from);
        for (int i = 0; i < count; i++) {
          rowInto(rows[from + i], tile, i * dimension);
        }
        panels.dots(tile, 0, count, dots);
        for (int i = 0; i < count; i++) {
          float squaredLength = Floats.dot(tile, i * dimension, tile, i * dimension, dimension);
          offer(rows, from + i, squaredLength, dots, i * panels.stride());
        }
      }
    }

    private void offer(int[] rows, int at, float squaredLength, float[] dots, int firstDot) {
      double term = isDot() ? 0 : (1 - error) * weight / 2 * squaredLength;
      double slack = error * Math.sqrt(squaredLength);
      for (int q = 0; q < best.length; q++) {
        double least = terms[q] + term - weight * (dots[firstDot + q] + slack * lengths[q]);
        if (!(least > best[q].bound())) {
          estimators[q].measure(rows, at, 1, estimate);
          best[q].offer(estimate[0], rows[at]);
        }
      }
    }
  }
}
