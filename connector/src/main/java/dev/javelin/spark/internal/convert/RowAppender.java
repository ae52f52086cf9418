package dev.javelin.spark.internal.convert;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.schema.Field;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Spreads a row or a struct over its columns. The commonest types each have a loop of their own, in
 * which the JIT sees one class and makes no call.
 */
final class RowAppender {
  private final Appender[] appenders;
  private final int[] longs;
  private final int[] ints;
  private final int[] doubles;
  private final int[] decimals;
  private final int[] strings;
  private final int[] others;
  private final Column[] absent;

  /** The row's fields are named exactly like the stored ones, in any order, and may be fewer. */
  RowAppender(List<Field> fields, List<Column> columns, StructType row, String prefix) {
    Map<String, Integer> unmatched = new HashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      unmatched.put(fields.get(i).name(), i);
    }
    appenders = new Appender[row.length()];
    for (int i = 0; i < appenders.length; i++) {
      StructField value = row.fields()[i];
      int position = requireNonNull(unmatched.remove(value.name()), value.name());
      appenders[i] =
          Appenders.create(
              fields.get(position), columns.get(position), value.dataType(), prefix + value.name());
    }
    absent = unmatched.values().stream().map(columns::get).toArray(Column[]::new);

    BitSet ungrouped = new BitSet();
    ungrouped.set(0, appenders.length);
    longs = group(PlainAppenders.Longs.class, ungrouped);
    ints = group(PlainAppenders.Ints.class, ungrouped);
    doubles = group(PlainAppenders.Doubles.class, ungrouped);
    decimals = group(PlainAppenders.CompactDecimals.class, ungrouped);
    strings = group(PlainAppenders.ByteStrings.class, ungrouped);
    others = ungrouped.stream().toArray();
  }

  void append(InternalRow row) {
    for (int ordinal : longs) {
      ((PlainAppenders.Longs) appenders[ordinal]).append(row, ordinal);
    }
    for (int ordinal : ints) {
      ((PlainAppenders.Ints) appenders[ordinal]).append(row, ordinal);
    }
    for (int ordinal : doubles) {
      ((PlainAppenders.Doubles) appenders[ordinal]).append(row, ordinal);
    }
    for (int ordinal : decimals) {
      ((PlainAppenders.CompactDecimals) appenders[ordinal]).append(row, ordinal);
    }
    for (int ordinal : strings) {
      ((PlainAppenders.ByteStrings) appenders[ordinal]).append(row, ordinal);
    }
    for (int ordinal : others) {
      appenders[ordinal].append(row, ordinal);
    }
    for (Column column : absent) {
      column.appendNulls(1);
    }
  }

  private int[] group(Class<? extends Appender> kind, BitSet ungrouped) {
    int[] ordinals = ungrouped.stream().filter(i -> kind.isInstance(appenders[i])).toArray();
    Arrays.stream(ordinals).forEach(ungrouped::clear);
    return ordinals;
  }
}
