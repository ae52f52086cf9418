package dev.javelin.format.internal.feed;

import java.util.Locale;

/** What happened to a row of the change feed. */
public enum ChangeType {
  DELETE,
  UPDATE_PREIMAGE,
  UPDATE_POSTIMAGE,
  INSERT;

  /** Whether such rows are read from the version before the commit. */
  boolean isOld() {
    return this == DELETE || this == UPDATE_PREIMAGE;
  }

  /** The value of {@code _change_type}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
