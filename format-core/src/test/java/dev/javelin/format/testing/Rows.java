package dev.javelin.format.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.DictionaryUtility;

/**
 * A table as plain Java values that {@code equals} compares exactly: NaN equals NaN, and -0.0
 * differs from 0.0.
 *
 * <p>Integers and temporal values are the stored number as a {@code Long} (a uint64 keeps its
 * bits), half floats are {@code Float}, decimals {@code BigDecimal}, binaries {@link Bytes}. Rows,
 * lists and structs are {@code List}s, a map is a list of key-value lists, and a dictionary column
 * holds its values.
 */
public record Rows(Schema schema, List<List<Object>> values) {
  /** Takes any {@code Number}, {@code byte[]} and {@code Map} where the schema has such a type. */
  public static Rows of(String schema, List<?>... rows) {
    return generate(schema, rows.length, i -> rows[i]);
  }

  /** Like {@link #of}, with the row at each position computed. */
  public static Rows generate(String schema, int count, IntFunction<List<?>> row) {
    Schema parsed = Schemas.parse(schema);
    return new Rows(
        parsed,
        IntStream.range(0, count)
            .mapToObj(i -> ArrowValues.normalize(parsed.getFields(), row.apply(i)))
            .toList());
  }

  /** A row, struct or list, which unlike {@code List.of} may hold nulls. */
  public static List<Object> row(Object... values) {
    return values == null ? Arrays.asList((Object) null) : Arrays.asList(values);
  }

  /** Reads with an allocator of its own, and fails if the reader leaks memory. */
  public static Rows read(Function<BufferAllocator, ArrowReader> open) {
    try (BufferAllocator allocator = new RootAllocator()) {
      return read(open.apply(allocator));
    }
  }

  /** Drains and closes the reader. */
  public static Rows read(ArrowReader reader) {
    try (reader) {
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      Schema schema = withValueTypes(root.getSchema(), reader);
      List<List<Object>> values = new ArrayList<>();
      while (reader.loadNextBatch()) {
        values.addAll(ArrowValues.rows(root, reader));
      }
      return new Rows(schema, values);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Rows read(VectorSchemaRoot root) {
    DictionaryProvider none = new DictionaryProvider.MapDictionaryProvider();
    return new Rows(root.getSchema(), ArrowValues.rows(root, none));
  }

  /** Fails at the first column name, value type or value that differs. */
  public static void assertSameRows(Rows actual, Rows expected) {
    String actualTypes = Schemas.describeTypes(actual.schema);
    String expectedTypes = Schemas.describeTypes(expected.schema);
    if (!actualTypes.equals(expectedTypes)) {
      throw new AssertionError("expected columns " + expectedTypes + "\nbut got " + actualTypes);
    }
    for (int row = 0; row < Math.min(actual.size(), expected.size()); row++) {
      for (int column = 0; column < expected.schema.getFields().size(); column++) {
        Object got = actual.values.get(row).get(column);
        Object wanted = expected.values.get(row).get(column);
        if (!Objects.equals(got, wanted)) {
          Schema field = new Schema(List.of(expected.schema.getFields().get(column)));
          throw new AssertionError(
              "row %d of %d in column %s%nexpected %.400s%n but got %.400s"
                  .formatted(row, expected.size(), Schemas.describe(field), wanted, got));
        }
      }
    }
    if (actual.size() != expected.size()) {
      throw new AssertionError("expected " + expected.size() + " rows but got " + actual.size());
    }
  }

  /** One batch, or none when there is no row. */
  public ArrowReader toArrow(BufferAllocator allocator) {
    return toArrow(allocator, Math.max(1, size()));
  }

  public ArrowReader toArrow(BufferAllocator allocator, int batchRows) {
    return new RowsReader(this, allocator, batchRows);
  }

  /** Lends these rows to {@code use} as a reader, and fails if it leaks memory. */
  public <T> T withArrow(int batchRows, Function<ArrowReader, T> use) {
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader reader = toArrow(allocator, batchRows)) {
      return use.apply(reader);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public <T> T withArrow(Function<ArrowReader, T> use) {
    return withArrow(Math.max(1, size()), use);
  }

  /** One batch for the caller to close. The schema must have no dictionary. */
  public VectorSchemaRoot toRoot(BufferAllocator allocator) {
    VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
    RowsReader.load(this, root, allocator);
    return root;
  }

  public int size() {
    return values.size();
  }

  public List<String> names() {
    return schema.getFields().stream().map(Field::getName).toList();
  }

  public List<Object> column(String name) {
    int index = schema.getFields().indexOf(schema.findField(name));
    return values.stream().map(row -> row.get(index)).toList();
  }

  public Rows select(String... names) {
    List<Field> fields = Stream.of(names).map(schema::findField).toList();
    List<Integer> indices = fields.stream().map(schema.getFields()::indexOf).toList();
    return new Rows(
        new Schema(fields, schema.getCustomMetadata()),
        values.stream().map(row -> indices.stream().map(row::get).toList()).toList());
  }

  public Rows slice(int from, int to) {
    return new Rows(schema, values.subList(from, to));
  }

  public Rows take(long... positions) {
    return new Rows(schema, Arrays.stream(positions).mapToObj(i -> values.get((int) i)).toList());
  }

  public Rows filter(Predicate<List<Object>> keep) {
    return new Rows(schema, values.stream().filter(keep).toList());
  }

  public Rows concat(Rows more) {
    return new Rows(schema, Stream.concat(values.stream(), more.values.stream()).toList());
  }

  @Override
  public String toString() {
    return "%d rows of %s: %.400s"
        .formatted(size(), Schemas.describe(schema), values.subList(0, Math.min(5, size())));
  }

  private static Schema withValueTypes(Schema schema, DictionaryProvider dictionaries) {
    return new Schema(
        schema.getFields().stream()
            .map(f -> DictionaryUtility.toMessageFormat(f, dictionaries, new HashSet<>()))
            .toList(),
        schema.getCustomMetadata());
  }
}
