package dev.javelin.format.internal.file.write;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One column of a file: a scalar, a vector, or a packed or empty struct; in 2.0, any field.
 *
 * @param steps which child leads from each field above, starting at the top-level one
 */
record Leaf(
    Field field, String name, List<Integer> steps, EncodingHints hints, FileVersion version) {

  /** The columns of a top-level field, which is refused by name if the version cannot hold it. */
  static List<Leaf> all(Field field, FileVersion version, WriteCompression compression) {
    List<Leaf> leaves = new ArrayList<>();
    EncodingHints hints = EncodingHints.of(compression).with(field, field.name());
    new Leaf(field, field.name(), List.of(), hints, version).collect(false, leaves);
    return leaves;
  }

  private void collect(boolean inList, List<Leaf> leaves) {
    check(inList);
    if (field.children().isEmpty() || field.isPacked()) {
      leaves.add(this);
      return;
    }
    for (int i = 0; i < field.children().size(); i++) {
      child(i).collect(inList || field.kind().isList(), leaves);
    }
  }

  Leaf child(int index) {
    Field child = field.child(index);
    String childName = name + "." + child.name();
    List<Integer> path = Stream.concat(steps.stream(), Stream.of(index)).toList();
    return new Leaf(child, childName, path, hints.with(child, childName), version);
  }

  /** Whether this is the struct of position and size that stands for a legacy blob. */
  boolean isLegacyBlob() {
    return field.isPacked()
        && field.metadata().containsKey(Field.BLOB)
        && field.children().size() == 2;
  }

  void check(boolean inList) {
    Kind kind = field.kind();
    if (kind == Kind.UNKNOWN) {
      throw refusal("has the type '" + field.type() + "', which Javelin does not know");
    } else if (kind == Kind.MAP) {
      require22("a map");
    } else if (field.isPacked() && !field.children().isEmpty()) {
      field.children().forEach(this::checkPacked);
    } else if (kind == Kind.STRUCT && field.children().isEmpty() && inList) {
      throw refusal("is a struct without fields inside a list. Give it a field");
    } else if (kind == Kind.FIXED_LIST && !field.children().isEmpty()) {
      require22("a fixed-size list of structs");
      if (inList || field.flatten().anyMatch(below -> below.kind().isList())) {
        throw refusal(
            "is a fixed-size list of structs with a list or a map above or below it, which Lance"
                + " cannot read. Make it a plain list");
      }
    } else if (kind == Kind.FIXED_LIST && field.type().element().kind() != Kind.NULL) {
      checkVector();
    }
    if ((kind == Kind.FIXED_LIST || kind == Kind.FIXED_BINARY) && field.type().size() == 0) {
      throw refusal("has a fixed size of 0. Use a list or a binary");
    }
  }

  private void checkVector() {
    LogicalType type = field.type();
    while (type.kind() == Kind.FIXED_LIST && type.size() > 0 && type.dictionaryKey() == null) {
      type = type.element();
    }
    if (!type.kind().isFixedWidth() || type.byteWidth() == 0 || type.dictionaryKey() != null) {
      throw refusal(
          "has the type '%s', but a fixed-size list holds only fixed-width values or structs. Use a plain list"
              .formatted(field.type()));
    }
  }

  private void checkPacked(Field child) {
    boolean vector = child.kind() == Kind.FIXED_LIST;
    Kind kind = vector ? child.type().element().kind() : child.kind();
    if (kind == Kind.BOOL
        || child.type().dictionaryKey() != null
        || !(kind.isFixedWidth() || kind.isVariableWidth())) {
      throw refusal(
          "is a packed struct, which cannot hold its field '%s'. Remove %s from its metadata"
              .formatted(child, Field.PACKED));
    }
    if (vector || kind.isVariableWidth()) {
      require22("a packed struct with a string, a binary or a fixed-size list");
    }
  }

  private void require22(String what) {
    if (!version.isAtLeast(FileVersion.V2_2)) {
      throw refusal(
          "is %s, which file format %s cannot hold. Use file_format_version 2.2"
              .formatted(what, version));
    }
  }

  UnsupportedFeatureException refusal(String problem) {
    return new UnsupportedFeatureException(
        "Column '" + name + "' " + problem + ".", null, null, name);
  }

  int offsetBytes() {
    return field.kind().isLarge() ? Long.BYTES : Integer.BYTES;
  }

  /** The columns from a top-level one down to this leaf's. */
  Column[] chain(Column top) {
    Column[] chain = new Column[steps.size() + 1];
    chain[0] = top;
    for (int i = 0; i < steps.size(); i++) {
      chain[i + 1] = NestedColumns.child(chain[i], steps.get(i));
    }
    return chain;
  }
}
