package dev.javelin.format.internal.commit;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.index.WaitingIndex;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.ManifestBuilder;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A change of the schema in which some columns get wider types, or new ones a default. One whose
 * bytes change also gets new field ids, so that no file, bound or index of the old type can pass
 * for one of the new.
 *
 * <p>Lance sees a restore. After any other record it would commit a racing append, whose values
 * would lie under the old ids and read as null.
 *
 * @param altered with the wider types, under the ids that the fields had
 * @param newIds by their old ids, those of every field of the columns that are written again
 * @param files gives, for any version, the new file of each fragment that stores those columns
 */
public record Widen(
    Schema altered, Map<Integer, Integer> newIds, Function<Manifest, Map<Integer, DataFile>> files)
    implements Operation {

  /** The schema afterwards. */
  public Schema schema() {
    return renumbered(altered);
  }

  /** Some fields of {@link #altered}, under the ids that they will have. */
  public Schema renumbered(Schema fields) {
    return fields.withFields(fields.fields().stream().map(this::renumbered).toList());
  }

  private Field renumbered(Field field) {
    return field
        .withId(newIds.getOrDefault(field.id(), field.id()))
        .withChildren(field.children().stream().map(this::renumbered).toList());
  }

  /** Refuses, before any file is written, what a commit after this version would refuse. */
  public void check(TableLog log, Manifest read) {
    new Widen(altered, newIds, any -> Map.of())
        .applyTo(new Draft(log, read, read, read.version(), new CommitFiles(log.store())));
  }

  /** Changes of rows are no obstacle, since {@link #files} follows them. */
  @Override
  public Optional<String> conflictWith(Rival rival) {
    return new Project(schema()).conflictWith(rival);
  }

  @Override
  public void applyTo(Draft draft) {
    new Project(altered).applyTo(draft);
    Schema schema = schema();
    ManifestBuilder manifest = draft.manifest();
    manifest.schema(schema);
    moveLayout(draft, schema);
    suspendIndexes(draft);
    Set<Integer> ids = schema.ids();
    Map<Integer, DataFile> written = files.apply(draft.base());
    for (Fragment fragment : manifest.fragments()) {
      DataFile file = written.get(fragment.id());
      Fragment widened = file == null ? fragment : fragment.withColumns(file, Set.of());
      manifest.put(widened.retainFields(ids::contains));
    }
    draft.recordEvolution().setWidens(true).putAllNewFieldIds(newIds);
  }

  /** The names of a version's indexes that hold values of the old types or name the old ids. */
  public Set<String> outdatedIndexes(Manifest version) {
    Schema old = version.schema();
    Set<Integer> changed = new HashSet<>(newIds.keySet());
    altered
        .flatten()
        .filter(now -> old.byId(now.id()).filter(was -> !was.type().equals(now.type())).isPresent())
        .forEach(now -> changed.add(now.id()));
    return version.indexes().stream()
        .filter(index -> !index.isSystem() && altered.ids().containsAll(index.storedFieldIds(old)))
        .filter(index -> !Collections.disjoint(changed, index.storedFieldIds(old)))
        .map(IndexMetadata::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private void suspendIndexes(Draft draft) {
    Set<String> names = outdatedIndexes(draft.base());
    Map<String, String> waiting =
        WaitingIndex.afterWidening(draft.log(), draft.base(), altered, names);
    ManifestBuilder manifest = draft.manifest();
    manifest.config(MapChanges.of(waiting).applyTo(manifest.config()));
    manifest.indexes().removeIf(index -> names.contains(index.name()));
  }

  private void moveLayout(Draft draft, Schema schema) {
    Map<String, String> config = new HashMap<>(draft.manifest().config());
    PartitionSpec spec = PartitionSpec.of(draft.base());
    if (spec.whole() && spec.readsAny(newIds.keySet())) {
      if (!config.containsKey(PartitionSpec.KEY)) {
        throw new UnsupportedFeatureException(
            "Cannot widen a column of the sharding (%s), which another engine keeps by field id."
                .formatted(spec));
      }
      config.put(PartitionSpec.KEY, spec.following(altered).carriedTo(schema).stored());
    }
    ClusterKey clustering = ClusterKey.of(draft.base()).following(altered).carriedTo(schema);
    config.replace(ClusterKey.KEY, clustering.stored());
    draft.manifest().config(config);
  }
}
