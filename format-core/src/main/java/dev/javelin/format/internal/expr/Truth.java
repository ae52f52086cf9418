package dev.javelin.format.internal.expr;

/** SQL's three truth values, ordered so that AND is the least and OR the greatest. */
public enum Truth {
  FALSE,
  UNKNOWN,
  TRUE;

  Truth not() {
    return this == UNKNOWN ? UNKNOWN : this == TRUE ? FALSE : TRUE;
  }

  Truth and(Truth other) {
    return compareTo(other) <= 0 ? this : other;
  }

  Truth or(Truth other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
