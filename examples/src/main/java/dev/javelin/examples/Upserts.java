package dev.javelin.examples;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.javelin.spark.LanceCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Merges each day's prices into a table, then compacts it and removes its old versions. */
public final class Upserts {
  private Upserts() {}

  public static void main(String[] args) throws IOException {
    Path root = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "upserts-");
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.shuffle.partitions", 4)
            .getOrCreate()) {
      run(spark, root.toAbsolutePath());
    }
  }

  /** Leaves the table {@code prices.lance} in the folder. */
  public static void run(SparkSession spark, Path root) {
    spark.conf().set("spark.sql.catalog.market", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.market.root", root.toString());
    spark.sql(
        "CREATE TABLE market.prices (id BIGINT, price INT) TBLPROPERTIES (primary_key = 'id')");

    for (int day = 0; day < 3; day++) {
      // Half of these ids were there the day before.
      spark
          .range(500L * day, 500L * day + 1000)
          .select(col("id"), lit(10 + day).as("price"))
          .createOrReplaceTempView("today");
      spark.sql(
          """
          MERGE INTO market.prices p USING today t ON p.id = t.id
          WHEN MATCHED THEN UPDATE SET *
          WHEN NOT MATCHED THEN INSERT *
          """);
    }
    spark.sql("SELECT id, physical_rows, deleted_rows FROM market.prices.fragments").show();

    spark.sql("CALL optimize('market.prices')").show();
    spark.sql("CALL cleanup('market.prices', keep_versions => 1)").show();
    spark.sql("SELECT price, count(*) FROM market.prices GROUP BY price ORDER BY price").show();
  }
}
