package dev.javelin.format.internal.file;

import dev.javelin.format.storage.ReadableFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Parts of a remote file that are fetched in a few large requests and kept while it is open. They
 * are its bytes as stored, verified as they are used. Any thread may read; one adds.
 */
final class HeldSpans {
  /** Large enough to be worth its latency, and small enough that several streams share the work. */
  private static final int REQUEST_BYTES = 4 << 20;

  private record Span(long end, FutureTask<byte[]> bytes) {}

  private final ReadableFile file;
  private final NavigableMap<Long, Span> spans = new ConcurrentSkipListMap<>();
  private long bytes;

  HeldSpans(ReadableFile file) {
    this.file = file;
  }

  long bytes() {
    return bytes;
  }

  /** What is not yet held of some ranges, with those that lie within {@code gap} joined. */
  List<Extent> missing(List<Extent> ranges, long gap) {
    List<Extent> missing = new ArrayList<>();
    long from = 0;
    long to = -1;
    for (Extent next : ranges.stream().sorted(Comparator.comparing(Extent::position)).toList()) {
      if (to < 0 || next.position() > to + gap) {
        addMissing(from, to, missing);
        from = next.position();
      }
      to = Math.max(to, next.end());
    }
    addMissing(from, to, missing);
    return missing;
  }

  private void addMissing(long from, long to, List<Extent> missing) {
    for (long at = heldUntil(from); at < to; ) {
      long stop = Math.min(to, nextStart(at));
      missing.add(new Extent(at, stop - at));
      at = heldUntil(stop);
    }
  }

  /** Starts fetching a range that {@link #missing} gave, in pieces of equal size. */
  void fetch(Extent range, ReadAhead readAhead) {
    long pieces = (range.size() + REQUEST_BYTES - 1) / REQUEST_BYTES;
    for (long i = 0; i < pieces; i++) {
      long from = range.position() + range.size() * i / pieces;
      long to = range.position() + range.size() * (i + 1) / pieces;
      spans.put(from, new Span(to, readAhead.start(() -> file.read(from, (int) (to - from)))));
    }
    bytes += range.size();
  }

  /** The end of what is held from a position on, which is that position if nothing is. */
  long heldUntil(long position) {
    long at = position;
    for (Map.Entry<Long, Span> span; (span = holding(at)) != null; ) {
      at = span.getValue().end();
    }
    return at;
  }

  /** Reads a range, and asks the store for what is not held of it. */
  void read(long position, byte[] target, int offset, int length) {
    long end = position + length;
    for (long at = position; at < end; ) {
      Map.Entry<Long, Span> span = holding(at);
      int count = (int) (Math.min(end, span == null ? nextStart(at) : span.getValue().end()) - at);
      int into = offset + (int) (at - position);
      if (span == null) {
        file.read(at, target, into, count);
      } else {
        byte[] held = ReadAhead.await(span.getValue().bytes());
        System.arraycopy(held, (int) (at - span.getKey()), target, into, count);
      }
      at += count;
    }
  }

  void clear() {
    spans.clear();
  }

  private Map.@Nullable Entry<Long, Span> holding(long position) {
    Map.Entry<Long, Span> span = spans.floorEntry(position);
    return span != null && position < span.getValue().end() ? span : null;
  }

  private long nextStart(long position) {
    Long next = spans.higherKey(position);
    return next == null ? Long.MAX_VALUE : next;
  }
}
