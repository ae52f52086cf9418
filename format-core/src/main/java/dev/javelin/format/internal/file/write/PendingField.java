package dev.javelin.format.internal.file.write;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.write.RowBuffer.Usage;
import dev.javelin.format.internal.proto.ContainerProto.ColumnMetadata;
import dev.javelin.format.internal.schema.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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

  private record Stretch(int end, long bytes, List<PageWork> work) {}

  private final Field field;
  private final FieldEncoder encoder;
  private final PageQueue pages;
  private final long maxPageBytes;
  private final long maxWaitingPages;
  private final List<ColumnMetadata.Builder> columns = new ArrayList<>();

  private RowBuffer buffer;

  /** An empty buffer that helpers are done with. */
  private @Nullable RowBuffer spare;

  private Usage usage = new Usage();

  /** The page cost at which the rows that wait are written. */
  private long pageLimit;

  private boolean lookedEarly;

  /** Whether the last rows were wide and did not shrink, so that writing them was mere copying. */
  private boolean onlyCopied;

  private int writtenRows;
  private long metadataBytes;
  private long dictionaryBytes;

  /** The leading rows as pages of a known size. */
  private final List<Stretch> measured = new ArrayList<>();

  private long measuredBytes;
  private long measuredCost;
  private int merges;

  PendingField(
      Field field, FieldEncoder encoder, PageQueue pages, long maxPageBytes, long maxWaitingPages) {
    this.field = field;
    this.encoder = encoder;
    this.pages = pages;
    this.maxPageBytes = maxPageBytes;
    this.maxWaitingPages = maxWaitingPages;
    pageLimit = waitingLimit(false);
    buffer = newBuffer();
    for (int column = 0, count = encoder.fieldIds().length; column < count; column++) {
      ByteString encoding = encoder.columnEncoding(column);
      columns.add(
          ColumnMetadata.newBuilder()
              .setEncoding(PageSink.direct("/lance.encodings.ColumnEncoding", encoding)));
    }
    metadataBytes = columns.stream().mapToLong(c -> c.build().getSerializedSize()).sum();
  }

  /**
   * Rows wait for more than a page where the encoder can cut them, so that a dictionary is chosen
   * before pages are: strings as long as there is memory, and others as for a default page.
   */
  private long waitingLimit(boolean wide) {
    long usual = wide ? PageCuts.WIDE_ROW_PAGE_BYTES : FileLimits.ONE_FILE.pageBytes();
    long page = wide ? Math.min(maxPageBytes, usual) : maxPageBytes;
    if (!encoder.cutsPages()) {
      return page;
    }
    boolean strings = field.flatten().anyMatch(below -> below.kind().isVariableWidth());
    long wanted = strings ? FileLimits.MAX_PAGE_BYTES : usual;
    return Math.max(page, Math.min(wanted, page * Math.min(maxWaitingPages, wanted)));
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
      pageLimit = waitingLimit(PageCuts.areWide(usage.page, rows()));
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

  /**
   * Frees memory by keeping repeated values once or, if that frees too little, by writing pages. A
   * dictionary that the latest rows still found their values in stays.
   */
  void shrink() {
    long before = usage.total;
    if (discoverDictionaries(1) && usage.total <= before / 2) {
      return;
    }
    recount(buffer::discoverLateRepeats);
    if (!isMostlyUsefulDictionary()) {
      flush();
    }
  }

  boolean isMostlyUsefulDictionary() {
    return buffer.usefulDictionaryCost() > usage.total / 2;
  }

  private boolean discoverDictionaries(int repeats) {
    return recount(() -> buffer.discoverDictionaries(repeats));
  }

  private boolean recount(BooleanSupplier change) {
    long unmeasured = usage.total - measuredCost;
    if (!change.getAsBoolean()) {
      return false;
    }
    updateUsage();
    measuredCost = measured.isEmpty() ? 0 : usage.total - unmeasured;
    return true;
  }

  private void updateUsage() {
    long largestGiven = usage.largestGivenDictionary;
    usage = new Usage();
    usage.largestGivenDictionary = largestGiven;
    buffer.addTo(usage, 0);
  }

  long spareBytes() {
    return spare == null ? 0 : spare.column().retainedBytes();
  }

  void dropSpare() {
    spare = null;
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
      Stretch stretch = measure(buffer.column(), from);
      measured.add(stretch);
      measuredBytes += stretch.bytes();
      measuredCost = usage.total;
      noteDictionaries(stretch.bytes(), usage);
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
      Stretch whole = measure(buffer.column(), 0);
      if (whole.bytes() > measuredBytes) {
        return false;
      }
      measured.clear();
      measured.add(whole);
      measuredBytes = whole.bytes();
      noteDictionaries(whole.bytes(), usage);
    }
    return true;
  }

  private void noteDictionaries(long pageBytes, Usage rows) {
    dictionaryBytes = Math.max(dictionaryBytes, Math.min(pageBytes, rows.givenDictionaryBytes));
  }

  /** What one row that is not buffered would add to a page. */
  long measureRow(Column source, int row) {
    RowBuffer single = newBuffer();
    single.append(source, row, 1);
    return Math.min(cost(source, row, 1), measure(single.column(), 0).bytes());
  }

  /** Encodes the rows from {@code from} on without writing them. */
  private Stretch measure(Column rows, int from) {
    List<PageWork> work = encoder.plan(rows, from, rows.size() - from, pages.scratch());
    PageSink sink = PageSink.counting((long) writtenRows + from);
    work.forEach(part -> part.encode(pages.scratch(), sink));
    return new Stretch(rows.size(), sink.totalBytes(), work);
  }

  /** Writes the waiting rows, in no more bytes than they were counted at. */
  void flush() {
    if (!measured.isEmpty()) {
      merge();
    }
    writePages();
  }

  private void writePages() {
    RowBuffer full = buffer;
    Usage held = usage;
    if (measured.isEmpty() && rows() > 0) {
      measured.add(new Stretch(rows(), 0, encoder.plan(full.column(), 0, rows(), pages.scratch())));
    }
    boolean queued = rows() > 0 && pages.takes(held.total);
    if (queued) {
      full.freeze();
      pages.add((scratch, sink) -> full.checkText(), 0, false, sink -> {});
    } else {
      full.checkText();
    }
    boolean inTurn = onlyCopied;
    boolean wide = PageCuts.areWide(held.page, rows());
    AtomicLong allBytes = new AtomicLong();
    int from = 0;
    for (Stretch stretch : measured) {
      AtomicLong stretchBytes = new AtomicLong();
      Consumer<PageSink> onWritten =
          sink -> {
            metadataBytes += sink.addPagesTo(columns);
            long bytes = sink.totalBytes();
            allBytes.addAndGet(bytes);
            noteDictionaries(stretchBytes.addAndGet(bytes), held);
          };
      for (PageWork work : stretch.work()) {
        if (queued) {
          pages.add(work, (long) writtenRows + from, inTurn, onWritten);
        } else {
          onWritten.accept(pages.runNow(work, (long) writtenRows + from));
        }
      }
      from = stretch.end();
    }
    writtenRows += from;
    if (queued) {
      pages.endBuffer(
          held.total,
          () -> {
            spare = emptied(full);
            onlyCopied = wide && allBytes.get() > held.total * PageTask.WORTH_COMPRESSING;
          });
      buffer = spare == null ? newBuffer() : spare;
      spare = null;
    } else {
      emptied(full);
    }
    updateUsage();
    measured.clear();
    measuredBytes = 0;
    measuredCost = 0;
    merges = 0;
    lookedEarly = false;
  }

  private static RowBuffer emptied(RowBuffer written) {
    written.column().clear();
    written.reset();
    return written;
  }

  /** The columns' metadata, once all their pages are in the file. */
  List<ColumnMetadata> finish() {
    dropSpare();
    for (int i = 0; i < columns.size(); i++) {
      encoder.complete(i, columns.get(i));
    }
    return columns.stream().map(ColumnMetadata.Builder::build).toList();
  }
}
