package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Run by {@code .ci/sparks swapped}, with each jar on the other's Spark. */
@EnabledIfSystemProperty(named = WrongJarTest.RIGHT_JAR, matches = ".+")
class WrongJarTest {
  static final String RIGHT_JAR = "javelin.rightJar";

  @TempDir Path folder;

  /** Spark reads {@code spark.sql.extensions} from the context. */
  @AfterEach
  void stop() {
    SparkContext.getOrCreate().stop();
  }

  @Test
  void aFormatOrACatalogNamesTheRightJarAndOtherQueriesRun() {
    SparkSession spark = start("");
    String path = folder.resolve("t").toString();
    spark.conf().set("spark.sql.catalog.own", "dev.javelin.spark.LanceCatalog");
    spark.conf().set("spark.sql.catalog.official", "org.lance.spark.LanceNamespaceSparkCatalog");

    assertNamesTheRightJar(() -> spark.sql("SHOW TABLES IN own"));
    assertNamesTheRightJar(() -> spark.table("official.t"));
    assertNamesTheRightJar(() -> spark.read().format("lance").load(path));
    assertNamesTheRightJar(() -> spark.readStream().format("lance").load(path));
    assertNamesTheRightJar(() -> spark.range(1).write().format("lance").save(path));
    assertThat(spark.sql("SELECT 7").first().getInt(0)).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dev.javelin.spark.extensions.LanceSparkExtensions",
        "org.lance.spark.extensions.LanceSparkSessionExtensions"
      })
  void anExtensionNamesTheRightJar(String extension) {
    assertNamesTheRightJar(() -> start(extension));
  }

  private static void assertNamesTheRightJar(ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining("Start Spark with %s in its place.", System.getProperty(RIGHT_JAR));
  }

  private SparkSession start(String extension) {
    return SparkSession.builder()
        .master("local[1]")
        .config("spark.ui.enabled", "false")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.sql.warehouse.dir", folder.toString())
        .config("spark.sql.extensions", extension)
        .getOrCreate();
  }
}
