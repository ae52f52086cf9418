package dev.javelin.format.internal.codes;

import dev.javelin.format.internal.distance.Floats;
import dev.javelin.format.internal.distance.Lanes;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Codes of product quantization, row after row. A query gets a table of its products with every
 * entry of every codebook, and its product with a row is a sum of look-ups. In a batch the tables
 * of several queries are interleaved, so that one look-up serves them all.
 */
final class ProductCodes extends Codes {
  /** The most floats in the tables between entries that building a graph may keep. */
  private static final int MOST_PAIRS = 1 << 24;

  private static final int FEWEST_QUERIES = 4;

  private final byte[] codes;
  private final Codebooks books;
  private final float[] centroid;

  /** The bytes of one row. */
  private final int width;

  /** For each row, the part of a distance that does not depend on the query. */
  private final float[] terms;

  /** What a product counts in a distance. */
  private final float weight;

  ProductCodes(VectorSpace space, int size, byte[] codes, Codebooks books, float[] centroid) {
    super(space, size);
    this.codes = codes;
    this.books = books;
    this.centroid = centroid;
    width = books.subVectors * books.bits / Byte.SIZE;
    weight = isDot() ? 1 : 2 * space.squaredDistanceScale();
    terms = new float[size];
    if (!isDot()) {
      int[] rows = IntStream.range(0, size).toArray();
      float[] sums = new float[BLOCK];
      for (int from = 0; from < size; from += BLOCK) {
        int count = Math.min(BLOCK, size - from);
        lookUp(books.squaredNorms, rows, from, count, sums);
        for (int i = 0; i < count; i++) {
          terms[from + i] = space.squaredDistanceScale() * sums[i];
        }
      }
    }
  }

  @Override
  public long retainedBytes() {
    return codes.length + (long) Float.BYTES * terms.length;
  }

  @Override
  Estimator estimator() {
    return new Estimator() {
      private final float[] residual = new float[space.dimension()];
      private final float[][] tables = new float[books.subVectors][books.panels[0].stride()];
      private float own;

      @Override
      public void aim(float[] query) {
        own = residualOf(query, residual);
        for (int sub = 0; sub < tables.length; sub++) {
          books.panels[sub].dots(residual, sub, 1, tables[sub]);
        }
      }

      @Override
      public void measure(int[] rows, int from, int count, float[] out) {
        lookUp(tables, rows, from, count, out);
        for (int i = 0; i < count; i++) {
          out[i] = own + terms[rows[from + i]] - weight * out[i];
        }
      }
    };
  }

  @Override
  void scan(Query[] queries, int n, int[] rows, Found[] found) {
    if (!Lanes.AVAILABLE || queries.length < FEWEST_QUERIES) {
      super.scan(queries, n, rows, found);
      return;
    }
    Group group = new Group();
    for (int first = 0; first < queries.length; first += group.lanes) {
      Shortlist[] best = new Shortlist[Math.min(group.lanes, queries.length - first)];
      for (int q = 0; q < best.length; q++) {
        best[q] = new Shortlist(n, rows.length, queries[first + q].bound());
      }
      group.aim(queries, first, best.length);
      for (int from = 0; from < rows.length; from += BLOCK) {
        group.offer(rows, from, Math.min(BLOCK, rows.length - from), best);
      }
      for (int q = 0; q < best.length; q++) {
        found[first + q] = best[q].finish();
      }
    }
  }

  /** Fills what is multiplied with the entries, and returns the query's own part of a distance. */
  private float residualOf(float[] query, float[] out) {
    ProductQuantizer.cut(space, query, centroid, 0, out.length, out, 0);
    return isDot() ? 1 : space.squaredDistanceScale() * Floats.dot(out, 0, out, 0, out.length);
  }

  /** Passes over the rows with a few tables at a time, which stay in the nearest cache. */
  private void lookUp(float[][] tables, int[] rows, int from, int count, float[] sums) {
    Arrays.fill(sums, 0, count, 0);
    int bits = books.bits;

    int sub = 0;
    for (; sub + 4 <= tables.length; sub += 4) {
      float[] a = tables[sub];
      float[] b = tables[sub + 1];
      float[] c = tables[sub + 2];
      float[] d = tables[sub + 3];
      int start = sub * bits / Byte.SIZE;
      if (bits == Byte.SIZE) {
        for (int i = 0; i < count; i++) {
          int four = LittleEndian.getInt(codes, rows[from + i] * width + start);
          sums[i] =
              sums[i]
                  + a[four & 255]
                  + b[(four >> 8) & 255]
                  + c[(four >> 16) & 255]
                  + d[four >>> 24];
        }
      } else {
        for (int i = 0; i < count; i++) {
          int four = LittleEndian.getShort(codes, rows[from + i] * width + start);
          sums[i] =
              sums[i]
                  + a[four & 15]
                  + b[(four >> 4) & 15]
                  + c[(four >> 8) & 15]
                  + d[(four >> 12) & 15];
        }
      }
    }
    for (; sub < tables.length; sub++) {
      for (int i = 0; i < count; i++) {
        sums[i] += tables[sub][code(rows[from + i], sub)];
      }
    }
  }

  @Override
  RowDistances rowDistances() {
    boolean tabled = (long) books.subVectors << (2 * books.bits) <= MOST_PAIRS;
    float[][] tables = new float[books.subVectors << books.bits][];
    return (a, b) -> {
      float sum = 0;
      for (int sub = 0; sub < books.subVectors; sub++) {
        int from = code(a, sub);
        int to = code(b, sub);
        sum += tabled ? table(tables, sub, from)[to] : betweenEntries(sub, from, to);
      }
      return isDot() ? 1 - sum : space.squaredDistanceScale() * sum;
    };
  }

  private float[] table(float[][] tables, int sub, int from) {
    float[] table = tables[(sub << books.bits) + from];
    if (table == null) {
      table = new float[1 << books.bits];
      for (int to = 0; to < table.length; to++) {
        table[to] = betweenEntries(sub, from, to);
      }
      tables[(sub << books.bits) + from] = table;
    }
    return table;
  }

  private float betweenEntries(int sub, int from, int to) {
    float[] all = books.entries;
    return isDot()
        ? Floats.dot(all, books.start(sub, from), all, books.start(sub, to), books.length)
        : Floats.squaredDistance(
            all, books.start(sub, from), all, books.start(sub, to), books.length);
  }

  private int code(int row, int sub) {
    return books.bits == 4
        ? (codes[row * width + (sub >> 1)] >> (4 * (sub & 1))) & 15
        : codes[row * width + sub] & 0xFF;
  }

  /** As many queries as a SIMD vector has lanes. It sums in the order of {@link #lookUp}. */
  private final class Group {
    final int lanes = CodeKernels.LANES;

    private final float[] residual = new float[space.dimension()];
    private final float[] own = new float[lanes];

    /** By value and then by query. */
    private final float[] residuals = new float[(space.dimension() + 3) * lanes];

    /** By sub-vector, then entry, then query. */
    private final float[] tables = new float[(books.subVectors << books.bits) * lanes];

    private final float[] sums = new float[BLOCK * lanes];

    void aim(Query[] queries, int first, int count) {
      for (int q = 0; q < count; q++) {
        own[q] = residualOf(queries[first + q].vector, residual);
        for (int d = 0; d < residual.length; d++) {
          residuals[d * lanes + q] = residual[d];
        }
      }
      for (int sub = 0; sub < books.subVectors; sub++) {
        SimdCodeKernels.tables(books, sub, residuals, tables);
      }
    }

    void offer(int[] rows, int from, int count, Shortlist[] best) {
      for (int i = 0; i < count; i += 4) {
        SimdCodeKernels.lookUp(
            tables,
            books,
            codes,
            rows[from + i] * width,
            rows[from + Math.min(i + 1, count - 1)] * width,
            rows[from + Math.min(i + 2, count - 1)] * width,
            rows[from + Math.min(i + 3, count - 1)] * width,
            sums,
            i * lanes);
      }
      for (int q = 0; q < best.length; q++) {
        for (int i = 0; i < count; i++) {
          int row = rows[from + i];
          best[q].offer(own[q] + terms[row] - weight * sums[i * lanes + q], row);
        }
      }
    }
  }
}
