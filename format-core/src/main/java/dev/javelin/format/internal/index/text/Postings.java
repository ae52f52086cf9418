package dev.javelin.format.internal.index.text;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.text.Bm25;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The documents of a partition that have one token, and how often. Threads may share it. */
final class Postings {
  /** Bounds on scores are kept for runs of 2 to this power of documents. */
  static final int RUN_BITS = 6;

  /**
   * Each document's BM25 weight, and the greatest of each run and of all. The bounds that files
   * store hold only for the average length of their own partition.
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Weights(float averageLength, float[] each, float[] ofRuns, float greatest) {}

  /** {@link #occupied} has at least so many bits for each document, and under twice as many. */
  private static final int BITS_A_DOCUMENT = 16;

  final int[] documents;
  final int[] frequencies;

  /** A bit for each range of 2 to the power of {@link #rangeBits} documents. */
  private final long[] occupied;

  private final int rangeBits;
  private volatile @Nullable Weights weights;

  /** Decodes a row of {@code _posting}. Bad bytes give an {@link IndexOutOfBoundsException}. */
  Postings(ListColumn blocks, int row, int count, PostingFormat format, Documents all) {
    Objects.checkFromIndexSize(0, count, all.count());
    documents = new int[count];
    frequencies = new int[count];
    int size = format.blockSize();
    for (int from = 0; from < count; from += size) {
      int block = blocks.start(row) + Objects.checkIndex(from / size, blocks.length(row));
      BlockInput in = new BlockInput((BinaryColumn) blocks.items(), block);
      in.skip(format.isWide() ? 0 : Float.BYTES);
      if (from + size <= count) {
        readFull(in, from, format);
      } else {
        readTail(in, from, format);
      }
    }
    rangeBits = 31 - Integer.numberOfLeadingZeros(all.count() / BITS_A_DOCUMENT / (count + 1) | 1);
    occupied = new long[(all.count() >> rangeBits) / Long.SIZE + 1];
    int previous = -1;
    for (int i = 0; i < count; i++) {
      Objects.checkFromToIndex(previous + 1, documents[i], all.count() - 1);
      previous = documents[i];
      Objects.checkIndex(frequencies[i] - 1, all.length(previous));
      occupied[(previous >> rangeBits) / Long.SIZE] |= 1L << (previous >> rangeBits);
    }
  }

  /** 0 for most documents that lack the token, and otherwise 1. It costs far less than a search. */
  int mayHave(int document) {
    int range = document >> rangeBits;
    return (int) (occupied[range >> 6] >>> range) & 1;
  }

  private void readFull(BlockInput in, int from, PostingFormat format) {
    in.ascending(format.blockSize(), documents, from);
    int width = in.unsignedByte();
    int patches = format.isWide() ? in.unsignedByte() : 0;
    in.unpack(width, format.blockSize(), frequencies, from);
    for (int i = 0; i < patches; i++) {
      int place = from + in.unsignedByte();
      frequencies[place] |= in.varint() << width;
    }
  }

  private void readTail(BlockInput in, int from, PostingFormat format) {
    int document = 0;
    for (int i = from; i < documents.length; i++) {
      document = format.isOld() ? in.word() : document + in.varint();
      documents[i] = document;
    }
    for (int i = from; i < documents.length; i++) {
      frequencies[i] = format.isOld() ? in.word() : in.varint();
    }
  }

  /** Remembers the last answer, which serves all queries on one version. */
  Weights weights(Documents all, float averageLength) {
    Weights known = weights;
    if (known == null || known.averageLength() != averageLength) {
      float[] each = new float[documents.length];
      float[] ofRuns = new float[(each.length >> RUN_BITS) + 1];
      float greatest = 0;
      for (int i = 0; i < each.length; i++) {
        each[i] = Bm25.weight(frequencies[i], all.length(documents[i]), averageLength);
        if (each[i] > ofRuns[i >> RUN_BITS]) {
          ofRuns[i >> RUN_BITS] = each[i];
          greatest = Math.max(greatest, each[i]);
        }
      }
      known = new Weights(averageLength, each, ofRuns, greatest);
      weights = known;
    }
    return known;
  }

  long byteSize() {
    return byteSize(documents.length);
  }

  /** With the weights and the ranges. */
  static long byteSize(int documents) {
    return 128 + 4L * Integer.BYTES * documents;
  }
}
