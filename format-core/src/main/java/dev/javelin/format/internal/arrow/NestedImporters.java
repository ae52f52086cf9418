package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;

/** Importers of vectors that have children. */
final class NestedImporters {
  private NestedImporters() {}

  static final class Structs extends VectorImporter {
    private final Siblings children;

    Structs(FieldVector vector, Place place, Siblings children) {
      super(vector, place);
      this.children = children;
    }

    @Override
    long byteSize(int from, int count) {
      return children.byteSize(from, count);
    }

    @Override
    void appendValues(int from, int count, Column into) {
      StructColumn column = (StructColumn) into;
      children.append(from, count, column.children());
      column.advance(count);
    }
  }

  /** Any kind of list, or a map, into a column of lists or of fixed-size lists. */
  static final class Lists extends VectorImporter {
    private static final int VARIABLE = -1;

    private final VectorImporter items;
    private final int dimension;
    private final boolean large;

    Lists(FieldVector vector, Place place, VectorImporter items) {
      super(vector, place);
      this.items = items;
      dimension = vector instanceof FixedSizeListVector list ? list.getListSize() : VARIABLE;
      large = vector instanceof LargeListVector;
    }

    @Override
    long byteSize(int from, int count) {
      return count == 0 ? 0 : 4L * count + items.byteSize(start(from), itemCount(from, count));
    }

    @Override
    void appendValues(int from, int count, Column into) {
      boolean bothFixed = dimension != VARIABLE && into instanceof FixedListColumn;
      if (bothFixed || (place.hidden() == null && !hasNulls(from, count))) {
        appendRun(from, count, into);
        return;
      }
      // A null row may cover any items: it ends a run unless they are just what a blank row has.
      int blankLength = into instanceof FixedListColumn ? VARIABLE : 0;
      int runStart = from;
      for (int row = from; row < from + count; row++) {
        if (isVoid(row) && itemCount(row, 1) != blankLength) {
          appendRun(runStart, row - runStart, into);
          into.appendBlanks(1);
          runStart = row + 1;
        }
      }
      appendRun(runStart, from + count - runStart, into);
    }

    private void appendRun(int from, int count, Column into) {
      if (count == 0) {
        return;
      }
      if (into instanceof FixedListColumn column) {
        checkLengths(from, count, column.dimension());
        items.append(start(from), itemCount(from, count), column.items());
        column.advance(count);
        return;
      }
      ListColumn column = (ListColumn) into;
      int base = column.items().size();
      int first = column.extend(count);
      if (dimension == VARIABLE) {
        copyEnds(from, count, large, base, column.offsets(), first + 1);
      } else {
        for (int i = 1; i <= count; i++) {
          column.offsets()[first + i] = base + i * dimension;
        }
      }
      items.append(start(from), itemCount(from, count), column.items());
    }

    private void checkLengths(int from, int count, int wanted) {
      for (int row = from; dimension != wanted && row < from + count; row++) {
        if (itemCount(row, 1) != wanted) {
          throw invalid(
              "holds lists of exactly %d items, and was given one of %d"
                  .formatted(wanted, itemCount(row, 1)));
        }
      }
    }

    private int itemCount(int from, int count) {
      int found = start(from + count) - start(from);
      if (found < 0) {
        throw invalid("has offsets that decrease");
      }
      return found;
    }

    private int start(int row) {
      long start = dimension == VARIABLE ? offset(row, large) : (long) row * dimension;
      if (start < 0 || start > items.vector.getValueCount()) {
        throw invalid("has offsets outside its items");
      }
      return (int) start;
    }
  }
}
