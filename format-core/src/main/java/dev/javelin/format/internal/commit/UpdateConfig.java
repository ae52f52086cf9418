package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.proto.TransactionProto;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * Changes the table's config or metadata, the schema's metadata, or that of fields.
 *
 * @param fieldMetadata by field id
 */
public record UpdateConfig(
    MapChanges config,
    MapChanges tableMetadata,
    MapChanges schemaMetadata,
    Map<Integer, MapChanges> fieldMetadata)
    implements Operation {
  public UpdateConfig {
    fieldMetadata = Map.copyOf(fieldMetadata);
  }

  /** Changes only the config. */
  public UpdateConfig(MapChanges config) {
    this(config, MapChanges.NONE, MapChanges.NONE, Map.of());
  }

  private boolean changesSchema() {
    return !schemaMetadata.isEmpty() || !fieldMetadata.isEmpty();
  }

  @Override
  public Optional<String> conflictWith(Rival rival) {
    TransactionProto.UpdateConfig theirs = rival.proto().getUpdateConfig();
    return rival
        .replacedTable()
        .or(() -> sameKey(config, theirs.getConfig(), rival, Manifest::config))
        .or(() -> sameKey(tableMetadata, theirs.getTableMetadata(), rival, Manifest::tableMetadata))
        .or(() -> changesSchema() ? rival.changedSchema() : Optional.empty());
  }

  private static Optional<String> sameKey(
      MapChanges ours,
      TransactionProto.UpdateConfig.Changes theirs,
      Rival rival,
      Function<Manifest, Map<String, String>> map) {
    return ours.keys().stream()
        .filter(
            key ->
                theirs.getReplace()
                    || theirs.getEntriesList().stream().anyMatch(e -> e.getKey().equals(key))
                    || !Objects.equals(
                        map.apply(rival.before()).get(key), map.apply(rival.after()).get(key)))
        .findFirst()
        .map(key -> "changed '" + key + "'");
  }

  @Override
  public void applyTo(Draft draft) {
    Manifest base = draft.base();
    TransactionProto.UpdateConfig.Builder record = draft.transaction().getUpdateConfigBuilder();
    if (!config.isEmpty()) {
      draft.manifest().config(config.applyTo(base.config()));
      record.setConfig(config.toProto());
    }
    if (!tableMetadata.isEmpty()) {
      draft.manifest().tableMetadata(tableMetadata.applyTo(base.tableMetadata()));
      record.setTableMetadata(tableMetadata.toProto());
    }
    if (!schemaMetadata.isEmpty()) {
      record.setSchemaMetadata(schemaMetadata.toProto());
    }
    Schema schema = base.schema();
    fieldMetadata.forEach(
        (id, changes) -> {
          if (schema.byId(id).isEmpty()) {
            throw new InvalidInputException("The table has no field with id " + id + ".");
          }
          record.putFieldMetadata(id, changes.toProto());
        });
    if (changesSchema()) {
      draft
          .manifest()
          .schema(new Schema(changed(schema.fields()), schemaMetadata.applyTo(schema.metadata())));
    }
  }

  private List<Field> changed(List<Field> fields) {
    return fields.stream()
        .map(
            field ->
                field
                    .withChildren(changed(field.children()))
                    .withMetadata(
                        fieldMetadata
                            .getOrDefault(field.id(), MapChanges.NONE)
                            .applyTo(field.metadata())))
        .toList();
  }
}
