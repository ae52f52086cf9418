package dev.javelin.format.internal.layout;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The columns by which optimize keeps a table's rows together. Reads and writes never depend on it.
 *
 * <p>It is stored in the config as a JSON array of {@code {"id", "path"}}, and its columns are
 * sought as those of a {@link PartitionSpec} are: an id counts only while some file is clustered by
 * it.
 */
public record ClusterKey(List<Part> parts) {
  /** The config key. */
  public static final String KEY = "javelin.cluster_key";

  public static final ClusterKey NONE = new ClusterKey(List.of());

  /** Each column takes a share of the cuts, so with more none would skip much. */
  private static final int MAX_COLUMNS = 8;

  /** A column or a field of a struct. */
  public record Part(int fieldId, List<String> path) {
    static Part of(Schema table, Field field) {
      return new Part(field.id(), table.pathTo(field.id()).stream().map(Field::name).toList());
    }

    @Override
    public String toString() {
      return SpecText.name(path);
    }
  }

  public ClusterKey {
    parts = List.copyOf(parts);
  }

  public static ClusterKey of(Manifest version) {
    String stored = version.config().get(KEY);
    return stored == null ? NONE : StoredSpecs.parseClusterKey(stored, version);
  }

  /** Takes columns such as {@code x, user.id}; a blank text has none. */
  public static ClusterKey parse(String text, Schema table) {
    List<Part> parts = new ArrayList<>();
    for (String name : text.isBlank() ? List.<String>of() : SpecText.split(text)) {
      parts.add(Part.of(table, requireOrdered(table, table.resolve(name), "cluster")));
    }
    if (parts.size() > MAX_COLUMNS || parts.stream().distinct().count() < parts.size()) {
      throw new InvalidInputException(
          "Cannot cluster by %s. Give at most %d columns, each once.".formatted(text, MAX_COLUMNS));
    }
    return new ClusterKey(parts);
  }

  /** Refuses a field that has no order, for a purpose such as {@code sort}. */
  public static Field requireOrdered(Schema table, Field field, String verb) {
    if (!isOrdered(table, field)) {
      throw new SchemaMismatchException(
          table.nameOf(field.id()),
          "Cannot %s by '%s'. Name numbers, times, booleans, strings or binaries outside lists."
              .formatted(verb, table.nameOf(field.id())));
    }
    return field;
  }

  static Optional<Part> fitting(Schema table, Field field) {
    return isOrdered(table, field) ? Optional.of(Part.of(table, field)) : Optional.empty();
  }

  private static boolean isOrdered(Schema table, Field field) {
    return table.isOutsideLists(field.id()) && !field.isBlob() && Keys.isOrdered(field.type());
  }

  public boolean isEmpty() {
    return parts.isEmpty();
  }

  /** The columns that a new schema has under the same names. */
  public ClusterKey carriedTo(Schema replacement) {
    return new ClusterKey(
        parts.stream()
            .flatMap(part -> StoredSpecs.atPath(replacement, part.path()).stream())
            .flatMap(field -> fitting(replacement, field).stream())
            .toList());
  }

  /** This key after a change of the schema. It refuses the loss of a column. */
  public ClusterKey following(Schema altered) {
    List<Part> renamed = new ArrayList<>();
    for (Part part : parts) {
      renamed.add(
          altered
              .byId(part.fieldId())
              .or(() -> StoredSpecs.atPath(altered, part.path()))
              .flatMap(field -> fitting(altered, field))
              .orElseThrow(
                  () ->
                      new InvalidInputException(
                          "Cannot drop '%s': the table is clustered by it. Change the clustering first."
                              .formatted(String.join(".", part.path())))));
    }
    return new ClusterKey(renamed);
  }

  /** The value of {@link #KEY}. */
  public String stored() {
    return StoredSpecs.format(this);
  }

  public List<String> names() {
    return parts.stream().map(Part::toString).toList();
  }

  /** What {@link #parse} takes. */
  @Override
  public String toString() {
    return String.join(", ", names());
  }
}
