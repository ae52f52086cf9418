package dev.javelin.format.internal.schema;

import java.math.BigInteger;

/** The changes of type that keep every value. */
public final class WiderTypes {
  private WiderTypes() {}

  /** Whether {@code to} is another type that holds every value of {@code from} exactly. */
  public static boolean allows(LogicalType from, LogicalType to) {
    if (from.equals(to) || from.kind() == Kind.NULL) {
      return !from.equals(to);
    }
    if (from.dictionaryKey() != null || to.dictionaryKey() != null) {
      return false;
    }
    Kind wide = to.kind();
    boolean moreBytes = to.byteWidth() > from.byteWidth();
    if (from.kind().isInteger()) {
      return wide.isSignedInteger()
          ? moreBytes
          : (wide.isUnsignedInteger() && from.kind().isUnsignedInteger() && moreBytes)
              || (wide == Kind.FLOAT64 && moreBytes)
              || (wide.isDecimal() && to.scale() >= 0 && wholeDigits(to) >= digits(from));
    }
    if (from.kind().isDecimal()) {
      return wide.isDecimal()
          && to.byteWidth() >= from.byteWidth()
          && to.scale() >= from.scale()
          && wholeDigits(to) >= wholeDigits(from);
    }
    return (from.kind() == Kind.FLOAT16 || from.kind() == Kind.FLOAT32)
        && wide.isFloat()
        && moreBytes;
  }

  /** Whether values of one type can be given as the other, which is the same or wider. */
  public static boolean reads(LogicalType stored, LogicalType wanted) {
    return stored.equals(wanted) || allows(stored, wanted);
  }

  private static int wholeDigits(LogicalType decimal) {
    return decimal.precision() - decimal.scale();
  }

  private static int digits(LogicalType integer) {
    int bits = Byte.SIZE * integer.byteWidth() - (integer.kind().isSignedInteger() ? 1 : 0);
    return BigInteger.ONE.shiftLeft(bits).toString().length();
  }
}
