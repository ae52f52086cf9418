package dev.javelin.format.internal.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;

/** Prints the bytes that {@link Jsonb} describes as compact JSON text. */
final class JsonbPrinter {
  private final byte[] bytes;
  private final ByteBuffer words;
  private final JsonGenerator out;

  JsonbPrinter(byte[] bytes, JsonGenerator out) {
    this.bytes = bytes;
    this.words = ByteBuffer.wrap(bytes);
    this.out = out;
  }

  /** Prints the container in {@code [from, to)}. The generator limits the depth. */
  void print(int from, int to) throws IOException {
    check(to - from >= Integer.BYTES, "a container has no header");
    int header = words.getInt(from);
    int kind = header & Jsonb.KIND_MASK;
    int count = kind == Jsonb.SCALAR ? 1 : header & ~Jsonb.KIND_MASK;
    int entry = from + Integer.BYTES;
    long entryBytes = (long) count * (kind == Jsonb.OBJECT ? 2 : 1) * Integer.BYTES;
    check(entryBytes <= to - entry, "a container counts more entries than it holds");
    int payload = entry + (int) entryBytes;
    switch (kind) {
      case Jsonb.SCALAR -> {
        check((words.getInt(entry) & ~Jsonb.LENGTH_MASK) != Jsonb.CONTAINER, "a scalar nests");
        value(entry, payload, to);
      }
      case Jsonb.ARRAY -> {
        out.writeStartArray();
        for (int i = 0; i < count; i++) {
          payload = value(entry + i * Integer.BYTES, payload, to);
        }
        out.writeEndArray();
      }
      case Jsonb.OBJECT -> object(entry, count, payload, to);
      default -> throw corrupt("a container is of no known kind");
    }
  }

  private void object(int entries, int count, int keys, int to) throws IOException {
    int value = keys;
    for (int i = 0; i < count; i++) {
      value = payloadEnd(entries + i * Integer.BYTES, value, to);
    }
    out.writeStartObject();
    for (int i = 0, key = keys; i < count; i++) {
      int keyEnd = payloadEnd(entries + i * Integer.BYTES, key, to);
      // A plain string would have its surrogate pairs escaped.
      out.writeFieldName(new SerializedString(new String(bytes, key, keyEnd - key, UTF_8)));
      key = keyEnd;
      value = value(entries + (count + i) * Integer.BYTES, value, to);
    }
    out.writeEndObject();
  }

  private int payloadEnd(int entry, int payload, int to) {
    int length = words.getInt(entry) & Jsonb.LENGTH_MASK;
    check(length <= to - payload, "an entry runs past its container");
    return payload + length;
  }

  /** Prints one entry and returns where the next payload starts. */
  private int value(int entry, int payload, int to) throws IOException {
    int end = payloadEnd(entry, payload, to);
    switch (words.getInt(entry) & ~Jsonb.LENGTH_MASK) {
      case Jsonb.NULL -> out.writeNull();
      case Jsonb.TRUE -> out.writeBoolean(true);
      case Jsonb.FALSE -> out.writeBoolean(false);
      case Jsonb.STRING -> out.writeUTF8String(bytes, payload, end - payload);
      case Jsonb.NUMBER -> number(payload, end);
      case Jsonb.CONTAINER -> print(payload, end);
      case Jsonb.EXTENSION ->
          throw new UnsupportedFeatureException(
              "A JSON value holds a JSONB extension (binary, date, timestamp or interval), which"
                  + " has no JSON text. Leave the column out of the read.");
      default -> throw corrupt("an entry is of no known type");
    }
    return end;
  }

  private void number(int from, int to) throws IOException {
    check(from < to, "a number is empty");
    int start = from + 1;
    int width = to - start;
    switch (bytes[from]) {
      case Jsonb.ZERO -> out.writeNumber(0);
      case Jsonb.NAN, Jsonb.INFINITY, Jsonb.NEGATIVE_INFINITY -> out.writeNull();
      case Jsonb.SIGNED -> out.writeNumber(integer(start, width, -1L));
      case Jsonb.UNSIGNED -> out.writeNumber(Long.toUnsignedString(integer(start, width, 0xFF)));
      case Jsonb.FLOAT -> {
        check(width == Double.BYTES && Double.isFinite(words.getDouble(start)), "a float is bad");
        out.writeNumber(shortest(words.getDouble(start)));
      }
      case Jsonb.DECIMAL -> {
        check(width > Long.BYTES, "a decimal is cut short");
        BigInteger unscaled = new BigInteger(bytes, start, Integer.highestOneBit(width));
        out.writeNumber(new BigDecimal(unscaled, bytes[to - 1] & 0xFF).toPlainString());
      }
      default -> throw corrupt("a number is of no known form");
    }
  }

  private long integer(int from, int width, long firstByteMask) {
    check(width <= Long.BYTES && Integer.bitCount(width) == 1, "an integer has a bad width");
    long value = bytes[from] & firstByteMask;
    for (int i = 1; i < width; i++) {
      value = (value << 8) | (bytes[from + i] & 0xFF);
    }
    return value;
  }

  /** The shortest text that reads back as this float, with an exponent only at the extremes. */
  private static String shortest(double value) {
    String text = NumberOutput.toString(value, true);
    int mark = text.indexOf('E');
    if (mark < 0) {
      return text;
    }
    int exponent = Integer.parseInt(text.substring(mark + 1));
    if (exponent < -5 || exponent > 15) {
      return text.replace(".0E", "E").replace('E', 'e');
    }
    String plain = new BigDecimal(text).stripTrailingZeros().toPlainString();
    return plain.contains(".") ? plain : plain + ".0";
  }

  private static void check(boolean holds, String problem) {
    if (!holds) {
      throw corrupt(problem);
    }
  }

  static CorruptDataException corrupt(String problem) {
    return new CorruptDataException("A stored JSON value is damaged: " + problem + ".");
  }
}
