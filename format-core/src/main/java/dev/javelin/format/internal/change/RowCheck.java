package dev.javelin.format.internal.change;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.schema.Schema;
import java.io.Serializable;
import java.util.function.Consumer;

/** Rules that an engine tests on stored rows. */
public interface RowCheck extends Serializable {
  /** The top-level columns that they read. */
  Schema columns();

  /** Takes batches of those, and throws at a row that breaks a rule. For one thread. */
  Consumer<Batch> newTest();
}
