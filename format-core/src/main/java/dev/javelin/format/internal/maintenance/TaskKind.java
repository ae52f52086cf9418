package dev.javelin.format.internal.maintenance;

import dev.javelin.format.internal.util.Wire;

/** Every class of {@link Task}. */
public enum TaskKind {
  INSPECT,
  MATCH,
  REWRITE,
  FOLD,
  SORT_RUNS,
  MERGE_RUNS,
  LIST,
  REACH,
  DELETE,
  INDEX_SORT,
  INDEX_MERGE,
  VERIFY_FRAGMENTS,
  VERIFY_INDEX;

  Task read(Wire.Reader in) {
    return switch (this) {
      case INSPECT -> InspectTask.read(in);
      case MATCH -> MatchTask.read(in);
      case REWRITE -> RewriteTask.read(in);
      case FOLD -> FoldTask.read(in);
      case SORT_RUNS -> SortRunsTask.read(in);
      case MERGE_RUNS -> MergeRunsTask.read(in);
      case LIST -> ListTask.read(in);
      case REACH -> ReachTask.read(in);
      case DELETE -> DeleteTask.read(in);
      case INDEX_SORT -> IndexSortTask.read(in);
      case INDEX_MERGE -> IndexMergeTask.read(in);
      case VERIFY_FRAGMENTS -> VerifyFragmentsTask.read(in);
      case VERIFY_INDEX -> VerifyIndexTask.read(in);
    };
  }
}
