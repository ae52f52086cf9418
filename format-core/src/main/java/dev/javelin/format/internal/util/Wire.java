package dev.javelin.format.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/**
 * The bytes in which tasks and their results travel between processes of one job, since Spark's
 * Kryo cannot serialize records. They are never stored, so they have no version and are trusted.
 */
public final class Wire {
  private Wire() {}

  public static final class Writer {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    public Writer putInt(int value) {
      out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
      return this;
    }

    public Writer putLong(long value) {
      return putInt((int) (value >> Integer.SIZE)).putInt((int) value);
    }

    public Writer putFlag(boolean value) {
      out.write(value ? 1 : 0);
      return this;
    }

    public Writer putBytes(byte[] value) {
      putInt(value.length);
      out.writeBytes(value);
      return this;
    }

    public Writer putText(String value) {
      return putBytes(value.getBytes(UTF_8));
    }

    public Writer putBitmap(RoaringBitmap value) {
      ByteBuffer buffer = ByteBuffer.allocate(value.serializedSizeInBytes());
      value.serialize(buffer);
      return putBytes(buffer.array());
    }

    public <T> Writer putList(Collection<T> items, BiConsumer<Writer, T> putItem) {
      putInt(items.size());
      items.forEach(item -> putItem.accept(this, item));
      return this;
    }

    public byte[] toBytes() {
      return out.toByteArray();
    }
  }

  public static final class Reader {
    private final ByteBuffer in;

    public Reader(byte[] bytes) {
      in = ByteBuffer.wrap(bytes);
    }

    public int getInt() {
      return in.getInt();
    }

    public long getLong() {
      return in.getLong();
    }

    public boolean getFlag() {
      return in.get() != 0;
    }

    public byte[] getBytes() {
      byte[] value = new byte[in.getInt()];
      in.get(value);
      return value;
    }

    public String getText() {
      return new String(getBytes(), UTF_8);
    }

    public RoaringBitmap getBitmap() {
      RoaringBitmap value = new RoaringBitmap();
      try {
        value.deserialize(ByteBuffer.wrap(getBytes()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return value;
    }

    public <T> List<T> getList(Function<Reader, T> getItem) {
      List<T> items = new ArrayList<>();
      for (int left = in.getInt(); left > 0; left--) {
        items.add(getItem.apply(this));
      }
      return items;
    }
  }
}
