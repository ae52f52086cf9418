package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.encoding.FixedShape;
import dev.javelin.format.internal.encoding.ValueDecoder;
import dev.javelin.format.internal.file.ByteWindow;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.file.ReadAhead;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.util.Heap;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads one stored column, page by page, into the columns that its path is bound to. */
final class LeafReader {
  /** Open pages: enough for a batch that straddles two, and a look at the next. */
  private static final int OPEN_PAGES = 4;

  /** A task's heap has this for each open page, whose decoders take about a quarter of it. */
  private static final int HEAP_FOR_A_PAGE = 128 << 10;

  private static final int PAGES_AHEAD = 2;
  private static final int SMALL_PAGE_BYTES = 256 << 10;
  private static final int NEAR_BYTES = 2 << 10;

  private interface PageAction {
    void run(PageReader page, int from, int count);
  }

  final LeafPath path;

  private final PageContext context;
  private final ByteWindow window;
  private final ReadAhead readAhead;
  private final PageList pages;
  private final int stride;

  /** The decoded size of a row if the type fixes it, else -1. */
  private final long rowBytes;

  private final @Nullable PageReader[] open = new PageReader[OPEN_PAGES];
  private final int[] openIndices = new int[OPEN_PAGES];

  /** The rows that the window's plan is for, and whether it covers all of them. */
  private int plannedFrom;

  private int plannedTo;
  private boolean scanning;
  private int planNumber;
  private int requestedPage = -1;

  LeafReader(FileReader file, int column, LeafPath path) {
    this.path = path;
    context = new PageContext(file, path.leafField());
    window = context.window;
    readAhead = file.readAhead();
    pages = PageList.of(file, column);
    stride = path.stride(0);
    long width = path.hasLists() ? -1 : FixedShape.width(path.leafField().type());
    rowBytes = width < 0 ? -1 : Math.min(width * stride, Integer.MAX_VALUE);
  }

  void read(int firstRow, int count) {
    if (!isPlanned(firstRow, firstRow + count) && readAhead.isAsynchronous()) {
      willScan(firstRow, count);
    }
    readAhead.runDeferred();
    forEachPage(firstRow, count, PageReader::read);
    rest(firstRow + count - 1);
    requestNextPages(firstRow + count - 1);
  }

  void take(int[] rows, int from, int count) {
    int to = from + count;
    if (!isPlanned(rows[from], rows[to - 1] + 1) && (count > 1 || readAhead.isAsynchronous())) {
      planTake(rows, from, to);
    }
    readAhead.runDeferred();
    int next = from;
    while (next < to) {
      if (stride > 1) {
        forEachPage(rows[next++], 1, PageReader::read);
      } else {
        int index = pages.pageOf(rows[next]);
        int stop = endOfPage(rows, next, to, index);
        page(index).take(rows, next, stop, pages.firstRow(index));
        next = stop;
      }
    }
    rest(rows[to - 1]);
    if (scanning) {
      requestNextPages(rows[to - 1]);
    } else {
      plannedFrom = Math.max(plannedFrom, rows[to - 1] + 1);
    }
  }

  /**
   * Closes the pages that the heap has no room for, among thousands of columns: first those before
   * a row, and then its own, whose chunk the next batch has to decode again.
   */
  private void rest(int row) {
    long room = Heap.perTask() / readAhead.windows() / HEAP_FOR_A_PAGE;
    if (room >= OPEN_PAGES) {
      return;
    }
    int kept = room == 0 ? -1 : pages.pageOf(pageRow(row));
    for (int slot = 0; slot < OPEN_PAGES; slot++) {
      if (kept < 0 || openIndices[slot] < kept) {
        open[slot] = null;
      }
    }
  }

  /** A bound on the decoded size of some rows that reads no values. */
  long maxBytes(int firstRow, int count, long enough) {
    if (rowBytes >= 0) {
      return rowBytes * count;
    }
    readAhead.runDeferred();
    long total = 0;
    int row = pageRow(firstRow);
    int end = pageRow(firstRow + count);
    while (row < end && total <= enough) {
      int index = pages.pageOf(row);
      int stop = Math.min(end, pages.firstRow(index + 1));
      total += page(index).maxBytes(row - pages.firstRow(index), stop - row);
      row = stop;
    }
    return row < end ? ValueDecoder.UNBOUNDED : Math.min(total, ValueDecoder.UNBOUNDED);
  }

  /** The same for scattered rows, which looks only at the pages that hold them. */
  long maxBytes(int[] rows, int from, int count, long enough) {
    if (rowBytes >= 0) {
      return rowBytes * count;
    }
    long total = 0;
    int next = from;
    while (next < from + count && total <= enough) {
      int stop = endOfPage(rows, next, from + count, pages.pageOf(pageRow(rows[next])));
      total += maxBytes(rows[next], rows[stop - 1] - rows[next] + 1, enough);
      next = stop;
    }
    return next < from + count ? ValueDecoder.UNBOUNDED : Math.min(total, ValueDecoder.UNBOUNDED);
  }

  /** How many rows fit, possibly none. */
  int rowsWithin(int firstRow, int count, Budget budget) {
    if (rowBytes >= 0) {
      int fit = (int) Math.min(count, budget.left() / Math.max(1, rowBytes));
      budget.spend(fit * rowBytes);
      return fit;
    }
    budget.mayRead = true;
    int row = pageRow(firstRow);
    int end = pageRow(firstRow + count);
    while (row < end) {
      int index = pages.pageOf(row);
      int stop = Math.min(end, pages.firstRow(index + 1));
      row += page(index).rowsWithin(row - pages.firstRow(index), stop - row, budget);
      if (row < stop) {
        break;
      }
      budget.mayRead = false;
    }
    rest(firstRow);
    return row / stride - firstRow;
  }

  int rowsWithin(int[] rows, int from, int count, Budget budget) {
    int next = from;
    while (next < from + count) {
      int stop = next + 1;
      if (stride > 1 || rowBytes >= 0) {
        next += rowsWithin(rows[next], 1, budget);
      } else {
        int index = pages.pageOf(rows[next]);
        stop = endOfPage(rows, next, from + count, index);
        next = page(index).rowsWithin(rows, next, stop, pages.firstRow(index), budget);
      }
      if (next < stop) {
        break;
      }
    }
    rest(rows[from]);
    return next - from;
  }

  void willScan(int firstRow, int count) {
    startPlan(firstRow, firstRow + count, true);
    int first = pages.pageOf(pageRow(firstRow));
    int last = pages.pageOf(pageRow(firstRow + count) - 1);
    for (int index = first; index <= last && readAhead.isAsynchronous(); index++) {
      if ((index <= first + PAGES_AHEAD || index == last) && smallScannedPage(index) == null) {
        page(index).requestMetadata();
      }
    }
    plan(() -> planScan(first, last));
  }

  private void planScan(int first, int last) {
    for (int index = first; index <= last; index++) {
      Extent whole = readAhead.isAsynchronous() ? smallScannedPage(index) : null;
      if (whole != null) {
        window.planPage(whole.position(), whole.size());
      } else {
        int from = Math.max(pageRow(plannedFrom), pages.firstRow(index));
        int to = Math.min(pageRow(plannedTo), pages.firstRow(index + 1));
        page(index).plan(from - pages.firstRow(index), to - from);
      }
    }
  }

  /** The bytes of a small page that the scan reads all of. Its metadata comes with its values. */
  private @Nullable Extent smallScannedPage(int index) {
    Page page = pages.page(index);
    if (page.getBufferOffsetsCount() == 0
        || pages.firstRow(index) < pageRow(plannedFrom)
        || pages.firstRow(index + 1) > pageRow(plannedTo)) {
      return null;
    }
    long start = page.getBufferOffsets(0);
    long end = start;
    for (int i = 0; i < page.getBufferOffsetsCount(); i++) {
      end = Math.max(end, context.file.buffer(page, i).end());
    }
    return end - start <= SMALL_PAGE_BYTES ? new Extent(start, end - start) : null;
  }

  void willTake(int[] rows, int from, int count) {
    boolean covered = scanning && isPlanned(rows[from], rows[from + count - 1] + 1);
    if (readAhead.isAsynchronous() && !covered) {
      planTake(rows, from, from + count);
    }
  }

  private void planTake(int[] rows, int from, int to) {
    startPlan(rows[from], rows[to - 1] + 1, false);
    if (!readAhead.isAsynchronous()) {
      plan(() -> planRuns(rows, from, to));
      return;
    }
    int next = from;
    while (next < to) {
      int index = pages.pageOf(pageRow(rows[next]));
      page(index).requestMetadata();
      next = endOfPage(rows, next, to, index);
    }
    int[] copy = Arrays.copyOfRange(rows, from, to);
    plan(() -> planRuns(copy, 0, copy.length));
  }

  /** Rows this close share a chunk or nearly, unless they are large, so they are planned as one. */
  private void planRuns(int[] rows, int from, int to) {
    int next = from;
    while (next < to) {
      int index = pages.pageOf(pageRow(rows[next]));
      int stop = endOfPage(rows, next, to, index);
      long stored = pages.page(index).getBufferSizesList().stream().mapToLong(s -> s).sum();
      long near = 1 + NEAR_BYTES * pages.page(index).getLength() / stride / Math.max(1, stored);
      while (next < stop) {
        int first = rows[next++];
        while (next < stop && rows[next] - rows[next - 1] <= near) {
          next++;
        }
        forEachPage(first, rows[next - 1] - first + 1, PageReader::plan);
      }
    }
  }

  private void startPlan(int from, int to, boolean scan) {
    plannedFrom = from;
    plannedTo = to;
    scanning = scan;
    requestedPage = -1;
  }

  private void plan(Runnable ranges) {
    int number = ++planNumber;
    Runnable task =
        () -> {
          try {
            if (number == planNumber) {
              window.clearPlan();
              ranges.run();
              window.startPlanned();
            }
          } catch (LanceException | IndexOutOfBoundsException | ArithmeticException expected) {
            // Another column may be running this. The read itself will meet the fault and name it.
          }
        };
    if (readAhead.isAsynchronous()) {
      readAhead.defer(task);
    } else {
      task.run();
    }
  }

  private boolean isPlanned(int from, int to) {
    return from >= plannedFrom && to <= plannedTo;
  }

  /** Keeps a scan's page metadata ahead of {@code row}. */
  private void requestNextPages(int row) {
    if (scanning && readAhead.isAsynchronous() && row < plannedTo) {
      int current = pages.pageOf(pageRow(row));
      int last = Math.min(current + PAGES_AHEAD, pages.pageOf(pageRow(plannedTo) - 1));
      for (int index = Math.max(current, requestedPage) + 1; index <= last; index++) {
        page(index).requestMetadata();
        requestedPage = index;
      }
    }
  }

  private void forEachPage(int firstRow, int count, PageAction action) {
    int row = pageRow(firstRow);
    int end = pageRow(firstRow + count);
    while (row < end) {
      int index = pages.pageOf(row);
      int stop = Math.min(end, pages.firstRow(index + 1));
      action.run(page(index), row - pages.firstRow(index), stop - row);
      row = stop;
    }
  }

  /** The end of those of {@code rows[from, to)} that start in a page. The first does. */
  private int endOfPage(int[] rows, int from, int to, int page) {
    int end = (int) ((pages.firstRow(page + 1) + stride - 1L) / stride);
    int found = Arrays.binarySearch(rows, from, to, end);
    return Math.max(from + 1, found < 0 ? -found - 1 : found);
  }

  private int pageRow(int row) {
    return Math.multiplyExact(row, stride);
  }

  private PageReader page(int index) {
    int slot = index % OPEN_PAGES;
    PageReader page = open[slot];
    if (page == null || openIndices[slot] != index) {
      page = context.open(pages.page(index), pages.layout(index, context.file), path);
      open[slot] = page;
      openIndices[slot] = index;
    }
    return page;
  }
}
