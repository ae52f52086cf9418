package dev.javelin.format.internal.commit;

import dev.javelin.format.error.CommitUnknownException;
import java.util.function.Supplier;

/**
 * A commit succeeds, fails or is unknown, and only certain failure allows its work to be undone.
 */
public final class Undo {
  private Undo() {}

  /** Runs work that ends in a commit, and then {@code undo} if that is certain to have failed. */
  public static <T> T onFailure(Supplier<T> commit, Runnable undo) {
    try {
      return commit.get();
    } catch (CommitUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      undo.run();
      throw e;
    }
  }
}
