package dev.javelin.format.internal.file.write;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.write.RowBuffer.Usage;
import dev.javelin.format.internal.proto.ContainerProto.ColumnMetadata;
import dev.javelin.format.internal.schema.Field;
import java.util.ArrayList;
import java.util.List;

/**
 * One top-level field of the file being written: the rows that wait, what they would add to the
 * file, and the pages so far.
 *
 * <p>Rows count against the file at their cost until they are <em>measured</em>, which is encoding
 * them without writing. That happens only near the file's limit, and lets rows that compress well
 * go on filling one page.
 */
final class PendingField {
  /** About what a page takes beyond its values: metadata, a chunk header and padding. */
  static final int PAGE_OVERHEAD = 256;

  /** Values that repeat a lot show it this early, and are not copied from then on. */
  private static final int EARLY_LOOK = 64 << 10;

  private static final int EARLY_REPEATS = 8;

  /** Bounds how often the same rows are encoded for the sake of a tiny file limit. */
  private static final int MAX_MERGES = 64;

  /** Pages of wide rows gain nothing from more, and a smaller buffer is cheaper to fill. */
  private static final int WIDE_ROW_PAGE_BYTES = 12 << 20;

  private record Stretch(int end, long bytes) {}

  private final Field field;
  private final FieldEncoder encoder;
  private final FileOutput output;
  private final long maxPageBytes;
  private final List<ColumnMetadata.Builder> columns = new ArrayList<>();

  private RowBuffer buffer;
  private Usage usage = new Usage();
  private long pageLimit;
  private boolean lookedEarly;
  private int writtenRows;
  private long metadataBytes;
  private long dictionaryBytes;

  /** The leading rows as pages of a known size. */
  private final List<Stretch> measured = new ArrayList<>();

  private long measuredBytes;
  private long measuredCost;
  private int merges;

  PendingField(Field field, FieldEncoder encoder, FileOutput output, long pageLimit) {
    this.field = field;
    this.encoder = encoder;
    this.output = output;
    this.maxPageBytes = pageLimit;
    this.pageLimit = pageLimit;
    buffer = newBuffer();
    for (int column = 0, count = encoder.fieldIds().length; column < count; column++) {
      ByteString encoding = encoder.columnEncoding(column);
      columns.add(
          ColumnMetadata.newBuilder()
              .setEncoding(PageSink.direct("/lance.encodings.ColumnEncoding", encoding)));
    }
    metadataBytes = columns.stream().mapToLong(c -> c.build().getSerializedSize()).sum();
  }

  private RowBuffer newBuffer() {
    return RowBuffer.of(field, encoder.takesDiscoveredDictionaries());
  }

  Column waitingRows() {
    return buffer.column();
  }

  Usage usage() {
    return usage;
  }

  long cost(Column source, int from, int count) {
    return buffer.cost(source, from, count);
  }

  /** The cost that can be appended before {@link #makePageRoom} has to be called. */
  long pageRoom() {
    long limit = lookedEarly ? pageLimit : Math.min(pageLimit, EARLY_LOOK);
    return Math.min(limit - usage.page, 2 * FileLimits.MAX_PAGE_BYTES - usage.total);
  }

  /** Prepares for one row that may not fit the page. */
  void makePageRoom(long rowCost) {
    if (rowCost > pageRoom() && !lookedEarly) {
      lookedEarly = true;
      discoverDictionaries(EARLY_REPEATS);
      boolean wide = usage.page >= (long) rows() * PageTask.WIDE_VALUE * 2;
      pageLimit = wide ? Math.min(maxPageBytes, WIDE_ROW_PAGE_BYTES) : maxPageBytes;
    }
    if (overflowsPage(rowCost) && (!discoverDictionaries(1) || overflowsPage(rowCost))) {
      flush();
    }
  }

  private boolean overflowsPage(long rowCost) {
    return (usage.page > 0 && usage.page + rowCost > pageLimit)
        || usage.total + rowCost > 2 * FileLimits.MAX_PAGE_BYTES;
  }

  void append(Column source, int from, int count) {
    buffer.append(source, from, count);
    updateUsage();
  }

  /** Frees memory by keeping repeated values once or, if that frees too little, by a page. */
  void shrink() {
    long before = usage.total;
    if (!discoverDictionaries(1) || usage.total > before / 2) {
      flush();
    }
  }

  private boolean discoverDictionaries(int repeats) {
    long unmeasured = usage.total - measuredCost;
    if (!buffer.discoverDictionaries(repeats)) {
      return false;
    }
    updateUsage();
    measuredCost = measured.isEmpty() ? 0 : usage.total - unmeasured;
    return true;
  }

  private void updateUsage() {
    usage = new Usage();
    buffer.addTo(usage, 0);
  }

  long retainedBytes() {
    return buffer.column().retainedBytes();
  }

  /** Gives up the arrays of an empty buffer. */
  void release() {
    if (rows() == 0) {
      buffer = newBuffer();
    }
  }

  private int rows() {
    return buffer.column().size();
  }

  /** What this field will still add to the file: its metadata and the rows that wait. */
  long unwrittenBytes() {
    long overhead = measured.isEmpty() ? (long) PAGE_OVERHEAD * columns.size() : 0;
    return metadataBytes + overhead + measuredBytes + usage.total - measuredCost;
  }

  /** How much of this field, as far as it is measured, is dictionaries that the caller gave. */
  long dictionaryBytes() {
    return dictionaryBytes;
  }

  /** Measures the rows that came since the last time. */
  void measure() {
    int from = measured.isEmpty() ? 0 : measured.get(measured.size() - 1).end();
    if (from < rows()) {
      long bytes = encodedSize(buffer.column(), from, rows() - from);
      measured.add(new Stretch(rows(), bytes));
      measuredBytes += bytes;
      measuredCost = usage.total;
      noteDictionaries(bytes);
    }
  }

  /** Measures all waiting rows as one page, and writes them if they are better left apart. */
  void measureAsOnePage() {
    if (!merge() || merges >= MAX_MERGES) {
      writePages();
    }
  }

  private boolean merge() {
    measure();
    if (measured.size() > 1) {
      merges++;
      long bytes = encodedSize(buffer.column(), 0, rows());
      if (bytes > measuredBytes) {
        return false;
      }
      measured.clear();
      measured.add(new Stretch(rows(), bytes));
      measuredBytes = bytes;
      noteDictionaries(bytes);
    }
    return true;
  }

  private void noteDictionaries(long pageBytes) {
    dictionaryBytes = Math.max(dictionaryBytes, Math.min(pageBytes, usage.givenDictionaryBytes));
  }

  /** What one row that is not buffered would add to a page. */
  long measureRow(Column source, int row) {
    RowBuffer single = newBuffer();
    single.append(source, row, 1);
    return Math.min(cost(source, row, 1), encodedSize(single.column(), 0, 1));
  }

  private long encodedSize(Column rows, int from, int count) {
    PageSink sink = PageSink.counting((long) writtenRows + from);
    encoder.encode(rows, from, count, sink);
    return sink.totalBytes();
  }

  /** Writes the waiting rows, in no more bytes than they were counted at. */
  void flush() {
    if (!measured.isEmpty()) {
      merge();
    }
    writePages();
  }

  private void writePages() {
    buffer.checkText();
    if (measured.isEmpty() && rows() > 0) {
      measured.add(new Stretch(rows(), 0));
    }
    int from = 0;
    for (Stretch stretch : measured) {
      PageSink sink = PageSink.writing(output, columns, (long) writtenRows + from);
      encoder.encode(buffer.column(), from, stretch.end() - from, sink);
      metadataBytes += sink.metadataBytes();
      noteDictionaries(sink.totalBytes());
      from = stretch.end();
    }
    writtenRows += from;
    buffer.column().clear();
    buffer.reset();
    updateUsage();
    measured.clear();
    measuredBytes = 0;
    measuredCost = 0;
    merges = 0;
    lookedEarly = false;
  }

  List<ColumnMetadata> finish() {
    flush();
    release();
    for (int i = 0; i < columns.size(); i++) {
      encoder.complete(i, columns.get(i));
    }
    return columns.stream().map(ColumnMetadata.Builder::build).toList();
  }
}
