package dev.javelin.format.internal.blob;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.storage.ReadableFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fetches many blobs into one column, with one request for neighbours in a file. */
final class BlobLoader {
  private static final int MAX_GAP = 4096;
  private static final int MAX_MERGED_BYTES = 8 << 20;

  /** Up to this total, sizes are allocated for without asking how long their files are. */
  private static final int TRUSTED_BYTES = 16 << 20;

  private record Fetch(BlobRange range, int target) {}

  private final BlobFiles files;
  private byte[] merged = {};
  private @Nullable BlobRange openFor;
  private @Nullable ReadableFile open;

  BlobLoader(BlobFiles files) {
    this.files = files;
  }

  /** One value: some bytes in hand, followed by a range if there is one. */
  record Value(byte[] head, @Nullable BlobRange tail) {
    long size() {
      return head.length + (tail == null ? 0 : tail.size());
    }
  }

  /** Appends a row for each value, and a null for each null. */
  void load(List<@Nullable Value> values, BinaryColumn out) {
    try {
      out.reserve(values.size(), checkedSize(values));
      List<Fetch> fetches = new ArrayList<>();
      for (Value value : values) {
        if (value == null) {
          out.appendNulls(1);
          continue;
        }
        int start = out.extend((int) value.size());
        System.arraycopy(value.head, 0, out.bytes(), start, value.head.length);
        if (value.tail != null && value.tail.size() > 0) {
          fetches.add(new Fetch(value.tail, start + value.head.length));
        }
      }
      // Rows of different kinds interleave, and each file's ranges merge only side by side.
      fetches.sort(Comparator.comparing(fetch -> fetch.range.path()));
      for (int i = 0; i < fetches.size(); ) {
        i = fetchFrom(fetches, i, out.bytes());
      }
    } finally {
      closeFile();
    }
  }

  private long checkedSize(List<@Nullable Value> values) {
    long total = 0;
    long fileSize = 0;
    BlobRange sized = null;
    for (Value value : values) {
      if (value == null) {
        continue;
      }
      BlobRange range = value.tail;
      if (range != null && range.size() > 0 && range.size() > TRUSTED_BYTES - total) {
        if (sized == null || !sized.sharesFileWith(range)) {
          fileSize = fileOf(range).size();
          sized = range;
        }
        range.checkWithin(fileSize);
      }
      total += value.size();
    }
    return total;
  }

  /** Makes one request, and returns the first fetch that it did not cover. */
  private int fetchFrom(List<Fetch> fetches, int first, byte[] out) {
    BlobRange head = fetches.get(first).range;
    int target = fetches.get(first).target;
    long end = head.end();
    boolean inPlace = true;
    int next = first + 1;
    for (; next < fetches.size(); next++) {
      BlobRange range = fetches.get(next).range;
      long gap = range.position() - end;
      if (gap < 0
          || gap > MAX_GAP
          || range.end() - head.position() > MAX_MERGED_BYTES
          || !range.sharesFileWith(head)) {
        break;
      }
      inPlace &= gap == 0 && fetches.get(next).target - target == end - head.position();
      end = range.end();
    }
    int length = (int) (end - head.position());
    if (inPlace) {
      fileOf(head).read(head.position(), out, target, length);
      return next;
    }
    if (merged.length < length) {
      merged = new byte[length];
    }
    fileOf(head).read(head.position(), merged, 0, length);
    for (Fetch fetch : fetches.subList(first, next)) {
      int offset = (int) (fetch.range.position() - head.position());
      System.arraycopy(merged, offset, out, fetch.target, (int) fetch.range.size());
    }
    return next;
  }

  private ReadableFile fileOf(BlobRange range) {
    if (open == null || openFor == null || !openFor.sharesFileWith(range)) {
      closeFile();
      open = files.open(range);
      openFor = range;
    }
    return open;
  }

  private void closeFile() {
    if (open != null) {
      open.close();
      open = null;
    }
  }
}
