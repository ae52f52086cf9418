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
import java.util.Set;

/** Finds the changes by which a table's columns take in those of some data. */
public final class SchemaMerge {
  private SchemaMerge() {}

  /** Gives void columns the data's types, and numbers its wider ones of the same family. */
  public static SchemaChange widening(Manifest table, Schema data, NamePairing names) {
    SchemaChange change = new SchemaChange(table);
    Set<Integer> fixed = fixedIds(table);
    for (FieldPairs.Pair pair : new FieldPairs(table.schema(), data, names).pairs) {
      Field stored = pair.stored();
      if (stored.kind() == Kind.NULL
          || (grows(stored, pair.given(), pair.inList()) && !fixed.contains(stored.id()))) {
        change.widen(pair.path(), pair.given());
      }
    }
    return change;
  }

  /** Adds the columns and struct fields that the table lacks, and changes no type. */
  public static SchemaChange extending(Manifest table, Schema data, NamePairing names) {
    SchemaChange change = new SchemaChange(table);
    for (FieldPairs.Extra extra : new FieldPairs(table.schema(), data, names).extras) {
      change.add(extra.parentPath(), extra.given().withNullable(true));
    }
    return change;
  }

  /**
   * Numbers that keep their types, to which the data is cast. A hash depends on the width, and so
   * may the result of a rule.
   */
  private static Set<Integer> fixedIds(Manifest table) {
    Set<Integer> fixed = new HashSet<>();
    PartitionSpec.of(table).fields().stream()
        .filter(field -> field.transform() == Transform.BUCKET)
        .forEach(field -> fixed.add(field.source().id()));
    Rules.of(table).fieldsRead().forEach(field -> fixed.add(field.id()));
    return fixed;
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
}
