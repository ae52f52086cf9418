package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Manifest;
import java.util.Optional;

/** Sets fragment ids aside, so that a compaction can remap indexes before it commits. */
public record ReserveFragments(int count) implements Operation {
  public ReserveFragments {
    if (count < 0) {
      throw new InvalidInputException("Cannot reserve " + count + " fragment ids.");
    }
  }

  /** The first of the consecutive ids, given the version that committing this returned. */
  public int firstId(Manifest committed) {
    return (int) (committed.maxFragmentId() - count + 1);
  }

  @Override
  public Optional<String> conflictWith(Rival rival) {
    return rival.replacedTable();
  }

  @Override
  public void applyTo(Draft draft) {
    draft.manifest().takeFragmentIds(count);
    draft.transaction().getReserveFragmentsBuilder().setCount(count);
  }
}
