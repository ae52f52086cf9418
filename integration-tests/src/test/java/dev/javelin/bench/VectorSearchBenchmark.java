package dev.javelin.bench;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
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
import org.lance.index.DistanceType;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/**
 * Finds the ten nearest of 100,000 vectors of 768 floats: in Spark against SQL over Parquet, and in
 * Java against Lance 7's flat search of the same table. Every engine must return the same ids.
 */
public final class VectorSearchBenchmark {
  private static final int ROWS = Settings.size(100_000, 10_000);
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

  private interface Engine {
    List<Object> nearestIds(float[] query);
  }

  private VectorSearchBenchmark() {}

  public static void main(String[] args) throws Exception {
    try (Scratch scratch = new Scratch();
        SparkSession spark =
            SparkSession.builder()
                .master("local[*]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .getOrCreate();
        BufferAllocator allocator = new RootAllocator()) {
      String table = scratch.path("t.lance").toString();
      String parquet = scratch.path("t.parquet").toString();
      generate(spark).write().format("lance").save(table);
      generate(spark).write().parquet(parquet);
      spark.read().parquet(parquet).createOrReplaceTempView("parquet");
      Snapshot snapshot = LanceTable.open(table).latest();

      Report report = new Report("Search", "Against", "Its ms", "Javelin's ms", "Ratio", "Target");
      try (var lance = org.lance.Dataset.open().allocator(allocator).uri(table).build()) {
        for (DistanceType type : List.of(DistanceType.L2, DistanceType.Cosine, DistanceType.Dot)) {
          List<Timing> timings =
              race(WARM_UPS, RUNS, q -> search(lance, q, type), q -> search(snapshot, q, type));
          row(report, "Java API, " + type, "Lance 7", timings, 1);
        }
      }
      Engine ours = q -> ids(spark.sql(OURS, Map.of("table", table, "q", q)));
      race(WARM_UPS, 1, ours, ours); // Parquet's runs are too long to repeat as often.
      List<Timing> timings = race(1, 3, q -> ids(spark.sql(PARQUET, Map.of("q", q))), ours);
      row(report, "`vector_search`, L2", "SQL over Parquet", timings, 0.1);
    }
  }

  /** Each round has a new query, which both engines must answer alike. */
  private static List<Timing> race(int warmUps, int runs, Engine peer, Engine ours)
      throws Exception {
    List<List<Object>> expected = new ArrayList<>();
    List<List<Object>> found = new ArrayList<>();
    List<Timing> timings =
        Timing.compare(warmUps, runs, List.of(asking(peer, expected), asking(ours, found)));
    if (found.get(0).size() != K || !found.equals(expected)) {
      throw new IllegalStateException("Found " + found + ", and expected " + expected);
    }
    return timings;
  }

  private static Timing.Contender asking(Engine engine, List<List<Object>> answers) {
    return () -> {
      float[] query = vector(-1 - answers.size());
      return () -> answers.add(engine.nearestIds(query));
    };
  }

  private static void row(
      Report report, String search, String peer, List<Timing> timings, double target) {
    double ratio = timings.get(1).seconds() / timings.get(0).seconds();
    report.row(
        search,
        peer,
        Report.format("%,.0f", timings.get(0).millis()),
        Report.format("%,.0f", timings.get(1).millis()),
        Report.format("%.2f", ratio),
        Report.verdict(ratio, target));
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
