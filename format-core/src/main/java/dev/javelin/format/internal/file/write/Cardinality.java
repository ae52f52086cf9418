package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Guesses from a sample how many distinct values a page has. The same rows give the same guess. */
final class Cardinality {
  private static final int SAMPLE = 4096;
  private static final int LATEST_SAMPLE = 256;
  private static final long MIX = 0x9E3779B97F4A7C15L;

  private Cardinality() {}

  static long estimate(BinaryColumn rows, int from, int count) {
    BinaryValues values = BinaryValues.of(rows, from, count);
    return estimate(
        count,
        i -> fingerprint(values.data(), values.start(i), values.length(i)),
        i -> values.length(i - 1) == values.length(i));
  }

  static long estimate(FixedSlice values) {
    return estimate(
        values.count(), i -> fingerprint(values.data(), values.at(i), values.width()), i -> true);
  }

  /** The share of a sample of the rows from {@code latest} on that repeat a row before those. */
  static double repeatedShare(BinaryColumn rows, int latest) {
    BinaryValues values = BinaryValues.of(rows, 0, rows.size());
    IntToLongFunction print = i -> fingerprint(values.data(), values.start(i), values.length(i));
    int step = 1 + (rows.size() - latest) / LATEST_SAMPLE;
    long[] sample =
        IntStream.iterate(latest, row -> row < rows.size(), row -> row + step)
            .filter(row -> !rows.isNull(row))
            .mapToLong(print)
            .sorted()
            .distinct()
            .toArray();
    BitSet found = new BitSet();
    for (int row = 0; row < latest; row++) {
      int at = Arrays.binarySearch(sample, print.applyAsLong(row));
      if (at >= 0) {
        found.set(at);
      }
    }
    return (double) found.cardinality() / Math.max(1, sample.length);
  }

  /** {@code asLongAsPrevious} spares reading most neighbours, each of which misses the cache. */
  private static long estimate(
      int count, IntToLongFunction fingerprints, IntPredicate asLongAsPrevious) {
    int samples = Math.min(count, SAMPLE);
    long[] seen = new long[Integer.highestOneBit(samples) * 4];
    int[] times = new int[seen.length];
    long[] prints = new long[samples];
    int runStarts = 0;
    int end = 0;
    for (int i = 0; i < samples; i++) {
      // One row from each stretch, at an irregular place so that no period can hide repeats.
      int first = end;
      end = (int) ((long) count * (i + 1) / samples);
      int row = first + (int) (((mix(mix(i + 1L)) >>> 32) * (end - first)) >>> 32);
      prints[i] = fingerprints.applyAsLong(row);
      boolean repeats =
          row > 0 && asLongAsPrevious.test(row) && fingerprints.applyAsLong(row - 1) == prints[i];
      runStarts += repeats ? 0 : 1;
    }
    // In a loop of its own, so that the cache misses above overlap.
    int distinct = 0;
    for (long print : prints) {
      int slot = (int) (print >>> 40) & (seen.length - 1);
      while (times[slot] != 0 && seen[slot] != print) {
        slot = (slot + 1) & (seen.length - 1);
      }
      seen[slot] = print;
      distinct += times[slot]++ == 0 ? 1 : 0;
    }
    long once = 0;
    long twice = 0;
    for (int time : times) {
      once += time == 1 ? 1 : 0;
      twice += time == 2 ? 1 : 0;
    }
    // Chao's estimator for sampling without replacement.
    double taken = (double) samples / count;
    double unseen = once * once * (1 - taken) / (2 * twice * (1 - taken) + once * taken + 1e-9);
    long runs = (long) count * (runStarts + 1) / samples;
    return Math.max(distinct, Math.min(distinct + (long) unseen, runs));
  }

  /** Looks at only parts of a long value. Taking two for one just costs a futile attempt. */
  private static long fingerprint(byte[] in, int start, int length) {
    long print = mix(ValueDictionary.head(in, start, length) + length);
    if (length > 8) {
      int step = Math.max(8, length / 3);
      for (int at = length - 8; at > 0; at -= step) {
        print = mix(print ^ LittleEndian.getLong(in, start + at));
      }
    }
    return print;
  }

  private static long mix(long value) {
    return (value ^ value >>> 32) * MIX;
  }
}
