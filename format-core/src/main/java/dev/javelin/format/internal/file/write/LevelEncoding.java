package dev.javelin.format.internal.file.write;

import static dev.javelin.format.internal.encoding.BitUnpacker.BLOCK;
import static dev.javelin.format.internal.encoding.BitUnpacker.packedBytes;

import dev.javelin.format.internal.encoding.BitPacker;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.RunEncoder;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.util.LittleEndian;

/** The ways to store a stretch of 16-bit levels. One of them serves all chunks of a page. */
enum LevelEncoding {
  FLAT,
  /** A 16-bit width, then one packed block; so for at most 1,024 levels. */
  INLINE_PACKED,
  /** Blocks packed at the page's width, then a last part that is plain if that is no larger. */
  PACKED,
  /** The size of the runs' values in 64 bits, those values, then the runs' lengths. */
  RUNS;

  /** Flat levels of more entries than this could overflow a chunk of 2.1. */
  private static final int MAX_FLAT = 2048;

  /** The smallest way for the stretches between consecutive {@code bounds}. */
  static LevelEncoding choose(
      byte[] levels, int[] bounds, int stretches, int width, FileVersion version) {
    LevelEncoding best = PACKED;
    long bestBytes = Long.MAX_VALUE;
    for (LevelEncoding encoding : values()) {
      long bytes = encoding == RUNS && !version.isAtLeast(FileVersion.V2_2) ? bestBytes : 0;
      for (int i = 0; i < stretches && bytes < bestBytes; i++) {
        long size = encoding.size(levels, bounds[i], bounds[i + 1] - bounds[i], width);
        bytes = size < 0 ? bestBytes : bytes + ((size + 7) & ~7);
      }
      if (bytes < bestBytes) {
        best = encoding;
        bestBytes = bytes;
      }
    }
    return best;
  }

  /** Negative if this way cannot hold the levels. */
  private long size(byte[] levels, int from, int count, int width) {
    return switch (this) {
      case FLAT -> count > MAX_FLAT ? -1 : 2L * count;
      case INLINE_PACKED ->
          count > BLOCK ? -1 : 2 + packedBytes(BitPacker.width(levels, 2 * from, count, 2));
      case PACKED ->
          (long) (count / BLOCK) * packedBytes(width)
              + Math.min(2 * (count % BLOCK), packedBytes(width));
      case RUNS -> 8 + 3L * RunEncoder.maxRuns(levels, 2 * from, count, 2);
    };
  }

  CompressiveEncoding describe(int width) {
    return switch (this) {
      case FLAT -> Encodings.flat(16);
      case INLINE_PACKED -> Encodings.inlinePacked(16);
      case PACKED -> Encodings.outOfLinePacked(16, width);
      case RUNS -> Encodings.runs(16);
    };
  }

  void encode(byte[] levels, int from, int count, int width, ByteSink out, ByteSink temporary) {
    switch (this) {
      case FLAT -> out.put(levels, 2 * from, 2 * count);
      case INLINE_PACKED -> {
        int needed = BitPacker.width(levels, 2 * from, count, 2);
        out.putShort(needed);
        BitPacker.pack(levels, 2 * from, count, 2, needed, out);
      }
      case PACKED -> {
        for (int done = 0; done < count; done += BLOCK) {
          int length = Math.min(BLOCK, count - done);
          if (2 * length <= packedBytes(width)) {
            out.put(levels, 2 * (from + done), 2 * length);
          } else {
            BitPacker.pack(levels, 2 * (from + done), length, 2, width, out);
          }
        }
      }
      case RUNS -> {
        int start = out.size();
        out.putLong(0);
        RunEncoder.encode(levels, 2 * from, count, 2, out, temporary.clear());
        LittleEndian.putLong(out.array(), start, out.size() - start - 8L);
        out.put(temporary.array(), 0, temporary.size());
      }
    }
  }
}
