package dev.javelin.format.internal.write;

import dev.javelin.format.internal.arrow.ArrowSchemas;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.testing.Schemas;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** Builds large one-column batches without boxing their values. */
final class TestColumns {
  private TestColumns() {}

  /** The schema is text as {@link Schemas} reads it. */
  static Batch batch(String schema, Column... columns) {
    return new Batch(schema(schema), List.of(columns), columns[0].size());
  }

  static Schema schema(String text) {
    return ArrowSchemas.fromArrow(Schemas.parse(text), null).withIdsFrom(0);
  }

  static FixedColumn randomNumbers(int width, int count, long seed) {
    FixedColumn column = new FixedColumn(width);
    column.extend(count);
    new SplittableRandom(seed).nextBytes(column.data());
    return column;
  }

  static FixedColumn numbers(int width, int count, IntToLongFunction value) {
    FixedColumn column = new FixedColumn(width);
    for (int row = 0; row < count; row++) {
      column.appendLong(value.applyAsLong(row));
    }
    return column;
  }

  /** Distinct values that no codec can shrink. */
  static BinaryColumn randomBytes(int count, IntUnaryOperator length) {
    SplittableRandom random = new SplittableRandom(count);
    BinaryColumn column = new BinaryColumn();
    for (int row = 0; row < count; row++) {
      byte[] value = new byte[length.applyAsInt(row)];
      random.nextBytes(value);
      column.appendValue(value);
    }
    return column;
  }

  /** Distinct ASCII values of 7 random bits a byte. */
  static BinaryColumn randomText(int count, int length) {
    BinaryColumn column = randomBytes(count, row -> length);
    for (int i = 0; i < count * length; i++) {
      column.bytes()[i] &= 0x7f;
    }
    return column;
  }

  /** Distinct rows of ten words out of 200, in the 26 letters from {@code first} on. */
  static BinaryColumn words(int count, char first) {
    SplittableRandom random = new SplittableRandom(first);
    byte[] vocabulary = new byte[200 * 6];
    for (int i = 0; i < vocabulary.length; i++) {
      vocabulary[i] = (byte) (i % 6 == 5 ? ' ' : first + random.nextInt(26));
    }
    BinaryColumn column = new BinaryColumn();
    for (int row = 0; row < count; row++) {
      int start = column.extend(60);
      for (int word = 0; word < 10; word++) {
        System.arraycopy(vocabulary, 6 * random.nextInt(200), column.bytes(), start + 6 * word, 6);
      }
    }
    return column;
  }

  /** All of the values, over and over, as plain rows. */
  static BinaryColumn repeated(BinaryColumn values, int times) {
    BinaryColumn column = new BinaryColumn();
    for (int i = 0; i < times; i++) {
      column.append(values, 0, values.size());
    }
    return column;
  }

  static BinaryColumn randomKeys(BinaryColumn dictionary, int count) {
    int[] keys = new SplittableRandom(1).ints(count, 0, dictionary.size()).toArray();
    BinaryColumn column = new BinaryColumn();
    column.appendKeys(dictionary, keys, 0, count);
    return column;
  }
}
