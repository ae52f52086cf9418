package dev.javelin.bench;

import dev.javelin.bench.Timing.Contender;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Requests and time of queries and changes on a {@link SimulatedBucket}, beside Parquet. */
public final class StoreBenchmark {
  private static final List<String> FORMATS = List.of("parquet", "lance");
  private static final String HASH = "SELECT count(*), bit_xor(xxhash64(*)) FROM t";
  private static final String WRITER = "simulated://writer";

  private interface Job {
    /** Returns an answer, which must be the same in both formats. */
    Object run(String format) throws IOException;
  }

  private final SparkSession spark;
  private final Scratch scratch;
  private final Report report =
      new Report("Measure", "Requests: Parquet", "Javelin", "ms: Parquet", "Javelin", "Ratio");
  private int buckets;

  private StoreBenchmark(SparkSession spark, Scratch scratch) {
    this.spark = spark;
    this.scratch = scratch;
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("spark.hadoop.fs.simulated.impl", SimulatedBucket.class.getName());
    try (Scratch scratch = new Scratch();
        SparkSession spark = SparkBenchmark.start(scratch)) {
      new StoreBenchmark(spark, scratch).run();
    }
  }

  private void run() throws Exception {
    Dataset<Row> sales = sales(Settings.size(600_000, 200_000), 2).localCheckpoint();
    for (String format : FORMATS) {
      sales.write().format(format).save(WRITER + path("sales", format));
      sales(24_000, 24).write().format(format).save(WRITER + path("small", format));
    }
    query("count", "SELECT count(*) FROM t");
    query("scan", HASH);
    query("filter, one column", HASH + " WHERE shop = 11");
    query("filter, two columns", HASH + " WHERE shop = 11 AND items = 2");
    query(
        "filter, three columns",
        "SELECT sum(cents) FROM t WHERE shop < 90 AND items < 12 AND state = 'state 2'");
    query("top 10", "SELECT * FROM t ORDER BY cents DESC, id LIMIT 10");

    Dataset<Row> few = sales(100, 1).localCheckpoint();
    race(
        "append",
        format -> "",
        format -> {
          few.write().format(format).mode("append").save(WRITER + path("sales", format));
          return "";
        });
    change(
        "`UPDATE` of 0.1%",
        "sales",
        "UPDATE lance.`%s` SET state = 'void' WHERE shop = 11",
        rows -> rows.withColumn("state", functions.expr("if(shop = 11, 'void', state)")));
    change("`optimize` of 24 files", "small", "CALL optimize('%s')", rows -> rows.coalesce(1));
  }

  /** Each run reaches the files under a new bucket's name, so no cache knows them. */
  private void query(String name, String sql) throws Exception {
    race(
        name,
        format -> "",
        format -> {
          String location = "simulated://reader" + buckets++ + path("sales", format);
          spark.read().format(format).load(location).createOrReplaceTempView("t");
          return spark.sql(sql).collectAsList();
        });
  }

  /** Each run has a new copy of the table. Parquet writes the changed rows to another folder. */
  private void change(
      String name, String table, String statement, UnaryOperator<Dataset<Row>> rewrite)
      throws Exception {
    race(
        name,
        format -> {
          FileUtils.copyDirectory(
              scratch.path(table + format).toFile(), scratch.path(++buckets + format).toFile());
          return "";
        },
        format -> {
          String location = WRITER + path("" + buckets, format);
          if (format.equals("lance")) {
            spark.sql(statement.formatted(location)).collectAsList();
          } else {
            rewrite.apply(spark.read().parquet(location)).write().parquet(location + "-next");
          }
          return "";
        });
  }

  private void race(String name, Job prepare, Job job) throws Exception {
    Set<Object> answers = new HashSet<>();
    long[] requests = new long[FORMATS.size()];
    List<Contender> contenders = new ArrayList<>();
    for (String format : FORMATS) {
      contenders.add(
          () -> {
            prepare.run(format);
            return () -> {
              CountedFileSystem.reset();
              CountedFileSystem.slow = true;
              answers.add(job.run(format));
              CountedFileSystem.slow = false;
              requests[FORMATS.indexOf(format)] = CountedFileSystem.REQUESTS.get();
            };
          });
    }
    List<Timing> times = Timing.compare(1, Settings.size(3, 1), contenders);
    if (answers.size() > 1) {
      throw new IllegalStateException("The answers to '" + name + "' differ: " + answers);
    }
    report.row(
        name,
        "" + requests[0],
        "" + requests[1],
        Report.format("%,.0f", times.get(0).millis()),
        Report.format("%,.0f", times.get(1).millis()),
        Report.format("%.2f", times.get(1).seconds() / times.get(0).seconds()));
  }

  private Dataset<Row> sales(long count, int files) {
    return spark
        .range(0, count, 1, files)
        .selectExpr(
            "id",
            "sha1(string(id)) AS receipt",
            "timestamp_seconds(1750000000 + id) AS sold",
            "int(pmod(xxhash64(id, 1), 1000)) AS shop",
            "int(pmod(xxhash64(id, 2), 25)) AS items",
            "pmod(xxhash64(id, 3), 500000) AS cents",
            "pmod(xxhash64(id, 4), 100000) AS buyer",
            "concat('state ', pmod(xxhash64(id, 5), 5)) AS state",
            "concat('/product/', pmod(xxhash64(id, 6), 20000)) AS product");
  }

  private String path(String table, String format) {
    return scratch.path(table + format).toString();
  }
}
