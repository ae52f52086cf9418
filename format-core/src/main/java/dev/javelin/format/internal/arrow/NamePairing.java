package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Pairs the names of Arrow columns and struct fields with a table's. Equal names pair first. Of the
 * rest, two pair if they differ only in letter case and no third does too.
 */
public final class NamePairing {
  private NamePairing() {}

  /** The input, with each field that pairs with one of the table's named as that is. */
  public static Schema respell(Schema input, Schema table) {
    return input.withFields(respell(input.fields(), table.fields()));
  }

  /** For each given name that has a partner, the partner. */
  static Map<String, String> partners(List<String> given, List<String> stored) {
    Set<String> unpaired = new HashSet<>(stored);
    Map<String, String> partners = new HashMap<>();
    given.stream().filter(unpaired::contains).forEach(name -> partners.put(name, name));
    unpaired.removeAll(partners.keySet());
    Map<String, List<String>> candidates = byFoldedName(List.copyOf(unpaired));
    byFoldedName(given.stream().filter(name -> !partners.containsKey(name)).toList())
        .forEach(
            (name, spellings) -> {
              List<String> others = candidates.getOrDefault(name, List.of());
              if (spellings.size() == 1 && others.size() == 1) {
                partners.put(name, others.get(0));
              }
            });
    return partners;
  }

  static List<String> namesOf(List<Field> fields) {
    return fields.stream().map(Field::name).toList();
  }

  private static Map<String, List<String>> byFoldedName(List<String> names) {
    Map<String, List<String>> groups = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    names.forEach(name -> groups.computeIfAbsent(name, key -> new ArrayList<>()).add(name));
    return groups;
  }

  private static List<Field> respell(List<Field> given, List<Field> stored) {
    Map<String, String> partners = partners(namesOf(given), namesOf(stored));
    Map<String, Field> byName = new HashMap<>();
    stored.forEach(field -> byName.put(field.name(), field));
    List<Field> respelled = new ArrayList<>();
    for (Field field : given) {
      Field partner = byName.get(partners.get(field.name()));
      respelled.add(
          partner == null ? field : respellBelow(field.withName(partner.name()), partner, false));
    }
    return respelled;
  }

  /** A list's item, and a map's key and value, pair by position. */
  private static Field respellBelow(Field given, Field stored, boolean isMapEntry) {
    if (stored.isBlob()) {
      return given;
    }
    if (stored.kind() == Kind.STRUCT && !isMapEntry) {
      return given.withChildren(respell(given.children(), stored.children()));
    }
    List<Field> children = new ArrayList<>(given.children());
    for (int i = 0; i < Math.min(children.size(), stored.children().size()); i++) {
      children.set(i, respellBelow(given.child(i), stored.child(i), stored.kind() == Kind.MAP));
    }
    return given.withChildren(children);
  }
}
