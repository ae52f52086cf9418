package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.index.WaitingIndex;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.ManifestBuilder;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replaces the schema and touches no data. {@code SchemaChange} makes valid ones. Files that hold
 * only dropped fields leave the manifest, and so do indexes on them.
 */
public record Project(Schema schema) implements Operation {
  /** Refuses a new field for which existing rows would need a value. */
  public static Field requireNullable(Field added) {
    if (!added.nullable()) {
      throw new InvalidInputException(
          ("Cannot add the required column '%s': existing rows have no value for it. Add it as"
                  + " nullable, then fill it with an update.")
              .formatted(added.name()));
    }
    return added;
  }

  @Override
  public Optional<String> conflictWith(Rival rival) {
    return rival
        .replacedFragments()
        .or(rival::changedSchema)
        .or(rival::changedPartitioning)
        .or(
            () -> {
              int firstNewId =
                  schema
                      .flatten()
                      .mapToInt(Field::id)
                      .filter(id -> !rival.hasField(id))
                      .min()
                      .orElse(-1);
              return Rival.when(
                  firstNewId >= 0 && firstNewId <= rival.after().maxFieldId(),
                  "wrote files that use the id of a new column");
            });
  }

  @Override
  public void applyTo(Draft draft) {
    Set<Integer> ids = schema.ids();
    Schema old = draft.base().schema();
    ComputedColumns.checkAlteration(old, schema);
    Set<Integer> nullable = idsOf(old.flatten().filter(Field::nullable));
    old.flatten()
        .filter(field -> ids.contains(field.id()))
        .filter(field -> field.children().stream().anyMatch(child -> !ids.contains(child.id())))
        .forEach(parent -> checkStructureSurvives(draft.base(), parent, ids));

    ManifestBuilder manifest = draft.manifest();
    manifest.schema(schema);
    manifest.config(WaitingIndex.afterAlteration(draft.base(), schema));
    PartitionSpec spec = PartitionSpec.of(draft.base());
    PartitionSpec renamed = spec.following(schema);
    if (spec.whole() && manifest.config().containsKey(PartitionSpec.KEY)) {
      manifest.config(
          MapChanges.of(Map.of(PartitionSpec.KEY, renamed.stored())).applyTo(manifest.config()));
    }
    if (manifest.config().containsKey(ClusterKey.KEY)) {
      String followed = ClusterKey.of(draft.base()).following(schema).stored();
      manifest.config(MapChanges.of(Map.of(ClusterKey.KEY, followed)).applyTo(manifest.config()));
    }
    if (!ids.containsAll(old.ids())) {
      manifest.fragments().forEach(fragment -> manifest.put(fragment.retainFields(ids::contains)));
      manifest
          .indexes()
          .removeIf(index -> !index.isSystem() && !ids.containsAll(index.storedFieldIds(old)));
    }
    draft
        .transaction()
        .getProjectBuilder()
        .addAllFields(SchemaCodec.fieldsToProto(schema))
        .setPreservesNullability(
            schema.flatten().noneMatch(now -> !now.nullable() && nullable.contains(now.id())));
  }

  /**
   * Which structs are null, and how long the lists around them are, is stored with their leaves.
   */
  private static void checkStructureSurvives(Manifest base, Field parent, Set<Integer> keptIds) {
    Set<Integer> below = idsOf(parent.flatten().skip(1));
    Set<Integer> kept = new HashSet<>(below);
    kept.retainAll(keptIds);
    for (Fragment fragment : base.fragments()) {
      for (DataFile file : fragment.allFiles()) {
        if (file.holdsAny(below::contains)
            && fragment.files().stream().noneMatch(other -> other.holdsAny(kept::contains))) {
          throw new InvalidInputException(
              ("Cannot drop every field of '%s' that its older rows store: they would lose which of"
                      + " them are null. Drop '%<s' itself, or update those rows after adding the new"
                      + " fields and before dropping the old.")
                  .formatted(base.schema().nameOf(parent.id())));
        }
      }
    }
  }

  private static Set<Integer> idsOf(Stream<Field> fields) {
    return fields.map(Field::id).collect(Collectors.toSet());
  }
}
