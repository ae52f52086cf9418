package dev.javelin.format.internal.write;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.NamePairing;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Walks a table's columns and those of some data side by side. */
final class FieldPairs {
  /** A field of the data, and the table's that it goes into. Neither is entered further. */
  record Pair(List<String> path, Field stored, Field given, boolean inList) {}

  /** A field of the data that the table, or one of its structs, lacks. */
  record Extra(List<String> parentPath, Field given) {}

  final List<Pair> pairs = new ArrayList<>();
  final List<Extra> extras = new ArrayList<>();

  private final NamePairing names;

  FieldPairs(Schema table, Schema data, NamePairing names) {
    this.names = names;
    fields(table.fields(), data.fields(), List.of());
  }

  private void fields(List<Field> stored, List<Field> given, List<String> path) {
    Map<String, Field> partners = names.partnersOf(given, stored);
    for (Field field : given) {
      Field partner = partners.get(field.name());
      if (partner == null) {
        extras.add(new Extra(path, field));
      } else {
        field(partner, field, below(path, partner.name()), false);
      }
    }
  }

  private void field(Field stored, Field given, List<String> path, boolean inList) {
    if (stored.kind() != Kind.NULL && !(isPlain(stored) && isPlain(given))) {
      return;
    }
    if (stored.kind() == Kind.STRUCT && given.kind() == Kind.STRUCT) {
      fields(stored.children(), given.children(), path);
    } else if (stored.kind() == Kind.MAP && given.kind() == Kind.MAP) {
      field(stored.child(0).child(0), given.child(0).child(0), below(path, "key"), false);
      field(stored.child(0).child(1), given.child(0).child(1), below(path, "value"), false);
    } else if (isList(stored) && isList(given)) {
      field(stored.child(0), given.child(0), below(path, "element"), true);
    } else {
      pairs.add(new Pair(path, stored, given, inList));
    }
  }

  private static boolean isList(Field field) {
    return field.kind() != Kind.STRUCT && field.kind() != Kind.MAP && field.children().size() == 1;
  }

  /** False where the stored type only carries values of another. */
  private static boolean isPlain(Field field) {
    return !field.isBlob()
        && !field.isPacked()
        && Stream.of(Field.EXTENSION_NAME, "spark:type", "__udt", "spark:python-udt")
            .noneMatch(field.metadata()::containsKey);
  }

  private static List<String> below(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }
}
