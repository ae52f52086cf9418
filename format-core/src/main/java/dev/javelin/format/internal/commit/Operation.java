package dev.javelin.format.internal.commit;

import java.util.Optional;

/** What a commit does. A {@link Committer} applies it to the latest version, once per attempt. */
public sealed interface Operation
    permits Append,
        Create,
        Overwrite,
        ChangeRows,
        Project,
        Widen,
        UpdateConfig,
        CreateIndex,
        ReserveFragments,
        Rewrite,
        DataReplacement,
        Restore,
        FastForward,
        Upgrade {

  /** Why a commit made since the read version invalidates this one, as in "changed the schema". */
  Optional<String> conflictWith(Rival rival);

  /** Changes the draft, and describes the change in the draft's transaction. */
  void applyTo(Draft draft);

  /** What messages call it. */
  default String name() {
    return getClass().getSimpleName();
  }
}
