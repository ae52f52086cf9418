package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Judges whether files written for one schema still fit a table whose schema has since changed. */
final class WrittenFields {
  /** A field and the id of its parent. */
  private record Placed(Field field, int parentId) {}

  private WrittenFields() {}

  /** Why files of this shape do not fit the version that a rival committed. */
  static Optional<String> conflict(TableShape shape, Rival rival) {
    Manifest after = rival.after();
    if (after.fileVersion() != shape.fileVersion()) {
      return Optional.of(
          "set file format %s, but these rows are in %s"
              .formatted(after.fileVersion(), shape.fileVersion()));
    }
    Map<Integer, Placed> written = byId(shape.schema());
    Map<Integer, Placed> current = byId(after.schema());
    Map<Integer, Placed> read = byId(rival.findRead());
    Map<Integer, Placed> before = byId(rival.findBefore());
    int maxFieldId = read.keySet().containsAll(written.keySet()) ? -1 : after.maxFieldId();
    for (Placed ours : written.values()) {
      int id = ours.field().id();
      Placed theirs = current.get(id);
      boolean fits;
      if (read.containsKey(id)) {
        // A dropped field is simply never read, unless its id has gone to another, or one commit
        // replaced it under its name, which is how a column without data gets another type.
        fits =
            theirs == null
                ? !(before.containsKey(id) && isNameTaken(current, ours))
                : before.containsKey(id) && accepts(theirs, ours);
      } else if (theirs != null) {
        fits = accepts(theirs, ours) && theirs.field().name().equals(ours.field().name());
      } else {
        fits = rival.findRead() != null && id > maxFieldId && !isNameTaken(current, ours);
      }
      if (!fits) {
        return Optional.of(
            "set a schema that column '%s' of these rows does not fit"
                .formatted(shape.schema().nameOf(id)));
      }
    }
    return current.values().stream()
        .filter(theirs -> !theirs.field().nullable() && !written.containsKey(theirs.field().id()))
        .filter(
            theirs -> theirs.parentId() == Field.NO_ID || written.containsKey(theirs.parentId()))
        .findFirst()
        .map(theirs -> "requires column '" + theirs.field().name() + "', which these rows lack");
  }

  private static boolean accepts(Placed theirs, Placed ours) {
    return theirs.parentId() == ours.parentId()
        && theirs.field().type().equals(ours.field().type())
        && theirs.field().isBlob() == ours.field().isBlob()
        && theirs.field().isPacked() == ours.field().isPacked()
        && (theirs.field().nullable() || !ours.field().nullable());
  }

  private static boolean isNameTaken(Map<Integer, Placed> fields, Placed added) {
    return fields.values().stream()
        .filter(other -> other.parentId() == added.parentId())
        .anyMatch(other -> other.field().name().equalsIgnoreCase(added.field().name()));
  }

  /** The base's schema plus the written fields that are new since the read version; else null. */
  static @Nullable Schema widen(Manifest base, Schema written, @Nullable Manifest read) {
    Set<Integer> known = new HashSet<>(byId(read).keySet());
    known.addAll(byId(base).keySet());
    if (written.flatten().allMatch(field -> known.contains(field.id()))) {
      return null;
    }
    int maxFieldId = base.maxFieldId();
    if (written
        .flatten()
        .anyMatch(field -> !known.contains(field.id()) && field.id() <= maxFieldId)) {
      throw new InvalidInputException("The id of a new field must lie above " + maxFieldId + ".");
    }
    return base.schema().withFields(widen(base.schema().fields(), written.fields(), known));
  }

  private static List<Field> widen(List<Field> stored, List<Field> written, Set<Integer> known) {
    Map<Integer, Field> fields = new LinkedHashMap<>();
    stored.forEach(field -> fields.put(field.id(), field));
    for (Field field : written) {
      Field old = fields.get(field.id());
      if (old != null) {
        fields.put(field.id(), old.withChildren(widen(old.children(), field.children(), known)));
      } else if (!known.contains(field.id())) {
        fields.put(field.id(), Project.requireNullable(field));
      }
    }
    return List.copyOf(fields.values());
  }

  private static Map<Integer, Placed> byId(@Nullable Manifest manifest) {
    return manifest == null ? Map.of() : byId(manifest.schema());
  }

  private static Map<Integer, Placed> byId(Schema schema) {
    Map<Integer, Placed> fields = new LinkedHashMap<>();
    collect(schema.fields(), Field.NO_ID, fields);
    return fields;
  }

  private static void collect(List<Field> siblings, int parentId, Map<Integer, Placed> fields) {
    for (Field field : siblings) {
      fields.put(field.id(), new Placed(field, parentId));
      collect(field.children(), field.id(), fields);
    }
  }
}
