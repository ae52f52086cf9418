package dev.javelin.format.internal.schema;

/** A type without its parameters. */
public enum Kind {
  NULL("null", 0),
  BOOL("bool", 1),
  INT8("int8", 1),
  INT16("int16", 2),
  INT32("int32", 4),
  INT64("int64", 8),
  UINT8("uint8", 1),
  UINT16("uint16", 2),
  UINT32("uint32", 4),
  UINT64("uint64", 8),
  FLOAT16("halffloat", 2),
  /** Only as the element of a fixed-size list. */
  BFLOAT16("lance.bfloat16", 2),
  FLOAT32("float", 4),
  FLOAT64("double", 8),
  DECIMAL128("decimal:128", 16),
  DECIMAL256("decimal:256", 32),
  DATE32("date32:day", 4),
  DATE64("date64:ms", 8),
  TIME32("time32", 4),
  TIME64("time64", 8),
  TIMESTAMP("timestamp", 8),
  DURATION("duration", 8),
  FIXED_BINARY("fixed_size_binary", 0),
  STRING("string", 0),
  LARGE_STRING("large_string", 0),
  BINARY("binary", 0),
  LARGE_BINARY("large_binary", 0),
  /** JSONB, stored like a large binary. */
  JSON("json", 0),
  LIST("list", 0),
  LARGE_LIST("large_list", 0),
  /** A list whose one child is a struct of key and value. */
  MAP("map", 0),
  FIXED_LIST("fixed_size_list", 0),
  STRUCT("struct", 0),
  /** A type newer than this code. Its field is kept, and refused when it is read or written. */
  UNKNOWN("", 0);

  final String storedName;
  final int byteWidth;

  Kind(String storedName, int byteWidth) {
    this.storedName = storedName;
    this.byteWidth = byteWidth;
  }

  public boolean isInteger() {
    return isSignedInteger() || isUnsignedInteger();
  }

  public boolean isSignedInteger() {
    return this == INT8 || this == INT16 || this == INT32 || this == INT64;
  }

  public boolean isUnsignedInteger() {
    return this == UINT8 || this == UINT16 || this == UINT32 || this == UINT64;
  }

  public boolean isFloat() {
    return this == FLOAT16 || this == BFLOAT16 || this == FLOAT32 || this == FLOAT64;
  }

  public boolean isDecimal() {
    return this == DECIMAL128 || this == DECIMAL256;
  }

  public boolean isString() {
    return this == STRING || this == LARGE_STRING;
  }

  /** Whether values are byte strings of any length. */
  public boolean isVariableWidth() {
    return isString() || this == BINARY || this == LARGE_BINARY || this == JSON;
  }

  /** Whether every value is the same number of bytes. Fixed-size lists do not count. */
  public boolean isFixedWidth() {
    return byteWidth > 0 || this == FIXED_BINARY;
  }

  /** Whether values are runs of any length of one child. */
  public boolean isList() {
    return this == LIST || this == LARGE_LIST || this == MAP;
  }

  /** Whether Arrow gives the type 64-bit offsets. */
  public boolean isLarge() {
    return this == LARGE_STRING || this == LARGE_BINARY || this == JSON || this == LARGE_LIST;
  }

  boolean hasUnit() {
    return this == TIME32 || this == TIME64 || this == TIMESTAMP || this == DURATION;
  }
}
