package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.StructuralProto.BlobLayout;
import dev.javelin.format.internal.proto.StructuralProto.RepDefLayer;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.util.List;

/**
 * The descriptors of legacy blobs: another page of (position, size) pairs with no levels. Where the
 * size is 0, bits 16 to 31 of the position are the definition level.
 */
final class BlobPage implements PageReader {
  private final LeafPath path;
  private final LeafPath innerPath;
  private final PageReader inner;
  private final Nesting nesting;
  private final Levels levels = new Levels();

  BlobPage(PageContext context, LeafPath path, Page page, BlobLayout layout) {
    List<Kind> children = context.field.children().stream().map(Field::kind).toList();
    if (!children.equals(List.of(Kind.UINT64, Kind.UINT64))) {
      throw new UnsupportedFeatureException("it holds blobs, but its field does not say so");
    }
    if (path.hasLists() || layout.getInnerLayout().hasBlobLayout()) {
      throw new UnsupportedFeatureException("it holds legacy blobs inside a list or a blob");
    }
    this.path = path;
    innerPath = path.leafOnly();
    inner = context.open(page, layout.getInnerLayout(), innerPath);
    // The reference describes every page by the first batch written, which may have had no nulls.
    List<RepDefLayer> layers =
        path.leafDepth() == 0 ? List.of(RepDefLayer.REPDEF_NULLABLE_ITEM) : layout.getLayersList();
    nesting = new Nesting(path, layers);
  }

  @Override
  public void read(int from, int count) {
    StructColumn descriptors = (StructColumn) path.leaf();
    int first = descriptors.size();
    innerPath.bind(descriptors);
    inner.read(from, count);
    FixedColumn positions = (FixedColumn) descriptors.child(0);
    FixedColumn sizes = (FixedColumn) descriptors.child(1);
    levels.reserve(count);
    for (int i = 0; i < count; i++) {
      long packed = sizes.getLong(first + i) == 0 ? positions.getLong(first + i) : 0;
      levels.set(i, 0, (int) (packed >>> 16));
    }
    nesting.append(levels, 0, count, count);
  }

  @Override
  public long maxBytes(int from, int count) {
    return inner.maxBytes(from, count);
  }

  @Override
  public int rowsWithin(int from, int count, Budget budget) {
    return inner.rowsWithin(from, count, budget);
  }

  @Override
  public void requestMetadata() {
    inner.requestMetadata();
  }

  @Override
  public void plan(int from, int count) {
    inner.plan(from, count);
  }
}
