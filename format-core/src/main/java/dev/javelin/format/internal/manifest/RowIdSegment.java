package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.proto.RowIdProto.PackedValues;
import dev.javelin.format.internal.proto.RowIdProto.Segment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a row id sequence. It is stored as a range, as a range less a sorted list of holes,
 * as a range with a bitmap of the ids present, or as an array that may or may not be sorted. Its
 * memory is proportional to its stored bytes, never to the length that it claims.
 */
sealed interface RowIdSegment {
  int length();

  /** No id in this segment is smaller. */
  long lowerBound();

  /** Every id in this segment is smaller. */
  long upperBound();

  void decode(int from, int count, long[] out, int outOffset);

  /** The position of an id that lies within the bounds, or -1. */
  int indexOf(long id);

  static RowIdSegment parse(Segment segment) {
    return switch (segment.getKindCase()) {
      case RANGE ->
          Range.of(segment.getRange().getStart(), segment.getRange().getEnd(), new long[0]);
      case RANGE_WITH_HOLES -> {
        Segment.RangeWithHoles range = segment.getRangeWithHoles();
        yield Range.of(range.getStart(), range.getEnd(), PackedIds.of(range.getHoles()).toArray());
      }
      case RANGE_WITH_BITMAP -> new Bitmap(segment.getRangeWithBitmap());
      case SORTED -> new Values(PackedIds.of(segment.getSorted()));
      case UNSORTED -> new Values(PackedIds.of(segment.getUnsorted()));
      case KIND_NOT_SET -> throw corrupt("a segment is of no known kind");
    };
  }

  /** Stores {@code ids[from..to)}, which is not empty, in the smallest form. */
  static Segment encode(long[] ids, int from, int to) {
    Segment.Builder segment = Segment.newBuilder();
    for (int i = from + 1; i < to; i++) {
      if (ids[i] <= ids[i - 1]) {
        return segment.setUnsorted(pack(ids, from, to)).build();
      }
    }
    long start = ids[from];
    long end = ids[to - 1] + 1;
    int count = to - from;
    long holeCount = end - start - count;
    if (holeCount == 0) {
      return range(start, end);
    }
    int width = widthOf(end - start - 1);
    long bitmapBytes = (end - start + 7) / 8;
    if (bitmapBytes < Math.min(holeCount, count) * width) {
      byte[] bitmap = new byte[(int) bitmapBytes];
      for (int i = from; i < to; i++) {
        long bit = ids[i] - start;
        bitmap[(int) (bit >>> 3)] |= (byte) (1 << (bit & 7));
      }
      segment
          .getRangeWithBitmapBuilder()
          .setStart(start)
          .setEnd(end)
          .setBitmap(ByteString.copyFrom(bitmap));
    } else if (holeCount < count) {
      long[] holes = new long[(int) holeCount];
      int found = 0;
      for (int i = from + 1; i < to; i++) {
        for (long hole = ids[i - 1] + 1; hole < ids[i]; hole++) {
          holes[found++] = hole;
        }
      }
      segment
          .getRangeWithHolesBuilder()
          .setStart(start)
          .setEnd(end)
          .setHoles(pack(holes, 0, found));
    } else {
      segment.setSorted(pack(ids, from, to));
    }
    return segment.build();
  }

  static Segment range(long start, long end) {
    return Segment.newBuilder()
        .setRange(Segment.Range.newBuilder().setStart(start).setEnd(end))
        .build();
  }

  static CorruptDataException corrupt(String problem) {
    return new CorruptDataException(
        "A row id or row version sequence is damaged: " + problem + ".");
  }

  private static int widthOf(long distance) {
    if (distance <= 0xFFFF) {
      return Short.BYTES;
    }
    return distance <= 0xFFFF_FFFFL ? Integer.BYTES : Long.BYTES;
  }

  private static PackedValues pack(long[] values, int from, int to) {
    var bounds = Arrays.stream(values, from, to).summaryStatistics();
    int width = widthOf(bounds.getMax() - bounds.getMin());
    long base = width == Long.BYTES ? 0 : bounds.getMin();
    ByteBuffer bytes = ByteBuffer.allocate((to - from) * width).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = from; i < to; i++) {
      switch (width) {
        case Short.BYTES -> bytes.putShort((short) (values[i] - base));
        case Integer.BYTES -> bytes.putInt((int) (values[i] - base));
        default -> bytes.putLong(values[i]);
      }
    }
    var distances =
        PackedValues.Distances.newBuilder()
            .setBase(base)
            .setDistances(ByteString.copyFrom(bytes.flip()));
    PackedValues.Builder packed = PackedValues.newBuilder();
    return switch (width) {
      case Short.BYTES -> packed.setBits16(distances).build();
      case Integer.BYTES -> packed.setBits32(distances).build();
      default -> packed.setBits64(distances).build();
    };
  }

  /** A range, perhaps with holes. */
  final class Range implements RowIdSegment {
    private final long start;
    private final long end;
    private final long[] holes;

    private Range(long start, long end, long[] holes) {
      this.start = start;
      this.end = end;
      this.holes = holes;
    }

    static Range of(long start, long end, long[] holes) {
      if (start < 0 || end < start || end - start - holes.length > Integer.MAX_VALUE) {
        throw corrupt("a range runs from " + start + " to " + end);
      }
      long previous = start - 1;
      for (long hole : holes) {
        if (hole <= previous || hole >= end) {
          throw corrupt("the holes of a range are out of order or outside it");
        }
        previous = hole;
      }
      return new Range(start, end, holes);
    }

    @Override
    public int length() {
      return (int) (end - start - holes.length);
    }

    @Override
    public long lowerBound() {
      return start;
    }

    @Override
    public long upperBound() {
      return end;
    }

    @Override
    public void decode(int from, int count, long[] out, int outOffset) {
      int skipped = holesBefore(from);
      int done = 0;
      while (done < count) {
        long id = start + from + done + skipped;
        long untilHole = skipped < holes.length ? holes[skipped] - id : count;
        int run = (int) Math.min(untilHole, count - done);
        for (int i = 0; i < run; i++) {
          out[outOffset + done + i] = id + i;
        }
        done += run;
        skipped++;
      }
    }

    private int holesBefore(int position) {
      int low = 0;
      int high = holes.length;
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (holes[middle] - start - middle <= position) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }

    @Override
    public int indexOf(long id) {
      int hole = Arrays.binarySearch(holes, id);
      return hole >= 0 ? -1 : (int) (id - start - ~hole);
    }
  }

  /** A range with one bit for each id, and the count of set bits before each word. */
  final class Bitmap implements RowIdSegment {
    private final long start;
    private final long[] words;
    private final int[] ranks;

    Bitmap(Segment.RangeWithBitmap range) {
      start = range.getStart();
      long span = range.getEnd() - start;
      if (start < 0
          || range.getEnd() < start
          || span > Math.min(range.getBitmap().size() * 8L, Integer.MAX_VALUE)) {
        throw corrupt("a bitmap is shorter than its range");
      }
      words = BitSet.valueOf(range.getBitmap().toByteArray()).get(0, (int) span).toLongArray();
      ranks = new int[words.length + 1];
      for (int i = 0; i < words.length; i++) {
        ranks[i + 1] = ranks[i] + Long.bitCount(words[i]);
      }
    }

    @Override
    public int length() {
      return ranks[words.length];
    }

    @Override
    public long lowerBound() {
      return start;
    }

    @Override
    public long upperBound() {
      return start + (long) Long.SIZE * words.length;
    }

    @Override
    public void decode(int from, int count, long[] out, int outOffset) {
      int found = Arrays.binarySearch(ranks, from);
      int word = found >= 0 ? found : ~found - 1;
      for (int done = ranks[word] - from; done < count; word++) {
        for (long bits = words[word]; bits != 0 && done < count; bits &= bits - 1, done++) {
          if (done >= 0) {
            out[outOffset + done] =
                start + (long) word * Long.SIZE + Long.numberOfTrailingZeros(bits);
          }
        }
      }
    }

    @Override
    public int indexOf(long id) {
      int word = (int) ((id - start) / Long.SIZE);
      long bit = 1L << (id - start);
      return (words[word] & bit) == 0 ? -1 : ranks[word] + Long.bitCount(words[word] & (bit - 1));
    }
  }

  /** Ids in any order. The first lookups go through them all, and later ones use a sorted copy. */
  final class Values implements RowIdSegment {
    /** Together these cost less than the sort. */
    private static final int UNSORTED_LOOKUPS = 128;

    private int lookups;
    private final PackedIds ids;
    private long @Nullable [] sorted;
    private int[] positions = new int[0];

    Values(PackedIds ids) {
      this.ids = ids;
    }

    @Override
    public int length() {
      return ids.length;
    }

    @Override
    public long lowerBound() {
      return ids.min;
    }

    @Override
    public long upperBound() {
      return ids.max + 1;
    }

    @Override
    public void decode(int from, int count, long[] out, int outOffset) {
      ids.copy(from, count, out, outOffset);
    }

    @Override
    public synchronized int indexOf(long id) {
      if (sorted == null && ++lookups <= UNSORTED_LOOKUPS) {
        return ids.find(id);
      }
      if (sorted == null) {
        sorted = ids.toArray();
        Arrays.sort(sorted);
        positions = new int[ids.length];
        for (int i = 0; i < ids.length; i++) {
          positions[Arrays.binarySearch(sorted, ids.get(i))] = i;
        }
      }
      int found = Arrays.binarySearch(sorted, id);
      return found < 0 ? -1 : positions[found];
    }
  }
}
