package dev.javelin.spark;

import static dev.javelin.format.testing.Rows.row;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.InvalidValueException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import dev.javelin.spark.testing.StreamTest;
import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** Defaults, generated columns and constraints on each of Spark's ways to write. */
@Soak.Sampled
class RulesSqlTest extends StreamTest {
  private static final AtomicReference<Runnable> MEANWHILE = new AtomicReference<>();

  private static final String RULED =
      "CREATE TABLE t (id INT, state STRING NOT NULL DEFAULT 'new', lim INT DEFAULT 10,"
          + " twice BIGINT NOT NULL GENERATED ALWAYS AS (id * 2))"
          + " TBLPROPERTIES ('delta.constraints.small' = 'twice BETWEEN 0 AND lim + 1')";

  private LanceTable table() {
    return LanceTable.open(path("t"));
  }

  private void assertBreaks(String statement, String message) {
    assertRefused(InvalidValueException.class, statement, message);
  }

  private List<Path> files() throws Exception {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }

  /** {@code race(x)} gives x, after another statement has run. */
  private void raceWith(String statement) {
    MEANWHILE.set(() -> CompletableFuture.runAsync(() -> sql(statement)).join());
    UDF1<Integer, Integer> race =
        value -> {
          MEANWHILE.getAndSet(() -> {}).run();
          return value;
        };
    spark.udf().register("race", race, DataTypes.IntegerType);
  }

  @Test
  void insertsAreFilledAndChecked() throws Exception {
    sql(RULED);
    sql("INSERT INTO t (id) VALUES (1)");
    sql("INSERT INTO t VALUES (2, DEFAULT, NULL, DEFAULT), (3, 'old', 7, 6)");
    query("SELECT 4 AS ID").write().format("lance").mode("append").save(path("t"));
    query("SELECT 5 AS id").writeTo("t").overwrite(expr("id = 4"));
    List<Path> before = files();

    assertBreaks(
        "INSERT INTO t (id) VALUES (1), (6)",
        "A row with lim = 10, twice = 12 breaks the constraint 'small' (twice BETWEEN");
    assertBreaks(
        "INSERT INTO t (id, twice) VALUES (1, 3)",
        "A row with twice = 3, id = 1 breaks the generated column 'twice' (id * 2)");

    assertThat(files()).isEqualTo(before);
    assertThat(reference("t").scan().values())
        .containsExactlyInAnyOrder(
            row(1L, "new", 10L, 2L),
            row(2L, "new", null, 4L),
            row(3L, "old", 7L, 6L),
            row(5L, "new", 10L, 10L));
  }

  @Test
  void updatesComputeAndCheckWithTheColumnsThatTheyDoNotAssign() {
    sql(RULED);
    sql("INSERT INTO t (id, lim) VALUES (1, 100)");
    int id = 1;
    for (String mode : List.of("columns", "rows", "overlay").subList(0, Soak.size(1, 3))) {
      spark.conf().set("spark.javelin.update_mode", mode);
      sql("UPDATE t SET id = id + 1");
      id++;
      assertBreaks("UPDATE t SET lim = 1", "lim = 1, twice = " + 2 * id);
      assertThat(sql("SELECT twice FROM t")).containsExactly("[" + 2 * id + "]");
    }
    sql(
        "MERGE INTO t USING (SELECT explode(array(100, 5)) AS k) ON lim = k"
            + " WHEN MATCHED THEN UPDATE SET id = 40 WHEN NOT MATCHED THEN INSERT (id) VALUES (k)");

    assertBreaks("UPDATE t SET id = 51", "twice = 102");
    assertThat(sql("TABLE t")).containsExactly("[40,new,100,80]", "[5,new,10,10]");
  }

  @Test
  void overwritesAndStreamsKeepTheRulesAndANewDefinitionDoesNot() throws Exception {
    assumeTrue(Soak.takes(1, 2), "Left to the soak");
    sql("CREATE TABLE source AS SELECT 4 AS id");
    sql(RULED);
    query("SELECT 1 AS id, 3 AS lim").write().format("lance").mode("overwrite").save(path("t"));
    sql("DELETE FROM t WHERE twice <> 2");
    writer(reader().load(path("source")), "c").format("lance").start(path("t")).awaitTermination();
    assertThat(sql("TABLE t")).containsExactly("[1,3,2]", "[4,10,8]");

    assertBreaks("REPLACE TABLE t AS SELECT 9 AS id, 1 AS lim, 18L AS twice", "'small'");
    assertRefused("REPLACE TABLE t AS SELECT 1 AS id", "Drop that constraint");
    sql(sql("SHOW CREATE TABLE t").get(0).replaceAll("^\\[|]$", "").replace("shop.t", "copy"));
    sql("CREATE TABLE alike LIKE copy");
    sql("INSERT INTO alike (id) VALUES (2)");
    assertBreaks("INSERT INTO alike (id) VALUES (6)", "'small'");
    assertRefused(
        "CREATE TABLE named (id INT DEFAULT 1, lim INT, twice BIGINT) LOCATION '/data/shop/t.lance'",
        "without these defaults");
    sql("REPLACE TABLE t (id INT, lim INT, twice INT)");
    sql("INSERT INTO t (id) VALUES (99)");

    assertThat(sql("TABLE alike UNION ALL TABLE t")).containsExactly("[2,10,4]", "[99,null,null]");
    assertThat(table().latest().properties().keySet()).noneMatch(key -> key.contains("small"));
  }

  @Test
  void aNewColumnsDefaultIsWrittenForOtherReaders() {
    sql("CREATE TABLE t AS SELECT id FROM range(0, 3, 1, 2)");
    sql("DELETE FROM t WHERE id = 1");
    // Spark 3.5 refuses a default for a CHAR.
    String tag =
        TestSpark.isSpark4() ? "CHAR(2) NOT NULL DEFAULT 'a'" : "STRING NOT NULL DEFAULT 'a '";
    sql("ALTER TABLE t ADD COLUMNS (tag " + tag + ", n INT)");
    sql(
        "CALL add_column('t', 'emb', 'ARRAY<FLOAT>', map('arrow.fixed-size-list.size', 2),"
            + " default_value => 'array(1, 2)')");
    sql("ALTER TABLE t ALTER COLUMN n SET DEFAULT 5");
    sql("ALTER TABLE t RENAME COLUMN n TO m");
    sql("ALTER TABLE t ALTER COLUMN emb DROP DEFAULT");
    sql("INSERT INTO t (id) VALUES (3)");

    List<Float> pair = List.of(1f, 2f);
    assertThat(reference("t").scan().values())
        .containsExactly(
            row(0L, "a ", null, pair), row(2L, "a ", null, pair), row(3L, "a ", 5L, null));
    assertThat(table().latest().verify()).isEmpty();
    assertThatThrownBy(() -> Rows.of("id int64", row(4L)).withArrow(table().append()::from))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("the default of column 'tag'");
  }

  @Test
  void aRuleIsProvedBeforeItIsStored() {
    sql("CREATE TABLE t AS SELECT 1 AS a, 3 AS b");
    String set = "ALTER TABLE t SET TBLPROPERTIES ('javelin.%s' = '%s')";

    assertBreaks(set.formatted("constraints.c", "a > b"), "a = 1, b = 3 breaks the constraint 'c'");
    assertBreaks(set.formatted("generated.b", "a + 1"), "b = 3, a = 1 breaks the generated");
    assertRefused(set.formatted("constraints.c", "a + 1"), "must be a condition");
    assertRefused(set.formatted("constraints.c", "a > rand()"), "not random");
    assertRefused(set.formatted("constraints.c", "max(a) > 0"), "one value for each row");
    assertRefused(set.formatted("constraints.c", "mine(a)"), "built-in functions");
    assertRefused(set.formatted("constraints.c", "a IN (SELECT 1)"), "subquery");
    assertRefused(set.formatted("constraints.c", "z > 0"), "`z`");
    assertRefused(set.formatted("constraints.c", "a >"), "Syntax error");
    assertRefused(set.formatted("generated.b", "year(now())"), "current time");
    assertThatThrownBy(() -> sql("CREATE TABLE u (id BIGINT GENERATED ALWAYS AS IDENTITY)"))
        .hasMessageContaining(TestSpark.isSpark4() ? "identity column" : "IDENTITY");
    assertThat(table().versions()).hasSize(1);
  }

  @Test
  void aBackfillComputesWhatIsGeneratedAndObeysAConstraint() {
    sql(
        "CREATE TABLE t (id INT, n INT, next INT GENERATED ALWAYS AS (n + 1))"
            + " TBLPROPERTIES ('javelin.constraints.above' = 'n >= id')");
    sql("INSERT INTO t (id) VALUES (7)");

    assertBreaks("CALL backfill('t', 'n', '6')", "id = 7, n = 6 breaks");
    raceWith("UPDATE t SET id = 9");
    assertBreaks("CALL backfill('t', 'n', 'race(8)')", "id = 9, n = 8 breaks");
    sql("CALL backfill('t', 'n', 'id')");

    assertThat(sql("TABLE t")).containsExactly("[9,9,10]");
  }

  @Test
  void twoColumnRewritesCannotBreakAConstraintBetweenThem() {
    assumeTrue(Soak.takes(1, 2), "Left to the soak");
    sql(
        "CREATE TABLE t TBLPROPERTIES ('javelin.constraints.c' = 'a < b', 'javelin.isolation' ="
            + " 'snapshot', 'javelin.update_mode' = 'columns') AS SELECT 1 AS a, 9 AS b");
    raceWith("UPDATE t SET b = 2");

    assertRefused(CommitConflictException.class, "UPDATE t SET a = race(8)", "run it again");
    assertThat(sql("TABLE t")).containsExactly("[1,2]");
  }
}
