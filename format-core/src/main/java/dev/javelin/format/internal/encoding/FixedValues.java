package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fixed-width values, or fixed-size lists of them. Each level of list that has null items puts a
 * validity bitmap, outermost first, before the buffers of the flattened items.
 */
final class FixedValues implements ValueDecoder, ItemDecoder {
  /** Picking fewer than one value in this many is cheaper one by one. */
  static final int SPARSE = 16;

  /** A bitmap of {@code bitsPerValue} bits a value for the items {@code depth} lists down. */
  record Validity(int depth, int bitsPerValue) {}

  private final WordDecoder words;
  private final int wordsPerValue;
  private final List<Validity> validities;
  private final Slice[] bitmaps;
  private final Slice[] itemBuffers;
  private @Nullable FixedColumn range;

  FixedValues(WordDecoder words, int wordsPerValue, List<Validity> validities) {
    this.words = words;
    this.wordsPerValue = wordsPerValue;
    this.validities = validities;
    this.bitmaps = Slice.array(validities.size());
    this.itemBuffers = Slice.array(validities.size() + 1);
  }

  @Override
  public int bufferCount() {
    return bitmaps.length + words.bufferCount();
  }

  @Override
  public void load(Slice[] buffers, int count) {
    for (int i = 0; i < bitmaps.length; i++) {
      buffers[i].require(((long) count * validities.get(i).bitsPerValue() + 7) / 8, "null flags");
      bitmaps[i].set(buffers[i].array, buffers[i].offset, buffers[i].length);
    }
    words.load(buffers, bitmaps.length, Math.multiplyExact(count, wordsPerValue));
  }

  @Override
  public void append(int from, int count, Column out) {
    int position = FixedShape.extend(out, count);
    words.copy(from * wordsPerValue, count * wordsPerValue, FixedShape.leaf(out).data(), position);
    for (int i = 0; i < bitmaps.length; i++) {
      markNullItems(validities.get(i), bitmaps[i], from, count, out);
    }
  }

  @Override
  public void gather(int[] items, int count, Column out) {
    int span = items[count - 1] + 1;
    if (count * SPARSE < span || !(out instanceof FixedColumn fixed)) {
      for (int i = 0; i < count; i++) {
        append(items[i], 1, out);
      }
      return;
    }
    if (range == null) {
      range = fixed.newEmpty();
    }
    range.clear();
    append(0, span, range);
    out.gather(range, items, 0, count);
  }

  @Override
  public long maxBytes(long storedBytes, long count) {
    return count * wordsPerValue * words.width();
  }

  @Override
  public void appendItem(byte[] in, int offset, int length, Column out) {
    int at = offset;
    for (int i = 0; i < bitmaps.length; i++) {
      int size = (validities.get(i).bitsPerValue() + 7) / 8;
      itemBuffers[i].set(in, at, size);
      at += size;
    }
    itemBuffers[bitmaps.length].set(in, at, offset + length - at);
    load(itemBuffers, 1);
    append(0, 1, out);
  }

  @Override
  public void appendItems(byte[] in, int offset, int length, int count, Column out) {
    if (bitmaps.length > 0 || length != maxBytes(0, 1) || !words.isVerbatim()) {
      ItemDecoder.super.appendItems(in, offset, length, count, out);
      return;
    }
    itemBuffers[0].set(in, offset, length * count);
    load(itemBuffers, count);
    append(0, count, out);
  }

  @Override
  public long itemBytes(byte[] in, int offset, int length) {
    return maxBytes(0, 1);
  }

  private static void markNullItems(
      Validity validity, Slice bitmap, int from, int count, Column out) {
    Column items = out;
    for (int depth = 0; depth < validity.depth(); depth++) {
      items = ((FixedListColumn) items).items();
    }
    int end = (from + count) * validity.bitsPerValue();
    int shift = items.size() - end;
    int bit = from * validity.bitsPerValue();
    while (bit < end) {
      int flags = bitmap.array[bitmap.offset + (bit >>> 3)];
      if (flags == -1) {
        bit = (bit | 7) + 1;
      } else {
        if (((flags >>> (bit & 7)) & 1) == 0) {
          items.setNull(bit + shift);
        }
        bit++;
      }
    }
  }
}
