package dev.javelin.spark.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.TableExistsException;
import dev.javelin.spark.LanceCatalog;
import dev.javelin.spark.testing.SqlTest;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a catalog does on a real metastore. */
abstract class MetastoreContract extends SqlTest {
  private static int databases;

  final String db = "db" + ++databases;

  /** A catalog's options, which lead to the server on loopback. */
  abstract Map<String, String> options();

  /** Adds a table to {@link #db} with no more than Lance's own namespace gives one. */
  abstract void addTable(String name, String type, String location) throws Exception;

  /** A table's parameters in the metastore, with its location. */
  abstract Map<String, String> entryOf(String name) throws Exception;

  /** The name of the folder that Lance's own namespace would choose. */
  abstract String usualFolder(String name);

  void use(String catalog, Map<String, String> more) {
    String key = "spark.sql.catalog." + catalog;
    spark.conf().set(key, LanceCatalog.class.getName());
    options().forEach((name, value) -> spark.conf().set(key + "." + name, value));
    more.forEach((name, value) -> spark.conf().set(key + "." + name, value));
    sql("USE " + catalog);
  }

  @BeforeEach
  void createDatabase() {
    use("meta", Map.of("root", folder + "/lake house"));
    sql("CREATE NAMESPACE " + db + " COMMENT 'Ours'");
    sql("USE meta." + db);
  }

  Path folderOf(String table) {
    return Path.of(
        query("DESCRIBE EXTENDED " + table).where("col_name = 'Location'").first().getString(1));
  }

  @Test
  void entriesAreThoseOfLancesOwnNamespace() throws Exception {
    sql("CREATE TABLE Ours AS SELECT 1 AS id");
    String home = folder + "/lake house/" + db + "/";
    addTable("theirs", "LANCE", home + usualFolder("theirs"));
    spark.range(2, 3).write().format("lance").save(home + usualFolder("theirs"));

    Map<String, String> entry = entryOf("ours");
    assertThat(entry).containsEntry("table_type", "lance").containsEntry("managed_by", "storage");
    assertThat(entry.get("location")).endsWith(home + usualFolder("ours"));
    sql("INSERT INTO theirs SELECT * FROM OURS");
    assertThat(sql("SELECT version FROM theirs.versions")).containsExactly("[1]", "[2]");

    Path before = folderOf("theirs");
    sql("ALTER TABLE theirs RENAME TO " + db + ".renamed");
    assertThat(folderOf("renamed")).isEqualTo(before);
    assertThat(sql("SELECT * FROM renamed")).containsExactly("[1]", "[2]");
    assertThat(sql("SHOW TABLES")).hasSize(2);
  }

  @Test
  void filesGoOnlyWithPurge() {
    assertThatThrownBy(() -> sql("CREATE TABLE t AS SELECT int(raise_error('boom')) AS id"))
        .hasMessageContaining("boom");
    sql("CREATE TABLE t AS SELECT 1 AS id");
    Path first = folderOf("t");
    sql("DROP TABLE t");
    sql("CREATE TABLE t AS SELECT 2 AS id");
    Path second = folderOf("t");
    sql("CREATE TABLE back LOCATION '" + first + "'");
    assertThat(sql("SELECT * FROM t, back")).containsExactly("[2,1]");

    sql("DROP TABLE t PURGE");
    assertThat(second).doesNotExist();
    assertRefused(AnalysisException.class, "DROP NAMESPACE " + db, "SCHEMA_NOT_EMPTY");
    sql("DROP NAMESPACE " + db + " CASCADE");
    assertThat(sql("SHOW NAMESPACES IN meta")).doesNotContain("[" + db + "]");
    assertThat(sql("SELECT * FROM lance.`" + first + "`")).containsExactly("[1]");
  }

  @Test
  void tablesOfOtherFormatsAreLeftAlone() throws Exception {
    addTable("other", "ICEBERG", folder + "/other");
    sql("CREATE TABLE t (id INT)");
    sql("ALTER NAMESPACE " + db + " SET PROPERTIES (team = 'search')");

    assertThat(sql("DESCRIBE NAMESPACE EXTENDED " + db).toString()).contains("Ours", "team,search");
    sql("DROP TABLE IF EXISTS other");
    assertRefused(TableExistsException.class, "CREATE OR REPLACE TABLE other (id INT)", "another");
    assertThatThrownBy(() -> sql("ALTER TABLE t RENAME TO " + db + ".other"))
        .hasMessageContaining("exists");
    assertRefused("DROP NAMESPACE " + db + " CASCADE", "holds other, which is no Lance table");
    assertRefused("CREATE TABLE `../t` (id INT)", "cannot be a name");
    assertRefused(AnalysisException.class, "CREATE TABLE absent.t (id INT)", "SCHEMA_NOT_FOUND");
    assertThat(sql("SHOW TABLES")).containsExactly("[" + db + ",t,false]");
  }
}
