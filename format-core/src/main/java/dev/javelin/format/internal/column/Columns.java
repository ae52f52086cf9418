package dev.javelin.format.internal.column;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Makes and compares columns of any class. */
public final class Columns {
  private Columns() {}

  /** An empty column. A blob field holds its bytes, and a dictionary field its values. */
  public static Column create(Field field) {
    if (field.isBlob()) {
      return new BinaryColumn();
    }
    if (field.kind() == Kind.STRUCT) {
      return new StructColumn(field.children().stream().map(Columns::create).toList());
    }
    if (field.kind().isList()) {
      return new ListColumn(create(field.child(0)));
    }
    if (field.kind() == Kind.FIXED_LIST && !field.children().isEmpty()) {
      return new FixedListColumn(field.type().size(), create(field.child(0)));
    }
    return leaf(field.name(), field.type());
  }

  /** Whether rows of two columns of one shape are both null or hold the same bytes. */
  public static boolean sameValue(Column a, int rowA, Column b, int rowB) {
    if (a.isNull(rowA) || b.isNull(rowB)) {
      return a.isNull(rowA) == b.isNull(rowB);
    }
    if (a instanceof FixedColumn x && b instanceof FixedColumn y) {
      int width = x.width();
      return sameBytes(x.data(), rowA * width, y.data(), rowB * width, width);
    }
    if (a instanceof BinaryColumn x && b instanceof BinaryColumn y) {
      return x.length(rowA) == y.length(rowB)
          && sameBytes(x.bytes(), x.start(rowA), y.bytes(), y.start(rowB), x.length(rowA));
    }
    if (a instanceof ListColumn x && b instanceof ListColumn y) {
      return x.length(rowA) == y.length(rowB)
          && sameItems(x.items(), x.start(rowA), y.items(), y.start(rowB), x.length(rowA));
    }
    if (a instanceof FixedListColumn x && b instanceof FixedListColumn y) {
      int size = x.dimension();
      return sameItems(x.items(), rowA * size, y.items(), rowB * size, size);
    }
    List<Column> children = ((StructColumn) a).children();
    return IntStream.range(0, children.size())
        .allMatch(i -> sameValue(children.get(i), rowA, ((StructColumn) b).child(i), rowB));
  }

  private static boolean sameBytes(byte[] a, int startA, byte[] b, int startB, int length) {
    return Arrays.equals(a, startA, startA + length, b, startB, startB + length);
  }

  private static boolean sameItems(Column a, int firstA, Column b, int firstB, int count) {
    for (int i = 0; i < count; i++) {
      if (!sameValue(a, firstA + i, b, firstB + i)) {
        return false;
      }
    }
    return true;
  }

  private static Column leaf(String name, LogicalType type) {
    if (type.kind().isFixedWidth()) {
      return new FixedColumn(type.byteWidth());
    }
    if (type.kind().isVariableWidth()) {
      return new BinaryColumn();
    }
    return switch (type.kind()) {
      case NULL -> new NullColumn();
      case FIXED_LIST -> new FixedListColumn(type.size(), leaf(name, type.element()));
      default ->
          throw new UnsupportedFeatureException(
              "Column '%s' has the type '%s', which Javelin does not know. Select the other columns."
                  .formatted(name, type));
    };
  }
}
