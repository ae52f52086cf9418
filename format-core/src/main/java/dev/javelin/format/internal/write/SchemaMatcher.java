package dev.javelin.format.internal.write;

import dev.javelin.format.error.ColumnNotFoundException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Pairs incoming fields with a table's: columns and struct fields by exact name, and the children
 * of lists and maps by position.
 *
 * <p>Types pair when their values mean the same, whatever the layout: small and large offsets, a
 * dictionary and its values, a list and a fixed-size list, a binary and a blob, text and JSON.
 */
public final class SchemaMatcher {
  private SchemaMatcher() {}

  /** The table's schema; with {@code merge}, fields that only the input has follow, without ids. */
  static Schema forAppend(Schema stored, Schema incoming, boolean merge, FileVersion version) {
    return stored.withFields(
        new Appending(merge, version).fields(stored.fields(), incoming.fields(), ""));
  }

  /** The stored definitions of the input's columns, which must all be in the table. */
  public static Schema forUpdate(Schema stored, Schema incoming, FileVersion version) {
    List<Field> assigned =
        incoming.fields().stream().map(field -> stored.resolve(List.of(field.name()))).toList();
    return forAppend(new Schema(assigned), incoming, false, version);
  }

  /** The stored definitions in the input's order, if it has just the table's columns. */
  static Optional<Schema> forOverwrite(Schema stored, Schema incoming) {
    return sameFields(stored.fields(), incoming.fields())
        .map(fields -> new Schema(fields, overlay(stored.metadata(), incoming.metadata())));
  }

  private record Appending(boolean merge, FileVersion version) {
    List<Field> fields(List<Field> stored, List<Field> incoming, String parent) {
      StorableSchemas.checkDistinctNames(incoming, parent);
      Map<String, Field> result = byName(stored);
      for (Field field : incoming) {
        String path = parent + field.name();
        Field match = result.get(field.name());
        result.put(
            field.name(),
            match == null ? newField(field, stored, parent) : field(match, field, path));
      }
      Map<String, Field> given = byName(incoming);
      for (Field field : stored) {
        if (!field.nullable() && !given.containsKey(field.name()) && !Rules.isFilled(field)) {
          throw new SchemaMismatchException(
              parent + field.name(),
              "The data lacks the column '%s', which cannot be null in the table."
                  .formatted(parent + field.name()));
        }
      }
      return List.copyOf(result.values());
    }

    private Field field(Field stored, Field incoming, String path) {
      if (incoming.kind() == Kind.NULL && stored.nullable()) {
        return stored;
      }
      if (!pairs(stored, incoming)) {
        throw new SchemaMismatchException(
            path,
            ("Column '%s' is %s in the table, but %s in the data. Cast it, or overwrite the table"
                    + " to change its type.")
                .formatted(path, stored.type(), incoming.type()));
      }
      if (stored.isBlob()) {
        return stored;
      }
      if (stored.kind() == Kind.STRUCT) {
        List<Field> children = fields(stored.children(), incoming.children(), path + ".");
        if (stored.isPacked() && children.size() > stored.children().size()) {
          throw new SchemaMismatchException(
              path,
              "The packed struct '%s' cannot take new fields. Overwrite the table."
                  .formatted(path));
        }
        return stored.withChildren(children);
      }
      if (!isAnyList(stored)) {
        return stored;
      }
      Field item = itemOf(stored);
      Field matched = field(item, itemLike(stored, incoming), path + "." + item.name());
      return stored.children().isEmpty() ? stored : stored.withChildren(List.of(matched));
    }

    private Field newField(Field field, List<Field> stored, String parent) {
      List<String> names = stored.stream().map(Field::name).toList();
      if (!merge) {
        throw new ColumnNotFoundException(
            parent + field.name(),
            "The table has no column '%s'.%s To add it, set the option mergeSchema to true."
                .formatted(parent + field.name(), Spelling.suggestion(field.name(), names)));
      }
      return StorableSchemas.ready(
          StorableSchemas.withoutIds(field).withNullable(true), parent, version);
    }
  }

  private static Optional<List<Field>> sameFields(List<Field> stored, List<Field> incoming) {
    Map<String, Field> unmatched = byName(stored);
    List<Field> kept = new ArrayList<>();
    for (Field field : incoming) {
      Optional<Field> match =
          Optional.ofNullable(unmatched.remove(field.name())).flatMap(s -> sameField(s, field));
      if (match.isEmpty()) {
        return Optional.empty();
      }
      kept.add(match.get());
    }
    return unmatched.isEmpty() ? Optional.of(kept) : Optional.empty();
  }

  private static Optional<Field> sameField(Field stored, Field incoming) {
    boolean otherZone = stored.kind() == Kind.TIMESTAMP && !values(stored).equals(values(incoming));
    if (otherZone || !pairs(stored, incoming) || (incoming.isBlob() && !stored.isBlob())) {
      return Optional.empty();
    }
    boolean holdsKey = stored.flatten().anyMatch(Field::isPrimaryKey);
    Field kept = stored.withNullable(stored.nullable() || (incoming.nullable() && !holdsKey));
    if (stored.isBlob()) {
      return Optional.of(kept);
    }
    Field marked = kept.withMetadata(overlay(stored.metadata(), incoming.metadata()));
    if (stored.kind() == Kind.STRUCT) {
      return sameFields(stored.children(), incoming.children()).map(marked::withChildren);
    }
    if (!isAnyList(stored)) {
      return Optional.of(marked);
    }
    return sameField(itemOf(stored), itemLike(stored, incoming))
        .map(item -> stored.children().isEmpty() ? marked : marked.withChildren(List.of(item)));
  }

  /** Whether the two types pair, leaving their children aside. */
  private static boolean pairs(Field stored, Field incoming) {
    if (stored.isBlob() || incoming.isBlob()) {
      return stored.isBlob() ? isBytes(incoming) : isBytes(stored) && !incoming.isBlobV2();
    }
    Kind given = incoming.kind();
    return switch (stored.kind()) {
      case STRING, LARGE_STRING -> given.isString();
      case BINARY, LARGE_BINARY -> isBytes(incoming);
      case JSON -> given == Kind.JSON || given.isString();
      case LIST, LARGE_LIST -> isAnyList(incoming) && given != Kind.MAP;
      case FIXED_LIST ->
          given == Kind.FIXED_LIST
              ? stored.type().size() == incoming.type().size()
              : given == Kind.LIST || given == Kind.LARGE_LIST;
      case MAP -> given == Kind.MAP && incoming.child(0).children().size() == 2;
      case TIMESTAMP ->
          given == Kind.TIMESTAMP
              && stored.type().unit() == incoming.type().unit()
              && (stored.type().zone() == null) == (incoming.type().zone() == null);
      default -> values(stored).equals(values(incoming));
    };
  }

  /** The input's list item or map entry, with a map's key and value named as the table has them. */
  private static Field itemLike(Field stored, Field incoming) {
    Field item = itemOf(incoming);
    if (stored.kind() != Kind.MAP) {
      return item;
    }
    Field entries = stored.child(0);
    return item.withChildren(
        List.of(
            item.child(0).withName(entries.child(0).name()),
            item.child(1).withName(entries.child(1).name())));
  }

  private static Field itemOf(Field list) {
    return list.children().isEmpty() ? Field.of("item", list.type().element()) : list.child(0);
  }

  private static boolean isAnyList(Field field) {
    return field.kind().isList() || field.kind() == Kind.FIXED_LIST;
  }

  private static boolean isBytes(Field field) {
    return field.isBlob() || field.kind() == Kind.BINARY || field.kind() == Kind.LARGE_BINARY;
  }

  private static LogicalType values(Field field) {
    return field.type().withoutDictionary();
  }

  private static Map<String, Field> byName(List<Field> fields) {
    Map<String, Field> named = new LinkedHashMap<>();
    fields.forEach(field -> named.put(field.name(), field));
    return named;
  }

  private static Map<String, String> overlay(Map<String, String> old, Map<String, String> given) {
    Map<String, String> merged = new HashMap<>(old);
    merged.putAll(given);
    return merged;
  }
}
