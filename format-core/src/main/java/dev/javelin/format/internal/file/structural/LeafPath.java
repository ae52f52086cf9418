package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.util.Arrays;
import java.util.List;

/**
 * The fields from a top-level column down to one stored column, and the columns being filled for
 * them. Every stored column describes all the lists and structs above it; each of those is written
 * by the first leaf below it, which is said to own it.
 */
final class LeafPath {
  /** The first depth that this leaf owns. */
  final int ownedFrom;

  private final Field[] fields;
  private final int[] childIndices;
  private final Column[] columns;
  private final int[] strides;
  private final int[] phases;

  /** {@code childIndices[d]} is the place of {@code fields[d]} in its parent. */
  LeafPath(List<Field> fields, int[] childIndices, int ownedFrom) {
    this.fields = fields.toArray(Field[]::new);
    this.childIndices = childIndices;
    this.ownedFrom = ownedFrom;
    columns = new Column[fields.size()];
    phases = new int[fields.size()];
    strides = new int[fields.size()];
    strides[leafDepth()] = 1;
    for (int depth = leafDepth() - 1; depth >= 0; depth--) {
      Field field = fields.get(depth);
      int dimension = field.kind() == Kind.FIXED_LIST ? field.type().size() : 1;
      strides[depth] = Math.multiplyExact(strides[depth + 1], dimension);
      if (isList(depth) && strides[depth] != 1) {
        throw new UnsupportedFeatureException("it has a fixed-size list of structs inside a list");
      }
    }
  }

  /** A path of the leaf alone, for a layout that is wrapped in another. */
  LeafPath leafOnly() {
    return new LeafPath(List.of(leafField()), new int[1], 0);
  }

  int leafDepth() {
    return fields.length - 1;
  }

  Field leafField() {
    return fields[leafDepth()];
  }

  boolean isList(int depth) {
    return fields[depth].kind().isList();
  }

  boolean hasLists() {
    return Arrays.stream(fields).anyMatch(field -> field.kind().isList());
  }

  /** Page rows for each row at a depth: pages count the structs of a fixed-size list as rows. */
  int stride(int depth) {
    return strides[depth];
  }

  /** Counts a page row, and says whether it starts a row at this depth. */
  boolean nextStartsRow(int depth) {
    int phase = phases[depth];
    phases[depth] = phase + 1 == strides[depth] ? 0 : phase + 1;
    return phase == 0;
  }

  /** Directs the next read to {@code top}. */
  void bind(Column top) {
    columns[0] = top;
    phases[0] = 0;
    for (int depth = 1; depth < columns.length; depth++) {
      Column parent = columns[depth - 1];
      phases[depth] = 0;
      if (parent instanceof StructColumn struct) {
        columns[depth] = struct.child(childIndices[depth]);
      } else {
        columns[depth] =
            parent instanceof ListColumn list ? list.items() : ((FixedListColumn) parent).items();
      }
    }
  }

  Column column(int depth) {
    return columns[depth];
  }

  Column leaf() {
    return columns[leafDepth()];
  }

  /** Counts rows of a struct or a fixed-size list. */
  void advance(int depth, int rows) {
    if (columns[depth] instanceof StructColumn struct) {
      struct.advance(rows);
    } else {
      ((FixedListColumn) columns[depth]).advance(rows);
    }
  }

  /** How many rows the column at a depth below the top needs, going by its parent. */
  long expectedSize(int depth) {
    Column parent = columns[depth - 1];
    if (parent instanceof ListColumn list) {
      return list.offsets()[0] == 0 ? list.offsets()[list.size()] : -1;
    }
    return (long) parent.size() * (parent instanceof FixedListColumn list ? list.dimension() : 1);
  }

  /** Checks that a read left every column on the path the right size. */
  void check(int topSize) {
    for (int depth = 0; depth < columns.length; depth++) {
      if (columns[depth].size() != (depth == 0 ? topSize : expectedSize(depth))) {
        throw new CorruptDataException(
            "the levels of '" + leafField().name() + "' disagree with its rows or its siblings");
      }
    }
  }
}
