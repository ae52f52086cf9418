package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.proto.RowIdProto.RowVersions;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * A table version for each row of a fragment, in physical order. It is stored, and held, as runs of
 * rows that share a version. Immutable.
 */
public final class VersionSequence {
  /** About what a run takes in a manifest. */
  public static final int BYTES_PER_RUN = 10;

  /** The row at which each run starts, then the length. Strictly ascending. */
  private final int[] starts;

  private final long[] versions;

  private VersionSequence(int[] starts, long[] versions) {
    this.starts = starts;
    this.versions = versions;
  }

  /** The same version for {@code count} rows. */
  public static VersionSequence uniform(long version, int count) {
    return new Builder().add(version, count).build();
  }

  static VersionSequence parse(ByteString bytes) {
    Builder builder = new Builder();
    for (RowVersions.Run run :
        Messages.parse(RowVersions.parser(), bytes, "a row version sequence").getRunsList()) {
      builder.add(run.getVersion(), RowIdSegment.parse(run.getSpan()).length());
    }
    return builder.build();
  }

  /** The number of rows. */
  public int length() {
    return starts[versions.length];
  }

  /** The version of one row. */
  public long get(int row) {
    return versions[runOf(Objects.checkIndex(row, length()))];
  }

  /** Copies the versions of {@code count} rows, starting at row {@code from}. */
  public void decode(int from, int count, long[] out, int outOffset) {
    Objects.checkFromIndexSize(from, count, length());
    int done = 0;
    for (int run = runOf(from); done < count; run++) {
      int end = Math.min(count, starts[run + 1] - from);
      Arrays.fill(out, outOffset + done, outOffset + end, versions[run]);
      done = end;
    }
  }

  /** This sequence with {@code version} for the given rows. */
  public VersionSequence with(RoaringBitmap rows, long version) {
    Builder builder = new Builder();
    PeekableIntIterator changed = rows.getIntIterator();
    for (int run = 0; run < versions.length; run++) {
      int next = starts[run];
      while (changed.hasNext() && changed.peekNext() < starts[run + 1]) {
        int row = changed.next();
        builder.add(versions[run], row - next).add(version, 1);
        next = row + 1;
      }
      builder.add(versions[run], starts[run + 1] - next);
    }
    return builder.build();
  }

  /** This sequence with other numbers for its versions. */
  public VersionSequence map(LongUnaryOperator renumber) {
    Builder builder = new Builder();
    for (int run = 0; run < versions.length; run++) {
      builder.add(renumber.applyAsLong(versions[run]), starts[run + 1] - starts[run]);
    }
    return builder.build();
  }

  private int runOf(int row) {
    int found = Arrays.binarySearch(starts, row);
    return found >= 0 ? found : ~found - 1;
  }

  /** Lance takes only the length of a run's span, and a start of 0 costs no bytes. */
  ByteString toByteString() {
    RowVersions.Builder proto = RowVersions.newBuilder();
    for (int run = 0; run < versions.length; run++) {
      proto.addRuns(
          RowVersions.Run.newBuilder()
              .setSpan(RowIdSegment.range(0, starts[run + 1] - starts[run]))
              .setVersion(versions[run]));
    }
    return proto.build().toByteString();
  }

  /** Collects versions row by row, or run by run. */
  public static final class Builder {
    private int[] starts = new int[2];
    private long[] versions = new long[1];
    private int runs;

    /** Appends {@code count} rows of one version. */
    public Builder add(long version, int count) {
      if (count == 0) {
        return this;
      }
      int end = starts[runs] + count;
      if (end < 0) {
        throw RowIdSegment.corrupt("it is longer than any fragment");
      }
      if (runs == 0 || versions[runs - 1] != version) {
        if (runs == versions.length) {
          versions = Arrays.copyOf(versions, runs * 2);
          starts = Arrays.copyOf(starts, runs * 2 + 1);
        }
        versions[runs++] = version;
      }
      starts[runs] = end;
      return this;
    }

    /** The rows added so far. */
    public VersionSequence build() {
      return new VersionSequence(Arrays.copyOf(starts, runs + 1), Arrays.copyOf(versions, runs));
    }
  }
}
