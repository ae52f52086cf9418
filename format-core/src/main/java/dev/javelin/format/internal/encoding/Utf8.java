package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.util.LittleEndian;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;

/** Validates strings that lie end to end. */
public final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;

  /** ASCII is passed over in blocks of this many bytes. */
  private static final int BLOCK = 32;

  private Utf8() {}

  /** Whether each of the first {@code count} values is UTF-8 by itself. */
  public static boolean areValid(byte[] bytes, int[] offsets, int count) {
    int end = offsets[count];
    int start = skipAscii(bytes, offsets[0], end);
    if (start == end) {
      return true;
    }
    for (int i = 0; i < count && offsets[i] < end; i++) {
      if ((bytes[offsets[i]] & 0xC0) == 0x80) {
        return false; // It starts inside a character, which may be whole in the joined bytes.
      }
    }
    CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes, start, end - start);
    CharBuffer out = CharBuffer.allocate(Math.min(1 << 12, end - start + 1));
    CoderResult result;
    do {
      result = decoder.decode(in, out.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }

  private static int skipAscii(byte[] bytes, int from, int end) {
    int at = from;
    for (; at <= end - BLOCK; at += BLOCK) {
      long first = LittleEndian.getLong(bytes, at) | LittleEndian.getLong(bytes, at + 8);
      long second = LittleEndian.getLong(bytes, at + 16) | LittleEndian.getLong(bytes, at + 24);
      if (((first | second) & HIGH_BITS) != 0) {
        break;
      }
    }
    while (at < end && bytes[at] >= 0) {
      at++;
    }
    return at;
  }
}
