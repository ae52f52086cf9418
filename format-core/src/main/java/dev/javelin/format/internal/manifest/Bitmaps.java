package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.CorruptDataException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * Roaring bitmaps in their portable serialization. Roaring trusts its input: it sizes allocations
 * by stored counts and answers wrongly from containers that are out of order. So the bytes are
 * walked and checked here before it sees them.
 */
public final class Bitmaps {
  private static final int COOKIE_WITHOUT_RUNS = 12346;
  private static final int COOKIE_WITH_RUNS = 12347;
  private static final int MIN_CONTAINERS_WITH_OFFSETS = 4;
  private static final int MAX_ARRAY_VALUES = 4096;
  private static final int CONTAINER_VALUES = 1 << 16;

  private Bitmaps() {}

  /** Serializes a bitmap without run containers, which older Lance releases cannot read. */
  public static byte[] toBytes(RoaringBitmap bitmap) {
    RoaringBitmap plain = bitmap.clone();
    plain.removeRunCompression();
    ByteBuffer bytes = ByteBuffer.allocate(plain.serializedSizeInBytes());
    plain.serialize(bytes);
    return bytes.array();
  }

  static ByteString toByteString(RoaringBitmap bitmap) {
    return ByteString.copyFrom(toBytes(bitmap));
  }

  /** Parses a bitmap that fills {@code bytes}; {@code what} names it in an error. */
  public static RoaringBitmap parse(ByteBuffer bytes, String what) {
    ByteBuffer rest = bytes.slice();
    RoaringBitmap bitmap = parseNext(rest, what);
    if (rest.hasRemaining()) {
      throw notRoaring(what);
    }
    return bitmap;
  }

  /** Parses the bitmap at a buffer's position, and moves past it. */
  public static RoaringBitmap parseNext(ByteBuffer bytes, String what) {
    ByteBuffer checked = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
    if (!isWellFormed(checked)) {
      throw notRoaring(what);
    }
    bytes.position(bytes.position() + checked.position());
    return new ImmutableRoaringBitmap(checked.flip().slice()).toRoaringBitmap();
  }

  private static CorruptDataException notRoaring(String what) {
    return new CorruptDataException("Cannot parse " + what + ": it is not a Roaring bitmap.");
  }

  private static boolean isWellFormed(ByteBuffer in) {
    if (in.remaining() < 2 * Integer.BYTES) {
      return false;
    }
    int cookie = in.getInt();
    boolean hasRuns = (cookie & 0xFFFF) == COOKIE_WITH_RUNS;
    int containers = hasRuns ? (cookie >>> 16) + 1 : in.getInt();
    if ((!hasRuns && cookie != COOKIE_WITHOUT_RUNS)
        || containers < 0
        || containers > CONTAINER_VALUES) {
      return false;
    }
    int runFlags = in.position();
    int headers = runFlags + (hasRuns ? (containers + 7) / 8 : 0);
    int offsets = headers + containers * Integer.BYTES;
    boolean hasOffsets = !hasRuns || containers >= MIN_CONTAINERS_WITH_OFFSETS;
    int body = offsets + (hasOffsets ? containers * Integer.BYTES : 0);
    if (body > in.limit()) {
      return false;
    }
    in.position(body);
    int previousKey = -1;
    for (int i = 0; i < containers; i++) {
      int key = in.getChar(headers + i * Integer.BYTES);
      int count = in.getChar(headers + i * Integer.BYTES + Character.BYTES) + 1;
      boolean runs = hasRuns && (in.get(runFlags + i / 8) >> (i % 8) & 1) != 0;
      if (key <= previousKey
          || (hasOffsets && in.getInt(offsets + i * Integer.BYTES) != in.position())
          || count != (runs ? countRuns(in) : countValues(in, count))) {
        return false;
      }
      previousKey = key;
    }
    return true;
  }

  /** Passes over a run container; returns how many values it holds, or -1 if it is malformed. */
  private static int countRuns(ByteBuffer in) {
    int runs = in.remaining() < Character.BYTES ? 0 : in.getChar();
    if (in.remaining() < runs * Integer.BYTES) {
      return -1;
    }
    int count = 0;
    int end = 0;
    for (int run = 0; run < runs; run++) {
      int start = in.getChar();
      int length = in.getChar() + 1;
      if (start < end || start + length > CONTAINER_VALUES) {
        return -1;
      }
      end = start + length;
      count += length;
    }
    return count;
  }

  /** Like {@link #countRuns}, for the array or bit set that is said to hold {@code claimed}. */
  private static int countValues(ByteBuffer in, int claimed) {
    if (in.remaining() < Math.min(claimed, MAX_ARRAY_VALUES) * Character.BYTES) {
      return -1;
    }
    int count = 0;
    if (claimed > MAX_ARRAY_VALUES) {
      for (int word = 0; word < CONTAINER_VALUES / Long.SIZE; word++) {
        count += Long.bitCount(in.getLong());
      }
      return count;
    }
    for (int previous = -1; count < claimed; count++) {
      int value = in.getChar();
      if (value <= previous) {
        return -1;
      }
      previous = value;
    }
    return count;
  }
}
