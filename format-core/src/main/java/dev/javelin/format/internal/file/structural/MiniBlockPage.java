package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.encoding.DictionaryValues;
import dev.javelin.format.internal.encoding.ValueDecoder;
import dev.javelin.format.internal.file.ByteWindow;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.StructuralProto.MiniBlockLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A page of small values in {@link Chunk chunks}, each of which decodes by itself. */
final class MiniBlockPage implements PageReader {
  /** What a row costs in each list above its values. */
  private static final int OFFSET_BYTES = Integer.BYTES;

  private static final double MIN_CHUNK_PART = 1 / 8.0;

  private record TableKey(Extent stored) {}

  private final PageContext context;
  private final ByteWindow window;
  private final LeafPath path;
  private final MiniBlockLayout layout;
  private final Nesting nesting;
  private final int rows;
  private final boolean sparse;
  private final Extent data;
  private final @Nullable Extent dictionary;
  private final List<Extent> tableBuffers = new ArrayList<>(2);
  private @Nullable ChunkTable table;
  private @Nullable ValueDecoder values;
  private @Nullable Chunk chunk;
  private int loadedChunk = -1;
  private int loadedGeneration;
  private int[] picked = {};
  private final Levels pickedLevels = new Levels();

  /** With {@code sparse}, the values of a sparse page, whose chunk table differs. */
  MiniBlockPage(
      PageContext context,
      LeafPath path,
      Page page,
      MiniBlockLayout layout,
      int rows,
      boolean sparse) {
    this.context = context;
    this.window = context.window;
    this.path = path;
    this.layout = layout;
    this.rows = rows;
    this.sparse = sparse;
    nesting = new Nesting(path, layout.getLayersList());
    tableBuffers.add(context.file.buffer(page, 0));
    data = context.file.buffer(page, 1);
    dictionary = layout.hasDictionary() ? context.file.buffer(page, 2) : null;
    if (nesting.maxRep > 0) {
      tableBuffers.add(context.file.buffer(page, page.getBufferOffsetsCount() - 1));
    }
  }

  static MiniBlockPage of(PageContext context, LeafPath path, Page page, MiniBlockLayout layout) {
    return new MiniBlockPage(context, path, page, layout, (int) page.getLength(), false);
  }

  @Override
  public void read(int from, int count) {
    ChunkTable chunks = table();
    int end = from + count;
    int first = chunks.firstChunk(from);
    int last = chunks.lastChunk(end - 1);
    for (int index = first; index <= last; index++) {
      Chunk current = load(index, last);
      int base = chunks.firstRow[index];
      int fromRow = Math.max(0, from - base);
      int toRow = Math.min(end, chunks.firstRow[index + 1]) - base;
      if (nesting.maxRep > 0) {
        // After the first chunk, what comes before the first row belongs to the row before.
        int fromLevel = index == first ? current.rowLevel(fromRow) : 0;
        int fromValue = index == first ? current.rowValue(fromRow) : 0;
        int valueCount = current.rowValue(toRow) - fromValue;
        values().append(fromValue, valueCount, path.leaf());
        nesting.append(current.levels(), fromLevel, current.rowLevel(toRow), valueCount);
      } else {
        values().append(fromRow, toRow - fromRow, path.leaf());
        if (current.hasLevels()) {
          nesting.append(current.levels(), fromRow, toRow, toRow - fromRow);
        } else {
          nesting.appendDefined(toRow - fromRow);
        }
      }
    }
  }

  @Override
  public void take(int[] wanted, int from, int to, int base) {
    if (nesting.maxRep > 0) {
      PageReader.super.take(wanted, from, to, base);
      return;
    }
    ChunkTable chunks = table();
    int next = from;
    while (next < to) {
      int index = chunks.firstChunk(wanted[next] - base);
      int start = base + chunks.firstRow[index];
      int size = chunks.values(index);
      if (picked.length < Math.min(size, to - next)) {
        picked = new int[Math.min(size, to - from)];
      }
      int found = Arrays.binarySearch(wanted, next, to, start + size);
      int count = (found < 0 ? ~found : found) - next;
      subtract(wanted, next, count, start, picked);
      next += count;
      Chunk current = load(index, index);
      values().gather(picked, count, path.leaf());
      if (current.hasLevels()) {
        current.pickLevels(picked, count, pickedLevels);
        nesting.append(pickedLevels, 0, count, count);
      } else {
        nesting.appendDefined(count);
      }
    }
  }

  private static void subtract(int[] rows, int from, int count, int first, int[] out) {
    System.arraycopy(rows, from, out, 0, count);
    for (int i = 0; i < count; i++) {
      out[i] -= first;
    }
  }

  @Override
  public long maxBytes(int from, int count) {
    ChunkTable chunks = table();
    int first = chunks.firstChunk(from);
    int end = chunks.lastChunk(from + count - 1) + 1;
    int valueCount = nesting.maxRep > 0 ? chunks.firstValue[end] - chunks.firstValue[first] : count;
    return values().maxBytes(chunks.offsets[end] - chunks.offsets[first], valueCount)
        + offsetBytes(count);
  }

  @Override
  public int rowsWithin(int from, int count, Budget budget) {
    ChunkTable chunks = table();
    int end = from + count;
    int first = chunks.firstChunk(from);
    int last = chunks.lastChunk(end - 1);
    int paid = from;
    for (int index = first; index <= last; index++) {
      int started = Math.min(end, chunks.firstRow[index + 1]);
      int newRows = started - Math.max(from, chunks.firstRow[index]);
      int valueCount = nesting.maxRep > 0 ? chunks.values(index) : newRows;
      long bytes = values().maxBytes(chunks.offsets[index + 1] - chunks.offsets[index], valueCount);
      boolean coarse = budget.isNegligible(bytes);
      if (!coarse && !budget.mayRead) {
        break;
      }
      if (!coarse) {
        // The window keeps all from the first chunk on, for the read that follows.
        long start = data.position() + chunks.offsets[first];
        window.require(start, chunks.offsets[index + 1] - chunks.offsets[first], dataEnd(last));
        if (newRows == chunks.firstRow[index + 1] - chunks.firstRow[index]) {
          loadedChunk = -1;
          bytes = values().chunkBytes(split(index, last).valueBuffers, chunks.values(index));
        } else {
          bytes = ValueDecoder.UNBOUNDED;
        }
      }
      if (budget.spend(bytes + offsetBytes(newRows))) {
        boolean unfinished = chunks.continues(index) && index < last;
        paid = unfinished ? Math.max(paid, started - 1) : started;
      } else if (coarse) {
        break;
      } else {
        int reached = payByRow(index, last, index == first ? from : -1, started, budget);
        if (reached <= started) {
          return Math.max(paid, reached) - from;
        }
        paid = chunks.continues(index) && index < last ? Math.max(paid, started - 1) : started;
      }
    }
    return paid - from;
  }

  /**
   * Charges the rows of a chunk their part of it, but no less than an eighth. That spares decoding
   * it twice, and rows that are the largest of their chunks overshoot by at most that factor.
   */
  @Override
  public int rowsWithin(int[] wanted, int from, int to, int base, Budget budget) {
    ChunkTable chunks = table();
    int next = from;
    while (next < to) {
      int index = chunks.firstChunk(wanted[next] - base);
      int end = next + 1;
      while (end < to && wanted[end] - base < chunks.firstRow[index + 1]) {
        end++;
      }
      int count = end - next;
      int started = chunks.firstRow[index + 1] - chunks.firstRow[index];
      double part = Math.max((double) count / started, MIN_CHUNK_PART);
      long stored = chunks.offsets[index + 1] - chunks.offsets[index];
      long bytes = (long) ((double) values().maxBytes(stored, chunks.values(index)) * part);
      if (nesting.maxRep == 0) {
        bytes = Math.min(bytes, values().maxBytes(stored, count));
      }
      if (!budget.isNegligible(bytes)) {
        loadedChunk = -1;
        long whole = values().chunkBytes(split(index, index).valueBuffers, chunks.values(index));
        bytes = Math.min(bytes, (long) ((double) whole * part));
      }
      int lastRow = wanted[end - 1] - base;
      long overhang = chunks.lastChunk(lastRow) > index ? maxBytes(lastRow, 1) : 0;
      if (budget.spend(bytes + overhang + offsetBytes(count))) {
        next = end;
      } else {
        next = PageReader.super.rowsWithin(wanted, next, end, base, budget);
        if (next < end) {
          break;
        }
      }
    }
    return next;
  }

  /**
   * Pays for a chunk's rows before {@code end} one at a time, from row {@code from} or, given -1,
   * from its first value. Returns the row that did not fit, or a number above {@code end}.
   */
  private int payByRow(int index, int last, int from, int end, Budget budget) {
    Chunk current = load(index, last);
    int base = table().firstRow[index];
    boolean lists = nesting.maxRep > 0;
    if (from < 0 && lists && !budget.spend(values().bytes(0, current.rowValue(0)))) {
      return base - 1;
    }
    int firstRow = Math.max(from, base) - base;
    int firstValue = lists ? current.rowValue(firstRow) : firstRow;
    int endValue = lists ? current.rowValue(end - base) : end - base;
    long whole = values().bytes(firstValue, endValue - firstValue);
    if (budget.spend(whole + offsetBytes(end - base - firstRow))) {
      return end + 1;
    }
    for (int row = firstRow; row < end - base; row++) {
      int start = lists ? current.rowValue(row) : row;
      int size = lists ? current.rowValue(row + 1) - start : 1;
      if (!budget.spend(values().bytes(start, size) + offsetBytes(1))) {
        return base + row;
      }
    }
    return end + 1;
  }

  @Override
  public void requestMetadata() {
    if (table == null) {
      context.request(new TableKey(tableBuffers.get(0)), tableBuffers);
    }
    if (dictionary != null && values == null) {
      context.requestDictionary(dictionary, layout);
    }
  }

  @Override
  public void plan(int from, int count) {
    if (count == rows) {
      window.planPage(data.position(), data.size());
    } else {
      long start = data.position() + table().offsets[table().firstChunk(from)];
      window.plan(start, dataEnd(table().lastChunk(from + count - 1)) - start);
    }
  }

  private long offsetBytes(int rowCount) {
    return (long) rowCount * nesting.maxRep * OFFSET_BYTES;
  }

  private long dataEnd(int index) {
    return data.position() + table().offsets[index + 1];
  }

  /** Makes a chunk the current one. The caller is about to read on to chunk {@code last}. */
  private Chunk load(int index, int last) {
    if (index != loadedChunk || loadedGeneration != window.generation()) {
      ChunkTable chunks = table();
      loadedChunk = -1;
      Chunk current = split(index, last);
      current.loadLevels(chunks.values(index), chunks.firstRow[index + 1] - chunks.firstRow[index]);
      values().load(current.valueBuffers, chunks.values(index));
      loadedChunk = index;
      loadedGeneration = window.generation();
    }
    return chunk();
  }

  private Chunk split(int index, int last) {
    long start = data.position() + table().offsets[index];
    long size = dataEnd(index) - start;
    Chunk current = chunk();
    int offset = window.require(start, size, dataEnd(last));
    current.split(window.array(), offset, (int) size);
    return current;
  }

  private Chunk chunk() {
    if (chunk == null) {
      chunk = new Chunk(context.decoders, layout, nesting, values());
    }
    return chunk;
  }

  private ValueDecoder values() {
    if (values == null) {
      values =
          dictionary == null
              ? context.decoders.values(layout.getValueCompression(), false)
              : new DictionaryValues(
                  context.decoders.words(layout.getValueCompression(), false),
                  context.dictionary(dictionary, layout),
                  value -> loadedChunk < 0 || chunk().isNull(value));
    }
    return values;
  }

  private ChunkTable table() {
    if (table == null) {
      requestMetadata();
      ChunkTable loaded =
          context.load(
              new TableKey(tableBuffers.get(0)),
              ChunkTable.class,
              tableBuffers,
              this::parseTable,
              ChunkTable::sizeInBytes);
      if (loaded.rows() != rows) {
        throw new CorruptDataException(
            "a page of %d rows has chunks for %d".formatted(rows, loaded.rows()));
      }
      table = loaded;
    }
    return table;
  }

  private ChunkTable parseTable(List<byte[]> buffers) {
    long count = layout.getNumItems();
    ChunkTable parsed =
        sparse
            ? ChunkTable.sparse(buffers.get(0), count, data.size())
            : ChunkTable.miniBlock(buffers.get(0), layout.getHasLargeChunk(), count, data.size());
    return nesting.maxRep == 0
        ? parsed
        : parsed.withRepetitionIndex(buffers.get(1), layout.getRepetitionIndexDepth());
  }
}
