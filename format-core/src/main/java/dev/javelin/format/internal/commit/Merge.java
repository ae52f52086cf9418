package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/**
 * Adds columns along with their values.
 *
 * @param schema that of the read version, plus fields whose ids lie above its highest
 * @param files the new columns by fragment id; they are null in a fragment that has no entry
 */
public record Merge(Schema schema, Map<Integer, DataFile> files) implements Operation {
  public Merge {
    files = Map.copyOf(files);
  }

  @Override
  public Optional<String> conflictWith(Rival rival) {
    return rival
        .replacedFragments()
        .or(() -> rival.changedSchema())
        .or(
            () ->
                switch (rival.kind()) {
                  case CREATE_INDEX, RESERVE_FRAGMENTS, UPDATE_CONFIG, UPDATE_BASES ->
                      Optional.empty();
                  default -> Optional.of("changed the rows that the new columns were computed for");
                });
  }

  @Override
  public void applyTo(Draft draft) {
    Manifest base = draft.base();
    Schema widened = WrittenFields.widen(base, schema, draft.read());
    Set<Integer> oldIds = base.schema().ids();
    if (widened == null || files.values().stream().anyMatch(f -> f.holdsAny(oldIds::contains))) {
      throw new InvalidInputException("A merge must add columns, and write no others.");
    }
    files.values().forEach(TableShape.of(base)::checkFileVersion);
    files.forEach(
        (id, file) -> {
          Fragment fragment = base.fragment(id).withColumns(file, Set.of());
          RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, fragment.physicalRows());
          draft.manifest().put(draft.stampUpdated(fragment, all));
        });
    draft.manifest().schema(widened);
    describe(draft, widened);
  }

  /** Records the draft as a merge that added only nullable fields. */
  static void describe(Draft draft, Schema schema) {
    draft
        .transaction()
        .getMergeBuilder()
        .addAllFragments(Draft.protos(draft.manifest().fragments()))
        .addAllFields(SchemaCodec.fieldsToProto(schema))
        .putAllSchemaMetadata(SchemaCodec.metadataToProto(schema.metadata()))
        .setPreservesNullability(true);
  }
}
