package dev.javelin.format.internal.maintenance;

import dev.javelin.format.internal.util.Wire;

/** Every class of {@link Task}. */
public enum TaskKind {
  ;

  @SuppressWarnings("DoNotCallSuggester") // There are no kinds yet.
  Task read(Wire.Reader in) {
    throw new IllegalStateException(name());
  }
}
