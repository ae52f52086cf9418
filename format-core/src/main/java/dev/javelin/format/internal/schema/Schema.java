package dev.javelin.format.internal.schema;

import dev.javelin.format.error.ColumnNotFoundException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.util.Spelling;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The columns of a table, a file or a projection, in order. */
public record Schema(List<Field> fields, Map<String, String> metadata) implements Serializable {
  public Schema {
    fields = List.copyOf(fields);
    metadata = Collections.unmodifiableMap(new TreeMap<>(metadata));
  }

  public Schema(List<Field> fields) {
    this(fields, Map.of());
  }

  public static Schema of(Field... fields) {
    return new Schema(List.of(fields));
  }

  public Field field(int index) {
    return fields.get(index);
  }

  public Schema withFields(List<Field> fields) {
    return new Schema(fields, metadata);
  }

  /** Every field at every depth, depth first. */
  public Stream<Field> flatten() {
    return fields.stream().flatMap(Field::flatten);
  }

  /** The ids of the fields at every depth. */
  public Set<Integer> ids() {
    return flatten().map(Field::id).collect(Collectors.toSet());
  }

  /** The highest field id, or -1. */
  public int maxId() {
    return flatten().mapToInt(Field::id).max().orElse(Field.NO_ID);
  }

  /** Numbers the fields that have no id, depth first, from {@code firstId}. */
  public Schema withIdsFrom(int firstId) {
    return withFields(numbered(fields, new AtomicInteger(firstId)));
  }

  /** Only the wanted fields, everything below them, and the way down to them, in this order. */
  public Schema select(IntPredicate wantedId) {
    return withFields(fields.stream().flatMap(f -> f.select(wantedId).stream()).toList());
  }

  public Optional<Field> byId(int id) {
    List<Field> path = pathTo(id);
    return path.isEmpty() ? Optional.empty() : Optional.of(path.get(path.size() - 1));
  }

  /** The fields from a top-level column down to the one with this id; empty if there is none. */
  public List<Field> pathTo(int id) {
    List<Field> path = new ArrayList<>();
    descend(fields, id, path);
    return path;
  }

  /** Whether only structs lie above a field, so that a row has one value of it. */
  public boolean isOutsideLists(int id) {
    return pathTo(id).stream().allMatch(step -> step.id() == id || step.kind() == Kind.STRUCT);
  }

  /** The dotted name of a field, for messages. */
  public String nameOf(int id) {
    return pathTo(id).stream().map(Field::name).collect(Collectors.joining("."));
  }

  /** The field at a path of names. Each matches exactly or, where only one does, in any case. */
  public Field resolve(List<String> path) {
    if (path.isEmpty()) {
      throw new InvalidInputException("A column name is needed.");
    }
    List<Field> siblings = fields;
    for (int depth = 0; ; depth++) {
      Optional<Field> found = find(siblings, path.get(depth));
      if (found.isEmpty()) {
        throw missing(path, path.get(depth), siblings);
      }
      if (depth == path.size() - 1) {
        return found.get();
      }
      siblings = found.get().isBlob() ? List.of() : found.get().children();
    }
  }

  /** The field named like {@code a.b} or, where a name holds a dot, {@code a.`b.c`}. */
  public Field resolve(String dottedName) {
    return find(fields, dottedName).orElseGet(() -> resolve(splitName(dottedName)));
  }

  /** The field with exactly this name or, failing that, the only one with it in another case. */
  public static Optional<Field> find(List<Field> siblings, String name) {
    List<Field> loose = siblings.stream().filter(f -> f.name().equalsIgnoreCase(name)).toList();
    return loose.size() == 1
        ? Optional.of(loose.get(0))
        : loose.stream().filter(field -> field.name().equals(name)).findFirst();
  }

  /** Splits at dots outside backticks; two backticks inside them are one. */
  public static List<String> splitName(String dottedName) {
    List<String> parts = new ArrayList<>();
    StringBuilder part = new StringBuilder();
    boolean quoted = false;
    for (int i = 0; i < dottedName.length(); i++) {
      char c = dottedName.charAt(i);
      if (quoted && dottedName.startsWith("``", i)) {
        part.append(dottedName.charAt(i++));
      } else if (c == '`') {
        quoted = !quoted;
      } else if (c == '.' && !quoted) {
        parts.add(part.toString());
        part.setLength(0);
      } else {
        part.append(c);
      }
    }
    parts.add(part.toString());
    return parts;
  }

  private static InvalidInputException missing(List<String> path, String name, List<Field> known) {
    List<String> names = known.stream().map(Field::name).toList();
    String advice = Spelling.suggestion(name, names);
    if (advice.isEmpty() && !names.isEmpty()) {
      advice = " Choose from " + (names.size() > 20 ? names.subList(0, 20) + " and more" : names);
    }
    return new ColumnNotFoundException(
        String.join(".", path), "There is no column '" + String.join(".", path) + "'." + advice);
  }

  private static List<Field> numbered(List<Field> fields, AtomicInteger nextId) {
    List<Field> result = new ArrayList<>();
    for (Field field : fields) {
      Field parent = field.id() == Field.NO_ID ? field.withId(nextId.getAndIncrement()) : field;
      result.add(parent.withChildren(numbered(field.children(), nextId)));
    }
    return result;
  }

  private static boolean descend(List<Field> fields, int id, List<Field> path) {
    for (Field field : fields) {
      if (field.id() == id || descend(field.children(), id, path)) {
        path.add(0, field);
        return true;
      }
    }
    return false;
  }
}
