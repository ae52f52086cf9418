package dev.javelin.bench;

import static dev.javelin.format.testing.Rows.row;

import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.Rows;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Generated rows, the same in every run.
 *
 * @param sortedFilter keeps about a thousandth of the rows (of media, a hundredth), all together
 * @param unsortedFilter keeps as many, scattered
 */
record DataSet(
    String name,
    String columns,
    int rows,
    int batchRows,
    String sortedFilter,
    String unsortedFilter,
    Supplier<IntFunction<List<?>>> generator) {
  private static final int DIMENSIONS = 768;
  private static final int VOCABULARY = 30_000;

  /** Letters by their frequency in English. */
  private static final String LETTERS = "etaoinshrdlcumwfgypbvkjxqz";

  private interface Payload {
    Object next(SplittableRandom random);
  }

  static List<DataSet> selected() {
    String[] words = vocabulary();
    return Stream.of(
            lineitem(Settings.size(3_000_000, 600_000)),
            keyed(
                "embeddings",
                "fixed_list(%d)<float>".formatted(DIMENSIONS),
                Settings.size(100_000, 20_000),
                1000,
                DataSet::vector),
            keyed(
                "documents",
                "string",
                Settings.size(100_000, 20_000),
                1000,
                random -> text(words, random)),
            keyed("media", "binary", Settings.size(2000, 500), 100, DataSet::noise))
        .filter(data -> Settings.includes(data.name()))
        .toList();
  }

  /** The caller closes them. */
  List<VectorSchemaRoot> batches(BufferAllocator allocator) {
    IntFunction<List<?>> rowAt = generator.get();
    List<VectorSchemaRoot> batches = new ArrayList<>();
    for (int first = 0; first < rows; first += batchRows) {
      int base = first;
      int count = Math.min(batchRows, rows - first);
      batches.add(Rows.generate(columns, count, i -> rowAt.apply(base + i)).toRoot(allocator));
    }
    return batches;
  }

  /** The first rows of TPC-H's largest table at scale factor 1, which has 200,000 parts. */
  static DataSet lineitem(int rows) {
    return new DataSet(
        "lineitem",
        "orderkey int64, partkey int64, suppkey int64, linenumber int32, quantity decimal(12,2),"
            + " extendedprice decimal(12,2), discount decimal(12,2), tax decimal(12,2),"
            + " returnflag string, linestatus string, shipdate date32, commitdate date32,"
            + " receiptdate date32, shipinstruct string, shipmode string, comment string",
        rows,
        8192,
        "orderkey BETWEEN %d AND %d".formatted(rows / 2, rows / 2 + rows / 1000),
        "partkey BETWEEN 100001 AND 100200",
        () -> {
          Iterator<LineItem> items = new LineItemGenerator(1, 1, 1).iterator();
          return ignored -> values(items.next());
        });
  }

  private static List<Object> values(LineItem item) {
    return row(
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        (long) item.getLineNumber(),
        BigDecimal.valueOf(item.getQuantity() * 100, 2),
        BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
        BigDecimal.valueOf(item.getDiscountPercent(), 2),
        BigDecimal.valueOf(item.getTaxPercent(), 2),
        item.getReturnFlag(),
        item.getStatus(),
        (long) item.getShipDate(),
        (long) item.getCommitDate(),
        (long) item.getReceiptDate(),
        item.getShipInstructions(),
        item.getShipMode(),
        item.getComment());
  }

  /** An ascending id, a random label with so many values, and one large value. */
  private static DataSet keyed(String name, String type, int rows, int labels, Payload payload) {
    return new DataSet(
        name,
        "id int64, label int32, payload " + type,
        rows,
        labels,
        "id >= %d AND id < %d".formatted(rows / 2, rows / 2 + rows / labels),
        "label = 7",
        () -> {
          SplittableRandom random = new SplittableRandom(name.hashCode());
          return id -> row((long) id, random.nextLong(labels), payload.next(random));
        });
  }

  private static List<Float> vector(SplittableRandom random) {
    List<Float> values = new ArrayList<>(DIMENSIONS);
    for (int i = 0; i < DIMENSIONS; i++) {
      values.add((float) (random.nextGaussian() / Math.sqrt(DIMENSIONS)));
    }
    return values;
  }

  /** 100 to 600 words, drawn by Zipf's law. */
  static String text(String[] words, SplittableRandom random) {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(100, 600); left > 0; left--) {
      text.append(words[(int) Math.pow(VOCABULARY, random.nextDouble()) - 1]);
      text.append(random.nextInt(15) == 0 ? ". " : " ");
    }
    return text.toString();
  }

  static String[] vocabulary() {
    SplittableRandom random = new SplittableRandom(1);
    String[] words = new String[VOCABULARY];
    for (int rank = 0; rank < words.length; rank++) {
      StringBuilder word = new StringBuilder();
      for (int left = 2 + (int) Math.log10(rank + 1) + random.nextInt(3); left > 0; left--) {
        word.append(LETTERS.charAt(random.nextInt(1 + random.nextInt(LETTERS.length()))));
      }
      words[rank] = word.toString();
    }
    return words;
  }

  /** 32 to 224 KiB that do not compress, like a JPEG. */
  private static Bytes noise(SplittableRandom random) {
    byte[] bytes = new byte[random.nextInt(32 << 10, 224 << 10)];
    random.nextBytes(bytes);
    return new Bytes(bytes);
  }
}
