package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.encoding.BitPacker;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.proto.StructuralProto.Marker;
import dev.javelin.format.internal.proto.StructuralProto.SparseCounts;
import dev.javelin.format.internal.proto.StructuralProto.SparseLayer;
import dev.javelin.format.internal.proto.StructuralProto.SparsePositions;
import dev.javelin.format.internal.proto.StructuralProto.SparseValidity;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a sparse page has in place of levels: a layer for each column from the top-level one down to
 * the leaf. A layer lists its null slots, or the others if they are fewer, and a list's layer first
 * lists its non-empty slots and their lengths.
 *
 * <p>No slots, all slots, one stretch of slots and equal lengths are told in the layer itself. Any
 * other series is a buffer of 64-bit words: lengths, or the gaps between slots.
 */
final class SparseLayers {
  /** A reader decodes all of a page's words to fetch one row. */
  private static final int MAX_WORDS = 1 << 20;

  private final Leaf leaf;
  private final Scratch scratch;
  private final List<SparseLayer> layers = new ArrayList<>();
  private final List<ByteSink> buffers = new ArrayList<>();
  private final ByteSink words = new ByteSink();
  private int wordsLeft = MAX_WORDS;

  private SparseLayers(Leaf leaf, Scratch scratch) {
    this.leaf = leaf;
    this.scratch = scratch;
  }

  /** Null if there is too much to list. */
  static @Nullable SparseLayers of(LeafLevels levels, Leaf leaf, Scratch scratch) {
    SparseLayers all = new SparseLayers(leaf, scratch);
    for (int depth = 0; depth < levels.depth() && all.wordsLeft >= 0; depth++) {
      all.add(levels.column(depth), levels.slots(depth), depth == levels.depth() - 1);
    }
    return all.wordsLeft < 0 ? null : all;
  }

  /** Outermost first. */
  List<SparseLayer> layers() {
    return layers;
  }

  List<ByteSink> buffers() {
    return buffers;
  }

  /** What the layers add to a file. */
  long bytes() {
    return layers.stream().mapToLong(SparseLayer::getSerializedSize).sum()
        + buffers.stream().mapToLong(buffer -> buffer.size() + FileOutput.ALIGNMENT / 2).sum();
  }

  private void add(Column column, PageCuts.Rows slots, boolean isLeaf) {
    SparseLayer.Builder layer = SparseLayer.newBuilder();
    if (column instanceof ListColumn list) {
      layer
          .getListBuilder()
          .setNumSlots(slots.count())
          .setNumChildSlots(list.start(slots.from() + slots.count()) - list.start(slots.from()))
          .setNonEmpty(positions(slots, slot -> list.length(slot) > 0))
          .setCounts(lengths(list, slots))
          .setValidity(validity(column, slots));
    } else if (column instanceof FixedListColumn list && !isLeaf) {
      layer
          .getFixedListBuilder()
          .setNumSlots(slots.count())
          .setDimension(list.dimension())
          .setValidity(validity(column, slots));
    } else {
      layer.getItemBuilder().setNumSlots(slots.count()).setValidity(validity(column, slots));
    }
    layers.add(layer.build());
  }

  private SparseValidity.Builder validity(Column column, PageCuts.Rows slots) {
    int nulls = column.nullCount(slots.from(), slots.count());
    boolean listsNulls = nulls <= slots.count() - nulls;
    return SparseValidity.newBuilder()
        .setMeaning(
            listsNulls
                ? SparseValidity.Meaning.NULL_POSITIONS
                : SparseValidity.Meaning.VALID_POSITIONS)
        .setPositions(positions(slots, slot -> column.isNull(slot) == listsNulls));
  }

  private SparsePositions.Builder positions(PageCuts.Rows slots, IntPredicate isListed) {
    words.clear();
    int count = 0;
    int first = 0;
    int last = 0;
    for (int slot = 0; slot < slots.count(); slot++) {
      if (isListed.test(slots.from() + slot)) {
        first = count == 0 ? slot : first;
        put(count++, slot - last);
        last = slot;
      }
    }
    SparsePositions.Builder positions = SparsePositions.newBuilder().setCount(count);
    if (count == 0) {
      return positions.setEmpty(Marker.getDefaultInstance());
    } else if (count == slots.count()) {
      return positions.setAll(Marker.getDefaultInstance());
    } else if (count == last - first + 1) {
      return positions.setSpan(SparsePositions.Span.newBuilder().setStart(first).setLength(count));
    }
    return positions.setExplicit(store(count));
  }

  private SparseCounts.Builder lengths(ListColumn list, PageCuts.Rows slots) {
    words.clear();
    int count = 0;
    int last = 0;
    boolean same = true;
    for (int slot = slots.from(); slot < slots.from() + slots.count(); slot++) {
      int length = list.length(slot);
      if (length > 0) {
        same &= count == 0 || length == last;
        put(count++, length);
        last = length;
      }
    }
    SparseCounts.Builder counts = SparseCounts.newBuilder();
    if (count == 0) {
      return counts.setEmpty(Marker.getDefaultInstance());
    }
    return same
        ? counts.setSame(SparseCounts.Same.newBuilder().setValue(last))
        : counts.setExplicit(store(count));
  }

  private void put(int index, int word) {
    if (index < wordsLeft) {
      words.putLong(word);
    }
  }

  /** Adds the smallest encoding of the words to the buffers. */
  private CompressiveEncoding store(int count) {
    wordsLeft -= count;
    if (wordsLeft < 0) {
      return CompressiveEncoding.getDefaultInstance();
    }
    byte[] plain = words.array();
    int width = BitPacker.width(plain, 0, count, Long.BYTES);
    LevelEncoding.Words series = new LevelEncoding.Words(plain, Long.BYTES, width);
    LevelEncoding encoding = LevelEncoding.choose(series, new int[] {0, count}, 1, leaf.version());
    ByteSink out = new ByteSink();
    encoding.encode(series, 0, count, out, scratch.temporary);
    buffers.add(out);
    Compressor.Method method = leaf.hints().forLevels();
    if (method == null
        || scratch.compressedSize(method, plain, 0, words.size())
            > out.size() * PageTask.WORTH_COMPRESSING) {
      return encoding.describe(series);
    }
    out.clear().put(scratch.temporary.array(), 0, scratch.temporary.size());
    return Encodings.general(method, Encodings.flat(Long.SIZE));
  }
}
