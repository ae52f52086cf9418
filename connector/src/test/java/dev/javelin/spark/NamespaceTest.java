package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.catalog.NamespaceCatalog;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.namespace.Address;
import dev.javelin.spark.internal.namespace.Directory;
import dev.javelin.spark.internal.namespace.Namespace;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.StandIn;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A catalog whose store can be reached only with the settings that its namespace gives. */
class NamespaceTest extends SqlTest {
  private static final List<String> REQUESTS = new CopyOnWriteArrayList<>();
  private static final String SECRET = "hush-hush";

  /** Notes listings and the reads of manifests. */
  public static final class Counted extends StandIn {
    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
      REQUESTS.add("list " + folder.getParent().getName());
      return super.listStatus(folder);
    }

    @Override
    public FSDataInputStream open(Path file, int bufferSize) throws IOException {
      if (file.getName().endsWith(".manifest")) {
        REQUESTS.add("read " + file.getParent().getParent().getName());
      }
      return super.open(file, bufferSize);
    }
  }

  /** Hadoop knows no abfs:// here, but for these settings. */
  public static final class Vending extends NamespaceCatalog {
    @Override
    protected Namespace connect(Options options) {
      return new Directory(
          new Address(
              options.text("root").orElseThrow(),
              StoreSettings.of(
                  Map.of("fs.abfs.impl", Counted.class.getName(), "fs.abfs.secret", SECRET))));
    }
  }

  @BeforeEach
  void createTable() {
    spark.conf().set("spark.sql.catalog.far", Vending.class.getName());
    spark.conf().set("spark.sql.catalog.far.root", "abfs://stand-in" + root);
    sql("USE far");
    sql("CREATE TABLE t (id INT, s STRING)");
  }

  private List<String> requestsToAnalyze(String statement) throws Exception {
    var parsed = spark.sessionState().sqlParser().parsePlan(statement);
    REQUESTS.clear();
    assertThat(spark.sessionState().analyzer().execute(parsed).resolved()).as(statement).isTrue();
    return List.copyOf(REQUESTS);
  }

  @Test
  void aStatementResolvesANameOnce() throws Exception {
    List<String> listings = List.of("list __manifest", "list t.lance", "list t.lance");
    for (String statement :
        List.of(
            "INSERT INTO t VALUES (1, 'a')",
            "INSERT INTO t (id) VALUES (1)",
            "INSERT INTO t (s, id) VALUES ('a', 1)",
            "INSERT INTO t BY NAME SELECT 1 AS id",
            "INSERT INTO t BY NAME SELECT id FROM t",
            "INSERT INTO t (id, s) SELECT * FROM far.t WHERE id IN (SELECT id FROM t)")) {
      // The registry, the name's letter case, and the latest version, whose bytes may be at hand.
      assertThat(requestsToAnalyze(statement))
          .as(statement)
          .isIn(listings, Stream.concat(listings.stream(), Stream.of("read t.lance")).toList());
    }
  }

  @Test
  void nothingIsRememberedAfterTheStatement() throws Exception {
    var catalog = (Vending) new Catalogs(spark).named("far");
    var name = Identifier.of(new String[0], "t");
    sql("SELECT * FROM t");
    assertThat(catalog.loadTable(name).columns()).hasSize(2);

    sql("ALTER TABLE shop.t ADD COLUMN x INT");

    assertThat(catalog.loadTable(name).columns()).hasSize(3);
    assertThat(spark.table("t").columns()).hasSize(3);
  }

  @Test
  void storageSettingsReachTheDriverAndTasksButNoPlan() {
    sql("CREATE NAMESPACE n");
    sql("CREATE TABLE n.u AS SELECT id FROM range(0, 4, 1, 2)");
    sql("CALL create_branch('n.u', 'b')");
    sql("DELETE FROM n.u WHERE id = 0");
    sql("CALL optimize('n.u')");

    assertThat(sql("SELECT * FROM n.u")).containsExactly("[1]", "[2]", "[3]");
    assertThat(sql("SELECT sum(id) FROM n.u.branch_b")).containsExactly("[6]");
    assertThat(sql("EXPLAIN EXTENDED SELECT * FROM n.u") + " " + sql("DESCRIBE EXTENDED n.u"))
        .contains("abfs://stand-in")
        .doesNotContain(SECRET);
    assertRefused(
        StorageException.class,
        "SELECT * FROM lance.`abfs://stand-in" + root + "/t.lance`",
        "hadoop-azure");

    sql("DROP NAMESPACE n CASCADE");
    assertThat(root).isDirectoryNotContaining("glob:**_n$u");
  }
}
