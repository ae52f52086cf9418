package dev.javelin.format.internal.index;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.manifest.Bitmaps;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.util.LittleEndian;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.PrimitiveIterator;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * A set of row addresses or stable row ids, as one bitmap for each value of their high 32 bits.
 *
 * <p>A bitmap index stores it as a u32 count of groups and then, for each in ascending order, the
 * u32 high bits, a u32 length, and that many bytes of portable Roaring. All are little-endian. A
 * length of 0 would mean a whole fragment, which no index build writes.
 */
public final class RowSet implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int GROUP_HEADER_BYTES = 2 * Integer.BYTES;
  private static final int NEW_GROUP_BYTES = 200;

  private final TreeMap<Integer, RoaringBitmap> groups =
      new TreeMap<>((Comparator<Integer> & Serializable) Integer::compareUnsigned);

  /** The group that was asked for last, since ids mostly come in order. */
  private transient @Nullable RoaringBitmap recent;

  private transient int recentHigh;

  public void add(long id) {
    group(RowAddress.fragmentId(id)).add(RowAddress.row(id));
  }

  /** Like {@link #add}, and returns about how many bytes of memory that took. */
  int addCounting(long id) {
    int before = groups.size();
    add(id);
    return groups.size() > before ? NEW_GROUP_BYTES : Character.BYTES;
  }

  public void addAll(RowSet other) {
    other.groups.forEach((high, rows) -> group(high).or(rows));
  }

  void removeAll(RowSet other) {
    groups.forEach((high, rows) -> rows.andNot(other.rowsOf(high)));
  }

  void retainAll(RowSet other) {
    groups.forEach((high, rows) -> rows.and(other.rowsOf(high)));
  }

  /** What its members become, but for those that are {@link RowMoves#GONE}. */
  RowSet map(LongUnaryOperator change) {
    RowSet changed = new RowSet();
    for (PrimitiveIterator.OfLong each = iterator(); each.hasNext(); ) {
      long id = change.applyAsLong(each.nextLong());
      if (id != RowMoves.GONE) {
        changed.add(id);
      }
    }
    return changed;
  }

  public boolean contains(long id) {
    RoaringBitmap group = groups.get(RowAddress.fragmentId(id));
    return group != null && group.contains(RowAddress.row(id));
  }

  long size() {
    return groups.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  /** Of a set of addresses, one fragment's rows. Nobody changes the bitmap. */
  public RoaringBitmap rowsOf(int fragmentId) {
    return groups.getOrDefault(fragmentId, new RoaringBitmap());
  }

  /** Shrinks it for a journey to another process. */
  public void runOptimize() {
    groups.values().forEach(RoaringBitmap::runOptimize);
  }

  /** The live bitmap of the members with these high bits: of addresses, one fragment's rows. */
  public RoaringBitmap group(int high) {
    if (recent == null || high != recentHigh) {
      recent = groups.computeIfAbsent(high, unused -> new RoaringBitmap());
      recentHigh = high;
    }
    return recent;
  }

  PrimitiveIterator.OfLong iterator() {
    Iterator<Map.Entry<Integer, RoaringBitmap>> rest = groups.entrySet().iterator();
    return new PrimitiveIterator.OfLong() {
      private long high;
      private IntIterator lows = new RoaringBitmap().getIntIterator();

      @Override
      public boolean hasNext() {
        while (!lows.hasNext() && rest.hasNext()) {
          Map.Entry<Integer, RoaringBitmap> group = rest.next();
          high = (long) group.getKey() << Integer.SIZE;
          lows = group.getValue().getIntIterator();
        }
        return lows.hasNext();
      }

      @Override
      public long nextLong() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return high | Integer.toUnsignedLong(lows.next());
      }
    };
  }

  static RowSet ofStored(BinaryColumn stored, int row) {
    RowSet ids = new RowSet();
    ids.addStored(stored, row);
    return ids;
  }

  /** Adds the members of a stored set. */
  void addStored(BinaryColumn stored, int row) {
    ByteBuffer in = LittleEndian.wrap(stored.bytes(), stored.start(row), stored.length(row));
    if (stored.isNull(row) || in.remaining() < Integer.BYTES) {
      throw damaged();
    }
    for (long left = Integer.toUnsignedLong(in.getInt()); left > 0; left--) {
      if (in.remaining() < GROUP_HEADER_BYTES) {
        throw damaged();
      }
      int high = in.getInt();
      int length = in.getInt();
      if (length <= 0 || length > in.remaining()) {
        throw damaged();
      }
      group(high).or(Bitmaps.parse(in.slice(in.position(), length), "a row set of an index"));
      in.position(in.position() + length);
    }
    if (in.hasRemaining()) {
      throw damaged();
    }
  }

  /** Appends the stored form as one value. */
  void store(BinaryColumn out) {
    List<byte[]> bitmaps = groups.values().stream().map(Bitmaps::toBytes).toList();
    int length =
        Integer.BYTES + bitmaps.stream().mapToInt(each -> GROUP_HEADER_BYTES + each.length).sum();
    int start = out.extend(length);
    ByteBuffer bytes = LittleEndian.wrap(out.bytes(), start, length).putInt(groups.size());
    Iterator<Integer> highs = groups.keySet().iterator();
    bitmaps.forEach(bitmap -> bytes.putInt(highs.next()).putInt(bitmap.length).put(bitmap));
  }

  /** Parses portable 64-bit Roaring: a u64 count of groups, then each one's u32 and bitmap. */
  static RowSet ofPortable(BinaryColumn stored, int row) {
    ByteBuffer in = LittleEndian.wrap(stored.bytes(), stored.start(row), stored.length(row));
    if (in.remaining() < Long.BYTES) {
      throw damaged();
    }
    RowSet ids = new RowSet();
    for (long left = in.getLong(); left != 0; left--) {
      if (in.remaining() < Integer.BYTES
          || ids.groups.put(in.getInt(), Bitmaps.parseNext(in, "a row set of an index")) != null) {
        throw damaged();
      }
    }
    if (in.hasRemaining()) {
      throw damaged();
    }
    return ids;
  }

  /** Appends what {@link #ofPortable} parses, as one value. */
  void storePortable(BinaryColumn out) {
    List<byte[]> bitmaps = groups.values().stream().map(Bitmaps::toBytes).toList();
    int length = Long.BYTES + bitmaps.stream().mapToInt(each -> Integer.BYTES + each.length).sum();
    int start = out.extend(length);
    ByteBuffer bytes = LittleEndian.wrap(out.bytes(), start, length).putLong(groups.size());
    Iterator<Integer> highs = groups.keySet().iterator();
    bitmaps.forEach(bitmap -> bytes.putInt(highs.next()).put(bitmap));
  }

  private static CorruptDataException damaged() {
    return new CorruptDataException("A row set of an index is damaged.");
  }
}
