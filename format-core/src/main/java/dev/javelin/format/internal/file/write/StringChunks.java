package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.encoding.FsstEncoder;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import org.jspecify.annotations.Nullable;

/** The mini-block encodings of byte strings (FSST, zstd, both or neither), and their choice. */
final class StringChunks {
  /** Wider values hold too few to a chunk for the chunk to gain on them. */
  static final int MAX_AVERAGE_BYTES = 4 << 10;

  /** Fetching a value decompresses its chunk: about this many values, within the sizes below. */
  private static final int CHUNK_VALUES = 256;

  private static final int MIN_CHUNK_BYTES = 4 << 10;
  private static final int MAX_CHUNK_BYTES = 16 << 10;
  private static final int MIN_BYTES = 512;
  private static final int MAX_PLACES = 4;
  private static final int BYTES_FOR_A_PLACE = 512 << 10;

  /** The first level that finds matches of four bytes, which FSST codes are full of. */
  private static final Compressor.Method ZSTD =
      new Compressor.Method(Compressor.Method.ZSTD.scheme(), 2);

  private final BinaryValues values;
  private final @Nullable FsstEncoder fsst;
  private final Leaf leaf;
  private final Scratch scratch;

  StringChunks(BinaryValues values, @Nullable FsstEncoder fsst, Leaf leaf, Scratch scratch) {
    this.values = values;
    this.fsst = fsst;
    this.leaf = leaf;
    this.scratch = scratch;
  }

  /** As FSST codes if there is a table, with only the compression that was asked for. */
  ChunkEncoder asGiven() {
    ChunkEncoder chunks =
        new BinaryChunks(
            stored(values, fsst),
            encoding(fsst),
            leaf.offsetBytes(),
            leaf.hints().chunkBytes(leaf.version()));
    Compressor.Method method = leaf.hints().general();
    return method == null ? chunks : new ChunkEncoder.Compressed(chunks, method, scratch);
  }

  /**
   * With zstd, over FSST or in its place, if a sample shrinks to this share of its size without.
   */
  @Nullable ChunkEncoder compressedTo(double share) {
    if (!leaf.hints().choosesCompression() || values.bytes() < MIN_BYTES) {
      return null;
    }
    long given = 0;
    long overGiven = 0;
    long instead = 0;
    int places = Math.min(MAX_PLACES, values.bytes() / BYTES_FOR_A_PLACE + 1);
    for (int place = 0; place < places; place++) {
      BinaryValues sample = sampleAt((int) ((2L * place + 1) * values.count() / (2L * places)));
      BinaryValues stored = stored(sample, fsst);
      given += stored.bytes() + (long) stored.count() * leaf.offsetBytes();
      overGiven += size(zstd(stored, fsst), sample.count());
      instead += fsst == null ? 0 : size(zstd(sample, null), sample.count());
    }
    boolean replaces = fsst != null && instead < overGiven;
    if ((replaces ? instead : overGiven) > given * share) {
      return null;
    }
    return replaces ? zstd(values, null) : zstd(stored(values, fsst), fsst);
  }

  /** A power of two of values that fill a chunk or more, even as FSST codes. */
  private BinaryValues sampleAt(int middle) {
    int count =
        new BinaryChunks(values, encoding(null), leaf.offsetBytes(), 4 * MAX_CHUNK_BYTES)
            .length(middle);
    count = Math.min(Math.min(count, 2 * CHUNK_VALUES), values.count());
    return values.slice(Math.min(middle, values.count() - count), count);
  }

  private static long size(ChunkEncoder encoder, int count) {
    ByteSink[] out = {new ByteSink()};
    int from = 0;
    while (from < count) {
      int length = Math.min(encoder.length(from), count - from);
      encoder.encode(from, length, out);
      from += length;
    }
    return out[0].size();
  }

  private ChunkEncoder zstd(BinaryValues stored, @Nullable FsstEncoder table) {
    long valueBytes = (long) stored.bytes() / stored.count() + leaf.offsetBytes();
    // Lengths are powers of two, so half as much again leaves room for longer values.
    long wanted =
        Math.max(MIN_CHUNK_BYTES, Math.min(MAX_CHUNK_BYTES, valueBytes * CHUNK_VALUES * 3 / 2));
    int chunkBytes = leaf.hints().chunkBytes(leaf.version(), wanted);
    ChunkEncoder chunks = new BinaryChunks(stored, encoding(table), leaf.offsetBytes(), chunkBytes);
    return new ChunkEncoder.Compressed(chunks, ZSTD, scratch);
  }

  private BinaryValues stored(BinaryValues plain, @Nullable FsstEncoder table) {
    return table == null ? plain : plain.encoded(table, scratch);
  }

  private CompressiveEncoding encoding(@Nullable FsstEncoder table) {
    CompressiveEncoding plain = Encodings.variable(leaf.offsetBytes());
    return table == null ? plain : Encodings.fsst(table.table(), plain);
  }
}
