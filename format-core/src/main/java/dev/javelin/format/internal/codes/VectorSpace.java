package dev.javelin.format.internal.codes;

import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.distance.Floats;
import dev.javelin.format.internal.distance.Metric;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.util.Float16;
import java.io.Serializable;

/** The vectors of an index, and how they are compared. Under hamming the dimension counts bytes. */
public record VectorSpace(Metric metric, Kind element, int dimension) implements Serializable {
  private static final float LARGEST_HALF = 65504f;

  /**
   * Reads a vector as an index sees it: of length 1 under cosine.
   *
   * @return false if indexes leave it out, as it is null, not finite, or zero under cosine
   */
  public boolean read(FixedListColumn vectors, int row, float[] out) {
    FixedColumn items = (FixedColumn) vectors.items();
    int first = row * dimension;
    if (vectors.isNull(row) || items.nullCount(first, dimension) > 0) {
      return false;
    }
    if (element == Kind.FLOAT64) {
      double[] values = new double[dimension];
      boolean indexable = readDoubles(items, first, values);
      for (int i = 0; i < dimension; i++) {
        out[i] = (float) Math.max(-Float.MAX_VALUE, Math.min(Float.MAX_VALUE, values[i]));
      }
      return indexable;
    }
    Floats.widen(items, element, first, out, 0, dimension);
    double norm = norm(out);
    if (metric == Metric.COSINE && norm > 0) {
      divide(out, norm);
    }
    return Double.isFinite(norm) && (metric != Metric.COSINE || norm > 0);
  }

  /** Like {@link #read}, in full precision. */
  boolean readDoubles(FixedColumn items, int first, double[] out) {
    double largest = 0;
    for (int i = 0; i < dimension; i++) {
      out[i] = items.getDouble(first + i);
      largest = Math.max(largest, Math.abs(out[i]));
    }
    if (metric != Metric.COSINE) {
      return Double.isFinite(largest);
    }
    double sum = 0;
    for (int i = 0; i < dimension; i++) {
      out[i] /= largest; // Squares of the values as they are could overflow.
      sum += out[i] * out[i];
    }
    double norm = Math.sqrt(sum);
    for (int i = 0; i < dimension; i++) {
      out[i] /= norm;
    }
    return Double.isFinite(norm);
  }

  /** A query as codes are compared with it; the same array unless it has to change. */
  float[] prepare(float[] query) {
    if (metric != Metric.COSINE) {
      return query;
    }
    float[] unit = query.clone();
    divide(unit, norm(query));
    return unit;
  }

  /** What turns a squared distance into this metric's: between unit vectors it is 2 - 2 cos. */
  float squaredDistanceScale() {
    return metric == Metric.COSINE ? 0.5f : 1;
  }

  /** The nearest value that a model of this element type can store. */
  public float storable(float value) {
    return element == Kind.FLOAT16
        ? Float16.toFloat(Float16.toFloat16(Math.max(-LARGEST_HALF, Math.min(LARGEST_HALF, value))))
        : value;
  }

  private double norm(float[] vector) {
    float quick = Floats.dot(vector, 0, vector, 0, dimension);
    if (quick > 1e-30f && quick <= Float.MAX_VALUE) {
      return Math.sqrt(quick);
    }
    double sum = 0;
    for (int i = 0; i < dimension; i++) {
      sum += (double) vector[i] * vector[i];
    }
    return Math.sqrt(sum);
  }

  private void divide(float[] vector, double norm) {
    double inverse = 1 / norm;
    for (int i = 0; i < dimension; i++) {
      vector[i] = (float) (vector[i] * inverse);
    }
  }
}
