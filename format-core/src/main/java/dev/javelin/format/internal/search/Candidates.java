package dev.javelin.format.internal.search;

import dev.javelin.format.internal.util.LittleEndian;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What shards have found for one query. As bytes: whether a segment proved damaged, the measured
 * rows, and the estimated rows of each of the query's vectors.
 *
 * <p>An estimate is a float that is ranked as a double, whose spare low bits hold marks: they tell
 * which rows a search of half the effort would have missed.
 */
final class Candidates {
  /** It lies in the farther half of the partitions searched. */
  static final int FAR_PARTITION = 1;

  /** A walk of half the length did not reach it. */
  static final int LONG_WALK = 2;

  /** It is in the worse half of the estimates. Only {@link Refiner} sets this. */
  static final int POOR_ESTIMATE = 4;

  private final int depth;
  private final Best measured;
  private final List<Best> estimated = new ArrayList<>();
  private boolean damaged;

  Candidates(Best measured, int depth) {
    this.measured = measured;
    this.depth = depth;
  }

  static Candidates merge(int k, int depth, List<byte[]> answers) {
    Candidates all = new Candidates(new Best(k), depth);
    for (byte[] answer : answers) {
      ByteBuffer in = LittleEndian.wrap(answer, 0, answer.length);
      all.damaged |= in.get() != 0;
      all.measured.offerAll(in);
      for (int vector = 0; in.hasRemaining(); vector++) {
        all.estimated(vector).offerAll(in);
      }
    }
    return all;
  }

  static double marked(float estimate, int marks) {
    double finite =
        estimate < Float.MAX_VALUE ? Math.max(estimate, -Float.MAX_VALUE) : Float.MAX_VALUE;
    return Double.longBitsToDouble(Double.doubleToRawLongBits(finite) | marks);
  }

  static int marksOf(double cost) {
    return (int) Double.doubleToRawLongBits(cost) & (FAR_PARTITION | LONG_WALK);
  }

  /** The rows that were scanned, with their true distances. */
  Best measured() {
    return measured;
  }

  /** The rows that the index offers for one of the query's vectors. */
  Best estimated(int vector) {
    while (estimated.size() <= vector) {
      estimated.add(new Best(depth));
    }
    return estimated.get(vector);
  }

  List<Best> estimated() {
    return estimated;
  }

  /** Whether the partitions searched may have more rows to offer. */
  boolean isFull() {
    for (Best rows : estimated) {
      if (rows.size() == depth) {
        return true;
      }
    }
    return false;
  }

  boolean isDamaged() {
    return damaged;
  }

  void setDamaged() {
    damaged = true;
  }

  byte[] toBytes() {
    int size = 1 + measured.byteSize();
    for (Best rows : estimated) {
      size += rows.byteSize();
    }
    byte[] bytes = new byte[size];
    ByteBuffer out = LittleEndian.wrap(bytes, 0, bytes.length).put((byte) (damaged ? 1 : 0));
    measured.writeTo(out);
    estimated.forEach(rows -> rows.writeTo(out));
    return bytes;
  }
}
