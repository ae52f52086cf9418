package dev.javelin.format.internal.index;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.manifest.Bitmaps;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.proto.TableProto;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** Where compactions put rows: from an old address, through any number of them, to the newest. */
public final class RowMoves implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The address of a row that was deleted, and so has moved nowhere. */
  public static final long GONE = -1;

  /**
   * An old fragment. Its rows below {@code rows} that are not {@code dropped} went, in order, to
   * the places from {@code firstPlace} on.
   */
  private record Source(int rows, RoaringBitmap dropped, long firstPlace) implements Serializable {}

  private final Map<Integer, Source> sources = new HashMap<>();

  /** Numbers the rows of all new fragments, end to end: each one's first place and its id. */
  private final TreeMap<Long, Integer> targets = new TreeMap<>();

  private long places;

  /** The moves that a table's fragment reuse index records. */
  public static RowMoves of(FragmentReuse reuse) {
    RowMoves moves = new RowMoves();
    reuse.compactions().forEach(each -> each.getGroupsList().forEach(moves::addRecorded));
    return moves;
  }

  /** Adds a group whose live rows, in this order, fill the new fragments. */
  public void add(
      List<Fragment> old, Function<Fragment, RoaringBitmap> deletions, List<Fragment> added) {
    long place = places;
    for (Fragment fragment : old) {
      sources.put(
          fragment.id(), new Source(fragment.physicalRows(), deletions.apply(fragment), place));
      place += fragment.liveRows();
    }
    added.forEach(fragment -> addTarget(fragment.id(), fragment.physicalRows()));
    checkFilled(place);
  }

  /** The survivors are a u64 count, then each fragment's u32 id and portable Roaring bitmap. */
  private void addRecorded(TableProto.FragmentReuse.Group group) {
    for (TableProto.FragmentReuse.Digest old : group.getOldFragmentsList()) {
      sources.put((int) old.getId(), new Source(0, new RoaringBitmap(), places));
    }
    ByteBuffer in = group.getMovedAddresses().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    long place = places;
    for (long left = checked(in, Long.BYTES).getLong(); left != 0; left--) {
      int id = checked(in, Integer.BYTES).getInt();
      RoaringBitmap moved = Bitmaps.parseNext(in, "the fragment reuse index");
      int rows = moved.isEmpty() ? 0 : moved.last() + 1;
      if (rows < 0) {
        throw damaged();
      }
      sources.put(id, new Source(rows, RoaringBitmap.flip(moved, 0L, rows), place));
      place += moved.getLongCardinality();
    }
    group.getNewFragmentsList().forEach(to -> addTarget((int) to.getId(), to.getPhysicalRows()));
    checkFilled(place);
  }

  private void addTarget(int fragmentId, long rows) {
    if (rows < 0 || rows > Integer.MAX_VALUE) {
      throw damaged();
    }
    targets.put(places, fragmentId);
    places += rows;
  }

  private void checkFilled(long end) {
    if (end != places) {
      throw damaged();
    }
  }

  public boolean isEmpty() {
    return sources.isEmpty();
  }

  /** The newest address of a row, or {@link #GONE}. */
  public long follow(long address) {
    long current = address;
    for (int steps = 0; steps <= sources.size(); steps++) {
      Source source = sources.get(RowAddress.fragmentId(current));
      if (source == null) {
        return current;
      }
      int row = RowAddress.row(current);
      if (row < 0 || row >= source.rows() || source.dropped().contains(row)) {
        return GONE;
      }
      long place = source.firstPlace() + row - source.dropped().rankLong(row);
      Map.Entry<Long, Integer> target = Objects.requireNonNull(targets.floorEntry(place));
      current = RowAddress.of(target.getValue(), (int) (place - target.getKey()));
    }
    throw damaged(); // The moves form a circle.
  }

  private static ByteBuffer checked(ByteBuffer in, int bytes) {
    if (in.remaining() < bytes) {
      throw damaged();
    }
    return in;
  }

  private static CorruptDataException damaged() {
    return new CorruptDataException(
        "The old and new fragments of a compaction do not hold the same rows.");
  }
}
