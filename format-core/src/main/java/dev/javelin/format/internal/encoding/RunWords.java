package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.util.LittleEndian;

/**
 * Run-length encoded values: one value and one unsigned length for each run.
 *
 * <p>In a chunk, values and lengths are two buffers. In a block they share one: the size of the
 * values in 64 bits, the values, the lengths.
 */
final class RunWords implements WordDecoder {
  private final int width;
  private final int lengthBytes;
  private final boolean block;
  private final Slice values = new Slice();
  private final Slice lengths = new Slice();
  private int runs;
  private int cursorRun;
  private long cursorStart;

  RunWords(int width, int lengthBytes, boolean block) {
    this.width = width;
    this.lengthBytes = lengthBytes;
    this.block = block;
  }

  @Override
  public int width() {
    return width;
  }

  @Override
  public int bufferCount() {
    return block ? 1 : 2;
  }

  @Override
  public void load(Slice[] buffers, int first, int count) {
    Slice head = buffers[first];
    if (block) {
      head.require(8, "runs");
      long size = LittleEndian.getLong(head.array, head.offset);
      head.require(size < 0 ? size : size + 8, "runs");
      values.set(head.array, head.offset + 8, (int) size);
      lengths.set(head.array, values.offset + values.length, head.length - 8 - values.length);
    } else {
      Slice next = buffers[first + 1];
      values.set(head.array, head.offset, head.length);
      lengths.set(next.array, next.offset, next.length);
    }
    runs = values.length / width;
    lengths.require((long) runs * lengthBytes, "run lengths");
    cursorRun = 0;
    cursorStart = 0;
  }

  @Override
  public void copy(int from, int count, byte[] out, int position) {
    boolean rewind = from < cursorStart;
    int run = rewind ? 0 : cursorRun;
    long start = rewind ? 0 : cursorStart;
    int next = from;
    int to = from + count;
    while (next < to) {
      if (run == runs) {
        throw new CorruptDataException("runs hold fewer values than the page states");
      }
      long end =
          start
              + LittleEndian.getUnsigned(
                  lengths.array, lengths.offset + run * lengthBytes, lengthBytes);
      if (end > next) {
        int take = (int) (Math.min(end, to) - next);
        int dst = position + (next - from) * width;
        Words.repeat(values.array, values.offset + run * width, width, take, out, dst);
        next += take;
      }
      if (end <= to) {
        run++;
        start = end;
      }
    }
    cursorRun = run;
    cursorStart = start;
  }
}
