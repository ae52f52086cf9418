package dev.javelin.format.internal.codes;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.util.Float16;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some vectors as the one partition of an index, with the true distances to them. */
record Partition(Quantizer quantizer, float[][] vectors, float[] centroid, FixedColumn rows) {
  /** Points around a few centres, which are the same for every seed and far from the origin. */
  static float[][] points(int count, int dimension, long seed) {
    Random fixed = new Random(0);
    Random random = new Random(seed);
    double[][] centres = new double[8][dimension];
    for (double[] centre : centres) {
      Arrays.setAll(centre, d -> 1 + fixed.nextGaussian());
    }
    float[][] points = new float[count][dimension];
    for (float[] point : points) {
      double[] centre = centres[random.nextInt(centres.length)];
      for (int d = 0; d < dimension; d++) {
        point[d] = (float) (centre[d] + 0.5 * random.nextGaussian());
      }
    }
    return points;
  }

  static Query[] queries(Codes codes, float[]... vectors) {
    return Arrays.stream(vectors)
        .map(vector -> new Query(codes.space, vector))
        .toArray(Query[]::new);
  }

  static Found[] search(Codes codes, float[][] vectors, int n, @Nullable BitSet allowed) {
    return codes.search(queries(codes, vectors), n, allowed);
  }

  static Partition of(Storage storage, int bits, VectorSpace space, float[][] vectors) {
    FixedListColumn column = column(space, vectors);
    int count = vectors.length;
    float[][] read = new float[count][space.dimension()];
    float[] centroid = new float[space.dimension()];
    for (int row = 0; row < count; row++) {
      assertTrue(space.read(column, row, read[row]));
      for (int d = 0; d < centroid.length; d++) {
        centroid[d] += read[row][d] / count;
      }
    }
    float[][] centroids = new float[count][];
    Arrays.fill(centroids, centroid);
    Quantizer quantizer =
        switch (storage) {
          case FLAT -> Quantizer.flat(space);
          case SQ -> Quantizer.scalar(space, read);
          case PQ -> Quantizer.product(space, bits, firstAsCodebooks(space, bits, read, centroids));
          case RQ -> Quantizer.rabit(space, bits, 1);
        };
    FixedColumn rows = new FixedColumn(quantizer.rowBytes());
    quantizer.encode(column, IntStream.range(0, count).toArray(), count, centroids, rows);
    return new Partition(quantizer, vectors, centroid, rows);
  }

  static FixedListColumn column(VectorSpace space, float[]... vectors) {
    FixedColumn items = new FixedColumn(LogicalType.of(space.element()).byteWidth());
    for (float[] vector : vectors) {
      for (float value : vector) {
        items.appendLong(
            switch (space.element()) {
              case FLOAT16 -> Float16.toFloat16(value);
              case FLOAT32 -> Float.floatToRawIntBits(value);
              case FLOAT64 -> Double.doubleToRawLongBits(value);
              default -> (long) value;
            });
      }
    }
    FixedListColumn column = new FixedListColumn(space.dimension(), items);
    column.advance(vectors.length);
    return column;
  }

  Codes load() {
    return quantizer.load(quantizer.toStored(rows), centroid);
  }

  double distance(float[] query, int row) {
    float[] vector = vectors[row];
    return switch (quantizer.space().metric()) {
      case L2 -> dot(query, query) + dot(vector, vector) - 2 * dot(query, vector);
      case COSINE -> 1 - dot(query, vector) / Math.sqrt(dot(query, query) * dot(vector, vector));
      case DOT -> 1 - dot(query, vector);
      case HAMMING ->
          IntStream.range(0, query.length)
              .map(d -> Integer.bitCount((int) query[d] ^ (int) vector[d]))
              .sum();
    };
  }

  private static double dot(float[] a, float[] b) {
    double sum = 0;
    for (int d = 0; d < a.length; d++) {
      sum += (double) a[d] * b[d];
    }
    return sum;
  }

  /** Sub-vectors of two values, whose codebooks are those of the first vectors. */
  private static float[][][] firstAsCodebooks(
      VectorSpace space, int bits, float[][] vectors, float[][] centroids) {
    float[][][] books = new float[space.dimension() / 2][][];
    float[][] first = Arrays.copyOf(vectors, 1 << bits);
    Arrays.setAll(
        books, sub -> Quantizer.productSample(space, books.length, sub, first, centroids));
    return books;
  }
}
