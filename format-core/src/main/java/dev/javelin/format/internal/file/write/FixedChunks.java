package dev.javelin.format.internal.file.write;

import static dev.javelin.format.internal.encoding.BitUnpacker.BLOCK;

import dev.javelin.format.internal.encoding.BitPacker;
import dev.javelin.format.internal.encoding.BitUnpacker;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.encoding.RunEncoder;
import dev.javelin.format.internal.file.write.EncodingHints.Switch;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import java.util.Arrays;

/** The mini-block encodings of fixed-width values, and the choice among them. */
final class FixedChunks {
  private static final int SAMPLE_BLOCKS = 16;

  /** Values get zstd unasked if that leaves no more than this share. */
  private static final double WORTH_COMPRESSING = 0.85;

  /** Decoding costs by the plain byte, so one in this many must be saved too. */
  private static final int PLAIN_BYTES_FOR_ONE_SAVED = 10;

  /** Where values compress, a dictionary's keys are taken to shrink by this factor. */
  private static final double KEYS_SHRINK = 1.3;

  /** With fewer runs than one in this many values, a chunk of the usual length is tiny. */
  private static final int FEW_RUNS = 16;

  private static final int MIN_COMPRESSED_BYTES = 256;
  private static final int MAX_SAMPLED_CHUNKS = 4;
  private static final int VALUES_FOR_A_SAMPLED_CHUNK = 16 << 10;

  /** Most streams of a split chunk are constant or stored, and cost little to decode. */
  private static final int SPLIT_CHUNK_BYTES = 16 << 10;

  private FixedChunks() {}

  /**
   * An encoder, the bytes that a dictionary with uncompressed keys has to beat, and the expected
   * runs of equal values.
   */
  record Choice(ChunkEncoder encoder, long bytes, long runs) {}

  static Choice choose(FixedSlice values, Leaf leaf, Scratch scratch) {
    return choose(values, values.width(), leaf, scratch);
  }

  /** For the keys of a dictionary that the writer chose, which may be stored at any width. */
  static Choice chooseForKeys(FixedSlice keys, Leaf leaf, Scratch scratch) {
    return choose(keys, keys.width() == Short.BYTES ? Integer.BYTES : keys.width(), leaf, scratch);
  }

  private static Choice choose(FixedSlice values, int splitWidth, Leaf leaf, Scratch scratch) {
    EncodingHints hints = leaf.hints();
    int chunkBytes = hints.chunkBytes(leaf.version());
    Choice choice = new Choice(flat(values, chunkBytes), values.bytes(), values.count());
    if (hints.asksFor(EncodingHints.Scheme.NONE)) {
      return choice;
    }
    if (values.isWord()) {
      choice = chooseForWords(values, hints, choice);
    }
    Compressor.Method method = hints.general();
    if (method == null) {
      return hints.choosesCompression() && choice.bytes() >= MIN_COMPRESSED_BYTES
          ? compressedIfItPays(values, splitWidth, choice, leaf, scratch)
          : choice;
    }
    Choice compressed = compressed(values, choice, method, scratch);
    Switch split = hints.byteStreamSplit().orElse(Switch.AUTO);
    if (splits(splitWidth, hints)) {
      Choice plain =
          new Choice(new Split(values, splitWidth, chunkBytes), values.bytes(), choice.runs());
      Choice other = compressed(values, plain, method, scratch);
      if (split == Switch.ON || other.bytes() < compressed.bytes()) {
        compressed = other;
      }
    }
    return compressed.bytes() < choice.bytes() || split == Switch.ON ? compressed : choice;
  }

  private static Choice compressedIfItPays(
      FixedSlice values, int splitWidth, Choice plain, Leaf leaf, Scratch scratch) {
    EncodingHints hints = leaf.hints();
    Compressor.Method zstd = Compressor.Method.FAST_ZSTD;
    boolean runs = plain.encoder() instanceof Runs;
    ChunkEncoder inner = runs ? plain.encoder() : flat(values, hints.chunkBytes(leaf.version()));
    Choice best = compressed(values, new Choice(inner, 0, plain.runs()), zstd, scratch);
    long decoded = runs ? plain.bytes() : values.bytes();
    if (!runs && splits(splitWidth, hints)) {
      inner = new Split(values, splitWidth, hints.chunkBytes(leaf.version(), SPLIT_CHUNK_BYTES));
      Choice split = compressed(values, new Choice(inner, 0, plain.runs()), zstd, scratch);
      best = split.bytes() < best.bytes() ? split : best;
    }
    if (best.bytes() > plain.bytes() * WORTH_COMPRESSING
        || (plain.bytes() - best.bytes()) * PLAIN_BYTES_FOR_ONE_SAVED < decoded) {
      return plain;
    }
    long toBeat = Math.min(plain.bytes(), (long) (best.bytes() * KEYS_SHRINK));
    return new Choice(best.encoder(), toBeat, plain.runs());
  }

  /** Reference readers join the streams of 32- and 64-bit values only. */
  private static boolean splits(int width, EncodingHints hints) {
    return hints.byteStreamSplit().orElse(Switch.AUTO) != Switch.OFF && (width == 4 || width == 8);
  }

  static ChunkEncoder flat(FixedSlice values, int chunkBytes) {
    return new Flat(values, Encodings.flat(8 * values.width()), chunkBytes);
  }

  private static Choice chooseForWords(FixedSlice values, EncodingHints hints, Choice flat) {
    int blocks = (values.count() + BLOCK - 1) / BLOCK;
    int samples = Math.min(blocks, SAMPLE_BLOCKS);
    long sampled = 0;
    long packed = 0;
    long runs = 0;
    for (int i = 0; i < samples; i++) {
      int from = (int) ((2L * i + 1) * blocks / (2L * samples)) * BLOCK;
      int count = Math.min(BLOCK, values.count() - from);
      int width = BitPacker.width(values.data(), values.at(from), count, values.width());
      sampled += count;
      packed += 20 + BitUnpacker.packedBytes(width); // With the width word and the chunk's header.
      runs += RunEncoder.maxRuns(values.data(), values.at(from), count, values.width());
    }
    packed = packed * blocks / samples;
    runs = runs * values.count() / sampled;
    long runBytes = runs * (values.width() + 1) + 8L * blocks;
    boolean useRuns =
        hints.runThreshold().isPresent()
            ? runs < hints.runThreshold().get() * values.count()
            : runBytes < Math.min(packed, flat.bytes());
    if (useRuns) {
      return new Choice(new Runs(values, runs * FEW_RUNS < values.count()), runBytes, runs);
    }
    return packed < flat.bytes()
        ? new Choice(new Packed(values), packed, runs)
        : new Choice(flat.encoder(), flat.bytes(), runs);
  }

  private static Choice compressed(
      FixedSlice values, Choice plain, Compressor.Method method, Scratch scratch) {
    ChunkEncoder encoder = new ChunkEncoder.Compressed(plain.encoder(), method, scratch);
    int chunks = Math.min(MAX_SAMPLED_CHUNKS, values.count() / VALUES_FOR_A_SAMPLED_CHUNK + 1);
    return new Choice(encoder, encoder.estimateBytes(values.count(), chunks), plain.runs());
  }

  /** The values as they are, under any description. */
  record Flat(FixedSlice values, CompressiveEncoding encoding, int chunkBytes)
      implements ChunkEncoder {
    @Override
    public int length(int from) {
      return ChunkEncoder.lengthFor(8L * values.width(), chunkBytes);
    }

    @Override
    public void encode(int from, int count, ByteSink[] out) {
      out[0].put(values.data(), values.at(from), count * values.width());
    }
  }

  /** One bit a value. */
  record Booleans(FixedSlice values) implements ChunkEncoder {
    @Override
    public CompressiveEncoding encoding() {
      return Encodings.flat(1);
    }

    @Override
    public int length(int from) {
      return MAX_VALUES;
    }

    @Override
    public void encode(int from, int count, ByteSink[] out) {
      BitPacker.packBooleans(values.data(), values.at(from), count, out[0]);
    }
  }

  /** One word that gives the width, then one packed block. */
  private record Packed(FixedSlice values) implements ChunkEncoder {
    @Override
    public CompressiveEncoding encoding() {
      return Encodings.inlinePacked(8 * values.width());
    }

    @Override
    public int length(int from) {
      return BLOCK;
    }

    @Override
    public void encode(int from, int count, ByteSink[] out) {
      int width = BitPacker.width(values.data(), values.at(from), count, values.width());
      out[0].putWord(width, values.width());
      BitPacker.pack(values.data(), values.at(from), count, values.width(), width, out[0]);
    }
  }

  /** A buffer of the runs' values, and one of their lengths. */
  private record Runs(FixedSlice values, boolean fewRuns) implements ChunkEncoder {
    private static final int MAX_BYTES = 10 << 10;

    @Override
    public CompressiveEncoding encoding() {
      return Encodings.runs(8 * values.width());
    }

    @Override
    public int buffers() {
      return 2;
    }

    @Override
    public int length(int from) {
      int runBytes = values.width() + 1;
      int count = Math.min(MAX_VALUES, values.count() - from);
      boolean fits =
          count * runBytes <= MAX_BYTES
              || RunEncoder.maxRuns(values.data(), values.at(from), count, values.width())
                      * runBytes
                  <= MAX_BYTES;
      return fits ? MAX_VALUES : ChunkEncoder.lengthFor(8L * runBytes, MAX_BYTES);
    }

    @Override
    public int lengthOutsideLists(int from) {
      int count = Math.min(MAX_LONG_CHUNK, values.count() - from);
      boolean few =
          fewRuns
              && RunEncoder.maxRuns(values.data(), values.at(from), count, values.width())
                      * (values.width() + 1)
                  <= MAX_BYTES;
      return few ? MAX_LONG_CHUNK : length(from);
    }

    @Override
    public void encode(int from, int count, ByteSink[] out) {
      RunEncoder.encode(values.data(), values.at(from), count, values.width(), out[0], out[1]);
    }
  }

  /**
   * Byte-stream split: every value's first byte, then every second byte, and so on. Values that are
   * narrower than {@code width} are extended with zeros.
   */
  private record Split(FixedSlice values, int width, int chunkBytes) implements ChunkEncoder {
    @Override
    public CompressiveEncoding encoding() {
      return Encodings.split(8 * width);
    }

    @Override
    public int[] parts(int count) {
      // The streams of added zeros are alike.
      int[] parts = new int[Math.min(values.width(), width - 1)];
      Arrays.fill(parts, count);
      return parts;
    }

    @Override
    public int length(int from) {
      return ChunkEncoder.lengthFor(8L * width, chunkBytes);
    }

    @Override
    public void encode(int from, int count, ByteSink[] out) {
      int given = values.width();
      byte[] in = values.data();
      byte[] array = out[0].reserve((long) count * width);
      int position = out[0].size();
      for (int stream = 0; stream < given; stream++) {
        int start = values.at(from) + stream;
        for (int i = 0; i < count; i++) {
          array[position++] = in[start + i * given];
        }
      }
      out[0].setSize(position);
      out[0].putZeros(count * (width - given));
    }
  }
}
