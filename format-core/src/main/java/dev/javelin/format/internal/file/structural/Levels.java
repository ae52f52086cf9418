package dev.javelin.format.internal.file.structural;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/** A reusable run of repetition and definition levels, 16 bits each. A kind never set is all 0. */
final class Levels {
  static final int LONG_LIST = 16;

  byte[] rep = {};
  byte[] def = {};

  /** Whether rows average {@link #LONG_LIST} entries or more. */
  boolean longLists;

  /** Makes room for {@code count} levels, keeping those that are there. */
  void reserve(int count) {
    if (count > def.length / 2) {
      int bytes = Math.max(Math.multiplyExact(count, 2), def.length / 2 * 3);
      rep = Arrays.copyOf(rep, bytes);
      def = Arrays.copyOf(def, bytes);
    }
  }

  int rep(int index) {
    return LittleEndian.getShort(rep, index * 2) & 0xffff;
  }

  int def(int index) {
    return LittleEndian.getShort(def, index * 2) & 0xffff;
  }

  void set(int index, int repetition, int definition) {
    LittleEndian.putShort(rep, index * 2, repetition);
    LittleEndian.putShort(def, index * 2, definition);
  }

  /**
   * The entry to look at after this one, up to {@code to}. In long lists that passes over those
   * whose levels are both 0, each of which is a further value of the innermost list.
   */
  int next(int entry, int to) {
    return longLists ? skipZeros(entry + 1, to) : entry + 1;
  }

  private int skipZeros(int from, int to) {
    int index = from;
    while (index + 4 <= to
        && (LittleEndian.getLong(rep, index * 2) | LittleEndian.getLong(def, index * 2)) == 0) {
      index += 4;
    }
    while (index < to && (rep(index) | def(index)) == 0) {
      index++;
    }
    return index;
  }

  /** Whether every definition level in a range is 0. */
  boolean allDefined(int from, int to) {
    int index = from;
    for (; index + 4 <= to; index += 4) {
      if (LittleEndian.getLong(def, index * 2) != 0) {
        return false;
      }
    }
    for (; index < to; index++) {
      if (def(index) != 0) {
        return false;
      }
    }
    return true;
  }
}
