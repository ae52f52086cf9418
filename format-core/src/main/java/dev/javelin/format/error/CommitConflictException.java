package dev.javelin.format.error;

import org.jspecify.annotations.Nullable;

/** Another commit invalidated this one. Nothing was committed. */
public final class CommitConflictException extends LanceException {
  private static final long serialVersionUID = 1L;

  public CommitConflictException(String message) {
    super(message);
  }

  public CommitConflictException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
