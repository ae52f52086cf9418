package dev.javelin.format.testing;

/** Reference Lance refused or failed, as opposed to Javelin. */
public final class ReferenceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ReferenceException(Exception cause) {
    super("Reference Lance failed: " + cause, cause);
  }
}
