package dev.javelin.format.internal.encoding;

/**
 * The binary form in which Lance stores a JSON value. All words are big-endian.
 *
 * <p>A container is a 32-bit header (3 bits of kind, 29 of count), a 32-bit entry for each element
 * (4 bits of type, 28 of payload length), then the payloads in the same order. An object has the
 * entries of its keys, sorted as UTF-8, before those of its values. A document that is neither
 * array nor object is a container of kind {@link #SCALAR} with one entry and a count of zero.
 *
 * <p>A number's payload is a byte that gives its form, then 1, 2, 4 or 8 bytes for an integer, 8
 * for a float, or for a decimal an unscaled integer of 8, 16 or 32 bytes, an optional byte of
 * precision and a byte of scale.
 */
final class Jsonb {
  static final int KIND_MASK = 0xE0000000;
  static final int SCALAR = 0x20000000;
  static final int OBJECT = 0x40000000;
  static final int ARRAY = 0x80000000;

  static final int LENGTH_MASK = 0x0FFFFFFF;
  static final int NULL = 0;
  static final int STRING = 0x10000000;
  static final int NUMBER = 0x20000000;
  static final int FALSE = 0x30000000;
  static final int TRUE = 0x40000000;
  static final int CONTAINER = 0x50000000;
  static final int EXTENSION = 0x60000000;

  static final int ZERO = 0;
  static final int NAN = 0x10;
  static final int INFINITY = 0x20;
  static final int NEGATIVE_INFINITY = 0x30;
  static final int SIGNED = 0x40;
  static final int UNSIGNED = 0x50;
  static final int FLOAT = 0x60;
  static final int DECIMAL = 0x70;

  private Jsonb() {}
}
