package dev.javelin.format.internal.file;

import java.util.ArrayDeque;
import java.util.concurrent.FutureTask;

/**
 * One column's view of its file: a reused array that holds the bytes last asked for. Told what is
 * coming, it merges neighbouring reads and, given an executor, starts them early.
 */
public final class ByteWindow {
  /** Small enough to be decoded while it is still in the processor's cache. */
  private static final int LOCAL_READ_BYTES = 256 << 10;

  /** What a link moves in the time that one of many requests in flight adds. */
  static final int REMOTE_GAP_BYTES = 256 << 10;

  private static final int REMOTE_READ_BYTES = 4 << 20;
  private static final int MIN_REQUEST_BYTES = 64 << 10;
  private static final int LOCAL_GAP_BYTES = 2 << 10;
  private static final int PADDING_BYTES = 64;

  private record Request(long start, long end, FutureTask<byte[]> bytes) {}

  private final FileInput input;
  private final ReadAhead readAhead;
  private final boolean remote;
  private final ArrayDeque<Extent> planned = new ArrayDeque<>(2);
  private final ArrayDeque<Request> requests = new ArrayDeque<>(2);
  private long requestedBytes;
  private byte[] array = {};
  private long start;
  private long end;
  private int generation;

  ByteWindow(FileInput input, ReadAhead readAhead, boolean remote) {
    this.input = input;
    this.readAhead = readAhead;
    this.remote = remote;
    readAhead.addWindow();
  }

  /** The bytes. Call it after {@link #require}, which may replace the array. */
  public byte[] array() {
    return array;
  }

  /** Changes whenever offsets returned earlier stop being valid. */
  public int generation() {
    return generation;
  }

  /**
   * Makes a range of the file available, and returns where it starts in {@link #array}.
   *
   * @param limit how far the caller is about to read on
   */
  public int require(long position, long length, long limit) {
    if (position < start || length < 0 || length > end - position) {
      fill(position, input.checkedLength(position, length), limit);
    }
    return (int) (position - start);
  }

  /** Says that a range will be needed after those planned so far. */
  public void plan(long position, long length) {
    plan(position, length, remote ? REMOTE_GAP_BYTES : LOCAL_GAP_BYTES);
  }

  /** The same for a whole page. What lies between pages is other columns', so it is not bridged. */
  public void planPage(long position, long length) {
    plan(position, length, PADDING_BYTES);
  }

  private void plan(long position, long length, int gap) {
    new Extent(position, length).within(input.size());
    long from = Math.max(input.alignDown(position), position >= start && position < end ? end : 0);
    long to = input.alignUp(position + length);
    Extent last = planned.peekLast();
    if (last != null && from >= last.position() && from <= last.end() + gap) {
      planned.removeLast();
      from = last.position();
      to = Math.max(to, last.end());
    }
    if (from < to) {
      planned.add(new Extent(from, to - from));
    }
  }

  /** Starts the first planned reads, if there is an executor. Later ones follow by themselves. */
  public void startPlanned() {
    long share = readAhead.share();
    long piece = Math.min(REMOTE_READ_BYTES, Math.max(MIN_REQUEST_BYTES, share / 2));
    while (readAhead.isAsynchronous() && !planned.isEmpty() && requestedBytes < share) {
      Extent next = planned.remove();
      if (input.holds(next)) {
        continue;
      }
      long from = next.position();
      long to = Math.min(next.end(), input.alignUp(from + Math.min(piece, share)));
      if (to < next.end()) {
        planned.addFirst(new Extent(to, next.end() - to));
      }
      requests.add(new Request(from, to, readAhead.start(() -> input.read(from, to - from))));
      requestedBytes += to - from;
    }
  }

  /** Whether the window holds a buffer, or has started to fetch it. */
  public boolean covers(Extent buffer) {
    long reached = buffer.position() >= start && buffer.position() < end ? end : buffer.position();
    for (Request request : requests) {
      reached = request.start() <= reached ? Math.max(reached, request.end()) : reached;
    }
    return reached >= buffer.end();
  }

  /** A copy of a buffer that the window {@link #covers}. The window stays where it is. */
  public byte[] peek(Extent buffer) {
    byte[] copy = new byte[(int) buffer.size()];
    copyOverlap(array, start, end, copy, buffer);
    for (Request request : requests) {
      if (request.start() < buffer.end() && request.end() > buffer.position()) {
        copyOverlap(ReadAhead.await(request.bytes()), request.start(), request.end(), copy, buffer);
      }
    }
    return copy;
  }

  private static void copyOverlap(byte[] held, long from, long to, byte[] copy, Extent buffer) {
    long first = Math.max(from, buffer.position());
    int length = (int) Math.max(0, Math.min(to, buffer.end()) - first);
    if (length > 0) {
      System.arraycopy(held, (int) (first - from), copy, (int) (first - buffer.position()), length);
    }
  }

  /** Forgets what was planned. */
  public void clearPlan() {
    planned.clear();
    while (!requests.isEmpty()) {
      dropRequest();
    }
  }

  private void fill(long position, int length, long limit) {
    boolean overlaps = position >= start && position < end;
    long newStart = overlaps ? position : input.alignDown(position);
    long from = overlaps ? end : newStart;
    skipPlanTo(from);
    long wanted = Math.min(input.size(), Math.max(limit, plannedEnd(from)));
    long ahead = Math.min(readAhead.share(), remote ? REMOTE_READ_BYTES : LOCAL_READ_BYTES);
    if (!requests.isEmpty()) {
      ahead = Math.min(ahead, LOCAL_READ_BYTES);
      wanted = Math.min(wanted, Math.max(from, requests.getFirst().end()));
    }
    long to = input.alignUp(Math.max(position + length, Math.min(wanted, from + ahead)));
    int size = input.checkedLength(newStart, to - newStart);
    int kept = (int) (from - newStart);
    byte[] target = size <= array.length ? array : new byte[grown(size)];
    if (kept > 0 && (target != array || newStart != start)) {
      System.arraycopy(array, (int) (newStart - start), target, 0, kept);
    }
    generation++;
    array = target;
    start = newStart;
    end = from;
    while (end < to) {
      end = transfer(to);
    }
    startPlanned();
  }

  private int grown(int size) {
    return array.length == 0 ? size : (int) Math.max(size, Math.min(size * 3L / 2, 1 << 30));
  }

  /** Reads on from the window's end, out of a request if one covers it. Returns the new end. */
  private long transfer(long to) {
    skipPlanTo(end);
    Request next = requests.peekFirst();
    int offset = (int) (end - start);
    if (next != null && next.start() <= end) {
      long stop = Math.min(to, next.end());
      byte[] bytes = ReadAhead.await(next.bytes());
      System.arraycopy(bytes, (int) (end - next.start()), array, offset, (int) (stop - end));
      if (stop == next.end()) {
        dropRequest();
      }
      return stop;
    }
    long stop = next != null && next.start() < to ? next.start() : to;
    input.readAligned(end, array, offset, (int) (stop - end));
    return stop;
  }

  private void skipPlanTo(long position) {
    while (!requests.isEmpty() && requests.getFirst().end() <= position) {
      dropRequest();
    }
    while (requests.isEmpty() && !planned.isEmpty() && planned.getFirst().position() < position) {
      Extent passed = planned.remove();
      if (passed.end() > position) {
        planned.addFirst(new Extent(position, passed.end() - position));
      }
    }
    startPlanned();
  }

  private long plannedEnd(long position) {
    Request request = requests.peekFirst();
    if (request != null) {
      return request.start() <= position ? request.end() : 0;
    }
    Extent next = planned.peekFirst();
    return next != null && next.position() <= position ? next.end() : 0;
  }

  private void dropRequest() {
    Request request = requests.remove();
    request.bytes().cancel(false);
    requestedBytes -= request.end() - request.start();
  }
}
