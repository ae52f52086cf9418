package dev.javelin.format.internal.feed;

import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.WiderTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A projection followed back through history, so that old rows come in today's shape. Ids carry a
 * field through renames, but an overwrite numbers fields anew, and there names do.
 */
final class FieldLineage {
  /** Ids from here up belong to no stored field, so they read as null. */
  private static final int FIRST_ABSENT_ID = 1 << 30;

  private final Schema projection;

  FieldLineage(Schema projection) {
    this.projection = projection;
  }

  Schema projection() {
    return projection;
  }

  /** The same projection one commit earlier, or across a gap in history if that is null. */
  FieldLineage before(Manifest earlier, Manifest later, @Nullable Transaction commit) {
    Transaction.Kind kind = commit == null ? Transaction.Kind.UNKNOWN : commit.kind();
    boolean byName =
        kind == Transaction.Kind.OVERWRITE
            || kind == Transaction.Kind.RESTORE
            || kind == Transaction.Kind.UNKNOWN;
    // Lance's cast gives a column a new id too, in a merge that does not say so.
    byName |= kind == Transaction.Kind.MERGE && commit != null && !commit.widens();
    Step step =
        new Step(
            byName,
            kind != Transaction.Kind.OVERWRITE,
            commit == null ? Map.of() : commit.twinIds());
    return new FieldLineage(
        projection.withFields(
            step.follow(projection.fields(), later.schema().fields(), earlier.schema().fields())));
  }

  /** The projection to read a version with, which must be the one that it was followed to. */
  Schema in(Manifest manifest) {
    for (Field field : projection.flatten().toList()) {
      Optional<Field> stored = manifest.schema().byId(field.id());
      if (stored.isPresent() && !WiderTypes.reads(stored.get().type(), field.type())) {
        throw new SchemaMismatchException(
            field.name(),
            ("Column '%s' was of type %s in version %d and is now %s, so those rows cannot be in one"
                    + " result. Leave the column out, or read the versions on each side separately.")
                .formatted(field.name(), stored.get().type(), manifest.version(), field.type()));
      }
    }
    return projection;
  }

  private record Step(boolean byName, boolean byId, Map<Integer, Integer> twinIds) {
    List<Field> follow(List<Field> projected, List<Field> later, List<Field> earlier) {
      return projected.stream().map(field -> follow(field, later, earlier, false)).toList();
    }

    private Field follow(Field field, List<Field> later, List<Field> earlier, boolean isItem) {
      if (MetadataColumn.withId(field.id()).isPresent()) {
        return field;
      }
      Optional<Field> now = withId(later, field.id());
      Optional<Field> old =
          now.flatMap(
              known -> isItem ? earlier.stream().findFirst() : match(known, later, earlier));
      List<Field> laterChildren = now.map(Field::children).orElse(List.of());
      List<Field> earlierChildren = old.map(Field::children).orElse(List.of());
      boolean hasItem = field.kind() != Kind.STRUCT;
      return field
          .withId(old.map(Field::id).orElse(field.id() | FIRST_ABSENT_ID))
          .withChildren(
              field.children().stream()
                  .map(child -> follow(child, laterChildren, earlierChildren, hasItem))
                  .toList());
    }

    private Optional<Field> match(Field field, List<Field> later, List<Field> earlier) {
      if (!byName) {
        return withId(earlier, twinIds.getOrDefault(field.id(), field.id()));
      }
      Optional<Field> renamed =
          withId(earlier, field.id())
              .filter(old -> byId && old.type().equals(field.type()))
              .filter(old -> withName(later, old.name()).isEmpty());
      return withName(earlier, field.name()).or(() -> renamed);
    }

    private static Optional<Field> withId(List<Field> fields, int id) {
      return fields.stream().filter(field -> field.id() == id).findFirst();
    }

    private static Optional<Field> withName(List<Field> fields, String name) {
      return fields.stream().filter(field -> field.name().equals(name)).findFirst();
    }
  }
}
