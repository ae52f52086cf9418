package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.file.structural.SparseStructure.Layer;
import dev.javelin.format.internal.file.structural.SparseStructure.Series;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.StructuralProto.MiniBlockLayout;
import dev.javelin.format.internal.proto.StructuralProto.SparseLayout;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A 2.3 page: a {@link SparseStructure} in place of levels, over chunks of values alone. */
final class SparsePage implements PageReader {
  private record StructureKey(Extent chunkTable) {}

  private final PageContext context;
  private final LeafPath path;
  private final LeafPath innerPath;
  private final SparseLayout layout;
  private final MiniBlockPage values;
  private final StructureKey key;
  private final List<Extent> stored = new ArrayList<>();
  private final int stride;
  private final int rows;
  private @Nullable SparseStructure structure;

  SparsePage(PageContext context, LeafPath path, Page page, SparseLayout layout) {
    if (layout.getNumBuffers() == 0) {
      throw new UnsupportedFeatureException("it uses a later draft of format 2.3's sparse layout");
    }
    this.context = context;
    this.path = path;
    this.layout = layout;
    stride = path.stride(0);
    rows = (int) page.getLength() / stride;
    innerPath = path.leafOnly();
    MiniBlockLayout chunks =
        MiniBlockLayout.newBuilder()
            .setValueCompression(layout.getValueCompression())
            .setNumBuffers(layout.getNumBuffers())
            .setNumItems(layout.getNumVisibleItems())
            .setHasLargeChunk(layout.getHasLargeChunk())
            .build();
    int count = Math.toIntExact(layout.getNumVisibleItems());
    values = new MiniBlockPage(context, innerPath, page, chunks, count, true);
    key = new StructureKey(context.file.buffer(page, 0));
    for (int i = 2; i < page.getBufferOffsetsCount(); i++) {
      stored.add(context.file.buffer(page, i));
    }
  }

  @Override
  public void read(int from, int count) {
    int first = firstValue(from);
    int valueCount = firstValue(from + count) - first;
    if (valueCount > 0) {
      innerPath.bind(path.leaf());
      values.read(first, valueCount);
    }
    int start = from / stride;
    int end = (from + count) / stride;
    List<Layer> layers = structure().layers;
    for (int depth = 0; depth < layers.size(); depth++) {
      Layer layer = layers.get(depth);
      if (depth >= path.ownedFrom) {
        if (layer.list()) {
          appendLists(layer, start, end, (ListColumn) path.column(depth));
        } else if (depth < path.leafDepth()) {
          path.advance(depth, end - start);
        }
        markNulls(layer, start, end, path.column(depth));
      }
      start = layer.firstChild(start);
      end = layer.firstChild(end);
    }
  }

  private static void appendLists(Layer layer, int start, int end, ListColumn column) {
    int row = column.extend(end - start);
    int[] offsets = column.offsets();
    int shift = offsets[row] - layer.firstChild(start);
    Series nonEmpty = layer.nonEmpty();
    int next = nonEmpty.rank(start);
    for (int slot = start; slot < end; slot++, row++) {
      boolean filled = next < nonEmpty.count && nonEmpty.get(next) == slot;
      offsets[row + 1] = filled ? layer.ends().get(next++) + shift : offsets[row];
    }
  }

  private static void markNulls(Layer layer, int start, int end, Column column) {
    int shift = column.size() - end;
    Series marked = layer.marked();
    int next = marked.rank(start);
    int stop = marked.rank(end);
    if (layer.marksNulls()) {
      for (; next < stop; next++) {
        column.setNull(marked.get(next) + shift);
      }
      return;
    }
    for (int slot = start; slot < end; slot++) {
      if (next < stop && marked.get(next) == slot) {
        next++;
      } else {
        column.setNull(slot + shift);
      }
    }
  }

  @Override
  public long maxBytes(int from, int count) {
    int first = firstValue(from);
    int valueCount = firstValue(from + count) - first;
    return (long) count * Integer.BYTES
        + (valueCount == 0 ? 0 : values.maxBytes(first, valueCount));
  }

  @Override
  public int rowsWithin(int from, int count, Budget budget) {
    int high = (int) Math.min(count, budget.left() / Integer.BYTES);
    int first = firstValue(from);
    int valueCount = firstValue(from + high) - first;
    int paid = first + (valueCount == 0 ? 0 : values.rowsWithin(first, valueCount, budget));
    int low = 0;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (firstValue(from + middle) <= paid) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    budget.spend(Math.min(budget.left(), (long) low * Integer.BYTES));
    return low;
  }

  @Override
  public void requestMetadata() {
    values.requestMetadata();
    if (structure == null) {
      context.request(key, stored);
    }
  }

  @Override
  public void plan(int from, int count) {
    if (count == rows * stride) {
      values.plan(0, (int) layout.getNumVisibleItems());
    } else if (firstValue(from + count) > firstValue(from)) {
      values.plan(firstValue(from), firstValue(from + count) - firstValue(from));
    }
  }

  private int firstValue(int pageRow) {
    int slot = pageRow / stride;
    for (Layer layer : structure().layers) {
      slot = layer.firstChild(slot);
    }
    return slot;
  }

  private SparseStructure structure() {
    if (structure == null) {
      requestMetadata();
      SparseStructure loaded =
          context.load(
              key,
              SparseStructure.class,
              stored,
              buffers -> new SparseStructure(layout, rows, buffers, context.decoders),
              SparseStructure::sizeInBytes);
      List<Layer> layers = loaded.layers;
      boolean fits = Math.max(1, layers.size()) == path.leafDepth() + 1;
      for (int depth = 0; fits && depth < layers.size(); depth++) {
        fits = layers.get(depth).list() == path.isList(depth);
      }
      if (!fits) {
        throw new CorruptDataException("a page's layers do not fit the column's type");
      }
      structure = loaded;
    }
    return structure;
  }
}
