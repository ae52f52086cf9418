package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.column.Column;

/** Decodes values that were encoded one by one, as in a full-zip page. */
public interface ItemDecoder {
  /** Appends the value stored in {@code length} bytes. */
  void appendItem(byte[] in, int offset, int length, Column out);

  /** Appends values of {@code length} bytes each, stored end to end. */
  default void appendItems(byte[] in, int offset, int length, int count, Column out) {
    for (int i = 0; i < count; i++) {
      appendItem(in, offset + i * length, length, out);
    }
  }

  /** A close bound on what one value decodes to. */
  long itemBytes(byte[] in, int offset, int length);

  /** The most that {@code count} values stored in {@code storedBytes} can decode to. */
  long maxBytes(long storedBytes, long count);
}
