package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.encoding.Decoders;
import dev.javelin.format.internal.encoding.Slice;
import dev.javelin.format.internal.encoding.WordDecoder;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.proto.StructuralProto.SparseCounts;
import dev.javelin.format.internal.proto.StructuralProto.SparseLayer;
import dev.javelin.format.internal.proto.StructuralProto.SparseLayout;
import dev.javelin.format.internal.proto.StructuralProto.SparsePositions;
import dev.javelin.format.internal.proto.StructuralProto.SparseValidity;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * The decoded layers of a sparse page, outermost first. Each numbers its own slots, and lists those
 * that are null (or not null) and those that are non-empty lists. Immutable once built.
 */
final class SparseStructure {
  /** Ascending numbers: {@code count} of them, listed, or if not then from {@code start}. */
  static final class Series {
    final int count;
    private final int[] listed;
    private final int start;
    private final int step;

    private Series(int[] listed) {
      this.count = listed.length;
      this.listed = listed;
      this.start = 0;
      this.step = 0;
    }

    private Series(int start, int step, int count) {
      this.count = count;
      this.listed = new int[0];
      this.start = start;
      this.step = step;
    }

    int get(int index) {
      return listed.length > 0 ? listed[index] : start + index * step;
    }

    /** How many are below {@code slot}. */
    int rank(int slot) {
      if (listed.length == 0) {
        return Math.max(0, Math.min(count, slot - start));
      }
      int found = Arrays.binarySearch(listed, slot);
      return found < 0 ? -found - 1 : found;
    }
  }

  /**
   * One layer. A layer that is not a list has {@code dimension} children for each slot.
   *
   * @param ends by non-empty list, where its children end
   */
  record Layer(
      boolean list,
      int dimension,
      Series marked,
      boolean marksNulls,
      Series nonEmpty,
      Series ends) {
    /** Where the children of a slot start. */
    int firstChild(int slot) {
      if (!list) {
        return slot * dimension;
      }
      int before = nonEmpty.rank(slot);
      return before == 0 ? 0 : ends.get(before - 1);
    }
  }

  private static final Series EMPTY = new Series(0, 1, 0);

  final List<Layer> layers = new ArrayList<>();
  private long sizeInBytes;

  /** {@code buffers} are the page's from the third on. */
  SparseStructure(SparseLayout layout, int rows, List<byte[]> buffers, Decoders decoders) {
    Iterator<byte[]> next = buffers.iterator();
    int slots = rows;
    for (SparseLayer stored : layout.getLayersList()) {
      Layer layer = layer(stored, slots, next, decoders);
      layers.add(layer);
      slots = layer.list() ? layer.firstChild(slots) : Math.multiplyExact(slots, layer.dimension());
    }
    check(slots == layout.getNumVisibleItems() && !next.hasNext());
  }

  long sizeInBytes() {
    return sizeInBytes;
  }

  private Layer layer(SparseLayer stored, int slots, Iterator<byte[]> next, Decoders decoders) {
    Series nonEmpty = EMPTY;
    Series ends = EMPTY;
    long dimension = 1;
    long statedSlots;
    SparseValidity validity;
    switch (stored.getKindCase()) {
      case ITEM -> {
        statedSlots = stored.getItem().getNumSlots();
        validity = stored.getItem().getValidity();
      }
      case FIXED_LIST -> {
        statedSlots = stored.getFixedList().getNumSlots();
        validity = stored.getFixedList().getValidity();
        dimension = stored.getFixedList().getDimension();
      }
      case LIST -> {
        statedSlots = stored.getList().getNumSlots();
        validity = stored.getList().getValidity();
        nonEmpty = positions(stored.getList().getNonEmpty(), slots, next, decoders);
        ends = ends(stored.getList().getCounts(), nonEmpty.count, next, decoders);
      }
      default -> throw new UnsupportedFeatureException("it has a sparse layer of an unknown kind");
    }
    boolean marksNulls = validity.getMeaning() == SparseValidity.Meaning.NULL_POSITIONS;
    check(marksNulls || validity.getMeaning() == SparseValidity.Meaning.VALID_POSITIONS);
    check(statedSlots == slots && dimension > 0);
    Series marked = positions(validity.getPositions(), slots, next, decoders);
    return new Layer(
        stored.hasList(), Math.toIntExact(dimension), marked, marksNulls, nonEmpty, ends);
  }

  private Series positions(
      SparsePositions stored, int slots, Iterator<byte[]> next, Decoders decoders) {
    check(stored.getCount() >= 0 && stored.getCount() <= slots);
    Series series =
        switch (stored.getKindCase()) {
          case EMPTY -> EMPTY;
          case ALL -> new Series(0, 1, slots);
          case SPAN ->
              new Series(
                  Math.toIntExact(stored.getSpan().getStart()),
                  1,
                  Math.toIntExact(stored.getSpan().getLength()));
          case EXPLICIT -> sums(stored.getExplicit(), (int) stored.getCount(), next, decoders);
          case KIND_NOT_SET ->
              throw new UnsupportedFeatureException("it has sparse positions of an unknown kind");
        };
    check(series.count == stored.getCount());
    check(series.count == 0 || (series.get(0) >= 0 && series.get(series.count - 1) < slots));
    check(series.start <= slots - series.count);
    return series;
  }

  private Series ends(SparseCounts stored, int lists, Iterator<byte[]> next, Decoders decoders) {
    if (stored.hasExplicit()) {
      return sums(stored.getExplicit(), lists, next, decoders);
    }
    int each = Math.toIntExact(stored.getSame().getValue());
    check(lists == 0 || (each > 0 && (long) each * lists <= Integer.MAX_VALUE));
    return new Series(each, each, lists);
  }

  /** Running totals of a block of 64-bit numbers, each but the first above 0. */
  private Series sums(
      CompressiveEncoding encoding, int claimed, Iterator<byte[]> next, Decoders decoders) {
    check(next.hasNext());
    byte[] stored = next.next();
    int[] sums = new int[PageContext.count(claimed, stored)];
    WordDecoder decoder = decoders.integers(encoding, Long.BYTES);
    decoder.load(Slice.block(stored), 0, sums.length);
    byte[] word = new byte[Long.BYTES];
    int total = 0;
    for (int i = 0; i < sums.length; i++) {
      decoder.copy(i, 1, word, 0);
      long gap = LittleEndian.getLong(word, 0);
      check(gap >= Math.min(i, 1) && gap <= Integer.MAX_VALUE - total);
      total += (int) gap;
      sums[i] = total;
    }
    sizeInBytes += (long) Integer.BYTES * sums.length;
    return new Series(sums);
  }

  private static void check(boolean holds) {
    if (!holds) {
      throw new CorruptDataException("a sparse page's layers contradict each other");
    }
  }
}
