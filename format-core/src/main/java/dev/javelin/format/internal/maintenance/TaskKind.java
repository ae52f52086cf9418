package dev.javelin.format.internal.maintenance;

import dev.javelin.format.internal.util.Wire;

/** Every class of {@link Task}. */
public enum TaskKind {
  INDEX_SORT,
  INDEX_MERGE;

  Task read(Wire.Reader in) {
    return switch (this) {
      case INDEX_SORT -> IndexSortTask.read(in);
      case INDEX_MERGE -> IndexMergeTask.read(in);
    };
  }
}
