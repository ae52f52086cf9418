package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.encoding.ConstantValues;
import dev.javelin.format.internal.encoding.Slice;
import dev.javelin.format.internal.encoding.WordDecoder;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.StructuralProto.CompressiveEncoding;
import dev.javelin.format.internal.proto.StructuralProto.ConstantLayout;
import dev.javelin.format.internal.proto.StructuralProto.Flat;
import dev.javelin.format.internal.schema.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page whose values are all one value, or all null. Its levels are one block of each kind, which
 * stays encoded in memory and is decoded a step at a time.
 */
final class ConstantPage implements PageReader {
  private static final int STEP = 4096;
  private static final CompressiveEncoding PLAIN_LEVELS =
      CompressiveEncoding.newBuilder().setFlat(Flat.newBuilder().setBitsPerValue(16)).build();

  private record BuffersKey(List<Extent> stored) {}

  private record Buffers(List<byte[]> bytes) {}

  private final PageContext context;
  private final LeafPath path;
  private final ConstantLayout layout;
  private final Nesting nesting;
  private final int rows;
  private final List<Extent> stored = new ArrayList<>();
  private final Levels levels = new Levels();
  private @Nullable ConstantValues value;
  private @Nullable WordDecoder repDecoder;
  private @Nullable WordDecoder defDecoder;
  private int levelCount;

  /** The levels that {@link #levels} holds. */
  private int decodedFrom;

  private int decodedTo;

  /** With lists: a row whose first level is known. */
  private int knownRow;

  private int knownLevel;

  ConstantPage(PageContext context, LeafPath path, Page page, ConstantLayout layout) {
    this.context = context;
    this.path = path;
    this.layout = layout;
    rows = (int) page.getLength();
    nesting = new Nesting(path, layout.getLayersList());
    for (int i = 0; i < page.getBufferOffsetsCount(); i++) {
      stored.add(context.file.buffer(page, i));
    }
    if (stored.size() > 3 || (hasValueBuffer() && layout.hasInlineValue())) {
      throw new CorruptDataException("a constant page has " + stored.size() + " buffers");
    }
  }

  @Override
  public void read(int from, int count) {
    ConstantValues constant = value();
    Column out = path.leaf();
    if (repDecoder == null && defDecoder == null) {
      if (isAllNull()) {
        out.appendNulls(count);
      } else {
        constant.append(count, out);
      }
      nesting.appendDefined(count);
      return;
    }
    int level = firstLevel(from);
    int end = firstLevel(from + count);
    while (level < end) {
      int start = decode(level);
      int stop = start + Math.min(end, decodedTo) - level;
      int values = 0;
      for (int i = start; i < stop; i++) {
        values += levels.def(i) <= nesting.maxVisibleDef ? 1 : 0;
      }
      constant.append(values, out);
      nesting.append(levels, start, stop, values);
      level += stop - start;
    }
  }

  @Override
  public long maxBytes(int from, int count) {
    long each = entryBytes();
    return each * (nesting.maxRep == 0 ? count : levelCount - rows + count);
  }

  @Override
  public int rowsWithin(int from, int count, Budget budget) {
    long each = entryBytes();
    long entries = budget.left() / each;
    int fit = (int) Math.min(count, entries);
    long used = fit;
    if (nesting.maxRep > 0) {
      int first = firstLevel(from);
      int level = first;
      for (fit = 0; fit < count; fit++) {
        int next = nextRow(level);
        if (next - first > entries) {
          break;
        }
        level = next;
      }
      used = (long) level - first;
    }
    budget.spend(used * each);
    return fit;
  }

  @Override
  public void requestMetadata() {
    if (value == null) {
      context.request(new BuffersKey(stored), stored);
    }
  }

  @Override
  public void plan(int from, int count) {}

  private boolean hasValueBuffer() {
    return stored.size() % 2 == 1;
  }

  /** Of a page without levels. Lance stores an empty struct that is not null this way too. */
  private boolean isAllNull() {
    boolean emptyStruct = context.field.kind() == Kind.STRUCT && context.field.children().isEmpty();
    return !hasValueBuffer() && !layout.hasInlineValue() && !emptyStruct;
  }

  private long entryBytes() {
    return Math.max(1, value().width()) + (long) nesting.maxRep * Integer.BYTES;
  }

  private int firstLevel(int row) {
    if (nesting.maxRep == 0) {
      return row;
    }
    if (row < knownRow) {
      knownRow = 0;
      knownLevel = 0;
    }
    for (; knownRow < row; knownRow++) {
      knownLevel = nextRow(knownLevel);
    }
    return knownLevel;
  }

  /** The first level of the row after the one that starts at {@code level}. */
  private int nextRow(int level) {
    if (level >= levelCount) {
      throw new CorruptDataException("a constant page has fewer rows than it states");
    }
    int next = level + 1;
    while (next < levelCount) {
      int index = decode(next);
      if (levels.rep(index) == nesting.maxRep) {
        break;
      }
      next++;
    }
    return next;
  }

  /** Makes a level available, and returns its index in {@link #levels}. */
  private int decode(int level) {
    if (level < decodedFrom || level >= decodedTo) {
      int from = level - level % STEP;
      int count = Math.min(STEP, levelCount - from);
      decodedTo = 0;
      levels.reserve(count);
      if (repDecoder != null) {
        repDecoder.copy(from, count, levels.rep, 0);
      }
      if (defDecoder != null) {
        defDecoder.copy(from, count, levels.def, 0);
      }
      decodedFrom = from;
      decodedTo = from + count;
    }
    return level - decodedFrom;
  }

  private ConstantValues value() {
    if (value == null) {
      List<byte[]> buffers = stored.isEmpty() ? List.of() : loadBuffers();
      byte[] rep = buffers.size() < 2 ? new byte[0] : buffers.get(buffers.size() - 2);
      byte[] def = buffers.size() < 2 ? new byte[0] : buffers.get(buffers.size() - 1);
      long count = layout.hasRepCompression() ? layout.getNumRepValues() : rep.length / 2;
      if (count < 0 || count > Integer.MAX_VALUE || (nesting.maxRep > 0 && count < rows)) {
        throw new CorruptDataException("a constant page's levels do not match its rows");
      }
      levelCount = nesting.maxRep == 0 ? rows : (int) count;
      if (nesting.maxRep > 0) {
        repDecoder = levels(layout.hasRepCompression(), layout.getRepCompression(), rep);
      }
      if (def.length > 0) {
        defDecoder = levels(layout.hasDefCompression(), layout.getDefCompression(), def);
      }
      if (layout.hasInlineValue()) {
        byte[] inline = layout.getInlineValue().toByteArray();
        value = ConstantValues.of(context.field, inline, 0, inline.length);
      } else if (hasValueBuffer()) {
        value = ConstantValues.parse(context.field, buffers.get(0));
      } else {
        value = ConstantValues.nulls(context.field);
      }
    }
    return value;
  }

  private List<byte[]> loadBuffers() {
    requestMetadata();
    long size = stored.stream().mapToLong(Extent::size).sum();
    return context
        .load(new BuffersKey(stored), Buffers.class, stored, Buffers::new, buffers -> size)
        .bytes();
  }

  private WordDecoder levels(boolean compressed, CompressiveEncoding encoding, byte[] bytes) {
    WordDecoder decoder = context.decoders.integers(compressed ? encoding : PLAIN_LEVELS, 2);
    decoder.load(Slice.block(bytes), 0, levelCount);
    return decoder;
  }
}
