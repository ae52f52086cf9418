package dev.javelin.format.internal.encoding;

import static dev.javelin.format.internal.encoding.FsstTable.ESCAPED;
import static dev.javelin.format.internal.encoding.FsstTable.LENGTH_SHIFT;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Picks FSST symbols from a sample. Each round parses the sample with the symbols so far, and keeps
 * those symbols, and joined pairs of them, that would cover the most bytes.
 */
public final class FsstTrainer {
  private static final int MIN_SAMPLE = 16 << 10;
  private static final int MAX_SAMPLE = 32 << 10;
  private static final int PIECE = 256;
  private static final int MAX_PIECES = MAX_SAMPLE / 4;
  private static final int ROUNDS = 6;

  /** A token is a symbol's code, or 256 plus an escaped byte. */
  private static final int TOKENS = 512;

  /** Symbols suit values whose ratio of sizes is within this share of the one they had at first. */
  private static final double MAX_DRIFT = 0.05;

  private final FsstTable table = new FsstTable();
  private final FsstEncoder encoder = new FsstEncoder(table);
  private final byte[] sample = new byte[MAX_SAMPLE + PIECE + MAX_PIECES + 8];
  private final int[] pieceStarts = new int[MAX_PIECES + 1];
  private int pieces;
  private double firstRatio;
  private byte separator;

  private final int[] tokenCounts = new int[TOKENS];
  private final char[] pairCounts = new char[TOKENS * TOKENS];
  private int[] seenPairs = new int[1024];
  private int seenPairCount;

  /** The encoder that holds the symbols of the last {@link #train}. */
  public FsstEncoder encoder() {
    return encoder;
  }

  /** The symbols that the last {@link #reuseOrTrain} left in the encoder. */
  public FsstSymbols symbols() {
    return new FsstSymbols(table, firstRatio);
  }

  /** As {@link #train}, but keeps known symbols if they do on these values as they did before. */
  public double reuseOrTrain(
      @Nullable FsstSymbols known, byte[] in, int[] offsets, int from, int count) {
    if (known != null) {
      known.copyTo(table);
      firstRatio = known.ratio;
      double ratio = ratioOfOtherSample(in, offsets, from, count);
      if (Math.abs(ratio - firstRatio) <= firstRatio * MAX_DRIFT) {
        return ratio;
      }
    }
    double ratio = train(in, offsets, from, count);
    firstRatio = ratioOfOtherSample(in, offsets, from, count);
    return ratio;
  }

  /** Symbols do better on their own sample than on the rest, so this one lies between its parts. */
  private double ratioOfOtherSample(byte[] in, int[] offsets, int from, int count) {
    drawSample(in, offsets, from, count, 0.5);
    endPiecesWith(table.separator());
    return parse(1, false);
  }

  /** Trains on values that are not all empty, and returns their expected ratio of sizes. */
  public double train(byte[] in, int[] offsets, int from, int count) {
    drawSample(in, offsets, from, count, 0);
    separatePieces();
    table.clear(separator);
    table.index();
    for (int round = 0; round < ROUNDS; round++) {
      // Early rounds only find frequent short symbols, which a part of the sample shows.
      boolean last = round == ROUNDS - 1;
      double ratio = parse(Math.max(1, 4 - round), !last);
      if (round == 1 && ratio > 0.98) {
        forgetPairs();
        return ratio;
      }
      select();
    }
    return parse(2, false);
  }

  private void drawSample(byte[] in, int[] offsets, int from, int count, double shift) {
    int base = offsets[from];
    int total = offsets[from + count] - base;
    int target = Math.min(total, Math.max(MIN_SAMPLE, Math.min(MAX_SAMPLE, total / 64)));
    int windows = (target + PIECE - 1) / PIECE;
    int size = 0;
    pieces = 0;
    for (int window = 0; window < windows; window++) {
      int at = base + (int) (total * (window + shift) / windows);
      int found = Arrays.binarySearch(offsets, from, from + count, at);
      int value = found >= 0 ? found : -found - 2;
      if (at - offsets[value] < PIECE / 2) {
        at = offsets[value]; // Short values are parsed from their start.
      }
      int stop = Math.min(at + PIECE, base + total);
      for (; at < stop && pieces < MAX_PIECES; value++) {
        int length = Math.min(stop, offsets[value + 1]) - at;
        if (length > 0) {
          System.arraycopy(in, at, sample, size, length);
          size += length + 1;
          at += length;
          pieceStarts[++pieces] = size;
        }
      }
    }
  }

  /** Ends each piece with the sample's rarest byte, which can best do without symbols. */
  private void separatePieces() {
    int[] counts = new int[256];
    for (int piece = 0; piece < pieces; piece++) {
      for (int at = pieceStarts[piece]; at < pieceStarts[piece + 1] - 1; at++) {
        counts[sample[at] & 0xff]++;
      }
    }
    int rarest = 255; // UTF-8 never holds it.
    for (int value = 0; value < counts.length; value++) {
      rarest = counts[value] < counts[rarest] ? value : rarest;
    }
    endPiecesWith((byte) rarest);
  }

  private void endPiecesWith(byte end) {
    separator = end;
    for (int piece = 1; piece <= pieces; piece++) {
      sample[pieceStarts[piece] - 1] = separator;
    }
  }

  /** Counts the tokens of every {@code step}-th piece and returns its ratio of sizes. */
  private double parse(int step, boolean countPairs) {
    Arrays.fill(tokenCounts, 0);
    int plain = 0;
    int encoded = 0;
    for (int piece = 0; piece < pieces; piece += step) {
      int end = pieceStarts[piece + 1] - 1;
      plain += end - pieceStarts[piece];
      int previous = -1;
      for (int at = pieceStarts[piece]; at < end; ) {
        int literal = 256 + (sample[at] & 0xff);
        int match = FsstTable.match(table.byPair, table.byPrefix, LittleEndian.getLong(sample, at));
        boolean escaped = (match & ESCAPED) != 0;
        int token = escaped ? literal : match & 0xff;
        int length = match >>> LENGTH_SHIFT;
        // The first byte alone is a rival to the whole symbol, both by itself and as a suffix.
        tokenCounts[token]++;
        if (length > 1) {
          tokenCounts[literal]++;
        }
        if (countPairs && previous >= 0) {
          countPair(previous * TOKENS + token);
          if (length > 1) {
            countPair(previous * TOKENS + literal);
          }
        }
        encoded += escaped ? 2 : 1;
        previous = token;
        at += length;
      }
    }
    return (double) encoded / plain;
  }

  private void countPair(int pair) {
    if (pairCounts[pair]++ == 0) {
      if (seenPairCount == seenPairs.length) {
        seenPairs = Arrays.copyOf(seenPairs, seenPairCount * 2);
      }
      seenPairs[seenPairCount++] = pair;
    }
  }

  private void forgetPairs() {
    for (int i = 0; i < seenPairCount; i++) {
      pairCounts[seenPairs[i]] = 0;
    }
    seenPairCount = 0;
  }

  private void select() {
    Candidates candidates = new Candidates(TOKENS + seenPairCount);
    for (int token = 0; token < TOKENS; token++) {
      if (tokenCounts[token] > 0) {
        // A byte without a symbol costs two, so single bytes are worth more than their length.
        int weight = length(token) == 1 ? 4 : 1;
        candidates.add(symbol(token), length(token), tokenCounts[token] * weight);
      }
    }
    for (int i = 0; i < seenPairCount; i++) {
      int first = seenPairs[i] / TOKENS;
      int second = seenPairs[i] % TOKENS;
      int count = pairCounts[seenPairs[i]];
      if (count > 2 && length(first) < 8) {
        long joined = symbol(first) | symbol(second) << (8 * length(first));
        candidates.add(joined, Math.min(8, length(first) + length(second)), count);
      }
    }
    forgetPairs();
    table.clear(separator);
    candidates.addBestTo(table);
    table.index();
  }

  private long symbol(int token) {
    return token < 256 ? table.symbol(token) : token - 256;
  }

  private int length(int token) {
    return token < 256 ? table.length(token) : 1;
  }

  /** A hash table that sums the bytes which each possible symbol would cover. */
  private static final class Candidates {
    private final long[] symbols;
    private final byte[] lengths;
    private final int[] gains;
    private int size;

    Candidates(int capacity) {
      int slots = Integer.highestOneBit(capacity) * 2;
      symbols = new long[slots];
      lengths = new byte[slots];
      gains = new int[slots];
    }

    void add(long symbol, int length, int count) {
      int mask = symbols.length - 1;
      int slot = (int) (((symbol + length) * 0x9E3779B97F4A7C15L) >>> 40) & mask;
      while (lengths[slot] != 0 && (lengths[slot] != length || symbols[slot] != symbol)) {
        slot = (slot + 1) & mask;
      }
      if (lengths[slot] == 0) {
        symbols[slot] = symbol;
        lengths[slot] = (byte) length;
        size++;
      }
      gains[slot] += count * length;
    }

    void addBestTo(FsstTable table) {
      long[] ranked = new long[size];
      int count = 0;
      for (int slot = 0; slot < gains.length; slot++) {
        if (lengths[slot] != 0) {
          ranked[count++] = (long) gains[slot] << 32 | slot;
        }
      }
      Arrays.sort(ranked);
      for (int i = count - 1; i >= 0 && table.size() < FsstTable.MAX_SYMBOLS; i--) {
        table.add(symbols[(int) ranked[i]], lengths[(int) ranked[i]]);
      }
    }
  }
}
