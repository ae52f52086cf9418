package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.write.EncodingHints.Layout;
import org.jspecify.annotations.Nullable;

/** Decides whether a page of 2.3 is sparse, where it would otherwise be a mini-block page. */
final class SparseChoice {
  /** Fetching a first row costs more, so a page has to shrink to this share. */
  private static final double WORTH_LISTING = 0.92;

  private static final int SAMPLED_CHUNKS = 4;

  private final Leaf leaf;
  private final LeafLevels levels;
  private final Scratch scratch;

  SparseChoice(Leaf leaf, LeafLevels levels, Scratch scratch) {
    this.leaf = leaf;
    this.levels = levels;
    this.scratch = scratch;
  }

  boolean isAsked() {
    return leaf.version().isAtLeast(FileVersion.V2_3) && leaf.hints().asksFor(Layout.SPARSE);
  }

  boolean isPossible() {
    return isAsked()
        || (leaf.version().isAtLeast(FileVersion.V2_3)
            && leaf.hints().layout().isEmpty()
            && (levels.hasRepetition() || levels.hasDefinition()));
  }

  /**
   * The layers of a sparse page of these values, or null if it should not be one.
   *
   * @param dense the planned mini-block page, if the levels fit one
   */
  @Nullable SparseLayers insteadOf(@Nullable MiniBlockWriter dense, ChunkEncoder values) {
    if (!isPossible()) {
      return null;
    } else if (dense == null || isAsked()) {
      return SparseLayers.of(levels, leaf, scratch);
    }
    long valueBytes = estimate(values);
    return within(dense.levelBytes() + valueBytes, valueBytes);
  }

  /** Whether a sparse page of plain values beats the planned page of a dictionary's keys. */
  boolean beats(MiniBlockWriter dense, ChunkEncoder keys, long entryBytes, long plainBytes) {
    return within(dense.levelBytes() + estimate(keys) + entryBytes, plainBytes) != null;
  }

  private long estimate(ChunkEncoder chunks) {
    return chunks.estimateBytes(levels.values(), SAMPLED_CHUNKS);
  }

  private @Nullable SparseLayers within(long denseBytes, long valueBytes) {
    double room = denseBytes * WORTH_LISTING - valueBytes;
    SparseLayers layers = room > 0 ? SparseLayers.of(levels, leaf, scratch) : null;
    return layers != null && layers.bytes() < room ? layers : null;
  }
}
