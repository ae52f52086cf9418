package dev.javelin.format.internal.column;

import dev.javelin.format.internal.schema.Schema;

/** A stream of batches of one schema. */
public interface BatchSource extends AutoCloseable {
  Schema schema();

  /** Moves to the next batch, which has at least one row; false at the end. */
  boolean next();

  /** The current batch, valid until the next call of {@link #next}. */
  Batch batch();

  @Override
  void close();
}
