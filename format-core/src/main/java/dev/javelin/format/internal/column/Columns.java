package dev.javelin.format.internal.column;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;

/** Says which column holds which field. */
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
