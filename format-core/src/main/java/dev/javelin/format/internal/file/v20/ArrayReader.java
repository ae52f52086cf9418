package dev.javelin.format.internal.file.v20;

import dev.javelin.format.internal.column.Column;

/** Reads a run of values: a field, a page, or a part of a page. Rows count from its first. */
interface ArrayReader {
  /** Appends consecutive rows. */
  void read(long first, int count, Column out);

  /** About what those rows decode to. It may read offsets, but reads no values. */
  long byteSize(long first, long count);

  /** Says that those rows will be read, so that what needs no offsets can be fetched early. */
  void plan(long first, long count);
}
