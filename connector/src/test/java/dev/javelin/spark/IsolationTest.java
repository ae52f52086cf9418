package dev.javelin.spark;

import static dev.javelin.format.testing.Rows.row;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.testing.SqlTest;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.collection.immutable.Seq;

/** In each race, the rival commits when the statement first calls {@code pause}. */
class IsolationTest extends SqlTest {
  private static final AtomicReference<Runnable> RIVAL = new AtomicReference<>();
  private static final String CONFLICT = "Nothing was committed; run it again";
  private static final String UPSERT =
      "MERGE INTO t USING (SELECT %s AS id, 9L AS n FROM range(%d, %d, 1, 1)) s ON t.id = s.id"
          + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  @BeforeEach
  void registerPause() {
    UDF1<Long, Long> pause =
        id -> {
          runRival();
          return id;
        };
    spark.udf().register("pause", pause, DataTypes.LongType);
    spark.conf().set("spark.sql.adaptive.enabled", "false");
  }

  @AfterEach
  void clear() {
    RIVAL.set(null);
    spark.catalog().clearCache();
  }

  /** The rows are 0:0, 1:1 and 2:2 at first. Afterwards they must be the last argument. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          upsert 7 | upsert 7 | fails | 0:0 1:1 2:2 7:9
          upsert 7 | INSERT INTO t VALUES (7, 1) | fails | 0:0 1:1 2:2 7:1
          upsert 7 | UPDATE t SET id = 7 WHERE id = 0 | fails | 1:1 2:2 7:0
          upsert 7 | upsert 8 | lands | 0:0 1:1 2:2 7:9 8:9
          upsert 1 | upsert 2 | lands | 0:0 1:9 2:9
          add 2, 7 | add 7, 8 | fails | 0:0 1:1 2:2 7:5 8:5
          add 2, 7 | add 2, 8 | lands | 0:0 1:1 2:2 7:5 8:5
          add 2, 7 | DELETE FROM t WHERE id = 2 | fails | 0:0 1:1
          add 2, 7 | UPDATE t SET n = 8 WHERE id = 2 | lands | 0:0 1:1 2:8 7:5
          sync | UPDATE t SET n = 1 WHERE id = 0 | fails | 0:1 1:1 2:2
          MERGE INTO t USING (SELECT pause(last(id)) + 5 id, 0L n FROM t) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT * | DELETE FROM t WHERE id = 2 | fails | 0:0 1:1
          sync | upsert 8 | lands | 0:0 2:2 7:7 8:9
          UPDATE t SET n = pause(0L) WHERE n = 1 | UPDATE t SET n = 1 WHERE n = 0 | fails | 0:1 1:1 2:2
          UPDATE t SET n = pause(7L) WHERE n = 1 | INSERT INTO t VALUES (3, 1) | lands | 0:0 1:7 2:2 3:1
          UPDATE t SET n = pause(7L) WHERE id % 2 = 1 | upsert 8 | lands | 0:0 1:7 2:2 8:9
          UPDATE t SET n = pause(7L) WHERE id % 2 = 1 | upsert 7 | fails | 0:0 1:1 2:2 7:9
          DELETE FROM t WHERE pause(id) = 1 | UPDATE t SET n = 8 WHERE id = 2 | lands | 0:0 2:8
          DELETE FROM t WHERE pause(id) = (SELECT min(id) FROM t) + 1 | DELETE FROM t WHERE id = 0 | fails | 1:1 2:2
          INSERT INTO t SELECT pause(max(id)) + 1, 0 FROM t | INSERT INTO t SELECT count(*), 1 FROM t | fails | 0:0 1:1 2:2 3:1
          INSERT INTO t REPLACE WHERE n = 1 SELECT pause(id), 1 FROM range(7, 8) | INSERT INTO t VALUES (3, 1) | fails | 0:0 1:1 2:2 3:1
          INSERT INTO t REPLACE WHERE n = 1 SELECT pause(id), 1 FROM range(7, 8) | INSERT INTO t VALUES (3, 3) | lands | 0:0 2:2 3:3 7:1
          INSERT OVERWRITE t SELECT pause(id), n FROM t | INSERT INTO t VALUES (3, 3) | fails | 0:0 1:1 2:2 3:3
          INSERT OVERWRITE t SELECT pause(id), 5 FROM t | UPDATE t SET n = 8 WHERE id = 2 | lands | 0:5 1:5 2:5
          INSERT OVERWRITE t SELECT pause(id), n FROM t VERSION AS OF 1 | INSERT INTO t VALUES (3, 3) | lands | 0:0 1:1 2:2
          INSERT OVERWRITE t SELECT pause(id), 1 FROM range(1) | INSERT INTO t VALUES (3, 3) | lands | 0:1
          REPLACE TABLE t AS SELECT pause(id) id, n FROM t | DELETE FROM t WHERE id = 2 | fails | 0:0 1:1
          """)
  @Soak.OneIn(3)
  void statementsConflictWithWhatChangedTheirReads(
      String statement, String rival, String outcome, String rows) {
    create("");
    race(rival);

    if (outcome.equals("fails")) {
      assertRefused(CommitConflictException.class, text(statement, "pause(id)"), CONFLICT);
    } else {
      sql(text(statement, "pause(id)"));
    }

    assertThat(RIVAL.get()).isNull();
    assertThat(rows()).isEqualTo(rows);
  }

  @Test
  void snapshotIsolationChecksOnlyWritesAndPrimaryKeys() {
    create(", 'javelin.isolation' = 'snapshot'");
    race("upsert 7");
    sql(text("upsert 7", "pause(id)"));
    assertThat(rows()).isEqualTo("0:0 1:1 2:2 7:9 7:9");

    sql("REPLACE TABLE t TBLPROPERTIES (primary_key = 'id') AS SELECT 0L id, 0L n");
    race("upsert 8");
    assertRefused(CommitConflictException.class, text("upsert 7", "pause(id)"), CONFLICT);
  }

  @Test
  void mergesOfOtherPrimaryKeysBothLand() {
    create(", primary_key = 'id'");
    race("upsert 8");
    sql(text("upsert 7", "pause(id)"));
    race("add 3, 4");
    sql(text("add 5, 6", "pause(id)"));

    assertThat(rows()).isEqualTo("0:0 1:1 2:2 3:5 4:5 5:5 6:5 7:9 8:9");
  }

  @Test
  void aMergeWithTooManyKeysToNoteHasReadThemAll() {
    create("");
    race("upsert 8");

    assertRefused(
        CommitConflictException.class,
        "MERGE INTO t USING (SELECT if(id = 0, 7L, 0L) id FROM range(0, 8000001, 1, 1)) s"
            + " ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, pause(s.id))",
        CONFLICT);
  }

  @Test
  void keysMayBeComputedAndOfSeveralColumns() {
    sql("CREATE TABLE t AS SELECT 1 AS shop, named_struct('x', 0, 'mail', 'A') AS who");
    String merge =
        "MERGE INTO t USING (SELECT pause(id) AS shop, 'b' AS mail FROM range(%1$d, %1$d + 1)) s"
            + " ON t.shop = s.shop AND s.mail = lower(t.who.mail)"
            + " WHEN NOT MATCHED THEN INSERT (shop, who)"
            + " VALUES (s.shop, named_struct('x', 0, 'mail', s.mail))";

    race("INSERT INTO t VALUES (2, (0, 'C')), (9, (0, 'B'))");
    sql(merge.formatted(2));
    race("INSERT INTO t VALUES (3, (0, 'B'))");
    assertRefused(CommitConflictException.class, merge.formatted(3), CONFLICT);

    assertThat(sql("SELECT shop FROM t")).containsExactly("[1]", "[2]", "[2]", "[3]", "[9]");
  }

  @Test
  void anOverwriteFromCachedRowsKeepsWhatAnotherProcessAddedSince() {
    create("");
    spark.conf().set("spark.sql.adaptive.enabled", "true");
    String path = root.resolve("t.lance").toString();
    Dataset<Row> cached = spark.read().format("lance").load(path).distinct().cache();
    cached.count();
    Rows.of("id int64, n int64", row(3L, 3L)).withArrow(LanceTable.open(path).append()::from);
    Runnable save =
        () ->
            cached
                .withColumn("n", expr("n * 2"))
                .write()
                .format("lance")
                .mode("overwrite")
                .save(path);

    assertThatThrownBy(save::run).hasStackTraceContaining(CONFLICT);
    save.run();

    assertThat(rows()).isEqualTo("0:0 1:2 2:4 3:6");
  }

  @Test
  void aReadThroughALinkIsAReadOfTheTable() throws Exception {
    create("");
    Files.createSymbolicLink(folder.resolve("link"), root.resolve("t.lance"));
    race("INSERT INTO t VALUES (3, 3)");

    assertRefused(
        CommitConflictException.class,
        "INSERT OVERWRITE t SELECT pause(id), n FROM lance.`/data/link`",
        CONFLICT);

    assertThat(rows()).isEqualTo("0:0 1:1 2:2 3:3");
  }

  @Test
  void aSearchIsAReadOfEveryRowUnlessItNamesAVersion() {
    sql("CREATE TABLE t AS SELECT 1L AS id, array(1F, 0F) AS v");
    String nearest =
        "INSERT OVERWRITE t SELECT pause(id), v FROM vector_search(table => 't', query_vector => array(1, 0), vector_column => 'v'%s)";
    race("INSERT INTO t VALUES (2, array(0, 1))");

    assertRefused(CommitConflictException.class, nearest.formatted(""), CONFLICT);
    assertThat(sql("SELECT id FROM t")).containsExactly("[1]", "[2]");

    sql(nearest.formatted(", version => 1"));
    assertThat(sql("SELECT id FROM t")).containsExactly("[1]");
  }

  @Test
  void aSubqueryInTheFilterOfASearchIsARead() {
    sql("CREATE TABLE items AS SELECT id, array(float(id)) AS v FROM range(0, 2, 1, 1)");
    sql("CREATE TABLE t (id BIGINT)");
    race("INSERT INTO t VALUES (1)");

    assertRefused(
        CommitConflictException.class,
        "INSERT OVERWRITE t SELECT pause(id)"
            + " FROM vector_search('items', array(1), filter => 'id NOT IN (SELECT id FROM t)')",
        CONFLICT);
  }

  /** The source depends on the order of its rows, so it runs before the MERGE is planned. */
  @Test
  void aSearchInAKeptMergeSourceIsARead() {
    sql("CREATE TABLE t AS SELECT id, array(float(id), 0F) AS v FROM range(0, 2, 1, 1)");
    String merge =
        "MERGE INTO t USING (SELECT pause(last(id)) + 5 AS id, last(v) AS v"
            + " FROM vector_search('t', array(1, 0), 'v', 1%s)) s"
            + " ON t.id = s.id WHEN NOT MATCHED THEN INSERT *";
    race("DELETE FROM t WHERE id = 1");

    assertRefused(CommitConflictException.class, merge.formatted(""), CONFLICT);
    assertThat(sql("SELECT id FROM t")).containsExactly("[0]");

    race("DELETE FROM t WHERE id = 0");
    sql(merge.formatted(", version => 1"));
    assertThat(sql("SELECT id FROM t")).containsExactly("[6]");
  }

  @Test
  void theHalvesOfASplitCanBeWrittenBackInTurn() {
    create("");
    Dataset<Row>[] halves = spark.table("t").randomSplit(new double[] {1, 1}, 7);

    halves[0].write().mode("overwrite").insertInto("t");
    halves[1].write().insertInto("t");

    assertThat(rows()).isEqualTo("0:0 1:1 2:2");
  }

  @Test
  void cachedRowsCatchUpWithACommitThatCameWhileTheyWereBeingRefreshed() {
    create("");
    // A strategy runs after the version is chosen, and before the entry is back in the cache.
    SparkStrategy pause =
        new SparkStrategy() {
          @Override
          public Seq<SparkPlan> apply(LogicalPlan plan) {
            if (plan.exists(node -> node instanceof DataSourceV2ScanRelation)) {
              runRival();
            }
            return Scala.seq(List.of());
          }
        };
    spark.experimental().extraStrategies_$eq(Scala.seq(List.of(pause)));
    sql("CACHE TABLE t");
    race("INSERT INTO t VALUES (3, 3)");

    sql("REFRESH TABLE t");

    assertThat(RIVAL.get()).isNull();
    assertThat(rows()).isEqualTo("0:0 1:1 2:2 3:3");
    assertThat(sql("EXPLAIN SELECT * FROM t").get(0)).contains("InMemoryRelation");
  }

  @Test
  void notingKeysLeavesTheSourcesColumnsPrunedAndItsFiltersPushed() {
    create("");
    sql("CREATE TABLE s AS SELECT id, id n, 'x' wide FROM range(5)");

    String plan =
        sql("EXPLAIN MERGE INTO t USING (SELECT * FROM s WHERE n > 1) s ON t.id = s.id"
                + " WHEN MATCHED THEN DELETE")
            .get(0);

    assertThat(plan).contains("n > 1L]").doesNotContain("wide");
  }

  private void create(String properties) {
    sql(
        ("CREATE TABLE t TBLPROPERTIES ('javelin.update_mode' = 'rows'%s)"
                + " AS SELECT id, id n FROM range(0, 3, 1, 1)")
            .formatted(properties));
  }

  private static void runRival() {
    Runnable rival = RIVAL.getAndSet(null);
    if (rival != null) {
      CompletableFuture.runAsync(rival, task -> new Thread(task).start()).join();
    }
  }

  private void race(String rival) {
    RIVAL.set(() -> sql(text(rival, "id")));
  }

  /** Spells out the MERGEs that the races name in short. */
  private static String text(String statement, String key) {
    String[] words = statement.split(" ", 2);
    return switch (words[0]) {
      case "upsert" -> UPSERT.formatted(key, Long.valueOf(words[1]), Long.parseLong(words[1]) + 1);
      case "add" ->
          ("MERGE INTO t USING (SELECT %s AS id, 5L AS n FROM range(0, 9, 1, 1) WHERE id IN (%s)) s"
                  + " ON t.id = s.id WHEN NOT MATCHED THEN INSERT *")
              .formatted(key, words[1]);
      case "sync" ->
          "MERGE INTO t USING (SELECT pause(id) AS id, id AS n FROM range(7, 8)) s ON t.id = s.id"
              + " WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND t.n = 1 THEN DELETE";
      default -> statement;
    };
  }

  private String rows() {
    return String.join(" ", sql("SELECT id || ':' || n FROM t")).replaceAll("[\\[\\]]", "");
  }
}
