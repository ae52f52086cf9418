package dev.javelin.format.internal.index.ivf;

import dev.javelin.format.internal.codes.VectorSpace;
import dev.javelin.format.internal.distance.Metric;

/**
 * Vectors as k-means sees them. Under hamming each bit is a value, so that the squared distance
 * counts differing bits. Under dot they are clustered by L2 too, since the longest centroids would
 * otherwise draw nearly all rows.
 */
final class Points {

  private Points() {}

  static boolean areBits(VectorSpace space) {
    return space.metric() == Metric.HAMMING;
  }

  static int dimension(VectorSpace space) {
    return space.dimension() * (areBits(space) ? Byte.SIZE : 1);
  }

  /** The same arrays, unless they are bits. */
  static float[][] of(VectorSpace space, float[][] vectors) {
    if (!areBits(space)) {
      return vectors;
    }
    float[][] points = new float[vectors.length][dimension(space)];
    for (int row = 0; row < points.length; row++) {
      for (int bit = 0; bit < points[row].length; bit++) {
        points[row][bit] = ((int) vectors[row][bit / Byte.SIZE] >> (bit % Byte.SIZE)) & 1;
      }
    }
    return points;
  }

  /** The nearest vector that the column's type can hold. */
  static float[] toVector(VectorSpace space, float[] point) {
    float[] vector = new float[space.dimension()];
    for (int i = 0; i < point.length; i++) {
      if (areBits(space)) {
        vector[i / Byte.SIZE] += (int) point[i] << (i % Byte.SIZE);
      } else {
        vector[i] = space.storable(point[i]);
      }
    }
    return vector;
  }
}
