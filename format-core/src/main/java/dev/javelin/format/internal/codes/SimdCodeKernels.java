package dev.javelin.format.internal.codes;

import dev.javelin.format.internal.distance.Lanes;
import java.util.Arrays;

/**
 * Twins of the {@link CodeKernels} on the Vector API. They call its handles directly: a helper that
 * the JIT declined to inline would put every vector on the heap.
 */
final class SimdCodeKernels {
  private SimdCodeKernels() {}

  static float dot(float[] weights, int[] words, int first, int width) {
    try {
      Object mask0 = (Object) Lanes.Ints.BROADCAST.invokeExact(0xFF);
      Object mask1 = (Object) Lanes.Ints.BROADCAST.invokeExact(0xFF00);
      Object mask2 = (Object) Lanes.Ints.BROADCAST.invokeExact(0xFF0000);
      Object sum0 = (Object) Lanes.Floats.ZERO.invokeExact();
      Object sum1 = sum0;
      Object sum2 = sum0;
      Object sum3 = sum0;
      for (int i = 0; i < width; i += Lanes.Floats.COUNT) {
        Object word = (Object) Lanes.Ints.LOAD.invokeExact((Object) words, first + i);
        Object value0 =
            (Object)
                Lanes.Ints.TO_FLOATS.invokeExact((Object) Lanes.Ints.AND.invokeExact(word, mask0));
        Object value1 =
            (Object)
                Lanes.Ints.TO_FLOATS.invokeExact((Object) Lanes.Ints.AND.invokeExact(word, mask1));
        Object value2 =
            (Object)
                Lanes.Ints.TO_FLOATS.invokeExact((Object) Lanes.Ints.AND.invokeExact(word, mask2));
        Object value3 =
            (Object)
                Lanes.Ints.TO_FLOATS.invokeExact(
                    (Object) Lanes.Ints.SHIFT_RIGHT.invokeExact(word, 24));
        Object weight0 = (Object) Lanes.Floats.LOAD.invokeExact((Object) weights, i);
        Object weight1 = (Object) Lanes.Floats.LOAD.invokeExact((Object) weights, width + i);
        Object weight2 = (Object) Lanes.Floats.LOAD.invokeExact((Object) weights, 2 * width + i);
        Object weight3 = (Object) Lanes.Floats.LOAD.invokeExact((Object) weights, 3 * width + i);
        sum0 = (Object) Lanes.Floats.FMA.invokeExact(value0, weight0, sum0);
        sum1 = (Object) Lanes.Floats.FMA.invokeExact(value1, weight1, sum1);
        sum2 = (Object) Lanes.Floats.FMA.invokeExact(value2, weight2, sum2);
        sum3 = (Object) Lanes.Floats.FMA.invokeExact(value3, weight3, sum3);
      }
      Object low = (Object) Lanes.Floats.ADD.invokeExact(sum0, sum1);
      Object high = (Object) Lanes.Floats.ADD.invokeExact(sum2, sum3);
      return (float) Lanes.Floats.SUM.invokeExact((Object) Lanes.Floats.ADD.invokeExact(low, high));
    } catch (Throwable e) {
      throw Lanes.unchecked(e);
    }
  }

  /**
   * A product of bytes fits half a lane. Lanes are summed whole and by their high halves alone, and
   * the sum of the low halves follows from the two.
   */
  static int dot(int[] words, int a, int b, int width) {
    try {
      Object mask = (Object) Lanes.Ints.BROADCAST.invokeExact(0x00FF00FF);
      Object wholes = (Object) Lanes.Ints.BROADCAST.invokeExact(0);
      Object highs = wholes;
      for (int i = 0; i < width; i += Lanes.Floats.COUNT) {
        Object x = (Object) Lanes.Ints.LOAD.invokeExact((Object) words, a + i);
        Object y = (Object) Lanes.Ints.LOAD.invokeExact((Object) words, b + i);
        Object evenX = (Object) Lanes.Ints.AND.invokeExact(x, mask);
        Object evenY = (Object) Lanes.Ints.AND.invokeExact(y, mask);
        Object oddX =
            (Object)
                Lanes.Ints.AND.invokeExact((Object) Lanes.Ints.SHIFT_RIGHT.invokeExact(x, 8), mask);
        Object oddY =
            (Object)
                Lanes.Ints.AND.invokeExact((Object) Lanes.Ints.SHIFT_RIGHT.invokeExact(y, 8), mask);
        Object even = (Object) Lanes.Ints.MUL_HALVES.invokeExact(evenX, evenY);
        Object odd = (Object) Lanes.Ints.MUL_HALVES.invokeExact(oddX, oddY);
        wholes =
            (Object)
                Lanes.Ints.ADD.invokeExact(wholes, (Object) Lanes.Ints.ADD.invokeExact(even, odd));
        highs =
            (Object)
                Lanes.Ints.ADD.invokeExact(
                    highs, (Object) Lanes.Ints.SHIFT_RIGHT.invokeExact(even, 16));
        highs =
            (Object)
                Lanes.Ints.ADD.invokeExact(
                    highs, (Object) Lanes.Ints.SHIFT_RIGHT.invokeExact(odd, 16));
      }
      int high = (int) Lanes.Ints.SUM.invokeExact(highs);
      return (int) Lanes.Ints.SUM.invokeExact(wholes) - (high << 16) + high;
    } catch (Throwable e) {
      throw Lanes.unchecked(e);
    }
  }

  /**
   * Multiplies one codebook's entries with a query in each lane.
   *
   * @param queries by value and then by query, with room for three more values
   */
  static void tables(Codebooks books, int sub, float[] queries, float[] out) {
    int lanes = Lanes.Floats.COUNT;
    int at = (sub << books.bits) * lanes;
    Arrays.fill(out, at, at + (lanes << books.bits), 0);
    for (int d = 0; d < books.length; d += 4) {
      addFourValues(books.columns[sub], d, queries, (sub * books.length + d) * lanes, out, at);
    }
  }

  /** Loops over the entries, since a loop as short as a sub-vector is mostly overhead. */
  private static void addFourValues(
      float[][] columns, int first, float[] queries, int start, float[] out, int at) {
    int lanes = Lanes.Floats.COUNT;
    float[] a = columns[first];
    float[] b = columns[first + 1];
    float[] c = columns[first + 2];
    float[] d = columns[first + 3];
    try {
      Object value0 = (Object) Lanes.Floats.LOAD.invokeExact((Object) queries, start);
      Object value1 = (Object) Lanes.Floats.LOAD.invokeExact((Object) queries, start + lanes);
      Object value2 = (Object) Lanes.Floats.LOAD.invokeExact((Object) queries, start + 2 * lanes);
      Object value3 = (Object) Lanes.Floats.LOAD.invokeExact((Object) queries, start + 3 * lanes);
      for (int entry = 0; entry < a.length; entry++) {
        Object sum = (Object) Lanes.Floats.LOAD.invokeExact((Object) out, at + entry * lanes);
        sum =
            (Object)
                Lanes.Floats.FMA.invokeExact(
                    (Object) Lanes.Floats.BROADCAST.invokeExact(a[entry]), value0, sum);
        sum =
            (Object)
                Lanes.Floats.FMA.invokeExact(
                    (Object) Lanes.Floats.BROADCAST.invokeExact(b[entry]), value1, sum);
        sum =
            (Object)
                Lanes.Floats.FMA.invokeExact(
                    (Object) Lanes.Floats.BROADCAST.invokeExact(c[entry]), value2, sum);
        sum =
            (Object)
                Lanes.Floats.FMA.invokeExact(
                    (Object) Lanes.Floats.BROADCAST.invokeExact(d[entry]), value3, sum);
        Lanes.Floats.STORE.invokeExact(sum, (Object) out, at + entry * lanes);
      }
    } catch (Throwable e) {
      throw Lanes.unchecked(e);
    }
  }

  /** Sums the {@link #tables}' entries for the four rows whose codes start at a, b, c and d. */
  static void lookUp(
      float[] tables,
      Codebooks books,
      byte[] codes,
      int a,
      int b,
      int c,
      int d,
      float[] out,
      int at) {
    int lanes = Lanes.Floats.COUNT;
    int bits = books.bits;
    int mask = (1 << bits) - 1;
    try {
      Object sum0 = (Object) Lanes.Floats.ZERO.invokeExact();
      Object sum1 = sum0;
      Object sum2 = sum0;
      Object sum3 = sum0;
      for (int sub = 0; sub < books.subVectors; sub++) {
        int place = (sub * bits) >> 3;
        int shift = (sub * bits) & 7;
        int table = sub << bits;
        int entry0 = (table + ((codes[a + place] >> shift) & mask)) * lanes;
        int entry1 = (table + ((codes[b + place] >> shift) & mask)) * lanes;
        int entry2 = (table + ((codes[c + place] >> shift) & mask)) * lanes;
        int entry3 = (table + ((codes[d + place] >> shift) & mask)) * lanes;
        sum0 =
            (Object)
                Lanes.Floats.ADD.invokeExact(
                    sum0, (Object) Lanes.Floats.LOAD.invokeExact((Object) tables, entry0));
        sum1 =
            (Object)
                Lanes.Floats.ADD.invokeExact(
                    sum1, (Object) Lanes.Floats.LOAD.invokeExact((Object) tables, entry1));
        sum2 =
            (Object)
                Lanes.Floats.ADD.invokeExact(
                    sum2, (Object) Lanes.Floats.LOAD.invokeExact((Object) tables, entry2));
        sum3 =
            (Object)
                Lanes.Floats.ADD.invokeExact(
                    sum3, (Object) Lanes.Floats.LOAD.invokeExact((Object) tables, entry3));
      }
      Lanes.Floats.STORE.invokeExact(sum0, (Object) out, at);
      Lanes.Floats.STORE.invokeExact(sum1, (Object) out, at + lanes);
      Lanes.Floats.STORE.invokeExact(sum2, (Object) out, at + 2 * lanes);
      Lanes.Floats.STORE.invokeExact(sum3, (Object) out, at + 3 * lanes);
    } catch (Throwable e) {
      throw Lanes.unchecked(e);
    }
  }

  static void widen(int[] words, int first, int count, int shift, float[] out, int at) {
    try {
      Object mask = (Object) Lanes.Ints.BROADCAST.invokeExact(0xFF);
      for (int i = 0; i < count; i += Lanes.Floats.COUNT) {
        Object shifted =
            (Object)
                Lanes.Ints.SHIFT_RIGHT.invokeExact(
                    (Object) Lanes.Ints.LOAD.invokeExact((Object) words, first + i), shift);
        Object values =
            (Object)
                Lanes.Ints.TO_FLOATS.invokeExact(
                    (Object) Lanes.Ints.AND.invokeExact(shifted, mask));
        Lanes.Floats.STORE.invokeExact(values, (Object) out, at + i);
      }
    } catch (Throwable e) {
      throw Lanes.unchecked(e);
    }
  }

  static void butterflies(float[] x, int from, int length, int gap) {
    try {
      for (int run = from; run < from + length; run += 2 * gap) {
        for (int i = run; i < run + gap; i += Lanes.Floats.COUNT) {
          Object a = (Object) Lanes.Floats.LOAD.invokeExact((Object) x, i);
          Object b = (Object) Lanes.Floats.LOAD.invokeExact((Object) x, i + gap);
          Lanes.Floats.STORE.invokeExact(
              (Object) Lanes.Floats.ADD.invokeExact(a, b), (Object) x, i);
          Lanes.Floats.STORE.invokeExact(
              (Object) Lanes.Floats.SUB.invokeExact(a, b), (Object) x, i + gap);
        }
      }
    } catch (Throwable e) {
      throw Lanes.unchecked(e);
    }
  }
}
