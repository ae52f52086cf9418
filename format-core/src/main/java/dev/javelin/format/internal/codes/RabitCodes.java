package dev.javelin.format.internal.codes;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.distance.Floats;
import dev.javelin.format.internal.distance.Metric;
import java.util.Arrays;

/**
 * Codes of RaBitQ. A row's distance is its centroid's, plus {@code add + scale * <levels, q>},
 * where q is the query less the centroid, rotated.
 */
final class RabitCodes extends Codes {
  /**
   * A residual that is shorter than this share of the centroid, both squared, is rotated itself.
   */
  private static final float SHORT_RESIDUAL = 1e-6f;

  private final Rotation rotation;
  private final float[] centroid;
  private final float[] rotatedCentroid;
  private final float centroidSquared;
  private final Levels levels;
  private final float[] add;
  private final float[] scale;

  RabitCodes(
      VectorSpace space,
      Rotation rotation,
      float[] centroid,
      float[] rotatedCentroid,
      Levels levels,
      float[] add,
      float[] scale) {
    super(space, add.length);
    this.rotation = rotation;
    this.centroid = centroid;
    this.rotatedCentroid = rotatedCentroid;
    centroidSquared = Floats.dot(centroid, 0, centroid, 0, centroid.length);
    this.levels = levels;
    this.add = add;
    this.scale = scale;
  }

  /** The levels of every row. */
  interface Levels {
    /** Gives the products of a vector and the rows' levels. */
    Estimator products();

    long retainedBytes();
  }

  @Override
  public long retainedBytes() {
    return levels.retainedBytes() + Float.BYTES * (2L * size() + rotatedCentroid.length);
  }

  @Override
  Estimator estimator() {
    Estimator products = levels.products();
    int dimension = space.dimension();
    float[] residual = new float[dimension];
    return new Estimator() {
      private float own;

      @Override
      public void aim(float[] query) {
        subtract(query, centroid, residual);
        rotation.apply(residual);
        products.aim(residual);
        own = ownTerm(query, Floats.squaredDistance(query, 0, centroid, 0, dimension));
      }

      /** Rotation is linear, so one serves all partitions, except where rounding would tell. */
      @Override
      public void aim(Query query) {
        float squared = Floats.squaredDistance(query.vector, 0, centroid, 0, dimension);
        if (squared > SHORT_RESIDUAL * centroidSquared) {
          subtract(query.rotated(rotation), rotatedCentroid, residual);
          products.aim(residual);
          own = ownTerm(query.vector, squared);
        } else {
          aim(query.vector);
        }
      }

      @Override
      public void measure(int[] rows, int from, int count, float[] out) {
        products.measure(rows, from, count, out);
        float unit = space.squaredDistanceScale();
        for (int i = 0; i < count; i++) {
          int row = rows[from + i];
          out[i] = unit * (own + add[row] + scale[row] * out[i]);
        }
      }
    };
  }

  private float ownTerm(float[] query, float squaredResidual) {
    return space.metric() == Metric.DOT
        ? -Floats.dot(query, 0, centroid, 0, centroid.length)
        : squaredResidual;
  }

  private static void subtract(float[] a, float[] b, float[] out) {
    for (int d = 0; d < out.length; d++) {
      out[d] = a[d] - b[d];
    }
  }

  @Override
  RowDistances rowDistances() {
    throw new UnsupportedFeatureException("Lance has no graph over RQ codes.");
  }

  /**
   * Signs alone. The query is rounded to four bits a value and cut into a plane for each bit, so a
   * product is four bit counts a word. That rounding is small beside the rows' own. Rows are
   * measured in rising order, as no graph leads to them.
   */
  static final class OneBit implements Levels {
    private static final int PLANES = 4;
    private static final int TOP = (1 << PLANES) - 1;

    /** A sum with this has the other term, rounded, in its lowest bits. A cast is much slower. */
    private static final float ROUNDER = 1 << 23;

    /** By word and then by row. */
    private final long[][] words;

    /** The bits that are set in each row. */
    private final int[] ones;

    OneBit(int rows, BitRows signs) {
      words = new long[signs.width][rows];
      ones = new int[rows];
      for (int row = 0; row < rows; row++) {
        for (int word = 0; word < words.length; word++) {
          words[word][row] = signs.words[row * words.length + word];
          ones[row] += Long.bitCount(words[word][row]);
        }
      }
    }

    @Override
    public long retainedBytes() {
      return ((long) Long.BYTES * words.length + Integer.BYTES) * ones.length;
    }

    @Override
    public Estimator products() {
      long[] planes = new long[PLANES * words.length];
      int[] steps = new int[BLOCK];
      long[] gathered = new long[BLOCK];
      return new Estimator() {
        private float low;
        private float step;
        private float half;

        @Override
        public void aim(float[] query) {
          float least = query[0];
          float high = least;
          for (float value : query) {
            least = value < least ? value : least;
            high = value > high ? value : high;
          }
          low = least;
          step = (high - low) / TOP;
          half = (low * query.length + step * slice(query, low, 1 / step, planes)) / 2;
        }

        @Override
        public void measure(int[] rows, int from, int count, float[] out) {
          Arrays.fill(steps, 0, count, 0);
          boolean unbroken = rows[from + count - 1] - rows[from] == count - 1;
          for (int word = 0; word < words.length; word++) {
            long[] own = words[word];
            for (int i = 0; !unbroken && i < count; i++) {
              gathered[i] = own[rows[from + i]];
            }
            addSteps(
                unbroken ? own : gathered, unbroken ? rows[from] : 0, count, planes, word, steps);
          }
          for (int i = 0; i < count; i++) {
            out[i] = low * ones[rows[from + i]] + step * steps[i] - half;
          }
        }
      };
    }

    /** One word of many rows, so that the query's planes stay in registers. */
    private static void addSteps(
        long[] words, int first, int count, long[] planes, int word, int[] steps) {
      long plane0 = planes[PLANES * word];
      long plane1 = planes[PLANES * word + 1];
      long plane2 = planes[PLANES * word + 2];
      long plane3 = planes[PLANES * word + 3];
      for (int i = 0; i < count; i++) {
        long bits = words[first + i];
        steps[i] +=
            Long.bitCount(bits & plane0)
                + 2 * Long.bitCount(bits & plane1)
                + 4 * (Long.bitCount(bits & plane2) + 2 * Long.bitCount(bits & plane3));
      }
    }

    /** Fills the planes, word by word, and returns the sum of the rounded values. */
    private static int slice(float[] query, float low, float stepsInOne, long[] planes) {
      Arrays.fill(planes, 0);
      int sum = 0;
      for (int first = 0; first < query.length; first += Byte.SIZE) {
        long eight = 0;
        for (int i = 0; i < Byte.SIZE; i++) {
          float rounded = (query[first + i] - low) * stepsInOne + ROUNDER;
          eight |= (long) (Float.floatToRawIntBits(rounded) & TOP) << (Byte.SIZE * i);
        }
        sum += (int) ((eight * 0x0101010101010101L) >>> 56);
        for (int plane = 0; plane < PLANES; plane++) {
          // The product moves the lowest bit of each byte into the highest byte.
          long bits = (((eight >> plane) & 0x0101010101010101L) * 0x0102040810204080L) >>> 56;
          planes[first / Long.SIZE * PLANES + plane] |= bits << (first % Long.SIZE);
        }
      }
      return sum;
    }
  }

  /** A byte for each level, which counts from the lowest. */
  record ManyBits(ByteRows codes, int bits) implements Levels {
    @Override
    public long retainedBytes() {
      return codes.retainedBytes();
    }

    @Override
    public Estimator products() {
      float[] weights = new float[codes.paddedLength()];
      return new Estimator() {
        private float offset;

        @Override
        public void aim(float[] query) {
          float sum = 0;
          for (float value : query) {
            sum += value;
          }
          offset = sum * ((1 << bits) - 1) / 2;
          codes.toWeights(query, weights);
        }

        @Override
        public void measure(int[] rows, int from, int count, float[] out) {
          for (int i = 0; i < count; i++) {
            out[i] = codes.dot(weights, rows[from + i]) - offset;
          }
        }
      };
    }
  }
}
