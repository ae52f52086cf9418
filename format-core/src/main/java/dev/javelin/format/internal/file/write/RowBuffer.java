package dev.javelin.format.internal.file.write;

import dev.javelin.format.error.InvalidValueException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.encoding.Utf8;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * A copy of one field's rows that wait for a page, and what they cost.
 *
 * <p>A cost bounds both the bytes held here and the bytes that the rows can add to a file. It is a
 * sum over rows that depends only on their values, so pages end at the same rows however the input
 * is cut into batches.
 */
abstract class RowBuffer {
  /** A null flag in memory, or a slot's levels in a page. */
  static final int SLOT_COST = 1;

  /** An offset and a slot; in a full-zip page, a length, a row index entry and levels. */
  static final int OFFSET_COST = 9;

  private final Field field;
  private final String name;

  RowBuffer(Field field, String name) {
    this.field = field;
    this.name = name;
  }

  /** A buffer for a top-level field; {@code discover} lets it keep repeated values as keys. */
  static RowBuffer of(Field field, boolean discover) {
    return of(field, field.name(), EncodingHints.NONE, discover, false);
  }

  private static RowBuffer of(
      Field field, String name, EncodingHints outer, boolean discover, boolean packed) {
    EncodingHints hints = outer.with(field, name);
    if (field.kind().isVariableWidth()) {
      return new BinaryBuffer(field, name, hints, discover, packed);
    }
    List<RowBuffer> children = new ArrayList<>();
    for (Field child : field.children()) {
      children.add(of(child, name + "." + child.name(), hints, discover, field.isPacked()));
    }
    return children.isEmpty()
        ? new FixedBuffer(field, name)
        : new NestedBuffer(field, name, children);
  }

  abstract Column column();

  /** The most that appending these rows can add to {@link Usage#total}. */
  abstract long cost(Column source, int from, int count);

  /** Copies rows, leaving behind whatever lies beneath their nulls. */
  abstract void append(Column source, int from, int count);

  /** Appends rows that lie beneath a null. */
  void appendNulls(int count) {
    column().appendNulls(count);
  }

  /** Adds each leaf's cost; {@code inherited} is that of the levels above this field. */
  abstract void addTo(Usage usage, long inherited);

  int leafCount() {
    return 1;
  }

  /** Switches plain leaves to dictionaries where each value occurs {@code repeats} times. */
  boolean discoverDictionaries(int repeats) {
    return false;
  }

  /**
   * Switches plain leaves to dictionaries where the latest rows mostly repeat earlier ones, though
   * the rows as a whole do not yet.
   */
  boolean discoverLateRepeats() {
    return false;
  }

  /** The cost of the discovered dictionaries in which the latest rows mostly found their values. */
  long usefulDictionaryCost() {
    return 0;
  }

  /** Makes the rows safe for several threads to read: asking for null flags may grow them. */
  void freeze() {
    column().nulls();
  }

  /** Refuses buffered strings that are not UTF-8, at which the reference would fail a scan. */
  void checkText() {}

  /** Forgets dictionaries, after the column was cleared. */
  void reset() {}

  final void checkText(BinaryColumn values) {
    if (field.kind().isString()
        && !Utf8.areValid(values.bytes(), values.offsets(), values.size())) {
      throw new InvalidValueException(
          name,
          ("Column '%s' holds a string that is not valid UTF-8, which Lance cannot read. Write it as"
                  + " binary, or repair it, in Spark with make_valid_utf8.")
              .formatted(name));
    }
  }

  final void checkNulls(Column source, int from, int count) {
    if (!field.nullable() && field.kind() != Kind.NULL && source.nullCount(from, count) > 0) {
      throw new InvalidValueException(
          name,
          "Column '%s' is not nullable, and the data holds a null in it. Remove or replace nulls."
              .formatted(name));
    }
  }

  /** Appends runs of nulls as such, and hands each run of other rows to {@code valid}. */
  final void appendByRuns(Column source, int from, int count, RunConsumer valid) {
    if (!source.mayHaveNulls()) {
      valid.accept(from, count);
      return;
    }
    int end = from + count;
    int start = from;
    while (start < end) {
      boolean isNull = source.isNull(start);
      int next = start + 1;
      while (next < end && source.isNull(next) == isNull) {
        next++;
      }
      if (isNull) {
        appendNulls(next - start);
      } else {
        valid.accept(start, next - start);
      }
      start = next;
    }
  }

  interface RunConsumer {
    void accept(int from, int count);
  }

  /** The costs of one top-level field. */
  static final class Usage {
    long total;

    /** The largest leaf's part that counts against the page limit. */
    long page;

    /** The part of {@link #total} that copies dictionaries which the caller passed in. */
    long givenDictionaries;

    /** The plain bytes of those copies. */
    long givenDictionaryBytes;

    /** The plain bytes of the largest dictionary that the caller passed in, used or not. */
    long largestGivenDictionary;

    void addLeaf(long cost, long pageCost) {
      total += cost;
      page = Math.max(page, pageCost);
    }
  }
}
