package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.proto.StructuralProto.MiniBlockLayout;
import dev.javelin.format.internal.proto.StructuralProto.PageLayout;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes a mini-block page: chunks of a few kilobytes, each of which can be decoded alone.
 *
 * <p>The page's buffers are a word for each chunk (its size in 8-byte units less one, above 4 bits
 * with the logarithm of its values), the chunks, a dictionary if there is one and, under lists, two
 * 64-bit words for each chunk: the rows that end in it, and the entries after the last of those. A
 * chunk is its count of levels and the sizes of its buffers, then repetition levels, definition
 * levels and the values' buffers, each padded to 8 bytes. Chunk words and sizes of value buffers
 * are 16 bits in 2.1 and 32 bits from 2.2.
 */
final class MiniBlockWriter {
  /** A chunk of 2.1 is at most 32 KiB: this for levels, and the rest for values. */
  private static final int MAX_LEVEL_BYTES = 15 << 10;

  /** Keeps any encoding of a chunk's levels within its 16-bit size. */
  private static final int MAX_ENTRIES = 16 << 10;

  /** Levels are compressed if that saves this share of the page. */
  private static final double WORTH_COMPRESSING_LEVELS = 0.08;

  private static final int MIN_COMPRESSED_LEVEL_BYTES = 128;

  private final LeafLevels levels;
  private final ChunkEncoder encoder;
  private final FileVersion version;
  private final boolean large;
  private final Compressor.@Nullable Method levelCompression;
  private final Scratch scratch;
  private final ByteSink plainLevels = new ByteSink();
  private final List<LevelStream> streams = new ArrayList<>();
  private int[] valueBounds = new int[16];
  private int[] entryBounds = new int[16];
  private int chunks;

  MiniBlockWriter(LeafLevels levels, ChunkEncoder encoder, Leaf leaf, Scratch scratch) {
    this.levels = levels;
    this.encoder = encoder;
    version = leaf.version();
    this.scratch = scratch;
    large = version.isAtLeast(FileVersion.V2_2);
    // Early readers of 2.1 know no compressed levels.
    levelCompression = large ? leaf.hints().forLevels() : null;
  }

  /** The most bytes of values in a chunk, which has to have room for two. */
  static int maxValueBytes(FileVersion version) {
    return version.isAtLeast(FileVersion.V2_2) ? 64 << 20 : 15 << 10;
  }

  /**
   * Cuts the chunks and picks the levels' encodings. False if two values have more empty and null
   * lists between them than fit.
   */
  boolean plan() {
    int bits = LeafLevels.bits(levels.maxRepetition()) + LeafLevels.bits(levels.maxDefinition());
    int maxEntries = Math.min(MAX_ENTRIES, 8 * MAX_LEVEL_BYTES / Math.max(1, bits));
    while (valueBounds[chunks] < levels.values()) {
      int remaining = levels.values() - valueBounds[chunks];
      int entry = entryBounds[chunks];
      int from = valueBounds[chunks];
      int wanted =
          large && !levels.hasRepetition()
              ? encoder.lengthOutsideLists(from)
              : encoder.length(from);
      int length = Math.min(wanted, remaining);
      int end = length == remaining ? levels.count() : endOf(entry, length, maxEntries);
      while (end - entry > maxEntries) {
        if (length <= 2) {
          return false;
        }
        length = Integer.highestOneBit(length - 1);
        end = endOf(entry, length, maxEntries);
      }
      if (++chunks == valueBounds.length) {
        valueBounds = Arrays.copyOf(valueBounds, 2 * chunks);
        entryBounds = Arrays.copyOf(entryBounds, 2 * chunks);
      }
      valueBounds[chunks] = valueBounds[chunks - 1] + length;
      entryBounds[chunks] = end;
    }
    if (levels.hasRepetition()) {
      streams.add(stream(levels.repetitions(), levels.maxRepetition()));
    }
    if (levels.hasDefinition()) {
      streams.add(stream(levels.definitions(), levels.highestDefinition()));
    }
    return true;
  }

  /** What the levels of the planned chunks and their row index add to the page. */
  long levelBytes() {
    long bytes = levels.hasRepetition() ? 2L * Long.BYTES * chunks : 0;
    for (LevelStream stream : streams) {
      for (int chunk = 0; chunk < chunks; chunk++) {
        writeLevels(stream, chunk, scratch.page.clear());
        bytes += (scratch.page.size() + 7) & -8;
      }
    }
    return bytes;
  }

  /** The entry after that of the last of {@code length} values, looking only just past a limit. */
  private int endOf(int entry, int length, int maxEntries) {
    if (levels.count() == levels.values()) {
      return entry + length;
    }
    int end = entry;
    for (int seen = 0; seen < length && end - entry <= maxEntries; end++) {
      seen += levels.isVisible(end) ? 1 : 0;
    }
    return end;
  }

  /** Writes the planned chunks. */
  EncodedPage write(@Nullable PageDictionary dictionary, PageSink sink) {
    MiniBlockLayout.Builder layout =
        MiniBlockLayout.newBuilder()
            .setValueCompression(encoder.encoding())
            .addAllLayers(levels.layers())
            .setNumBuffers(encoder.buffers())
            .setNumItems(levels.values())
            .setHasLargeChunk(large);
    if (levels.hasRepetition()) {
      layout.setRepCompression(streams.get(0).describe()).setRepetitionIndexDepth(1);
    }
    if (levels.hasDefinition()) {
      layout.setDefCompression(streams.get(streams.size() - 1).describe());
    }
    ByteSink words = new ByteSink();
    ByteSink data = scratch.page.clear();
    ByteSink[] parts = encoder.newBuffers(data);
    for (int chunk = 0; chunk < chunks; chunk++) {
      int start = data.size();
      writeChunk(chunk, parts);
      int length = valueBounds[chunk + 1] - valueBounds[chunk];
      int log = chunk == chunks - 1 ? 0 : Integer.numberOfTrailingZeros(length);
      words.putWord((long) ((data.size() - start) / 8 - 1) << 4 | log, large ? 4 : 2);
    }
    return new EncodedPage(
        PageLayout.newBuilder().setMiniBlockLayout(layout).build(),
        List.of(sink.buffer(words), sink.buffer(data)),
        dictionary,
        levels.hasRepetition() ? rowIndex() : null);
  }

  private record LevelStream(
      LevelEncoding.Words words, LevelEncoding encoding, Compressor.@Nullable Method compression) {
    CompressiveEncoding describe() {
      CompressiveEncoding plain = encoding.describe(words);
      return compression == null ? plain : Encodings.general(compression, plain);
    }
  }

  private LevelStream stream(byte[] all, int maxLevel) {
    LevelEncoding.Words words = LevelEncoding.Words.ofLevels(all, maxLevel);
    LevelEncoding encoding = LevelEncoding.choose(words, entryBounds, chunks, version);
    LevelStream plain = new LevelStream(words, encoding, null);
    if (levelCompression == null) {
      return plain;
    }
    int chunk = (chunks - 1) / 2;
    ByteSink trial = scratch.page.clear();
    writeLevels(plain, chunk, trial);
    int plainBytes = trial.size();
    if (plainBytes < MIN_COMPRESSED_LEVEL_BYTES) {
      return plain;
    }
    // A packed block scatters neighbours, but rare levels still leave most of its bytes alike.
    LevelStream compressed = new LevelStream(words, LevelEncoding.PACKED, levelCompression);
    writeLevels(compressed, chunk, trial.clear());
    int saved = plainBytes - trial.size();
    if (saved < plainBytes / 3) {
      return plain;
    }
    ByteSink[] out = encoder.newBuffers(new ByteSink());
    encoder.encode(valueBounds[chunk], valueBounds[chunk + 1] - valueBounds[chunk], out);
    int chunkBytes = plainBytes + Arrays.stream(out).mapToInt(ByteSink::size).sum();
    return saved >= chunkBytes * WORTH_COMPRESSING_LEVELS ? compressed : plain;
  }

  private void writeLevels(LevelStream stream, int chunk, ByteSink out) {
    int entry = entryBounds[chunk];
    int entries = entryBounds[chunk + 1] - entry;
    Compressor.Method method = stream.compression();
    ByteSink plain = method == null ? out : plainLevels.clear();
    stream.encoding().encode(stream.words(), entry, entries, plain, scratch.temporary);
    if (method != null) {
      scratch.compressor.compress(method, plain.array(), 0, plain.size(), out);
    }
  }

  private void writeChunk(int chunk, ByteSink[] parts) {
    ByteSink data = parts[0];
    int entry = entryBounds[chunk];
    int entries = entryBounds[chunk + 1] - entry;
    int sizeBytes = large ? 4 : 2;
    data.putShort(streams.isEmpty() ? 0 : entries);
    int sizeAt = data.size();
    data.putZeros(2 * streams.size() + sizeBytes * parts.length);
    data.align(8);
    for (LevelStream stream : streams) {
      int start = data.size();
      writeLevels(stream, chunk, data);
      LittleEndian.putShort(data.array(), sizeAt, data.size() - start);
      sizeAt += 2;
      data.align(8);
    }
    int from = valueBounds[chunk];
    encoder.encodeInto(from, valueBounds[chunk + 1] - from, parts, sizeAt, sizeBytes);
  }

  private ByteSink rowIndex() {
    ByteSink index = new ByteSink();
    for (int chunk = 0; chunk < chunks; chunk++) {
      int end = entryBounds[chunk + 1];
      int rowsEnded = 0;
      int lastEnd = entryBounds[chunk];
      for (int entry = lastEnd + 1; entry <= end; entry++) {
        if (entry == levels.count() || levels.startsRow(entry)) {
          rowsEnded++;
          lastEnd = entry;
        }
      }
      index.putLong(rowsEnded);
      index.putLong(end - lastEnd);
    }
    return index;
  }
}
