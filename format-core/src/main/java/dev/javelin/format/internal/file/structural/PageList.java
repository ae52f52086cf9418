package dev.javelin.format.internal.file.structural;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.StructuralProto.PageLayout;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** A column's non-empty pages, whose layouts are parsed when first needed. Thread-safe. */
final class PageList {
  private static final int PAGE_OVERHEAD = 1024;

  private record Key(int column) {}

  private final List<Page> pages;
  private final int[] firstRows;
  private final AtomicReferenceArray<PageLayout> layouts;

  private PageList(List<Page> stored) {
    pages = stored.stream().filter(page -> page.getLength() != 0).toList();
    layouts = new AtomicReferenceArray<>(pages.size());
    firstRows = new int[pages.size() + 1];
    for (int i = 0; i < pages.size(); i++) {
      long rows = pages.get(i).getLength();
      if (rows < 0 || rows > Integer.MAX_VALUE - firstRows[i]) {
        throw new CorruptDataException("its pages claim more than 2^31 - 1 rows");
      }
      firstRows[i + 1] = firstRows[i] + (int) rows;
    }
  }

  static PageList of(FileReader file, int column) {
    return file.cached(
        new Key(column),
        PageList.class,
        () -> new PageList(file.column(column).getPagesList()),
        list -> list.pages.stream().mapToLong(p -> PAGE_OVERHEAD + p.getSerializedSize()).sum());
  }

  /** The first row of a page; for the page after the last, the row count. */
  int firstRow(int page) {
    return firstRows[page];
  }

  int pageOf(int row) {
    if (row < 0 || row >= firstRows[pages.size()]) {
      throw new CorruptDataException(
          "row %d is needed, but its pages hold %d".formatted(row, firstRows[pages.size()]));
    }
    int found = Arrays.binarySearch(firstRows, row);
    return found < 0 ? -found - 2 : found;
  }

  Page page(int index) {
    return pages.get(index);
  }

  PageLayout layout(int index, FileReader file) {
    PageLayout layout = layouts.get(index);
    if (layout == null) {
      try {
        layout = PageLayout.parseFrom(file.encoding(pages.get(index).getEncoding()));
      } catch (InvalidProtocolBufferException e) {
        throw new CorruptDataException("a page's layout does not parse", e);
      }
      layouts.set(index, layout);
    }
    return layout;
  }
}
