package dev.javelin.format.internal.file;

import dev.javelin.format.internal.proto.ContainerProto.Page;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/**
 * Chooses how the columns of a remote file are read for rows that lie scattered over a range. A
 * request costs as much as a great many bytes, so picking each row's chunk pays only for few rows
 * or large values. The other columns are held whole if they fit in memory, and else streamed.
 */
public final class ReadPlan {
  /** What is worth fetching to save a request, if it all comes in one round. */
  private static final long HELD_BYTES_A_ROW = 1 << 20;

  /** What is worth fetching to have a page's metadata come with its values. */
  private static final long SLACK_BYTES = 128 << 10;

  private static final long LARGE_VALUE_BYTES = 1 << 10;

  /** The parts of the read-ahead limit to hold, if no column is left to stream and if some are. */
  private static final double PART_FOR_ALL = 0.75;

  private static final double PART_FOR_SOME = 0.25;

  /** {@code count} rows, from {@code first} to {@code last}. */
  public record Rows(int first, int last, long count) {
    /** Neighbours within about a chunk cost one request, so sparse rows count by such blocks. */
    private static final int BLOCK_ROWS = 1024;

    /** The ascending rows from {@code rows[from]} on. */
    public static Rows of(int[] rows, int from, int count) {
      RoaringBitmap all = new RoaringBitmap();
      all.addN(rows, from, count);
      return of(all);
    }

    /** At least one row. */
    public static Rows of(RoaringBitmap rows) {
      Rows all = new Rows(rows.first(), rows.last(), rows.getLongCardinality());
      if (all.isDense()) {
        return all;
      }
      long blocks = 0;
      for (long row = all.first; row >= 0; row = rows.nextValue((int) (row + BLOCK_ROWS))) {
        blocks++;
      }
      return new Rows(all.first, all.last, blocks);
    }

    /** Whether reading everything between the first and last row is about as cheap as picking. */
    public boolean isDense() {
      return count * 4 > last - first;
    }
  }

  /** The pages that a column has for the rows, and about how much of them lies in their range. */
  private record Pages(List<Extent> buffers, long bytes, long inRange) {}

  private ReadPlan() {}

  /** Starts fetching the columns that are held, and returns those that are better not picked. */
  static Set<Integer> start(FileReader file, List<Integer> columns, Rows rows) {
    if (file.isLegacy()) { // Its pages are not listed by column.
      if (columns.size() * 2 > file.columnCount() && rows.count() * 2 > file.rowCount()) {
        file.readAhead().hold(List.of(new Extent(0, file.size())), PART_FOR_SOME);
      }
      return Set.of();
    }
    Set<Integer> scanned = new HashSet<>();
    List<Pages> small = new ArrayList<>();
    long span = rows.last() - rows.first() + 1L;
    for (int column : columns) {
      Pages pages = pagesOf(file, column, rows);
      if (!rows.isDense() && pages.inRange() / span >= LARGE_VALUE_BYTES) {
        continue;
      }
      if (pages.inRange() <= (rows.count() - 1) * ByteWindow.REMOTE_GAP_BYTES) {
        scanned.add(column);
      }
      // Tasks that share a fragment would each fetch the pages at their border.
      long worth = pages.inRange() + pages.inRange() / (rows.isDense() ? 8 : 1);
      if (pages.bytes() <= Math.min(worth, (rows.count() - 1) * HELD_BYTES_A_ROW) + SLACK_BYTES) {
        small.add(pages);
      }
    }
    small.sort(Comparator.comparingLong(Pages::bytes));
    if (small.size() < columns.size() || !hold(file, small, PART_FOR_ALL)) {
      int count = small.size();
      while (!hold(file, small.subList(0, count), PART_FOR_SOME)) {
        count /= 2;
      }
    }
    return scanned;
  }

  private static boolean hold(FileReader file, List<Pages> columns, double part) {
    List<Extent> buffers = columns.stream().flatMap(pages -> pages.buffers().stream()).toList();
    return file.readAhead().hold(buffers, part);
  }

  /** A page of list items counts items, so rows are placed among the pages by proportion. */
  private static Pages pagesOf(FileReader file, int column, Rows rows) {
    List<Page> pages = file.column(column).getPagesList();
    double scale = pages.stream().mapToDouble(Page::getLength).sum() / file.rowCount();
    double from = rows.first() * scale;
    double to = (rows.last() + 1.0) * scale;
    Set<Extent> buffers = new HashSet<>(); // Pages may share a dictionary.
    long bytes = 0;
    double inRange = 0;
    double start = 0;
    for (Page page : pages) {
      double length = (double) page.getLength();
      double part = (Math.min(to, start + length) - Math.max(from, start)) / length;
      for (int i = 0; part > 0 && i < page.getBufferOffsetsCount(); i++) {
        Extent buffer = file.buffer(page, i);
        if (buffers.add(buffer)) {
          bytes += buffer.size();
          inRange += (double) buffer.size() * part;
        }
      }
      start += length;
    }
    return new Pages(List.copyOf(buffers), bytes, (long) inRange);
  }
}
