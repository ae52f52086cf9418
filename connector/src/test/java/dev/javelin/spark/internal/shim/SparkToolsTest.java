package dev.javelin.spark.internal.shim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.testing.StreamTest;
import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.AlterTableEvent;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEvent;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEventListener;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import scala.Option;

/** What pipelines, stored views and JDBC need of each release of Spark. */
class SparkToolsTest extends StreamTest {
  @BeforeEach
  void useDatabase() {
    sql("CREATE DATABASE spark_catalog.tools");
    sql("USE spark_catalog.tools");
  }

  @AfterEach
  void dropDatabase() {
    sql("DROP DATABASE spark_catalog.tools CASCADE");
  }

  /** These are the calls of a declarative pipeline, whose module the tests do not have. */
  @Test
  void sparksOwnCatalogCreatesAndReshapesAMaterializedView() throws Exception {
    TableCatalog catalog = (TableCatalog) new Catalogs(spark).named("spark_catalog");
    Identifier view = Identifier.of(new String[] {"tools"}, "top");
    Column[] columns = {
      Column.create("id", DataTypes.LongType),
      Column.create("m", DataTypes.LongType, true, "Most", null),
      Column.create(
          "old",
          DataTypes.StringType,
          true,
          null,
          "{\"__CHAR_VARCHAR_TYPE_STRING\":\"varchar(1)\"}")
    };
    catalog.createTable(
        view, columns, new Transform[0], Map.of("provider", "lance", "primary_key", "id"));
    sql("INSERT INTO top VALUES (1, 2, 'long')");
    TableChange toText = TableChange.updateColumnType(new String[] {"m"}, DataTypes.StringType);
    assertThatThrownBy(() -> catalog.alterTable(view, toText)).hasMessageContaining("'m'");

    sql("TRUNCATE TABLE top");
    catalog.alterTable(
        view,
        TableChange.addColumn(new String[] {"fresh"}, DataTypes.IntegerType, false),
        TableChange.deleteColumn(new String[] {"old"}, false),
        toText,
        TableChange.updateColumnNullability(new String[] {"id"}, true),
        TableChange.setProperty("provider", "lance"),
        TableChange.setProperty("primary_key", "id"));
    sql("INSERT INTO top VALUES (1, 'two', 3)");

    assertThat(sql("TABLE top")).containsExactly("[1,two,3]");
    assertThat(sql("SELECT * FROM top VERSION AS OF 2")).containsExactly("[1,2,long]");
    assertThat(entry("top").schema().toDDL())
        .isEqualTo("id BIGINT NOT NULL,m STRING COMMENT 'Most',fresh INT NOT NULL");
  }

  @Test
  void theMetastoreFollowsCommitsToMainAndARefresh() throws Exception {
    sql("CREATE TABLE made (id INT, gone INT) USING lance COMMENT 'First'");
    assertThat(entry("made").comment()).isEqualTo(Option.apply("First"));
    sql("ALTER TABLE made RENAME TO tools.t");
    sql("ALTER TABLE t SET TBLPROPERTIES (comment = 'Second', mergeSchema = true)");
    sql("ALTER TABLE t DROP COLUMN gone");
    sql("INSERT INTO t BY NAME SELECT 1 AS id, 'a' AS kind");
    sql("CALL create_branch('t', 'b')");
    sql("ALTER TABLE t.branch_b ADD COLUMN trial INT");
    sql("TRUNCATE TABLE t.branch_b");

    assertThat(sql("TABLE t")).containsExactly("[1,a]");
    assertThat(sql("TABLE t.branch_b")).isEmpty();
    assertThat(entry("t").schema().fieldNames()).containsExactly("id", "kind");
    assertThat(entry("t").comment()).isEqualTo(Option.apply("Second"));

    TableLog log = new TableLog(LocalStore.of(Path.of(entry("t").location())));
    new Committer(log, log.latest())
        .commit(new SchemaChange(log.latest()).rename(List.of("kind"), "sort").toOperation());
    assertThat(sql("SHOW TABLE EXTENDED LIKE 't'").get(0))
        .contains("|-- sort: string", "Comment: Second\n", "mergeSchema=true", " bytes, 1 rows")
        .doesNotContain("kind");
    sql("REFRESH TABLE t");
    assertThat(entry("t").schema().fieldNames()).containsExactly("id", "sort");
  }

  @Test
  void theMetastoreIsAlteredOnlyForWhatItsClientsShow() throws Exception {
    List<ExternalCatalogEvent> events = new CopyOnWriteArrayList<>();
    ExternalCatalogEventListener listener = events::add;
    spark.sharedState().externalCatalog().addListener(listener);
    try {
      sql(
          "CREATE TABLE t (emb ARRAY<FLOAT>) USING lance"
              + " TBLPROPERTIES ('emb.arrow.fixed-size-list.size' = 2)");
    } finally {
      spark.sharedState().externalCatalog().removeListener(listener);
    }
    assertThat(events).isNotEmpty().noneMatch(AlterTableEvent.class::isInstance);

    sql("ALTER TABLE t ADD COLUMN code VARCHAR(2)");
    sql("ALTER TABLE t ALTER COLUMN code TYPE VARCHAR(3)");
    assertThat(entry("t").schema().json()).contains("varchar(3)");
    sql("ALTER TABLE t ALTER COLUMN code COMMENT 'Short'");
    assertThat(entry("t").schema().toDDL()).contains("Short");
  }

  @Test
  void storedViewsHoldTheFeedAndSearchesAndKeepTheirTable() {
    sql("CREATE TABLE t USING lance AS SELECT 1 AS id, 'red fox' AS text, array(1F) AS emb");
    sql(
        """
        CREATE VIEW found AS
        SELECT id, _change_type AS how FROM lance_changes('t', 1)
        UNION ALL SELECT id, 'vector' FROM vector_search('t', array(2F), k => 1)
        UNION ALL SELECT id, 'words' FROM search('t', 'hen', search_columns => 'text')
        UNION ALL SELECT id, 'match' FROM t
          WHERE lance_match(text, 'fox') AND vector_l2_distance(emb, emb) = 0""");
    sql("INSERT INTO t VALUES (2, 'red hen', array(2F))");
    sql("CREATE TABLE shop.other AS SELECT 7 AS id");
    sql("USE shop");
    spark.table("shop.other").createOrReplaceTempView("t");

    assertThat(sql("TABLE spark_catalog.tools.found"))
        .containsExactly("[1,match]", "[2,insert]", "[2,vector]", "[2,words]");

    String overTemporary = " AS SELECT id FROM lance_changes('t', 0)";
    sql("CREATE TEMPORARY VIEW passing" + overTemporary);
    assertThat(sql("TABLE passing")).containsExactly("[7]");
    assertThatThrownBy(() -> sql("CREATE VIEW spark_catalog.tools.v" + overTemporary))
        .hasMessageContaining("temporary object");
  }

  @Test
  void aStreamOfChangesHasTheFeedsMetadataColumns() throws Exception {
    append(0, 2, "enable_stable_row_ids=true");
    sql("UPDATE shop.t SET id = 5 WHERE id = 1");
    String[] columns = {"_commit_timestamp", "id", "_rowid", "_change_type"};
    String batch =
        String.join(
            "",
            TestSpark.sortedRows(
                query("SELECT " + String.join(",", columns) + " FROM lance_changes('shop.t', 1)")));

    assertThat(batch).contains(",1,1,update_preimage]", ",5,1,update_postimage]");
    TestSpark.needsSpark4("metadata columns in a stream");
    assertThat(
            drain(
                reader("readChangeFeed=true", "startingVersion=2")
                    .table("shop.t")
                    .selectExpr(columns),
                "c"))
        .containsExactly(batch);
  }

  private CatalogTable entry(String table) throws Exception {
    return spark
        .sessionState()
        .catalog()
        .getTableMetadata(new TableIdentifier(table, Option.apply("tools")));
  }
}
