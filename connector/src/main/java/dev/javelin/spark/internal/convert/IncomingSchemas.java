package dev.javelin.spark.internal.convert;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Describes a query's columns in the terms of the table that they go to. Spark has fewer types than
 * Arrow, so a column that the table already has takes its stored definition.
 */
public final class IncomingSchemas {
  private final boolean caseSensitive = SQLConf.get().caseSensitiveAnalysis();

  private IncomingSchemas() {}

  /** The schema of a table that is new, or that keeps nothing of the old one. */
  public static Schema forNewTable(StructType columns) {
    Schema schema = LanceTypes.toLance(columns);
    new IncomingSchemas().checkNames(schema.fields(), "");
    return schema;
  }

  /** Stored fields where names match, and new ones elsewhere. {@link RowShape} checks the types. */
  public static Schema forAppend(StructType columns, Schema stored) {
    return new Schema(
        new IncomingSchemas().appended(forNewTable(columns).fields(), stored.fields()));
  }

  /** If the columns have the table's names, each that has its Spark type too stays as stored. */
  public static Schema forOverwrite(StructType columns, Schema stored) {
    IncomingSchemas rules = new IncomingSchemas();
    Schema fresh = forNewTable(columns);
    return rules.sameNames(fresh.fields(), stored.fields())
        ? stored.withFields(rules.overwritten(fresh.fields(), stored.fields()))
        : fresh;
  }

  private void checkNames(List<Field> siblings, String prefix) {
    Set<String> seen = new HashSet<>();
    for (Field field : siblings) {
      if (!seen.add(key(field))) {
        throw new InvalidInputException(
            "Two columns are named '%s%s'. Rename one of them.".formatted(prefix, field.name()));
      }
      checkNames(field.children(), prefix + field.name() + ".");
    }
  }

  private List<Field> appended(List<Field> fresh, List<Field> stored) {
    Map<String, Field> known = byName(stored);
    return fresh.stream()
        .map(field -> known.containsKey(key(field)) ? appended(field, match(field, known)) : field)
        .toList();
  }

  private Field appended(Field fresh, Field stored) {
    if (isStruct(fresh) && isStruct(stored)) {
      return stored.withChildren(appended(fresh.children(), stored.children()));
    }
    return areAlikeLists(fresh, stored) ? withItems(fresh, stored, this::appended) : stored;
  }

  private List<Field> overwritten(List<Field> fresh, List<Field> stored) {
    Map<String, Field> known = byName(stored);
    return fresh.stream()
        .map(field -> overwritten(field, match(field, known)).withName(field.name()))
        .toList();
  }

  private Field overwritten(Field fresh, Field stored) {
    boolean sameType =
        DataType.equalsIgnoreNullability(SparkTypes.typeOf(fresh), SparkTypes.typeOf(stored));
    if (!sameType || asksForAnotherType(fresh, stored)) {
      return fresh;
    }
    Map<String, String> metadata = new TreeMap<>(stored.metadata());
    metadata.putAll(stored.isBlob() ? Map.of() : fresh.metadata());
    boolean holdsKey = stored.flatten().anyMatch(Field::isPrimaryKey);
    Field kept =
        stored
            .withMetadata(metadata)
            .withNullable(stored.nullable() || (fresh.nullable() && !holdsKey));
    if (isStruct(stored)) {
      return kept.withChildren(overwritten(fresh.children(), stored.children()));
    }
    return areAlikeLists(fresh, stored) ? withItems(fresh, kept, this::overwritten) : kept;
  }

  /** Whether the column's metadata chose its Arrow type, and chose another than the stored one. */
  private static boolean asksForAnotherType(Field fresh, Field stored) {
    if (fresh.isBlob()) {
      return !stored.isBlob();
    }
    LogicalType given = fresh.type();
    if (given.kind() == Kind.FIXED_LIST && stored.kind() == Kind.FIXED_LIST) {
      return given.size() != stored.type().size()
          || (given.element().kind() == Kind.FLOAT16
              && stored.type().element().kind() != Kind.FLOAT16);
    }
    boolean chosen = given.size() > 0 || given.kind().isLarge() || given.kind() == Kind.DATE64;
    return chosen && !given.equals(stored.type().withoutDictionary());
  }

  /** Pairs the items of two lists, or the keys and the values of two maps. */
  private static Field withItems(Field fresh, Field stored, BiFunction<Field, Field, Field> pair) {
    Field item = stored.child(0);
    if (stored.kind() != Kind.MAP) {
      return stored.withChildren(List.of(pair.apply(fresh.child(0), item)));
    }
    Field entry = fresh.child(0);
    return stored.withChildren(
        List.of(
            item.withChildren(
                List.of(
                    pair.apply(entry.child(0), item.child(0)),
                    pair.apply(entry.child(1), item.child(1))))));
  }

  private static boolean areAlikeLists(Field fresh, Field stored) {
    return fresh.kind().isList()
        && (stored.kind().isList()
            || (stored.kind() == Kind.FIXED_LIST && !stored.children().isEmpty()))
        && (fresh.kind() == Kind.MAP) == (stored.kind() == Kind.MAP);
  }

  private static boolean isStruct(Field field) {
    return field.kind() == Kind.STRUCT && SparkTypes.sqlTypeOf(field) instanceof StructType;
  }

  private boolean sameNames(List<Field> fresh, List<Field> stored) {
    return fresh.size() == stored.size() && byName(fresh).keySet().equals(byName(stored).keySet());
  }

  private Field match(Field field, Map<String, Field> known) {
    return requireNonNull(known.get(key(field)));
  }

  private Map<String, Field> byName(List<Field> fields) {
    return fields.stream()
        .collect(Collectors.toMap(this::key, field -> field, (first, twin) -> first));
  }

  private String key(Field field) {
    return caseSensitive ? field.name() : field.name().toLowerCase(Locale.ROOT);
  }
}
