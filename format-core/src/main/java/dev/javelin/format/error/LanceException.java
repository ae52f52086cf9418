package dev.javelin.format.error;

import org.jspecify.annotations.Nullable;

/** The base of every failure that Javelin reports. Later releases may add subclasses. */
public class LanceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public LanceException(String message) {
    super(message);
  }

  public LanceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
