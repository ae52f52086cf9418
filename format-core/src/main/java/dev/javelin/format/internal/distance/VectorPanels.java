package dev.javelin.format.internal.distance;

/**
 * Vectors that are packed once, to be multiplied with many others: centroids, or a batch of
 * queries. Packing transposes them, so a kernel works across vectors and suits any dimension.
 * Immutable.
 */
public abstract sealed class VectorPanels permits SimdPanels, PlainPanels {
  /** So many rows for a call of {@link #dots} stay in the processor's cache. */
  public static final int BLOCK_ROWS = 72;

  private final int dimension;
  private final int stride;
  private final float[] squaredNorms;

  VectorPanels(float[] vectors, int count, int dimension, int stride) {
    this.dimension = dimension;
    this.stride = stride;
    squaredNorms = new float[count];
    for (int i = 0; i < count; i++) {
      squaredNorms[i] = Floats.dot(vectors, i * dimension, vectors, i * dimension, dimension);
    }
  }

  /** Packs a copy of the first {@code count} vectors, which lie end to end. */
  public static VectorPanels of(float[] vectors, int count, int dimension) {
    return Lanes.AVAILABLE
        ? new SimdPanels(vectors, count, dimension)
        : new PlainPanels(vectors, count, dimension);
  }

  /**
   * Sets {@code out[r * stride() + j]} to the dot product of row {@code firstRow + r} and packed
   * vector {@code j}. A product does not depend on the other rows or vectors.
   */
  public abstract void dots(float[] rows, int firstRow, int rowCount, float[] out);

  /**
   * Finds for each row the nearest packed vector, which has the least {@code squaredNorm - 2 *
   * dot}, or 0 if none is below infinity.
   *
   * @param indices gets the vectors' numbers, from 0 on
   * @param values gets their values
   */
  public final void nearest(float[] rows, int rowCount, int[] indices, float[] values) {
    float[] dots = new float[Math.min(rowCount, BLOCK_ROWS) * stride];
    int width = Lanes.AVAILABLE ? Lanes.Floats.COUNT : 0;
    int whole = squaredNorms.length & -width;
    float[] lanes = new float[2 * width];
    for (int from = 0; from < rowCount; from += BLOCK_ROWS) {
      int block = Math.min(BLOCK_ROWS, rowCount - from);
      dots(rows, from, block, dots);
      for (int row = 0; row < block; row++) {
        int best =
            whole == 0 ? 0 : SimdKernels.least(squaredNorms, dots, row * stride, whole, lanes);
        float least = whole == 0 ? Float.POSITIVE_INFINITY : lanes[0];
        for (int j = whole; j < squaredNorms.length; j++) {
          float value = squaredNorms[j] - 2 * dots[row * stride + j];
          if (value < least) {
            least = value;
            best = j;
          }
        }
        indices[from + row] = best;
        values[from + row] = least;
      }
    }
  }

  public final int count() {
    return squaredNorms.length;
  }

  public final int dimension() {
    return dimension;
  }

  /** The count, with padding. */
  public final int stride() {
    return stride;
  }

  /** Of each packed vector. Nobody changes the array. */
  public final float[] squaredNorms() {
    return squaredNorms;
  }
}
