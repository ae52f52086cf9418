package dev.javelin.format.internal.arrow;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.SchemaDifference;
import dev.javelin.format.internal.write.TableWrite;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Arrow rows to be written. Whatever it reads stays the caller's to close. */
public abstract sealed class ArrowInput permits StreamInput, InHandInput {
  private final org.apache.arrow.vector.types.pojo.Schema declared;
  private final Schema schema;
  final @Nullable DictionaryProvider provider;

  ArrowInput(
      org.apache.arrow.vector.types.pojo.Schema declared, @Nullable DictionaryProvider provider) {
    this.declared = declared;
    this.provider = provider;
    schema = ArrowSchemas.fromArrow(declared, provider);
  }

  /** The batches that a reader has yet to load. */
  public static ArrowInput of(ArrowReader reader) {
    return new StreamInput(reader);
  }

  /** Batches that do not change during the write. Their schemas are checked at once. */
  public static ArrowInput of(
      List<VectorSchemaRoot> batches, @Nullable DictionaryProvider dictionaries) {
    if (batches.isEmpty()) {
      throw new InvalidInputException(
          "There is no batch to take a schema from. For a table with no rows, use empty(schema).");
    }
    VectorSchemaRoot first =
        batches.stream()
            .filter(batch -> batch.getRowCount() > 0)
            .findFirst()
            .orElse(batches.get(0));
    return new InHandInput(first.getSchema(), batches, dictionaries);
  }

  /** No rows. */
  public static ArrowInput empty(org.apache.arrow.vector.types.pojo.Schema schema) {
    return new InHandInput(schema, List.of(), null);
  }

  /** The schema of every batch that has rows. */
  public final Schema schema() {
    return schema;
  }

  /** Writes all rows as uncommitted fragments, in order; if it fails, it leaves no file. */
  public abstract List<Fragment> writeFragments(TableWrite write);

  final void checkSchema(VectorSchemaRoot batch, long index) {
    if (declared.equals(batch.getSchema())) {
      return;
    }
    Optional<String> difference =
        SchemaDifference.first(schema, ArrowSchemas.fromArrow(batch.getSchema(), provider));
    if (difference.isPresent()) {
      throw new InvalidInputException(
          "Batch %d has another schema than the batches before it: %s. Nothing was committed."
              .formatted(index, difference.get()));
    }
  }
}
