package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.error.VersionNotFoundException;
import dev.javelin.format.table.LanceTable;
import dev.javelin.spark.internal.extension.LanceExtensions;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import scala.runtime.BoxedUnit;

/** The statements of the official connector, of Delta and of Iceberg. */
class StatementsTest extends SqlTest {
  /** Version 1 is empty, and version 2 has two fragments of two rows. */
  @BeforeEach
  void createTable() {
    sql("CREATE TABLE t (id BIGINT NOT NULL, s STRING) COMMENT 'Four rows'");
    sql("INSERT INTO t SELECT id, concat('w', id) FROM range(0, 4, 1, 2)");
  }

  private List<String> columns(String statement, String... wanted) {
    return rows(query(statement).selectExpr(wanted));
  }

  @Test
  void optimizeTakesClausesAndOptions() {
    sql("DELETE FROM t WHERE id = 0");
    String small = "target_rows_per_fragment = 1, num_threads = 2";

    assertThat(sql("OPTIMIZE t WITH (" + small + ", materialize_deletions = false)"))
        .containsExactly("[0,0,0,0]");
    assertThat(sql("OPTIMIZE t FULL WHERE id > 1 WITH (DRY_RUN = true)"))
        .containsExactly("[1,1,1,1]");
    assertThat(columns("OPTIMIZE t ZORDER BY (id, s)", "fragments_removed", "fragments_added"))
        .containsExactly("[2,1]");
    assertRefused("OPTIMIZE t ZORDER BY di", "There is no column 'di'");
    assertRefused("OPTIMIZE t WITH (target_row_per_fragment = 1)", "Did you mean");
    assertRefused("OPTIMIZE t FULL WITH (force = false)", "sets force in two ways");
  }

  @Test
  void vacuumRemovesOnlyWhatItsLimitsAllow() {
    sql("ALTER TABLE t ADD COLUMN a INT");
    sql("ALTER TABLE t ADD COLUMN b INT");
    sql("ALTER TABLE t CREATE TAG kept AS OF VERSION 2");

    assertThat(sql("VACUUM t")).containsExactly("[0,0]");
    assertThat(sql("VACUUM t RETAIN 0.5 HOURS")).containsExactly("[0,0]");
    assertThat(columns("VACUUM t RETAIN 0 DAYS DRY RUN", "old_versions")).containsExactly("[2]");
    assertRefused(
        "VACUUM t WITH (before_version = 9, error_if_tagged_old_versions = true)", "[kept]");
    assertRefused("VACUUM t RETAIN -1 HOURS", "Cannot retain '-1' hours");
    assertRefused("VACUUM t RETAIN NULL HOURS", "cannot be null");
    assertRefused("VACUUM t WITH (before_timestamp_millis = 1704067200000000)", "Bad value");
    assertThat(log("t").versions()).containsExactly(1L, 2L, 3L, 4L);
    sql("VACUUM t WITH (before_version = 3)");
    assertThat(log("t").versions()).containsExactly(2L, 3L, 4L);
    sql("VACUUM t WITH (before_timestamp_millis = " + (System.currentTimeMillis() + 1000) + ")");
    assertThat(log("t").versions()).containsExactly(2L, 4L);
  }

  @Test
  void anIndexIsCreatedRefreshedReplacedAndDropped() {
    assertThat(sql("ALTER TABLE t CREATE INDEX i USING BTREE (id) WITH (zone_size = 64)"))
        .containsExactly("[2,i]");
    sql("INSERT INTO t VALUES (4, 'w4')");
    assertThat(sql("SHOW INDEXES FROM t").get(0)).contains("btree,2,4,1,1,80.0,1,");
    assertThat(sql("ALTER TABLE t REFRESH INDEX I")).containsExactly("[1,1,i]");
    assertThat(sql("ALTER TABLE t OPTIMIZE INDEX i WITH (num_indices_to_merge = 1)"))
        .containsExactly("[i,0,1,1]");
    assertRefused("ALTER TABLE t OPTIMIZE INDEX i WITH (retrain = true)", "create it again");
    assertRefused("ALTER TABLE t REFRESH INDEX i WITH (stem = true)", "stem");
    assertRefused("ALTER TABLE t CREATE INDEX i USING btree (id, s)", "one column");
    assertThat(sql("ALTER TABLE t CREATE INDEX IF NOT EXISTS i USING bitmap (s)"))
        .containsExactly("[0,i]");

    sql("ALTER TABLE t CREATE INDEX i USING bitmap (s)");

    assertThat(columns("SHOW INDEX IN t", "name", "fields[0]", "index_type"))
        .containsExactly("[i,s,bitmap]");
    assertThat(reference("t").<Long>query(table -> table.countRows("s = 'w4'"))).isEqualTo(1);
    assertThat(reference("t").<Long>query(table -> table.countRows("id < 2"))).isEqualTo(2);
    assertThat(sql("ALTER TABLE t DROP INDEX i")).containsExactly("[i,dropped]");
    assertThat(sql("ALTER TABLE t DROP INDEX IF EXISTS i")).isEmpty();
  }

  @Test
  void anIndexThatIsNotTrainedWaitsWithItsOptions() {
    sql("ALTER TABLE t CREATE INDEX i USING btree (id)");
    assertThat(
            sql(
                "ALTER TABLE t CREATE INDEX i USING fts (s) WITH (train = false, lower_case = false)"))
        .containsExactly("[0,i]");
    assertThat(columns("SHOW INDEXES FROM t", "fields[0]", "num_segments"))
        .containsExactly("[s,0]");

    assertThat(sql("ALTER TABLE t REFRESH INDEX i WITH (stem = false)")).containsExactly("[2,1,i]");

    assertThat(sql("SELECT id FROM t WHERE lance_match(s, 'w1 W2')")).containsExactly("[1]");
  }

  @Test
  void tagsAndBranchesStartFromVersionsAndFromEachOther() {
    assertThat(sql("ALTER TABLE t CREATE BRANCH b AS OF VERSION 1")).containsExactly("[b]");
    sql("ALTER TABLE t.branch_b ADD COLUMN a INT");
    sql("ALTER TABLE t CREATE TAG `1` AS OF BRANCH b");
    sql("ALTER TABLE t CREATE BRANCH c AS OF TAG 1");
    sql("ALTER TABLE t CREATE BRANCH IF NOT EXISTS c");
    sql("ALTER TABLE t CREATE OR REPLACE TAG g AS OF BRANCH b VERSION 1");
    sql("ALTER TABLE t REPLACE TAG g");
    sql("ALTER TABLE t CREATE TAG IF NOT EXISTS g AS OF VERSION 1");

    assertRefused("ALTER TABLE t CREATE TAG g", "already has a tag");
    assertRefused(
        VersionNotFoundException.class, "ALTER TABLE t REPLACE TAG g AS OF VERSION 9", "9");
    assertThat(columns("SHOW TAGS FROM t", "name", "branch", "version"))
        .containsExactly("[1,b,2]", "[g,null,2]");
    assertThat(columns("SHOW BRANCHES FROM t", "name", "parent_branch", "parent_version"))
        .containsExactly("[b,null,1]", "[c,b,2]");
    Row shown = query("SHOW TAGS FROM t").where("name = 'g'").first();
    assertThat(shown.getLong(3)).isCloseTo(Instant.now().getEpochSecond(), within(600L));
    assertThat(shown.getInt(5)).isEqualTo(log("t").store().read(log("t").manifestPath(2)).length);
    assertThat(reference("t").<Long>query(table -> table.tags().getVersion("g"))).isEqualTo(2);

    for (String drop : List.of("TAG g", "TAG IF EXISTS g", "BRANCH c", "BRANCH IF EXISTS c")) {
      sql("ALTER TABLE t DROP " + drop);
    }
    assertThat(sql("SELECT name FROM t.tags UNION SELECT name FROM t.branches"))
        .containsExactly("[1]", "[b]");
    assertRefused(TableNotFoundException.class, "SHOW TAGS FROM '/data/none'", "none");
  }

  @Test
  void historyIsDescribedAndRestored() {
    Object before = query("DESCRIBE DETAIL t").first().getAs("lastModified");
    spark.conf().set("spark.databricks.delta.commitInfo.userMetadata", "note");
    sql("DELETE FROM t WHERE id = 1");

    assertThat(
            columns(
                "DESCRIBE HISTORY t LIMIT 1",
                "operation",
                "string(operationMetrics)",
                "userMetadata"))
        .containsExactly("[DELETE,{numDeletedRows -> 1},note]");
    assertThat(sql("RESTORE TABLE t TO VERSION AS OF 1")).containsExactly("[4]");
    spark.sql("RESTORE t TIMESTAMP AS OF :time", Map.of("time", before));

    assertThat(columns("DESC HISTORY t LIMIT 2", "version", "operation", "readVersion"))
        .containsExactly("[5,Restore,4]", "[4,Restore,3]");
    assertThat(columns("DESCRIBE DETAIL t", "format", "description", "numFiles", "numRows"))
        .containsExactly("[lance,Four rows,2,4]");
    assertThat(columns("DESCRIBE DETAIL t", "sizeInBytes"))
        .isEqualTo(sql("SELECT sum(size_bytes) FROM t.fragments"));
  }

  @Test
  void aPrimaryKeyIsDeclared() {
    assertRefused("ALTER TABLE t SET UNENFORCED PRIMARY KEY (id, s)", "required columns");
    assertThat(sql("ALTER TABLE t SET UNENFORCED PRIMARY KEY (id)")).containsExactly("[OK,id]");
    assertThat(sql("SHOW TBLPROPERTIES t ('primary_key')")).containsExactly("[primary_key,id]");
  }

  @Test
  void anAddressWhoseRowHasMovedIsRefused() {
    sql(
        "CREATE TEMPORARY VIEW old AS SELECT _rowaddr, 'x' s, 1 t FROM t VERSION AS OF 2"
            + " UNION ALL SELECT NULL, 'y', 2");
    sql("ALTER TABLE t ADD COLUMNS t FROM old");

    for (String move : List.of("DELETE FROM t WHERE id = 2", "OPTIMIZE t")) {
      sql(move);
      assertRefused(Exception.class, "ALTER TABLE t UPDATE COLUMNS s FROM old", "no row at");
    }
    assertThat(sql("SELECT max(s), sum(t) FROM t")).containsExactly("[w3,3]");
  }

  @Test
  void anAddressThatMovesWhileTheStatementIsPlannedIsRefused() {
    String path = root.resolve("t.lance").toString();
    AtomicBoolean moved = new AtomicBoolean();
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    new LanceExtensions().apply(extensions);
    // The test of the addresses is the statement's only UDF, and is analyzed before its write.
    extensions.injectCheckRule(
        session ->
            plan -> {
              if (plan.expressions().exists(value -> value.exists(ScalaUDF.class::isInstance))
                  && !moved.getAndSet(true)) {
                LanceTable.open(path).optimize().run();
              }
              return BoxedUnit.UNIT;
            });
    SparkSession racing = TestSpark.sessionWith(extensions);
    SparkSession.setActiveSession(racing);
    racing.sql("CREATE TEMPORARY VIEW v AS SELECT 0L _rowaddr, 'x' s");

    assertThatThrownBy(() -> racing.sql("ALTER TABLE lance.`" + path + "` UPDATE COLUMNS s FROM v"))
        .isInstanceOf(CommitConflictException.class);
    assertThat(sql("SELECT max(s) FROM t")).containsExactly("[w3]");
  }

  @Test
  void columnsComeFromAView() {
    Metadata vector = Metadata.fromJson("{\"arrow.fixed-size-list.size\": 1}");
    spark
        .table("t")
        .where("id > 1")
        .select(
            functions.col("_rowaddr"),
            functions.expr("upper(s)").as("S"),
            functions.expr("array(float(id))").as("a b", vector),
            functions.expr("int(raise_error('no value'))").as("bad"))
        .createOrReplaceTempView("v");

    assertRefused(Exception.class, "ALTER TABLE t ADD COLUMNS bad FROM v", "no value");
    assertRefused("ALTER TABLE t ADD COLUMNS s FROM v", "column 's' exists");
    assertRefused("ALTER TABLE t UPDATE COLUMNS bad FROM v", "There is no column 'bad'");
    assertRefused("ALTER TABLE t UPDATE COLUMNS s FROM t", "has no column _rowaddr");
    sql("ALTER TABLE t SET TBLPROPERTIES (write.wap.enabled = true)");
    long main = log("t").latest().version();
    spark.conf().set("spark.wap.branch", "audit");
    sql("ALTER TABLE t ADD COLUMNS `a b` FROM v");
    sql("ALTER TABLE t UPDATE COLUMNS s FROM v");

    assertThat(sql("SELECT id, s, `a b`[0] FROM t"))
        .containsExactly("[0,w0,null]", "[1,w1,null]", "[2,W2,2.0]", "[3,W3,3.0]");
    assertThat(log("t").branch("audit").latest().schema().field(2).kind().name()).contains("FIXED");
    assertThat(log("t").latest().version()).isEqualTo(main);
  }

  @Test
  void aMalformedStatementShowsItsForm() {
    Map.of(
            "OPTIMIZE", "OPTIMIZE has a syntax error at its end. The form is: OPTIMIZE <table>",
            "OPTIMIZE t WITH (a 1)", "at '1'",
            "OPTIMIZE t WITH (a = 1,)", "An option is key = value",
            "OPTIMIZE t WHERE id = 1 ZORDER id", "malformed expression. The form is: OPTIMIZE",
            "VACUUM t RETAIN 5", "RETAIN {<hours> HOURS | <days> DAYS}",
            "VACUUM t; DROP TABLE t", "at ';'",
            "RESTORE t TO 2", "at '2'",
            "ALTER TABLE t CREATE INDEX i (id)",
                "ALTER TABLE CREATE INDEX has a syntax error at '('",
            "ALTER TABLE t CREATE TAG g RETAIN 7 DAYS", "at 'RETAIN'",
            "SHOW TAGS t", "SHOW TAGS {FROM | IN} <table>")
        .forEach(this::assertRefused);
    assertRefused(InvalidOptionException.class, "VACUUM t WITH (a = 1, A = 2)", "twice");
  }
}
