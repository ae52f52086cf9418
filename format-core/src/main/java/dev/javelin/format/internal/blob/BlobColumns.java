package dev.javelin.format.internal.blob;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.schema.Field;

/** Copies a column while converting the blobs in it, to or from descriptors. */
final class BlobColumns {
  /** Appends one converted row for each of some rows of a blob field. */
  interface Conversion {
    /** A row is null if its flag, counted from {@code from}, is set: it or a parent is null. */
    void append(Field blob, Column in, int from, boolean[] nulls, Column out);
  }

  /** Measures one row of a blob field that is not null. */
  interface Measure {
    long bytes(Field blob, Column in, int row);
  }

  private BlobColumns() {}

  static void convert(Field field, Column in, int from, int count, Column out, Conversion blobs) {
    convert(field, in, from, new boolean[count], out, blobs);
  }

  private static void convert(
      Field field, Column in, int from, boolean[] parentNulls, Column out, Conversion blobs) {
    int count = parentNulls.length;
    if (!Blobs.contains(field)) {
      out.append(in, from, count);
      return;
    }
    boolean[] nulls = new boolean[count];
    for (int i = 0; i < count; i++) {
      nulls[i] = parentNulls[i] || in.isNull(from + i);
    }
    if (field.isBlob()) {
      blobs.append(field, in, from, nulls, out);
      return;
    }
    int first = out.size();
    if (in instanceof StructColumn structs) {
      StructColumn target = (StructColumn) out;
      for (int i = 0; i < field.children().size(); i++) {
        convert(field.child(i), structs.child(i), from, nulls, target.child(i), blobs);
      }
      target.advance(count);
    } else if (in instanceof ListColumn lists) {
      convertLists(field.child(0), lists, from, nulls, (ListColumn) out, blobs);
    } else {
      throw Blobs.misplaced(field);
    }
    for (int i = 0; i < count; i++) {
      if (nulls[i]) {
        out.setNull(first + i);
      }
    }
  }

  private static void convertLists(
      Field item, ListColumn in, int from, boolean[] nulls, ListColumn out, Conversion blobs) {
    int row = out.extend(nulls.length);
    int[] offsets = out.offsets();
    int runStart = in.start(from);
    for (int i = 0; i < nulls.length; i++) {
      int length = in.length(from + i);
      if (nulls[i] && length > 0) {
        convert(item, in.items(), runStart, in.start(from + i) - runStart, out.items(), blobs);
        runStart = in.start(from + i + 1);
        length = 0;
      }
      offsets[row + i + 1] = offsets[row + i] + length;
    }
    int end = in.start(from + nulls.length);
    convert(item, in.items(), runStart, end - runStart, out.items(), blobs);
  }

  /** The sum of a measure over the blobs of one row. */
  static long sum(Field field, Column in, int row, Measure measure) {
    if (in.isNull(row)) {
      return 0;
    }
    if (field.isBlob()) {
      // Capped, so that damaged sizes cannot add up to something small.
      return Math.min(measure.bytes(field, in, row), 1L << 40);
    }
    long total = 0;
    if (in instanceof StructColumn structs) {
      for (int i = 0; i < field.children().size(); i++) {
        total += sum(field.child(i), structs.child(i), row, measure);
      }
    } else if (in instanceof ListColumn lists) {
      for (int item = lists.start(row); item < lists.start(row + 1); item++) {
        total += sum(field.child(0), lists.items(), item, measure);
      }
    }
    return total;
  }
}
