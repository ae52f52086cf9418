package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.encoding.FsstSymbols;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.write.PageCuts.Rows;
import dev.javelin.format.internal.schema.Field;
import java.util.ArrayList;
import java.util.List;

/** Encodes a field for 2.1 and later, where only leaves have columns and carry the levels above. */
final class StructuralEncoder implements FieldEncoder {
  private final List<Leaf> leaves;
  private final List<boolean[]> declaredNullable;
  private final long pageLimit;
  private final List<ColumnSymbols> symbols;

  StructuralEncoder(Field field, FileVersion version, FileLimits limits) {
    leaves = Leaf.all(field, version, limits.compression());
    declaredNullable = leaves.stream().map(leaf -> DeclaredLayers.nullable(field, leaf)).toList();
    this.pageLimit = limits.pageBytes();
    symbols = leaves.stream().map(leaf -> new ColumnSymbols(leaf.hints())).toList();
  }

  @Override
  public int[] fieldIds() {
    return leaves.stream().mapToInt(leaf -> leaf.field().id()).toArray();
  }

  @Override
  public boolean takesDiscoveredDictionaries() {
    return true;
  }

  @Override
  public boolean cutsPages() {
    return true;
  }

  @Override
  public List<PageWork> plan(Column rows, int from, int count, Scratch scratch) {
    List<PageWork> work = new ArrayList<>();
    for (int column = 0; column < leaves.size(); column++) {
      plan(column, leaves.get(column).chain(rows), new Rows(from, count), scratch, work);
    }
    return work;
  }

  private void plan(int column, Column[] chain, Rows rows, Scratch scratch, List<PageWork> work) {
    Leaf leaf = leaves.get(column);
    List<Rows> apart = List.of();
    FsstSymbols offered = null;
    if (chain[chain.length - 1] instanceof BinaryColumn strings) {
      Rows slots = PageCuts.slots(chain, rows);
      BinaryColumn entries = strings.dictionary();
      if (entries == null) {
        List<Rows> pages = PageCuts.ofValues(chain, rows, pageLimit);
        BinaryValues values = BinaryValues.of(strings, slots.from(), slots.count());
        offered = symbols.get(column).offer(values, pages.size() > 1, scratch);
        apart = pages.size() > 1 && !mayRepeat(leaf, strings, slots) ? pages : apart;
      } else if (leaf.field().type().dictionaryKey() == null
          && (long) entries.size() * leaf.hints().divisor() > slots.count()) {
        // These values may have stopped repeating, and then are stored plainly.
        BinaryValues values = BinaryValues.of(entries, 0, entries.size());
        offered = symbols.get(column).offer(values, values.bytes() > pageLimit, scratch);
      }
    }
    LeafPages.Source source =
        new LeafPages.Source(
            leaf, column, declaredNullable.get(column), chain, rows.from(), pageLimit, offered);
    if (apart.isEmpty()) {
      work.add((own, sink) -> new LeafPages(source, own, sink).write(rows));
    }
    for (Rows page : apart) {
      work.add((own, sink) -> new LeafPages(source, own, sink).writePage(page));
    }
  }

  private static boolean mayRepeat(Leaf leaf, BinaryColumn strings, Rows slots) {
    return slots.count() > 0
        && leaf.hints().allowsDictionary()
        && ValueDictionary.isLikely(strings, slots.from(), slots.count(), 1, leaf.hints());
  }
}
