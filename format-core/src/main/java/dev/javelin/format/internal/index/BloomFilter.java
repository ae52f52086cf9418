package dev.javelin.format.internal.index;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.Points;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.Predicate.Leaf;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The bloom filter. A zone has {@code has_null}, and in {@code bloom_filter_data} the {@link
 * SplitBlocks} of its values' stored bytes.
 */
record BloomFilter() implements ZonedKind {
  private static final String ITEMS = "number_of_items";
  private static final String PROBABILITY = "probability";
  private static final String FILTERS = "bloom_filter_data";
  private static final long DEFAULT_ITEMS = 8192;
  private static final double DEFAULT_PROBABILITY = 0.00057;

  /** A build holds the hashes of one zone. */
  private static final int MAX_ITEMS = 1 << 22;

  /** With more values, too few zones would lack them all. */
  private static final int MAX_SOUGHT = 1024;

  /** Bytes of filters, which are read but not decoded, that are as much work as one entry. */
  private static final int BYTES_PER_ENTRY = 256;

  @Override
  public String name() {
    return "bloomfilter";
  }

  @Override
  public String fileName() {
    return "bloomfilter.lance";
  }

  @Override
  public String typeUrl() {
    return "/lance.index.pb.BloomFilterIndexDetails";
  }

  /** Lance hashes no other types. */
  @Override
  public Optional<String> refusal(Field field) {
    boolean hashed =
        switch (field.kind()) {
          case FLOAT32, FLOAT64, DATE32, DATE64, TIME32, TIME64, TIMESTAMP -> true;
          case STRING, LARGE_STRING, BINARY, LARGE_BINARY -> !field.isBlob();
          default -> field.kind().isInteger();
        };
    return hashed
        ? Optional.empty()
        : Optional.of(
            "a bloom filter takes an integer, float, double, date, time, timestamp, string or binary, not %s."
                .formatted(field.isBlob() ? "a blob" : field.type()));
  }

  @Override
  public boolean claims(Leaf test) {
    return test instanceof InSet set && sought(set) != null;
  }

  @Override
  public List<Field> columns(LogicalType type) {
    return List.of(
        IndexFileWriter.required("has_null", Kind.BOOL),
        IndexFileWriter.required(FILTERS, Kind.BINARY));
  }

  @Override
  public Map<String, String> storedKeys() {
    return Map.of(ITEMS, "bloomfilter_item", PROBABILITY, "bloomfilter_probability");
  }

  @Override
  public Map<String, String> settings(Options options) {
    return Map.of(ITEMS, "" + items(options), PROBABILITY, "" + probability(options));
  }

  private static long items(Options options) {
    return options.number(1, MAX_ITEMS, ITEMS).orElse(DEFAULT_ITEMS);
  }

  private static double probability(Options options) {
    return options
        .parsed(
            new String[] {PROBABILITY},
            "a number between 0 and 1, such as 0.001",
            text ->
                Optional.of(text.strip())
                    .filter(number -> number.matches("\\d*\\.?\\d+([eE][-+]?\\d+)?"))
                    .map(Double::valueOf)
                    .filter(share -> share > 0 && share < 1))
        .orElse(DEFAULT_PROBABILITY);
  }

  @Override
  public Summary summary(LogicalType type, Options settings) {
    return new Hashes(items(settings), probability(settings));
  }

  @Override
  public long cost(IndexFile file) {
    return file.rowCount() + file.rowCount() * firstFilterBytes(file) / BYTES_PER_ENTRY;
  }

  private static long firstFilterBytes(IndexFile file) {
    IndexFile.Cursor first = file.cursor(file.column(FILTERS, Kind.BINARY));
    first.seek(0, Math.min(1, file.rowCount()));
    return first.next() ? first.batch().byteSize(0, 1) : 0;
  }

  @Override
  public ZoneTest test(LogicalType type, InSet test) {
    long[] hashes = Objects.requireNonNull(sought(test));
    return (zones, row, length) -> {
      for (long hash : hashes) {
        if (mayHold(zones, row, hash)) {
          return true;
        }
      }
      return test.matchesNull() && hasNull(zones, row);
    };
  }

  @Override
  public ValueCheck check(LogicalType type, Batch zones, int row, int length) {
    return (values, at) ->
        values.isNull(at) ? hasNull(zones, row) : mayHold(zones, row, hash(values, at));
  }

  private static boolean hasNull(Batch zones, int row) {
    return ZonedReader.number(zones, 0, row) != 0;
  }

  private static boolean mayHold(Batch zones, int row, long hash) {
    BinaryColumn filters = (BinaryColumn) zones.column(1);
    int length = filters.length(row);
    if (length == 0 || length % SplitBlocks.BLOCK_BYTES != 0) {
      throw new CorruptDataException("A bloom filter of %d bytes is damaged.".formatted(length));
    }
    return SplitBlocks.mayHold(filters.bytes(), filters.start(row), length, hash);
  }

  private static long hash(Column values, int row) {
    if (values instanceof BinaryColumn binary) {
      return SplitBlocks.hash(binary.bytes(), binary.start(row), binary.length(row));
    }
    FixedColumn fixed = (FixedColumn) values;
    return SplitBlocks.hash(fixed.data(), row * fixed.width(), fixed.width());
  }

  /** The hashes of all stored values that pass a test; null if they are too many. */
  private static long @Nullable [] sought(InSet test) {
    Column values = Points.stored(test.values(), test.type(), MAX_SOUGHT).orElse(null);
    return values == null
        ? null
        : IntStream.range(0, values.size()).mapToLong(row -> hash(values, row)).toArray();
  }

  /** Sizes each filter for the values that its zone really has. */
  private static final class Hashes implements Summary {
    private final long capacity;
    private final double probability;
    private final long[] hashes;
    private int count;
    private boolean hasNull;

    Hashes(long capacity, double probability) {
      this.capacity = capacity;
      this.probability = probability;
      hashes = new long[(int) capacity];
    }

    @Override
    public long capacity() {
      return capacity;
    }

    @Override
    public void add(Column values, int from, int rows) {
      for (int row = from; row < from + rows; row++) {
        if (values.isNull(row)) {
          hasNull = true;
        } else {
          hashes[count++] = hash(values, row);
        }
      }
    }

    @Override
    public void endZone(List<Column> out) {
      byte[] filter = new byte[SplitBlocks.bytesFor(count, probability)];
      for (int i = 0; i < count; i++) {
        SplitBlocks.add(filter, 0, filter.length, hashes[i]);
      }
      ((FixedColumn) out.get(0)).appendLong(hasNull ? 1 : 0);
      ((BinaryColumn) out.get(1)).appendValue(filter);
      count = 0;
      hasNull = false;
    }
  }
}
