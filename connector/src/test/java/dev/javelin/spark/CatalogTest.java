package dev.javelin.spark;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.namespace.DirectoryNamespace;
import org.lance.namespace.model.CreateNamespaceRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DropNamespaceRequest;
import org.lance.namespace.model.DropTableRequest;
import org.lance.namespace.model.ListNamespacesRequest;
import org.lance.namespace.model.ListTablesRequest;

class CatalogTest extends SqlTest {
  @Test
  void aTableIsCreatedWrittenDescribedAndDropped() {
    sql(
        "CREATE TABLE Orders (id INT NOT NULL COMMENT 'key', s VARCHAR(5)) COMMENT 'all' TBLPROPERTIES (team = 'x')");
    sql("INSERT INTO orders VALUES (1, 'a'), (2, 'b')");
    sql("INSERT OVERWRITE ORDERS VALUES (3, 'c')");
    sql("INSERT INTO orders (id) VALUES (4)");

    assertThat(reference("Orders").scan().values()).containsExactly(row(3L, "c"), row(4L, null));
    assertThat(sql("SHOW TABLES")).containsExactly("[,Orders,false]");
    assertThat(sql("DESCRIBE EXTENDED orders"))
        .contains("[id,int,key]", "[Comment,all,]", "[Provider,lance,]");
    assertThat(sql("SHOW TBLPROPERTIES orders"))
        .containsExactly("[file_format_version,2.2]", "[team,x]");
    assertRefused(
        AnalysisException.class, "CREATE TABLE ORDERS (x INT)", "TABLE_OR_VIEW_ALREADY_EXISTS");
    assertRefused(
        RuntimeException.class, "INSERT INTO orders VALUES (5, 'too long')", "EXCEED_LIMIT_LENGTH");

    sql("CALL create_tag('orders', 'v')");
    sql("CALL create_branch('orders', 'a/b')");
    sql("INSERT INTO orders.`branch_a/b` VALUES (5, 'e')");
    sql("CALL create_index('orders', 'id')");
    sql("CALL cleanup('orders', 1)");
    sql("DROP TABLE orders");
    assertThat(root).isEmptyDirectory();
    assertRefused(AnalysisException.class, "SELECT * FROM orders", "TABLE_OR_VIEW_NOT_FOUND");
  }

  @Test
  void aFailedCreateOrReplaceChangesNothing() {
    String failing = " AS SELECT IF(id = 9, raise_error('boom'), id) AS n FROM range(0, 10, 1, 2)";
    sql("CREATE NAMESPACE ns");
    sql("CREATE TABLE t AS SELECT 1 AS id");

    assertRefused(RuntimeException.class, "CREATE TABLE u" + failing, "boom");
    assertRefused(RuntimeException.class, "CREATE TABLE ns.u" + failing, "boom");
    assertRefused(RuntimeException.class, "REPLACE TABLE t" + failing, "boom");

    assertThat(sql("SHOW TABLES")).containsExactly("[,t,false]");
    assertThat(sql("SHOW TABLES IN ns")).isEmpty();
    sql("CREATE TABLE u AS SELECT 1 AS id");
    sql("REPLACE TABLE t AS SELECT concat('was ', id) AS s FROM t");
    assertThat(sql("SELECT s FROM t")).containsExactly("[was 1]");
    assertThat(log("t").versions()).containsExactly(1L, 2L);
  }

  @Test
  void dropLeavesFilesThatAreNotTheTables() throws IOException {
    sql("CREATE TABLE t AS SELECT 1 AS id");
    sql("CREATE TABLE lance.`/data/shop/t.lance/data/inner` AS SELECT 2 AS id");
    Path notes = Files.writeString(root.resolve("t.lance/notes.txt"), "mine");
    Path csv = Files.writeString(root.resolve("t.lance/data/rows.csv"), "mine");
    Path parquet = Files.createDirectories(folder.resolve("other")).resolve("a.parquet");
    Files.writeString(parquet, "mine");

    sql("DROP TABLE t PURGE");
    sql("DROP TABLE IF EXISTS lance.`/data/other`");

    assertThat(List.of(notes, csv, parquet)).allMatch(Files::exists);
    assertThat(log("t").versions()).isEmpty();
    assertThat(sql("SELECT * FROM lance.`/data/shop/t.lance/data/inner`")).containsExactly("[2]");
  }

  @Test
  void aTableWithALocationKeepsItsFilesUnlessPurged() {
    sql("CREATE TABLE t LOCATION '/data/a b%20' AS SELECT 1 AS id");
    sql("ALTER TABLE t RENAME TO u");
    assertThat(sql("SELECT * FROM u")).containsExactly("[1]");
    sql("DROP TABLE u");

    assertRefused("CREATE TABLE v (s STRING) LOCATION '/data/a b%20'", "has other columns");
    assertRefused(
        TableExistsException.class,
        "CREATE TABLE v LOCATION '/data/a b%20' AS SELECT 2 AS id",
        "already exists");
    assertRefused("CREATE TABLE v (id INT) LOCATION '/data/shop'", "holds the whole catalog");
    sql("CREATE TABLE v (id INT) LOCATION '/data/a b%20'");
    assertThat(sql("SELECT * FROM v")).containsExactly("[1]");
    assertThat(folder.resolve("a b%20")).exists();
    sql("DROP TABLE v PURGE");
    assertThat(folder.resolve("a b%20")).doesNotExist();

    sql("CREATE TABLE w LOCATION 'w.lance' AS SELECT 3 AS id");
    sql("DROP TABLE w");
    assertThat(sql("SHOW TABLES")).isEmpty();
    sql("CREATE TABLE w LOCATION 'w.lance'");
    assertThat(sql("SELECT * FROM w")).containsExactly("[3]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"`../x`", "`a/b`", "`a$b`", "`file:x`", "` `"})
  void aNameCannotLeaveTheRoot(String name) {
    assertRefused("CREATE TABLE " + name + " (id INT)", "cannot name a table");
    assertRefused("SELECT * FROM " + name, "cannot name a table");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void namespacesNestAndHoldTables() {
    sql("CREATE NAMESPACE a WITH PROPERTIES (k = 'v')");
    sql("CREATE NAMESPACE A.b");
    sql("ALTER NAMESPACE a SET PROPERTIES (k = 'w')");
    sql("CREATE TABLE a.b.t AS SELECT 1 AS id");
    sql("CREATE TABLE a.kept LOCATION '/data/kept' AS SELECT 1 AS id");
    sql("ALTER TABLE a.b.t RENAME TO shop.a.u");
    sql("USE shop.a");

    assertThat(sql("SHOW NAMESPACES IN shop.a")).containsExactly("[a.b]");
    assertThat(sql("DESCRIBE NAMESPACE EXTENDED a")).contains("[Properties,((k,w))]");
    assertThat(sql("SELECT version FROM u.versions")).containsExactly("[1]");
    assertRefused(AnalysisException.class, "CREATE TABLE c.t (id INT)", "SCHEMA_NOT_FOUND");
    assertRefused("CREATE NAMESPACE c.d", "There is no namespace c");
    assertRefused(AnalysisException.class, "ALTER TABLE u RENAME TO kept", "ALREADY_EXISTS");
    assertRefused(AnalysisException.class, "DROP NAMESPACE a", "Cannot drop a schema");

    sql("DROP NAMESPACE a CASCADE");
    assertThat(root.toFile().list()).containsExactly("__manifest");
    assertThat(sql("SELECT * FROM lance.`/data/kept`")).containsExactly("[1]");
  }

  @Test
  void racingChangesToTheNamesAllLand() {
    IntStream.range(0, 4)
        .mapToObj(
            i ->
                CompletableFuture.runAsync(
                    () -> sql("CREATE NAMESPACE n" + i), job -> new Thread(job).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(sql("SHOW NAMESPACES")).containsExactly("[n0]", "[n1]", "[n2]", "[n3]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lancesDirectoryNamespaceSharesTheCatalog(boolean weStart) throws Exception {
    if (weStart) {
      sql("CREATE NAMESPACE first");
    }
    Files.createDirectories(root);
    try (BufferAllocator allocator = new RootAllocator();
        DirectoryNamespace lance = new DirectoryNamespace()) {
      lance.initialize(Map.of("root", root.toString()), allocator);
      lance.createNamespace(
          new CreateNamespaceRequest().id(List.of("a")).properties(Map.of("k", "v")));
      for (List<String> id : List.of(List.of("theirs"), List.of("a", "theirs"))) {
        ReferenceTable.at(
                pathOf(lance.declareTable(new DeclareTableRequest().id(id)).getLocation()))
            .create("2.1", Rows.of("id int32", row(id.size())));
      }
      assertThat(sql("SELECT * FROM theirs UNION ALL SELECT * FROM a.theirs"))
          .containsExactly("[1]", "[2]");
      assertThat(sql("DESCRIBE NAMESPACE EXTENDED a")).contains("[Properties,((k,v))]");

      sql("CREATE NAMESPACE a.b");
      sql("CREATE TABLE ours AS SELECT 7 AS id");
      sql("CREATE TABLE a.b.`é 1%` AS SELECT 7 AS id");
      sql("CREATE TABLE a.inside LOCATION 'x/y' AS SELECT 7 AS id");
      sql("CREATE TABLE a.outside LOCATION '/data/outside' AS SELECT 7 AS id");
      sql("DROP TABLE theirs");
      sql("ALTER TABLE a.theirs RENAME TO renamed");

      assertThat(lance.listTables(new ListTablesRequest().id(List.of())).getTables())
          .containsExactly("ours");
      assertThat(lance.listTables(new ListTablesRequest().id(List.of("a"))).getTables())
          .containsExactlyInAnyOrder("inside", "outside", "renamed");
      assertThat(lance.listNamespaces(new ListNamespacesRequest().id(List.of("a"))).getNamespaces())
          .containsExactly("b");
      for (List<String> id :
          List.of(List.of("ours"), List.of("a", "b", "é 1%"), List.of("a", "inside"))) {
        String location = lance.describeTable(new DescribeTableRequest().id(id)).getLocation();
        assertThat(ReferenceTable.at(pathOf(location)).scan().values()).containsExactly(row(7L));
      }

      lance.dropTable(new DropTableRequest().id(List.of("a", "b", "é 1%")));
      lance.dropNamespace(new DropNamespaceRequest().id(List.of("a", "b")));
      lance.createNamespace(new CreateNamespaceRequest().id(List.of("a", "c")));
      assertThat(sql("SHOW NAMESPACES IN a")).containsExactly("[a.c]");
    }
  }

  @Test
  void propertiesAreCheckedAndShownSoThatTheyMakeTheSameTable() {
    sql(
        """
        CREATE TABLE t (a INT, b STRING, emb ARRAY<FLOAT>, img BINARY) TBLPROPERTIES (
          primary_key = 'b, A', 'emb.arrow.fixed-size-list.size' = 2, 'img.lance.encoding' = 'blob',
          'b.lance.compression' = 'zstd', max_rows_per_file = 1, data_storage_version = '2.1')""");
    sql("INSERT INTO t SELECT /*+ COALESCE(1) */ id, 'x', array(1, 2), X'01' FROM range(2)");
    String ddl = query("SHOW CREATE TABLE t").first().getString(0);
    sql(ddl.replace("shop.t ", "shop.u "));

    assertThat(log("t").latest().fragments()).hasSize(2);
    assertThat(log("u").latest().schema()).isEqualTo(log("t").latest().schema());
    assertThat(sql("SHOW TBLPROPERTIES u"))
        .contains(
            "[primary_key,b,a]", "[file_format_version,2.1]", "[emb.arrow.fixed-size-list.size,2]");
    Map.of(
            "max_rows_per_fil = 1", "max_rows_per_file",
            "batch_size = 0", "Bad value '0'",
            "'javelin.update_mode' = 'fast'", "Bad value 'fast'",
            "'b.lance.compression' = 'zip'", "zip",
            "'c.lance.compression' = 'zstd'", "'c",
            "primary_key = 'a,a'", "once")
        .forEach(
            (property, message) -> {
              assertRefused(
                  "CREATE TABLE v (a INT, b STRING) TBLPROPERTIES (" + property + ")", message);
              assertRefused("ALTER TABLE t SET TBLPROPERTIES (" + property + ")", message);
            });
    assertRefused(
        "ALTER TABLE t SET TBLPROPERTIES (enable_stable_row_ids = true)", "would rewrite");
    assertRefused("CREATE TABLE v (a INT) USING parquet", "only Lance tables");
    assertThat(log("t").latest().version()).isEqualTo(2);

    sql(
        "ALTER TABLE t UNSET TBLPROPERTIES (MAX_ROWS_PER_FILE, primary_key, 'b.lance.compression')");
    assertThat(sql("SHOW TBLPROPERTIES t")).hasSize(3);
  }

  @Test
  void mergeSchemaAddsColumnsToANamedTable() throws Exception {
    sql("CREATE TABLE t AS SELECT 1L AS id, 'a' AS s");
    Dataset<Row> wider = query("SELECT 2.5D AS x, 2 AS ID");

    assertThatThrownBy(() -> wider.writeTo("t").append())
        .hasMessageContaining("INSERT_COLUMN_ARITY_MISMATCH");
    wider.writeTo("t").option("mergeSchema", "true").append();
    query("SELECT 3L AS id, true AS y")
        .write()
        .mode("append")
        .option("mergeSchema", true)
        .saveAsTable("t");
    if (TestSpark.isSpark4()) {
      sql("INSERT INTO t WITH (mergeSchema = true) BY NAME SELECT 4 AS id, 1 AS z");
    } else {
      query("SELECT 4 AS id, 1 AS z").writeTo("t").option("mergeSchema", "true").append();
    }
    query("SELECT 5L AS id").writeTo("t").append();
    sql("WITH six AS (SELECT 6 AS ID) INSERT INTO t BY NAME SELECT * FROM six");

    assertThat(sql("SELECT * FROM t"))
        .containsExactly(
            "[1,a,null,null,null]",
            "[2,null,2.5,null,null]",
            "[3,null,null,true,null]",
            "[4,null,null,null,1]",
            "[5,null,null,null,null]",
            "[6,null,null,null,null]");
  }

  @Test
  void aDataFrameNeedsNoFormatToMakeATable() {
    query("SELECT 1 AS a").write().saveAsTable("t");
    query("SELECT 2 AS b").write().mode("overwrite").saveAsTable("shop.t");

    assertThat(sql("SELECT b FROM t")).containsExactly("[2]");
    assertThatThrownBy(() -> query("SELECT 1 AS a").write().format("json").saveAsTable("u"))
        .hasMessageContaining("only Lance tables");
  }

  @Test
  void filesOfOtherFormatsAreQueriedWhileTheCatalogIsCurrent() {
    spark.range(2).write().json(folder.resolve("raw").toString());

    sql("CREATE TABLE t AS SELECT * FROM json.`/data/raw`");

    assertThat(sql("SELECT * FROM t")).containsExactly("[0]", "[1]");
    assertRefused(
        TableNotFoundException.class,
        "SELECT * FROM lance.`/data/raw`",
        "the folder holds other files");
  }

  @Test
  void aMissingTableIsCalledMissing() {
    assertRefused(
        TableNotFoundException.class,
        "SELECT * FROM lance.`/data/x`",
        "There is no Lance table at");
    assertRefused(
        TableNotFoundException.class,
        "SELECT * FROM lance.`/data/x` VERSION AS OF 1",
        "There is no Lance table at");
    assertRefused(
        TableNotFoundException.class, "DELETE FROM lance.`/data/x`", "There is no Lance table at");
    assertRefused(AnalysisException.class, "SELECT * FROM lance.x", "TABLE_OR_VIEW_NOT_FOUND");
  }

  @Test
  void aFolderThatHoldsATableTakesANameThroughTheDataFrameApi() {
    String path = folder.resolve("kept").toString();
    spark.range(3).write().format("lance").save(path);

    assertThat(spark.catalog().createTable("a", path, "lance").count()).isEqualTo(3);
    spark.range(1).write().format("lance").mode("overwrite").option("path", path).saveAsTable("b");

    assertThat(sql("SELECT count(*) FROM b")).containsExactly("[1]");
    assertThat(sql("SELECT count(*) FROM b VERSION AS OF 1")).containsExactly("[3]");
  }

  @Test
  void insertOverwriteWorksInASessionThatOverwritesPartitionsDynamically() throws Exception {
    sql("CREATE TABLE t AS SELECT 1 AS a");
    query("SELECT 2 AS a").writeTo("t").overwritePartitions();
    assertThat(sql("SELECT * FROM t")).containsExactly("[2]");

    sql("SET spark.sql.sources.partitionOverwriteMode = dynamic");
    sql("INSERT OVERWRITE t VALUES (3)");

    assertThat(sql("SELECT * FROM t")).containsExactly("[3]");
  }

  @Test
  void uncachingAMissingTableFailsOnlyWithoutIfExists() {
    assertThat(sql("UNCACHE TABLE IF EXISTS lance.`/data/none.lance`")).isEmpty();
    assertRefused(
        TableNotFoundException.class, "UNCACHE TABLE lance.`/data/none.lance`", "none.lance");
  }

  @Test
  void statementsThatHaveAnotherFormHereNameIt() {
    sql("CREATE TABLE t (a INT, c CHAR(1))");
    sql("CALL create_branch('t', 'b')");

    assertRefused(
        UnsupportedFeatureException.class, "CREATE INDEX i ON t (a)", "CALL create_index");
    assertRefused(UnsupportedFeatureException.class, "DROP INDEX i ON t", "CALL drop_index");
    assertRefused(
        UnsupportedFeatureException.class,
        "ALTER TABLE t REPLACE COLUMNS (a INT)",
        "would empty every column");
    assertRefused("CREATE OR REPLACE TABLE t.branch_b AS SELECT 2 AS a", "INSERT OVERWRITE");
    assertThat(log("t").versions()).hasSize(1);
  }

  @Test
  void aMetastoreEntryWithoutFilesFailsToReadAndKeepsItsColumns() {
    String name = "spark_catalog.default.without_files";
    sql("CREATE TABLE " + name + " (n BIGINT) USING lance LOCATION '/data/gone'");
    try {
      sql("DROP TABLE lance.`/data/gone`");
      assertRefused(
          TableNotFoundException.class, "SELECT * FROM " + name, "There is no Lance table at");

      sql("INSERT INTO " + name + " VALUES (1)");
      assertThat(query("SELECT * FROM " + name).schema().toDDL()).isEqualTo("n BIGINT");
    } finally {
      sql("DROP TABLE " + name);
    }
  }

  @Test
  void sparksOwnCatalogHoldsLanceTables() {
    sql("USE spark_catalog");
    sql("CREATE DATABASE lance_test LOCATION '/data/db'");
    try {
      sql("USE lance_test");
      sql("CREATE TABLE t (id INT, s CHAR(2)) USING lance TBLPROPERTIES (primary_key = 'id')");
      assertThat(sql("SELECT * FROM t")).isEmpty();
      sql("INSERT INTO t VALUES (1, 'a')");
      sql("ALTER TABLE t RENAME COLUMN s TO text");
      sql("CALL create_branch('t', 'b')");
      sql("INSERT INTO t.branch_b VALUES (2, 'b')");

      assertThat(ReferenceTable.at(folder.resolve("db/t")).scan().names())
          .containsExactly("id", "text");
      assertThat(sql("SELECT t.s FROM t VERSION AS OF 2")).containsExactly("[a ]");
      assertThat(sql("SELECT max(version) FROM t.versions")).containsExactly("[3]");
      assertThat(sql("SELECT id FROM lance_test.t.branch_b")).containsExactly("[1]", "[2]");

      query("SELECT 1 AS a").write().format("lance").saveAsTable("u");
      query("SELECT 2 AS a").write().format("lance").mode("append").saveAsTable("u");
      query("SELECT sum(a) AS b FROM u").write().format("lance").mode("overwrite").saveAsTable("u");
      assertRefused(
          RuntimeException.class,
          "REPLACE TABLE u USING lance AS SELECT raise_error('boom') || 'x' AS c",
          "boom");
      assertRefused(
          RuntimeException.class,
          "CREATE TABLE v USING lance AS SELECT raise_error('boom') || 'x' AS c",
          "boom");
      sql("CREATE TABLE v USING lance LOCATION '/data/db/u'");
      assertThat(sql("SELECT b FROM v")).containsExactly("[3]");
      sql("DROP TABLE v");
      sql("DROP TABLE t");
      assertThat(folder.resolve("db").toFile().list()).containsExactly("u");
    } finally {
      sql("DROP DATABASE lance_test CASCADE");
    }
  }

  private static Path pathOf(String location) {
    return Path.of(location.replaceFirst("^file://", ""));
  }
}
