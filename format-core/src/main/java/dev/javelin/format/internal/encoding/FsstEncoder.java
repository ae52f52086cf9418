package dev.javelin.format.internal.encoding;

import static dev.javelin.format.internal.encoding.FsstTable.LENGTH_SHIFT;
import static dev.javelin.format.internal.encoding.FsstTable.match;

import dev.javelin.format.internal.util.LittleEndian;

/**
 * Replaces substrings by the one-byte codes of a {@link FsstTable}, in the form that {@link
 * FsstDecoder} reads.
 *
 * <p>Each match waits for the length of the one before it, so values are copied into four lanes
 * that are matched in step. The table's separator follows each value, which ends its matches with
 * no test in the loop. A last pass moves the codes out, and stops only at escapes and separators.
 */
public final class FsstEncoder {
  /** The stored size of a symbol table. */
  public static final int TABLE_BYTES = 8 + 256 * 8 + 256;

  private static final int LANES = 4;
  private static final int LANE_BYTES = 4000;

  /** Shorter values are copied as this many bytes, which spares a branch on their length. */
  private static final int SHORT_VALUE = 64;

  private static final int STRIDE = LANE_BYTES + SHORT_VALUE;

  private final FsstTable symbols;
  private final byte[] text = new byte[LANES * STRIDE];
  private final byte[] codes = new byte[LANES * STRIDE];

  /** For each code, where its match starts in the text. */
  private final char[] positions = new char[LANES * STRIDE];

  /** Where values end in the text, and then a place that no match has. */
  private final char[] valueEnds = new char[LANES * LANE_BYTES + 1];

  private final int[] textEnds = new int[LANES];
  private final int[] textAt = new int[LANES];

  FsstEncoder(FsstTable symbols) {
    this.symbols = symbols;
  }

  /** The symbol table as it is stored. */
  public byte[] table() {
    return symbols.toBytes();
  }

  /**
   * Appends values {@code from} to {@code from + count} of {@code in}, and sets {@code ends[i + 1]}
   * to the size of {@code out} after the i-th of them.
   */
  public void encode(byte[] in, int[] offsets, int from, int count, ByteSink out, int[] ends) {
    ends[0] = out.size();
    int done = 0;
    int at = offsets[from];
    while (done < count) {
      at = fillLanes(in, at, offsets, from + done, from + count);
      int steps = matchInStep();
      int ended = 0;
      for (int lane = 0; lane < LANES; lane++) {
        ended = emit(lane * STRIDE, matchRest(lane, steps), ended, out, ends, done + 1);
      }
      done += ended;
    }
  }

  /** Copies from byte {@code start} of value {@code first} on, and returns where it stopped. */
  private int fillLanes(byte[] in, int start, int[] offsets, int first, int last) {
    long left = (long) offsets[last] - start + last - first;
    int laneBytes = (int) Math.min(LANE_BYTES, (left + LANES - 1) / LANES);
    byte separator = symbols.separator();
    int value = first;
    int source = start;
    for (int lane = 0; lane < LANES; lane++) {
      int at = lane * STRIDE;
      int limit = at + laneBytes;
      while (at < limit && value < last) {
        int length = Math.min(offsets[value + 1] - source, limit - at);
        System.arraycopy(
            in, source, text, at, Math.max(length, Math.min(SHORT_VALUE, in.length - source)));
        source += length;
        at += length;
        if (at < limit) {
          valueEnds[value++ - first] = (char) at;
          text[at++] = separator;
        }
      }
      text[at] = separator; // The value may go on in the next lane.
      textEnds[lane] = at;
      textAt[lane] = lane * STRIDE;
    }
    valueEnds[value - first] = Character.MAX_VALUE;
    return source;
  }

  /** Matches until some lane is near its end, and returns the codes that each lane has. */
  private int matchInStep() {
    int steps = 0;
    while (true) {
      int left = Integer.MAX_VALUE;
      for (int lane = 0; lane < LANES; lane++) {
        left = Math.min(left, textEnds[lane] - textAt[lane]);
      }
      int safe = left / FsstDecoder.MAX_EXPANSION;
      if (safe < 2) {
        return steps;
      }
      matchInStep(steps, steps + safe);
      steps += safe;
    }
  }

  private void matchInStep(int from, int to) {
    char[] pairs = symbols.byPair;
    long[] prefixes = symbols.byPrefix;
    byte[] in = text;
    byte[] out = codes;
    char[] starts = positions;
    int a = textAt[0];
    int b = textAt[1];
    int c = textAt[2];
    int d = textAt[3];
    for (int step = from; step < to; step++) {
      starts[step] = (char) a;
      int match = match(pairs, prefixes, LittleEndian.getLong(in, a));
      out[step] = (byte) match;
      a += match >>> LENGTH_SHIFT;
      starts[STRIDE + step] = (char) b;
      match = match(pairs, prefixes, LittleEndian.getLong(in, b));
      out[STRIDE + step] = (byte) match;
      b += match >>> LENGTH_SHIFT;
      starts[2 * STRIDE + step] = (char) c;
      match = match(pairs, prefixes, LittleEndian.getLong(in, c));
      out[2 * STRIDE + step] = (byte) match;
      c += match >>> LENGTH_SHIFT;
      starts[3 * STRIDE + step] = (char) d;
      match = match(pairs, prefixes, LittleEndian.getLong(in, d));
      out[3 * STRIDE + step] = (byte) match;
      d += match >>> LENGTH_SHIFT;
    }
    textAt[0] = a;
    textAt[1] = b;
    textAt[2] = c;
    textAt[3] = d;
  }

  /** Finishes one lane, and returns where its codes end. */
  private int matchRest(int lane, int steps) {
    int code = lane * STRIDE + steps;
    for (int at = textAt[lane]; at < textEnds[lane]; code++) {
      int match = match(symbols.byPair, symbols.byPrefix, LittleEndian.getLong(text, at));
      positions[code] = (char) at;
      codes[code] = (byte) match;
      at += match >>> LENGTH_SHIFT;
    }
    return code;
  }

  /** Appends a lane's codes, and returns {@code endedBefore} plus the values that end in it. */
  private int emit(int from, int to, int endedBefore, ByteSink sink, int[] ends, int firstEnd) {
    byte[] out = sink.reserve(2L * (to - from) + Long.BYTES);
    int size = sink.size();
    int ended = endedBefore;
    codes[to] = (byte) FsstDecoder.ESCAPE;
    for (int code = from; ; ) {
      long word = LittleEndian.getLong(codes, code);
      LittleEndian.putLong(out, size, word);
      // The lowest bit of this lies in the first byte that is all ones.
      long escapes = (~word - 0x0101010101010101L) & word & 0x8080808080808080L;
      if (escapes == 0) {
        code += Long.BYTES;
        size += Long.BYTES;
        continue;
      }
      int plain = Long.numberOfTrailingZeros(escapes) >>> 3;
      code += plain;
      size += plain;
      if (code == to) {
        sink.setSize(size);
        return ended;
      }
      int at = positions[code++];
      if (at == valueEnds[ended]) {
        ends[firstEnd + ended++] = size;
      } else {
        out[size + 1] = text[at];
        size += 2;
      }
    }
  }
}
