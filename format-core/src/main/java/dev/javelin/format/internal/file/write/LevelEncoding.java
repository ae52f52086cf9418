package dev.javelin.format.internal.file.write;

import static dev.javelin.format.internal.encoding.BitUnpacker.BLOCK;
import static dev.javelin.format.internal.encoding.BitUnpacker.packedBytes;

import dev.javelin.format.internal.encoding.BitPacker;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.RunEncoder;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.util.LittleEndian;

/**
 * The ways to store a stretch of levels, or of the words that a sparse page has in their place. One
 * of them serves all chunks of a page.
 */
enum LevelEncoding {
  FLAT,
  /** A word with the width, then one packed block; so for at most 1,024 levels. */
  INLINE_PACKED,
  /** Blocks packed at the page's width, then a last part that is plain if that is no larger. */
  PACKED,
  /** The size of the runs' values in 64 bits, those values, then the runs' lengths. */
  RUNS;

  /** Flat levels of more entries than this could overflow a chunk of 2.1. */
  private static final int MAX_FLAT = 2048;

  /** Words of {@code bytes} bytes each, none of which needs more than {@code width} bits. */
  record Words(byte[] array, int bytes, int width) {
    static Words ofLevels(byte[] levels, int maxLevel) {
      return new Words(levels, Short.BYTES, LeafLevels.bits(maxLevel));
    }
  }

  /** The smallest way for the stretches between consecutive {@code bounds}. */
  static LevelEncoding choose(Words words, int[] bounds, int stretches, FileVersion version) {
    LevelEncoding best = PACKED;
    long bestBytes = Long.MAX_VALUE;
    for (LevelEncoding encoding : values()) {
      long bytes = encoding == RUNS && !version.isAtLeast(FileVersion.V2_2) ? bestBytes : 0;
      for (int i = 0; i < stretches && bytes < bestBytes; i++) {
        long size = encoding.size(words, bounds[i], bounds[i + 1] - bounds[i]);
        bytes = size < 0 ? bestBytes : bytes + ((size + 7) & ~7);
      }
      if (bytes < bestBytes) {
        best = encoding;
        bestBytes = bytes;
      }
    }
    return best;
  }

  /** Negative if this way cannot hold the words. */
  private long size(Words words, int from, int count) {
    byte[] in = words.array();
    int bytes = words.bytes();
    return switch (this) {
      case FLAT -> count > MAX_FLAT ? -1 : (long) bytes * count;
      case INLINE_PACKED ->
          count > BLOCK ? -1 : bytes + packedBytes(BitPacker.width(in, bytes * from, count, bytes));
      case PACKED ->
          (long) (count / BLOCK) * packedBytes(words.width())
              + Math.min(bytes * (count % BLOCK), packedBytes(words.width()));
      case RUNS -> 8 + (bytes + 1L) * RunEncoder.maxRuns(in, bytes * from, count, bytes);
    };
  }

  CompressiveEncoding describe(Words words) {
    int bits = 8 * words.bytes();
    return switch (this) {
      case FLAT -> Encodings.flat(bits);
      case INLINE_PACKED -> Encodings.inlinePacked(bits);
      case PACKED -> Encodings.outOfLinePacked(bits, words.width());
      case RUNS -> Encodings.runs(bits);
    };
  }

  void encode(Words words, int from, int count, ByteSink out, ByteSink temporary) {
    byte[] in = words.array();
    int bytes = words.bytes();
    switch (this) {
      case FLAT -> out.put(in, bytes * from, bytes * count);
      case INLINE_PACKED -> {
        int needed = BitPacker.width(in, bytes * from, count, bytes);
        out.putWord(needed, bytes);
        BitPacker.pack(in, bytes * from, count, bytes, needed, out);
      }
      case PACKED -> {
        for (int done = 0; done < count; done += BLOCK) {
          int length = Math.min(BLOCK, count - done);
          if (bytes * length <= packedBytes(words.width())) {
            out.put(in, bytes * (from + done), bytes * length);
          } else {
            BitPacker.pack(in, bytes * (from + done), length, bytes, words.width(), out);
          }
        }
      }
      case RUNS -> {
        int start = out.size();
        out.putLong(0);
        RunEncoder.encode(in, bytes * from, count, bytes, out, temporary.clear());
        LittleEndian.putLong(out.array(), start, out.size() - start - 8L);
        out.put(temporary.array(), 0, temporary.size());
      }
    }
  }
}
