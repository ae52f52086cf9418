package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.WiderValues;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.WiderTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Gives a stored column in wider types than its version has. */
final class WideningReader implements FieldReader {
  private final FieldReader stored;
  private final Field narrow;
  private final Field wide;
  private final Column scratch;

  /** How many times the bytes a value may take, at most. */
  private final int growth;

  WideningReader(FieldReader stored, Field narrow, Field wide) {
    this.stored = stored;
    this.narrow = narrow;
    this.wide = wide;
    scratch = Columns.create(narrow);
    growth = growth(narrow, wide);
  }

  /** A projected field with the types that are stored; the same object if it has those. */
  static Field asStored(Field projected, Field stored) {
    if (projected.equals(stored) || stored.isBlob()) {
      return projected;
    }
    if (WiderTypes.allows(stored.type(), projected.type())) {
      return projected
          .withType(stored.type())
          .withMetadata(stored.metadata())
          .withChildren(List.of());
    }
    List<Field> children = new ArrayList<>(projected.children());
    for (Field child : stored.children()) {
      children.replaceAll(each -> each.id() == child.id() ? asStored(each, child) : each);
    }
    return children.equals(projected.children()) ? projected : projected.withChildren(children);
  }

  @Override
  public void read(int firstRow, int count, Column out) {
    scratch.clear();
    stored.read(firstRow, count, scratch);
    WiderValues.append(narrow, scratch, wide, out);
  }

  @Override
  public void read(int[] rows, int from, int count, Column out) {
    scratch.clear();
    stored.read(rows, from, count, scratch);
    WiderValues.append(narrow, scratch, wide, out);
  }

  @Override
  public int rowsWithin(int firstRow, int maxRows, long maxBytes) {
    return stored.rowsWithin(firstRow, maxRows, maxBytes / growth);
  }

  @Override
  public int rowsWithin(int[] rows, int from, int count, long maxBytes) {
    return stored.rowsWithin(rows, from, count, maxBytes / growth);
  }

  @Override
  public void willScan(int firstRow, int count) {
    stored.willScan(firstRow, count);
  }

  @Override
  public void willTake(int[] rows, int from, int count) {
    stored.willTake(rows, from, count);
  }

  private static int growth(Field narrow, Field wide) {
    if (narrow.children().isEmpty()) {
      return (int) Math.max(1, nullBytes(wide) / nullBytes(narrow));
    }
    return IntStream.range(0, narrow.children().size())
        .map(i -> growth(narrow.child(i), wide.child(i)))
        .max()
        .orElseThrow();
  }

  private static long nullBytes(Field field) {
    Column one = Columns.create(field);
    one.appendNulls(1);
    return Math.max(1, one.byteSize(0, 1));
  }
}
