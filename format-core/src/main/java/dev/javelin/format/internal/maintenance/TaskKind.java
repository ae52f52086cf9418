package dev.javelin.format.internal.maintenance;

import dev.javelin.format.internal.util.Wire;

/** Every class of {@link Task}. */
public enum TaskKind {
  LIST,
  REACH,
  DELETE,
  INDEX_SORT,
  INDEX_MERGE;

  Task read(Wire.Reader in) {
    return switch (this) {
      case LIST -> ListTask.read(in);
      case REACH -> ReachTask.read(in);
      case DELETE -> DeleteTask.read(in);
      case INDEX_SORT -> IndexSortTask.read(in);
      case INDEX_MERGE -> IndexMergeTask.read(in);
    };
  }
}
