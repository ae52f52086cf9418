package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.encoding.FsstSymbols;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.write.PageCuts.Rows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes some rows of one leaf. It chooses the dictionary on all of them, and then cuts pages. */
final class LeafPages {
  private static final String PAGE_TYPE = "/lance.encodings21.PageLayout";

  /** A page with a dictionary of its own has keys that cost this many times as much, if it can. */
  static final int KEYS_TO_DICTIONARY = 128;

  /**
   * One leaf's buffered rows.
   *
   * @param column counts from the field's first column
   * @param firstRow the row that the sink counts from
   * @param symbols the column's FSST symbols, if it has any
   */
  record Source(
      Leaf leaf,
      int column,
      boolean[] declaredNullable,
      Column[] chain,
      int firstRow,
      long pageLimit,
      @Nullable FsstSymbols symbols) {}

  private record Placed(EncodedPage page, int rowsBefore, int length) {}

  private final Source source;
  private final Leaf leaf;
  private final Column[] chain;
  private final long pageLimit;
  private final boolean sharesDictionaries;
  private final Scratch scratch;
  private final PageSink sink;
  private final List<Placed> waiting = new ArrayList<>();

  LeafPages(Source source, Scratch scratch, PageSink sink) {
    this.source = source;
    this.scratch = scratch;
    this.sink = sink;
    leaf = source.leaf();
    chain = source.chain();
    pageLimit = source.pageLimit();
    sharesDictionaries = leaf.version().isAtLeast(FileVersion.V2_3);
  }

  void write(Rows rows) {
    if (isOnePageOfKeys(rows)) {
      writePage(rows);
      return;
    }
    List<Rows> plain = PageCuts.ofValues(chain, rows, pageLimit);
    PageDictionary dictionary =
        plain.size() == 1 && !hasKeys() ? null : task(levels(rows), true).findDictionary();
    if (dictionary == null) {
      plain.forEach(this::writePage);
      return;
    }
    long keyLimit =
        sharesDictionaries
            ? pageLimit
            : Math.max(pageLimit, (long) KEYS_TO_DICTIONARY * dictionary.entries().bytes());
    List<Rows> pages = PageCuts.ofKeys(chain, rows, keyLimit);
    // A page of one value is better off constant.
    boolean usable = dictionary.size() > 1 && dictionary.fitsKeyType();
    if (usable && (sharesDictionaries || pages.size() == 1)) {
      pages.forEach(page -> encode(page, dictionary));
      complete();
    } else {
      pages.forEach(this::writePage);
    }
  }

  private boolean hasKeys() {
    return chain[chain.length - 1] instanceof BinaryColumn binary && binary.dictionary() != null;
  }

  /** The common case, which is known without a pass over the rows. */
  private boolean isOnePageOfKeys(Rows rows) {
    BinaryColumn entries =
        chain[chain.length - 1] instanceof BinaryColumn binary ? binary.dictionary() : null;
    return entries != null
        && (long) entries.size() * leaf.hints().divisor() <= PageCuts.slots(chain, rows).count()
        && PageCuts.ofKeys(chain, rows, pageLimit).size() == 1;
  }

  /** Writes rows that are within the limit, and share nothing with others. */
  void writePage(Rows rows) {
    encode(rows, null);
    complete();
  }

  /** Encodes one page, or halves the rows until each part can be one. */
  private void encode(Rows rows, @Nullable PageDictionary shared) {
    LeafLevels levels = levels(rows);
    EncodedPage page =
        leaf.isLegacyBlob()
            ? LegacyBlobs.encode(leaf, levels, pageLimit, scratch, sink)
            : task(levels, rows.count() > 1).encode(shared);
    if (page != null) {
      waiting.add(new Placed(page, rows.from() - source.firstRow(), levels.rows()));
      return;
    }
    int half = rows.count() / 2;
    for (Rows part :
        List.of(new Rows(rows.from(), half), new Rows(rows.from() + half, rows.count() - half))) {
      if (shared != null && sharesDictionaries) {
        encode(part, shared);
      } else {
        writePage(part);
      }
    }
  }

  private void complete() {
    for (Placed placed : waiting) {
      EncodedPage whole = placed.page().complete(sink);
      sink.page(
          source.column(),
          placed.rowsBefore(),
          placed.length(),
          PAGE_TYPE,
          whole.layout(),
          whole.buffers());
    }
    waiting.clear();
  }

  private LeafLevels levels(Rows rows) {
    return new LeafLevels(chain, source.declaredNullable(), rows.from(), rows.count(), scratch);
  }

  private PageTask task(LeafLevels levels, boolean divisible) {
    return new PageTask(leaf, levels, divisible, pageLimit, scratch, sink).with(source.symbols());
  }
}
