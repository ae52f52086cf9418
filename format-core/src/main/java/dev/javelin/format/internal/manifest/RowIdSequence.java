package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.proto.RowIdProto.RowIds;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The stable ids of a fragment's rows in physical order, deleted rows included. Immutable. */
public final class RowIdSequence {
  /** Consecutive ids get a segment of their own from this many on. */
  private static final int MIN_RANGE = 256;

  private final RowIds proto;
  private final List<RowIdSegment> segments;

  /** The position at which each segment starts, then the length. Strictly ascending. */
  private final int[] starts;

  private RowIdSequence(RowIds proto) {
    this.proto = proto;
    segments =
        proto.getSegmentsList().stream()
            .map(RowIdSegment::parse)
            .filter(segment -> segment.length() > 0)
            .toList();
    starts = new int[segments.size() + 1];
    for (int i = 0; i < segments.size(); i++) {
      starts[i + 1] = starts[i] + segments.get(i).length();
      if (starts[i + 1] < 0) {
        throw RowIdSegment.corrupt("it is longer than any fragment");
      }
    }
  }

  /** {@code count} consecutive ids. */
  public static RowIdSequence range(long first, int count) {
    return new RowIdSequence(
        RowIds.newBuilder().addSegments(RowIdSegment.range(first, first + count)).build());
  }

  /** The first {@code count} of {@code ids}. */
  public static RowIdSequence of(long[] ids, int count) {
    RowIds.Builder proto = RowIds.newBuilder();
    int pending = 0;
    int runStart = 0;
    for (int i = 1; i <= count; i++) {
      if (i < count && ids[i] == ids[i - 1] + 1) {
        continue;
      }
      if (i - runStart >= MIN_RANGE) {
        if (pending < runStart) {
          proto.addSegments(RowIdSegment.encode(ids, pending, runStart));
        }
        proto.addSegments(RowIdSegment.encode(ids, runStart, i));
        pending = i;
      }
      runStart = i;
    }
    if (pending < count) {
      proto.addSegments(RowIdSegment.encode(ids, pending, count));
    }
    return new RowIdSequence(proto.build());
  }

  static RowIdSequence parse(ByteString bytes) {
    return new RowIdSequence(Messages.parse(RowIds.parser(), bytes, "a row id sequence"));
  }

  /** The number of ids. */
  public int length() {
    return starts[segments.size()];
  }

  /** Copies the ids of {@code count} rows, starting at row {@code from}. */
  public void decode(int from, int count, long[] out, int outOffset) {
    Objects.checkFromIndexSize(from, count, length());
    int found = Arrays.binarySearch(starts, from);
    int done = 0;
    for (int segment = found >= 0 ? found : ~found - 1; done < count; segment++) {
      int run = Math.min(count - done, starts[segment + 1] - from - done);
      segments.get(segment).decode(from + done - starts[segment], run, out, outOffset + done);
      done += run;
    }
  }

  /** All ids. */
  public long[] toArray() {
    long[] ids = new long[length()];
    decode(0, ids.length, ids, 0);
    return ids;
  }

  /** These ids followed by those of {@code next}. */
  public RowIdSequence concat(RowIdSequence next) {
    return new RowIdSequence(proto.toBuilder().mergeFrom(next.proto).build());
  }

  List<RowIdSegment> segments() {
    return segments;
  }

  ByteString toByteString() {
    return proto.toByteString();
  }
}
