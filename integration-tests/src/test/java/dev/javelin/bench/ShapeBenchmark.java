package dev.javelin.bench;

import dev.javelin.bench.Timing.Contender;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Size and CPU time against Parquet, on data of the shapes that strain a format's encodings. Both
 * have their defaults, and a scan hashes every value.
 */
public final class ShapeBenchmark {
  private static final List<String> FORMATS = List.of("parquet", "lance");
  private static final int WARM_UPS = Settings.size(3, 1);
  private static final int RUNS = Settings.size(5, 1);

  /** Columns are SQL, in which {@code ?} is a fresh random number from 0 to 1. */
  private record Shape(String name, int rows, List<String> columns) {
    Shape(String name, int rows, String... columns) {
      this(name, rows, List.of(columns));
    }
  }

  private ShapeBenchmark() {}

  public static void main(String[] args) throws Exception {
    Report report = new Report("Shape", "Parquet, MB", "Size", "Write, CPU", "Scan, CPU");
    try (Scratch scratch = new Scratch();
        SparkSession spark = SparkBenchmark.start(scratch)) {
      for (Shape shape : shapes()) {
        if (Settings.includes(shape.name())) {
          report.row(race(spark, scratch, shape));
        }
      }
    }
  }

  private static List<Shape> shapes() {
    String json =
        "to_json(named_struct('id', id, 'kind', %s, 'millis', int(pow(5000, ?)), 'user', named_struct('id', int(? * 50000), 'country', %s), 'terms', array(%s, %s)))"
            .formatted(word(12), word(60), word(20_000), word(20_000));
    List<String> rare = List.of("int(? * 1000)", "round(? * 1000, 2)", word(50));
    return List.of(
        new Shape(
            "numbers",
            300_000,
            "timestamp_micros(1700000000000000 + id * 1000 + int(? * 1000))",
            "CAST(round(? * 1e6, 2) AS DECIMAL(38, 18))",
            "CAST(? * 1e5 AS DECIMAL(18, 2))",
            "round(? * 1e4, 2)"),
        new Shape(
            "tokens",
            8000,
            "transform(sequence(1, 512), i -> if(i > 128 + id * 31 % 384, 0, int(pow(50000, ?)) * 7919 % 50257))",
            "transform(sequence(1, 512), i -> int(i <= 128 + id * 31 % 384))"),
        new Shape(
            "sparse",
            10_000,
            IntStream.range(0, 500)
                .mapToObj(i -> "if(? < 0.02, %s, NULL)".formatted(rare.get(i % 3)))
                .toList()),
        new Shape("variant", 60_000, "parse_json(" + json + ")"),
        new Shape(
            "strings",
            100_000,
            "md5(string(id))",
            "concat('https://', %s, '.example.com/', %s, '#item=', int(? * 1e6))"
                .formatted(word(500), word(20_000)),
            json),
        new Shape(
            "events",
            80_000,
            "if(? < 0.05, NULL, named_struct('id', int(? * 50000), 'country', %s))"
                .formatted(word(60)),
            "transform(array_repeat(0, int(? * 6)), i -> named_struct('sku', %s, 'count', int(pow(5, ?))))"
                .formatted(word(20_000)),
            "transform(array_repeat(0, int(? * 4)), i -> %s)".formatted(word(200))));
  }

  /** One of so many words, drawn by Zipf's law. */
  private static String word(int among) {
    return "lower(conv(int(pow(%d, ?)) * 7654321L, 10, 36))".formatted(among);
  }

  private static List<String> race(SparkSession spark, Scratch scratch, Shape shape)
      throws Exception {
    Dataset<Row> rows = generate(spark, shape);
    Row expected = digest(rows);
    List<Contender> writers = new ArrayList<>();
    List<Contender> readers = new ArrayList<>();
    for (String format : FORMATS) {
      String path = scratch.path(format).toString();
      writers.add(
          () -> {
            scratch.emptied(format);
            return () -> rows.write().format(format).save(path);
          });
      readers.add(
          () ->
              () -> {
                if (!digest(spark.read().format(format).load(path)).equals(expected)) {
                  throw new IllegalStateException(format + " gave other rows of " + shape.name());
                }
              });
    }
    String write = cpuRatio(writers);
    double parquetBytes = scratch.bytes(FORMATS.get(0));
    return List.of(
        shape.name(),
        Report.format("%.1f", parquetBytes / 1e6),
        Report.format("%.2f", scratch.bytes(FORMATS.get(1)) / parquetBytes),
        write,
        cpuRatio(readers));
  }

  private static Dataset<Row> generate(SparkSession spark, Shape shape) {
    List<String> columns = new ArrayList<>();
    int seed = 0;
    for (String column : shape.columns()) {
      StringBuilder sql = new StringBuilder();
      for (char letter : column.toCharArray()) {
        sql.append(letter == '?' ? "rand(" + 100 * ++seed + ")" : letter);
      }
      columns.add(sql + " AS c" + columns.size());
    }
    return spark
        .range(0, shape.rows(), 1, 2)
        .selectExpr(Stream.concat(Stream.of("id"), columns.stream()).toArray(String[]::new))
        .localCheckpoint();
  }

  /** Spark hashes no variant, so that goes by its text. */
  private static Row digest(Dataset<Row> rows) {
    List<String> values =
        Stream.of(rows.schema().fields())
            .map(
                f ->
                    f.dataType().typeName().equals("variant")
                        ? "to_json(" + f.name() + ")"
                        : f.name())
            .toList();
    return rows.selectExpr("count(*)", "bit_xor(xxhash64(" + String.join(", ", values) + "))")
        .first();
  }

  private static String cpuRatio(List<Contender> contenders) throws Exception {
    List<Timing> timings = Timing.compare(WARM_UPS, RUNS, contenders);
    return Report.format("%.2f", timings.get(1).cpuSeconds() / timings.get(0).cpuSeconds());
  }
}
