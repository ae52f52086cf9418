package dev.javelin.format.internal.write;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.Optional;

/** Describes where two schemas that ought to be the same first differ. Metadata does not count. */
public final class SchemaDifference {
  private SchemaDifference() {}

  public static Optional<String> first(Schema expected, Schema found) {
    return first(expected.fields(), found.fields(), "");
  }

  private static Optional<String> first(List<Field> expected, List<Field> found, String parent) {
    for (int i = 0; i < Math.min(expected.size(), found.size()); i++) {
      Optional<String> difference = first(expected.get(i), found.get(i), parent);
      if (difference.isPresent()) {
        return difference;
      }
    }
    if (expected.size() > found.size()) {
      return describe(parent + expected.get(found.size()).name(), "is missing");
    }
    return expected.size() < found.size()
        ? describe(parent + found.get(expected.size()).name(), "is extra")
        : Optional.empty();
  }

  private static Optional<String> first(Field expected, Field found, String parent) {
    String path = parent + found.name();
    if (!expected.name().equals(found.name())) {
      return describe(path, "stands in place of '" + parent + expected.name() + "'");
    }
    if (!expected.type().equals(found.type())) {
      return describe(path, "is " + found.type() + ", not " + expected.type());
    }
    if (expected.nullable() != found.nullable()) {
      return describe(path, found.nullable() ? "is nullable" : "is not nullable");
    }
    if (expected.id() != found.id()) {
      return describe(path, "has the id " + found.id() + ", not " + expected.id());
    }
    if (expected.isBlob() != found.isBlob() || expected.isPacked() != found.isPacked()) {
      return describe(path, "is marked for another encoding");
    }
    return first(expected.children(), found.children(), path + ".");
  }

  private static Optional<String> describe(String path, String what) {
    return Optional.of("field '" + path + "' " + what);
  }
}
