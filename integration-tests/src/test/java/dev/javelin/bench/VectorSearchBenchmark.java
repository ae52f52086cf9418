package dev.javelin.bench;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.Utils;
import org.lance.index.DistanceType;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/**
 * Finds the ten nearest of 100,000 vectors of 768 floats: in Spark against SQL over Parquet, and in
 * Java against Lance 7's flat search of the same table. Every engine must return the same ids.
 */
public final class VectorSearchBenchmark {
  private static final int ROWS = Settings.QUICK ? 10_000 : 100_000;
  private static final int DIMENSION = 768;
  private static final int K = 10;
  private static final int WARM_UPS = 8;
  private static final int RUNS = 11;
  private static final String OURS =
      "SELECT id, caption, _distance FROM vector_search(:table, :q, 'v', 10)";
  private static final String PARQUET =
      """
      SELECT id, caption, aggregate(zip_with(v, :q, (a, b) -> (a - b) * (a - b)), 0F, (s, d) -> s + d) AS d
      FROM parquet ORDER BY d LIMIT 10
      """;

  private VectorSearchBenchmark() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory("vector-search");
    String table = folder.resolve("t.lance").toString();
    String parquet = folder.resolve("t.parquet").toString();
    try (SparkSession spark =
            SparkSession.builder()
                .master("local[*]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .getOrCreate();
        BufferAllocator allocator = new RootAllocator()) {
      generate(spark).write().format("lance").save(table);
      generate(spark).write().parquet(parquet);
      spark.read().parquet(parquet).createOrReplaceTempView("parquet");
      Snapshot snapshot = LanceTable.open(table).latest();

      try (var lance = org.lance.Dataset.open().allocator(allocator).uri(table).build()) {
        for (DistanceType type : List.of(DistanceType.L2, DistanceType.Cosine, DistanceType.Dot)) {
          race(
              WARM_UPS,
              RUNS,
              Map.of(
                  "Java API, " + type, q -> search(snapshot, q, type),
                  "Lance 7, " + type, q -> search(lance, q, type)));
        }
      }
      Function<float[], List<Object>> ours =
          q -> ids(spark.sql(OURS, Map.of("table", table, "q", q)));
      race(WARM_UPS, RUNS, Map.of("vector_search", ours));
      race(
          1,
          3,
          Map.of(
              "vector_search, between Parquet's runs",
              ours,
              "SQL over Parquet",
              q -> ids(spark.sql(PARQUET, Map.of("q", q)))));
    } finally {
      Utils.deleteRecursively(folder.toFile());
    }
  }

  /** The engines take turns, with a new query each round. */
  private static void race(
      int warmUps, int runs, Map<String, Function<float[], List<Object>>> engines) {
    Map<String, List<Double>> millis = new LinkedHashMap<>();
    for (int round = 0; round < warmUps + runs; round++) {
      float[] query = vector(-1 - round);
      List<List<Object>> answers = new ArrayList<>();
      engines.forEach(
          (name, engine) -> {
            long start = System.nanoTime();
            answers.add(engine.apply(query));
            millis
                .computeIfAbsent(name, n -> new ArrayList<>())
                .add((System.nanoTime() - start) / 1e6);
          });
      if (answers.get(0).size() != K || answers.stream().distinct().count() != 1) {
        throw new IllegalStateException("The engines disagree: " + answers);
      }
    }
    millis.forEach(
        (name, all) -> {
          List<Double> sorted = all.stream().skip(warmUps).sorted().toList();
          System.out.printf(
              "%-40s median %,7.0f ms (%,.0f to %,.0f)%n",
              name, sorted.get(runs / 2), sorted.get(0), sorted.get(runs - 1));
        });
  }

  private static List<Object> search(Snapshot snapshot, float[] query, DistanceType type) {
    var search = snapshot.scan().columns("id", "caption").nearest("v", query, K);
    return Rows.read(search.distanceType(type.name())::toArrow).column("id");
  }

  private static List<Object> search(org.lance.Dataset lance, float[] query, DistanceType type) {
    Query nearest =
        new Query.Builder().setColumn("v").setKey(query).setK(K).setDistanceType(type).build();
    ScanOptions options =
        new ScanOptions.Builder()
            .columns(List.of("id", "caption", "_distance"))
            .nearest(nearest)
            .build();
    try (LanceScanner scanner = lance.newScan(options)) {
      return Rows.read(scanner.scanBatches()).column("id");
    } catch (Exception e) { // What its close() declares.
      throw new IllegalStateException(e);
    }
  }

  private static List<Object> ids(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.get(0)).toList();
  }

  private static Dataset<Row> generate(SparkSession spark) {
    StructType schema =
        new StructType()
            .add("id", DataTypes.LongType)
            .add("caption", DataTypes.StringType)
            .add("v", DataTypes.createArrayType(DataTypes.FloatType, false));
    MapFunction<Long, Row> row = id -> RowFactory.create(id, "Picture " + id, vector(id));
    return spark
        .range(ROWS)
        .map(row, Encoders.row(schema))
        .withMetadata(
            "v", new MetadataBuilder().putLong("arrow.fixed-size-list.size", DIMENSION).build());
  }

  private static float[] vector(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    float[] vector = new float[DIMENSION];
    for (int i = 0; i < DIMENSION; i++) {
      vector[i] = random.nextFloat() - 0.5f;
    }
    return vector;
  }
}
