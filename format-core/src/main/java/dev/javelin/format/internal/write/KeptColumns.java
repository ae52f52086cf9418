package dev.javelin.format.internal.write;

import static dev.javelin.format.internal.write.TableWrite.MERGE_SCHEMA;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Schema;

/**
 * An overwrite that replaces only the rows, as Delta's does: its data pairs with the table's
 * columns as an append's would.
 */
public final class KeptColumns {
  public static final String OVERWRITE_SCHEMA = "overwriteSchema";

  private KeptColumns() {}

  /** Takes the write's own options. The table property {@code mergeSchema} is about appends. */
  public static boolean areAskedFor(Options given) {
    return !given.flag(OVERWRITE_SCHEMA).orElse(!given.flag(MERGE_SCHEMA).orElse(false));
  }

  /** Whether an overwrite is to keep nothing at all of the table's schema. */
  public static boolean areDeclined(Options given) {
    return given.flag(OVERWRITE_SCHEMA).orElse(false);
  }

  /** The table's schema, with the fields that the data brings if it may bring any. */
  public static Schema of(Manifest table, Schema incoming, Options given) {
    boolean merge = merges(table, given);
    return SchemaMatcher.forAppend(table.schema(), incoming, merge, table.fileVersion());
  }

  /** Whether the write or its table has {@code mergeSchema}. */
  public static boolean merges(Manifest table, Options given) {
    return given.withDefaults(table.config()).flag(MERGE_SCHEMA).orElse(false);
  }
}
