package dev.javelin.format.internal.commit;

import dev.javelin.format.internal.manifest.Fragment;
import java.util.List;
import java.util.Optional;

/** Starts a table, and fails if there is one. */
public record Create(TableShape shape, List<Fragment> fragments) implements Operation {
  public Create {
    fragments = List.copyOf(fragments);
  }

  /** Losing to another creator is reported as the table's existing, when this is applied. */
  @Override
  public Optional<String> conflictWith(Rival rival) {
    return Optional.empty();
  }

  @Override
  public void applyTo(Draft draft) {
    draft.requireNoTable();
    new Overwrite(shape, fragments).applyTo(draft);
  }
}
