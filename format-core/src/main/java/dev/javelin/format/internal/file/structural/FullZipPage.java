package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.encoding.Decoders;
import dev.javelin.format.internal.encoding.ItemDecoder;
import dev.javelin.format.internal.file.ByteWindow;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.StructuralProto.FullZipLayout;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A page of large values, each stored whole after its levels.
 *
 * <p>An entry starts with a control word of 0, 1, 2 or 4 bytes: the repetition level above the
 * definition level. If it has a value slot, a fixed-width value follows, null or not; a
 * variable-width one follows its length, unless it is null. Where rows differ in size, a second
 * buffer has the offset of each, and of the end, in 1, 2, 4 or 8 bytes.
 */
final class FullZipPage implements PageReader {
  /** Rows are decoded about this many stored bytes at a time. */
  private static final int STEP_BYTES = 128 << 10;

  private record IndexKey(Extent stored) {}

  private final PageContext context;
  private final ByteWindow window;
  private final LeafPath path;
  private final Nesting nesting;
  private final ItemDecoder items;
  private final int rows;
  private final Extent data;
  private final @Nullable Extent index;
  private final int defBits;
  private final int controlBytes;
  private final boolean fixed;

  /** The size of a value if fixed, else of its length. */
  private final int valueBytes;

  private final Levels levels = new Levels();
  private byte @Nullable [] offsets;
  private int offsetBytes;

  FullZipPage(PageContext context, LeafPath path, Page page, FullZipLayout layout, int rows) {
    this.context = context;
    this.window = context.window;
    this.path = path;
    this.rows = rows;
    nesting = new Nesting(path, layout.getLayersList());
    items = context.decoders.items(layout.getValueCompression());
    data = context.file.buffer(page, 0);
    index = page.getBufferOffsetsCount() > 1 ? context.file.buffer(page, 1) : null;
    defBits = layout.getBitsDef();
    int bits = layout.getBitsRep() + defBits;
    controlBytes = bits <= 16 ? (bits + 7) / 8 : Integer.BYTES;
    fixed = layout.hasBitsPerValue();
    valueBytes =
        fixed
            ? Decoders.wholeBytes(layout.getBitsPerValue())
            : Decoders.integerBytes(layout.getBitsPerOffset());
    boolean evenRows = fixed && nesting.maxRep == 0;
    if (((defBits | layout.getBitsRep()) & ~15) != 0
        || (layout.getBitsRep() > 0) != (nesting.maxRep > 0)
        || (index == null && !(evenRows && (long) rows * stride() <= data.size()))) {
      throw new CorruptDataException("a full-zip page's layout does not match its buffers");
    }
  }

  @Override
  public void read(int from, int count) {
    int end = from + count;
    long limit = position(end);
    int row = from;
    while (row < end) {
      long start = position(row);
      int stop = Math.max(row + 1, lastRowEndingBy(row, end, start + STEP_BYTES));
      long size = position(stop) - start;
      int offset = window.require(start, size, limit);
      if (fixed && controlBytes == 0 && size == (long) (stop - row) * valueBytes) {
        items.appendItems(window.array(), offset, valueBytes, stop - row, path.leaf());
        nesting.appendDefined(stop - row);
      } else {
        unzip(window.array(), offset, offset + (int) size);
      }
      row = stop;
    }
  }

  private void unzip(byte[] in, int from, int to) {
    Column out = path.leaf();
    int before = out.size();
    int count = 0;
    int at = from;
    while (at < to) {
      int control = control(in, at, to);
      int def = control & ((1 << defBits) - 1);
      levels.reserve(count + 1);
      levels.set(count++, control >>> defBits, def);
      at += controlBytes;
      if (hasPayload(def)) {
        int length = length(in, at, to);
        at += fixed ? 0 : valueBytes;
        items.appendItem(in, at, length, out);
        at += length;
      } else if (def <= nesting.maxVisibleDef) {
        out.appendBlanks(1);
      }
    }
    nesting.append(levels, 0, count, out.size() - before);
  }

  @Override
  public long maxBytes(int from, int count) {
    long stored = position(from + count) - position(from);
    long entries = nesting.maxRep == 0 ? count : stored / (fixed ? Math.max(1, stride()) : 1);
    return items.maxBytes(stored, entries) + (long) count * nesting.maxRep * Integer.BYTES;
  }

  @Override
  public int rowsWithin(int from, int count, Budget budget) {
    long start = position(from);
    long limit = position(from + count);
    for (int row = from; row < from + count; row++) {
      long bytes = maxBytes(row, 1);
      if (!budget.isNegligible(bytes) && !fixed) {
        long end = position(row + 1);
        // A row decodes to no less than about half its stored size, so a huge one is not read.
        if (!budget.mayRead || (end - position(row)) / 2 > budget.left()) {
          return row - from;
        }
        // The window keeps all from the first row on, for the read that follows.
        int offset = window.require(start, end - start, limit);
        int rowStart = offset + (int) (position(row) - start);
        bytes = measure(window.array(), rowStart, offset + (int) (end - start));
      }
      if (!budget.spend(bytes)) {
        return row - from;
      }
    }
    return count;
  }

  private long measure(byte[] in, int from, int to) {
    long total = 0;
    int at = from;
    while (at < to) {
      int def = control(in, at, to) & ((1 << defBits) - 1);
      at += controlBytes;
      if (hasPayload(def)) {
        int length = length(in, at, to);
        total += items.itemBytes(in, at + valueBytes, length);
        at += valueBytes + length;
      } else {
        total += Integer.BYTES;
      }
    }
    return total;
  }

  @Override
  public void requestMetadata() {
    if (index != null && offsets == null) {
      context.request(new IndexKey(index), List.of(index));
    }
  }

  @Override
  public void plan(int from, int count) {
    if (count == rows) {
      window.planPage(data.position(), data.size());
    } else {
      window.plan(position(from), position(from + count) - position(from));
    }
  }

  private boolean hasPayload(int def) {
    return fixed ? def <= nesting.maxVisibleDef : def == 0;
  }

  private int control(byte[] in, int at, int end) {
    if (controlBytes > end - at || stride() == 0) {
      throw new CorruptDataException("a full-zip row ends inside an entry");
    }
    return (int) LittleEndian.getUnsigned(in, at, controlBytes);
  }

  private int length(byte[] in, int at, int end) {
    int room = end - at - valueBytes;
    if (room >= 0 && fixed) {
      return valueBytes;
    }
    long length = room < 0 ? -1 : LittleEndian.getUnsigned(in, at, valueBytes);
    if (length < 0 || length > room) {
      throw new CorruptDataException("a value ends outside its row");
    }
    return (int) length;
  }

  private int stride() {
    return controlBytes + valueBytes;
  }

  /** The highest row boundary in {@code [from, to]} at or before a file position. */
  private int lastRowEndingBy(int from, int to, long bound) {
    int low = from;
    int high = to;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (position(middle) <= bound) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Where a row starts in the file. */
  private long position(int row) {
    if (index == null) {
      return data.position() + (long) row * stride();
    }
    if (offsets == null) {
      offsetBytes = Decoders.integerBytes(index.size() / (rows + 1L) * 8);
      offsets =
          context.load(
              new IndexKey(index), byte[].class, List.of(index), b -> b.get(0), b -> b.length);
    }
    long offset = LittleEndian.getUnsigned(offsets, row * offsetBytes, offsetBytes);
    if (offset < 0 || offset > data.size()) {
      throw new CorruptDataException("a row starts outside its page");
    }
    return data.position() + offset;
  }
}
