package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.spark.internal.extension.LanceExtensions;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.lance.spark.extensions.LanceSparkSessionExtensions;
import scala.Option;

/** The catalog {@code kept} is {@code shop} under the official connector's class name. */
class OfficialNamesTest extends SqlTest {
  @BeforeEach
  void addOfficialCatalog() {
    catalog("kept", "org.lance.spark.LanceNamespaceSparkCatalog");
  }

  @Test
  void dropKeepsTheFilesAndFreesTheName() {
    sql("CREATE NAMESPACE kept.db");
    for (String table : List.of("kept.t", "kept.db.t")) {
      sql("CREATE TABLE " + table + " AS SELECT 1 id");
      String first = locationOf(table);

      sql("DROP TABLE " + table);

      assertThat(spark.catalog().tableExists(table)).isFalse();
      sql("CREATE TABLE " + table + " (name STRING)");
      String second = locationOf(table);
      sql("DROP TABLE " + table + " PURGE");
      assertThat(spark.catalog().tableExists(table)).isFalse();
      assertThat(Path.of(second)).doesNotExist();
      assertThat(sql("SELECT * FROM lance.`" + first + "`")).containsExactly("[1]");
    }
    assertThat(sql("SHOW TABLES IN kept")).isEmpty();
  }

  @Test
  void aPathIsDeletedAsByTheOfficialConnector() {
    spark.conf().set("spark.sql.catalog.lance", "com.lancedb.lance.spark.LanceCatalog");
    sql("CREATE TABLE lance.`/data/p.lance` (id INT)");

    sql("DROP TABLE lance.`/data/p.lance`");

    assertThat(folder.resolve("p.lance")).doesNotExist();
  }

  @Test
  void aCatalogsClassDecidesAndPathsFollowTheSession() {
    sql("CREATE TABLE t (id INT)");
    String path = root + "/t.lance";
    List<String> names = List.of("shop.t", "kept.t", path, "lance.`" + path + "`");
    assertThat(officialAmong(spark, names)).containsExactly("kept.t");

    SparkSession official = session(new LanceSparkSessionExtensions(), new LanceExtensions());
    official.sql("SELECT 1");

    assertThat(officialAmong(official, names)).isEqualTo(names.subList(1, 4));
  }

  @Test
  void theOldCatalogAndBothDataSourcesServeTables() {
    catalog("old", "com.lancedb.lance.spark.LanceNamespaceSparkCatalog");
    spark.conf().set("spark.sql.catalog.old.impl", "dir");
    sql("CREATE TABLE old.default.t USING org.lance.spark.LanceSparkDataSource AS SELECT 1L id");
    String path = root + "/t.lance";

    spark
        .range(2, 3)
        .write()
        .format("org.lance.spark.LanceSparkDataSource")
        .mode("append")
        .save(path);

    assertThat(
            TestSpark.sortedRows(
                spark.read().format("com.lancedb.lance.spark.LanceSparkDataSource").load(path)))
        .containsExactly("[1]", "[2]");
  }

  @Test
  void besideTheOfficialJarOnlyLanceTablesAreRefused() throws Exception {
    Path jar = folder.resolve("lance-spark-bundle");
    Files.createFile(
        Files.createDirectories(jar.resolve("org/lance/spark")).resolve("LanceDataset.class"));
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (var both = new URLClassLoader(new URL[] {jar.toUri().toURL()}, usual)) {
      Thread.currentThread().setContextClassLoader(both);
      SparkSession clashing = session(new LanceExtensions());

      assertThat(clashing.sql("SELECT 1").columns()).hasSize(1);
      assertThatThrownBy(() -> clashing.table("kept.t"))
          .hasMessageContainingAll("both Javelin's jar and the official", "lance-spark-bundle");
      assertThatThrownBy(() -> clashing.read().format("lance").load(root + "/t.lance"))
          .hasMessageContaining("Remove one");
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  private void catalog(String name, String type) {
    spark.conf().set("spark.sql.catalog." + name, type);
    spark.conf().set("spark.sql.catalog." + name + ".root", root.toString());
  }

  private String locationOf(String table) {
    return TableNames.resolve(spark, table, null).location().toString();
  }

  private static List<String> officialAmong(SparkSession session, List<String> names) {
    return names.stream()
        .filter(name -> TableNames.resolve(session, name, null).dialect() == Dialect.OFFICIAL)
        .toList();
  }

  /** An active session with the test's catalogs, and these extensions alone. */
  private SparkSession session(SparkSessionExtensionsProvider... providers) {
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    Stream.of(providers).forEach(provider -> provider.apply(extensions));
    SparkSession session = TestSpark.sessionWith(extensions, Option.apply(spark.sharedState()));
    Stream.of("shop", "shop.root", "kept", "kept.root")
        .map("spark.sql.catalog."::concat)
        .forEach(key -> session.conf().set(key, spark.conf().get(key)));
    SparkSession.setActiveSession(session);
    return session;
  }
}
