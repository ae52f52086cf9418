package dev.javelin.spark.testing;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The one local session that all tests of a JVM share, since starting one takes seconds. */
public final class TestSpark {
  private static SparkSession shared;

  private TestSpark() {}

  /**
   * A session with settings, views and catalogs of its own. A failed task gets one more attempt.
   */
  public static synchronized SparkSession newSession() {
    if (shared == null) {
      shared =
          SparkSession.builder()
              .appName("javelin-tests")
              .master("local[2,2]")
              .config("spark.log.level", "OFF")
              .config("spark.ui.enabled", "false")
              .config("spark.driver.bindAddress", "127.0.0.1")
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
              .config("spark.sql.shuffle.partitions", "2")
              .config("spark.sql.session.timeZone", "UTC")
              .config("spark.sql.datetime.java8API.enabled", "true")
              .config("spark.sql.warehouse.dir", newWarehouse().toString())
              .getOrCreate();
    }
    SparkSession session = shared.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  /** Each row as text such as {@code [1,a,null]}, in the query's order. */
  public static List<String> rows(Dataset<Row> query) {
    return query.collectAsList().stream().map(row -> row.mkString("[", ",", "]")).toList();
  }

  public static List<String> sortedRows(Dataset<Row> query) {
    return rows(query).stream().sorted().toList();
  }

  private static Path newWarehouse() {
    String temporary = System.getProperty("java.io.tmpdir");
    return org.apache.spark.util.Utils.createTempDir(temporary, "warehouse").toPath();
  }
}
