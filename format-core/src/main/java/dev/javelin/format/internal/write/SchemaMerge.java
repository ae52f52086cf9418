package dev.javelin.format.internal.write;

import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.layout.Transform;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.NamePairing;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.WiderTypes;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the changes by which a table's columns take in those of some data. */
public final class SchemaMerge {
  private final SchemaChange change;
  private final NamePairing names;
  private final boolean adds;

  /**
   * Numbers that keep their types, to which the data is cast. A hash depends on the width, and so
   * may the result of a rule.
   */
  private final Set<Integer> fixed = new HashSet<>();

  private SchemaMerge(Manifest table, NamePairing names, boolean adds) {
    change = new SchemaChange(table);
    this.names = names;
    this.adds = adds;
    PartitionSpec.of(table).fields().stream()
        .filter(field -> field.transform() == Transform.BUCKET)
        .forEach(field -> fixed.add(field.source().id()));
    Rules.of(table).fieldsRead().forEach(field -> fixed.add(field.id()));
  }

  /** Gives void columns the data's types, and numbers its wider ones of the same family. */
  public static SchemaChange widening(Manifest table, Schema data, NamePairing names) {
    return new SchemaMerge(table, names, false).of(table, data);
  }

  /** Adds the columns and struct fields that the table lacks, and changes no type. */
  public static SchemaChange extending(Manifest table, Schema data, NamePairing names) {
    return new SchemaMerge(table, names, true).of(table, data);
  }

  private SchemaChange of(Manifest table, Schema data) {
    fields(table.schema().fields(), data.fields(), List.of(), false);
    return change;
  }

  private void fields(List<Field> stored, List<Field> given, List<String> path, boolean inList) {
    Map<String, Field> partners = names.partnersOf(given, stored);
    for (Field field : given) {
      Field partner = partners.get(field.name());
      if (partner != null) {
        field(partner, field, below(path, partner.name()), inList);
      } else if (adds) {
        change.add(path, field.withNullable(true));
      }
    }
  }

  private void field(Field stored, Field given, List<String> path, boolean inList) {
    if (stored.kind() == Kind.NULL) {
      widen(path, given);
    } else if (!isPlain(stored) || !isPlain(given)) {
      return;
    } else if (stored.kind() == Kind.STRUCT && given.kind() == Kind.STRUCT) {
      fields(stored.children(), given.children(), path, false);
    } else if (stored.kind() == Kind.MAP && given.kind() == Kind.MAP) {
      field(stored.child(0).child(0), given.child(0).child(0), below(path, "key"), false);
      field(stored.child(0).child(1), given.child(0).child(1), below(path, "value"), false);
    } else if (isList(stored) && isList(given)) {
      field(stored.child(0), given.child(0), below(path, "element"), true);
    } else if (grows(stored, given, inList) && !fixed.contains(stored.id())) {
      widen(path, given);
    }
  }

  private void widen(List<String> path, Field to) {
    if (!adds) {
      change.widen(path, to);
    }
  }

  /** Lists of floats are mostly embeddings, which Python hands over as doubles. */
  private static boolean grows(Field stored, Field given, boolean inList) {
    Kind from = stored.kind();
    Kind to = given.kind();
    return WiderTypes.allows(stored.type(), given.type())
        && ((from.isSignedInteger() && to.isSignedInteger())
            || (from.isUnsignedInteger() && to.isUnsignedInteger())
            || (from.isDecimal() && to.isDecimal())
            || (from == Kind.FLOAT32 && !inList));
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
