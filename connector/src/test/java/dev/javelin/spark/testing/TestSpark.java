package dev.javelin.spark.testing;

import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.spark.SparkException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.internal.SharedState;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import scala.Option;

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

  /** A session of the same context with these extensions alone, and a metastore of its own. */
  public static SparkSession sessionWith(SparkSessionExtensions extensions) {
    return sessionWith(extensions, Option.empty());
  }

  /** By reflection, since Spark 3.5 has the constructor in another class, with one map less. */
  public static SparkSession sessionWith(
      SparkSessionExtensions extensions, Option<SharedState> state) {
    Object[] arguments = {
      shared.sparkContext(),
      state,
      Option.empty(),
      extensions,
      Scala.map(Map.of()),
      Scala.map(Map.of())
    };
    try {
      return ConstructorUtils.invokeConstructor(
          shared.getClass(), Arrays.copyOf(arguments, isSpark4() ? 6 : 5));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  public static boolean isSpark4() {
    return Shims.MAJOR_VERSION >= 4;
  }

  /** Words of a statement that Spark 3.5 must go without. */
  public static String onSpark4(String words) {
    return isSpark4() ? words : "";
  }

  /** Skips the rest of a test on Spark 3.5. */
  public static void needsSpark4(String feature) {
    assumeTrue(isSpark4(), "Spark 3.5 has no " + feature);
  }

  /** What a call throws, without the wrapper that Spark 3.5 puts around the failure of a task. */
  public static Throwable failureOf(ThrowingCallable call) {
    Throwable failure = catchThrowable(call);
    while (!isSpark4()
        && (failure instanceof SparkException || failure instanceof ExecutionException)
        && failure.getCause() != null) {
      failure = failure.getCause();
    }
    return failure;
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
