package dev.javelin.spark;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.spark.testing.SqlTest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SearchJoinTest extends SqlTest {
  private static final AtomicInteger RUNS = new AtomicInteger();

  /** Every pair, ranked by Spark. */
  private static final String RANKED =
      """
      SELECT qid, id, d FROM (
        SELECT *, row_number() OVER (PARTITION BY qid ORDER BY d, id) AS place FROM (
          SELECT q.id AS qid, p.id, float(pow(p.v[0] - q.v[0], 2) + pow(p.v[1] - q.v[1], 2)) AS d
          FROM q, points p WHERE p.id %% 3 <> %d) WHERE d >= %d AND d < %d)
      WHERE place > %d AND place <= %d
      """;

  @BeforeEach
  void createPoints() {
    sql(
        """
        CREATE TABLE points TBLPROPERTIES ('v.arrow.fixed-size-list.size' = 2, max_rows_per_file = 200)
        AS SELECT id, concat('p', id % 7) AS name, CAST(array(id % 53, id % 31) AS ARRAY<FLOAT>) AS v
        FROM range(0, 600, 1, 1)
        """);
    sql(
        """
        CREATE TEMPORARY VIEW q AS SELECT id, CASE id
          WHEN 0 THEN NULL WHEN 1 THEN array(1, NULL) WHEN 2 THEN array(double('nan'), 1)
          ELSE array(id % 10, id % 4) END AS v
        FROM range(0, 50, 1, 1)
        """);
  }

  @Test
  void findsWhatRankingEveryPairFinds() {
    String join = "SELECT q.id, n.id, _distance FROM q, LATERAL vector_search('points', q.v, %s) n";
    List<String> nearest = sql(RANKED.formatted(3, 0, 9999, 0, 4));
    List<String> narrowed = sql(RANKED.formatted(1, 2, 20, 1, 4));
    assertThat(nearest).hasSize(47 * 4);

    assertThat(sql(join.formatted("k => 4"))).isEqualTo(nearest);
    cutIntoShards();
    assertThat(sql(join.formatted("k => 4"))).isEqualTo(nearest);
    String narrow =
        "k => 3, offset => 1, lower_bound => 2, upper_bound => 20, filter => 'id % 3 <> 1'";
    assertThat(sql(join.formatted(narrow))).isEqualTo(narrowed);

    sql("CALL create_index('points', 'v', 'ivf_flat', options => map('num_partitions', '4'))");
    assertThat(sql(join.formatted("k => 4, nprobes => 4"))).isEqualTo(nearest);
    assertThat(sql("EXPLAIN " + join.formatted("k => 4")).get(0)).contains("Indexes: [v_idx]");
    assertThat(sql("EXPLAIN " + join.formatted("bypass_vector_index => true")).get(0))
        .contains("Indexes: []");
  }

  @Test
  void aLeftJoinKeepsQueriesThatFindNothing() {
    String join =
        "SELECT q.id, n.id FROM q LEFT JOIN LATERAL vector_search('points', q.v, k => 1, %s) n %s"
            + " WHERE q.id IN (0, 2, 3, 4)";
    List<String> near = List.of("[0,null]", "[2,null]", "[3,3]", "[4,null]");

    assertThat(sql(join.formatted("upper_bound => 1", ""))).isEqualTo(near);
    assertThat(sql(join.formatted("filter => 'false'", "ON true")))
        .containsExactly("[0,null]", "[2,null]", "[3,null]", "[4,null]");
    cutIntoShards();
    assertThat(sql(join.formatted("upper_bound => 1", "ON true"))).isEqualTo(near);
    assertThat(sql(join.formatted("filter => 'id < 9'", "ON n.id = q.id"))).isEqualTo(near);
  }

  @Test
  void aTableJoinsItselfAndOnlyWantedColumnsAreRead() {
    spark.conf().set("spark.sql.adaptive.enabled", "false");
    Dataset<Row> pairs =
        query(
            """
            SELECT p.id, n.name FROM points p,
              LATERAL (SELECT * FROM vector_search('points', p.v, k => 2) WHERE _distance = 0) n
            WHERE p.id < 3
            """);

    assertThat(pairs.collectAsList()).map(Row::mkString).containsOnly("0p0", "1p1", "2p2");
    SparkPlan search =
        pairs.queryExecution().executedPlan().find(n -> n.nodeName().equals("LanceSearch")).get();
    assertThat(asJava(search.output()))
        .map(a -> a.name())
        .containsExactly("id", "name", "_distance");
    assertThat(search.metrics().apply("queries").value()).isEqualTo(3);
    assertThat(search.metrics().apply("numOutputRows").value()).isEqualTo(6);
    assertThat(search.metrics().apply("fileBytesRead").value()).isPositive();
  }

  @Test
  void aQueryOfAnotherLengthFails() {
    assertThatThrownBy(() -> sql("SELECT * FROM q, LATERAL vector_search('points', array(q.id))"))
        .hasMessageContaining("has 1 values");
    assertRefused(
        "SELECT * FROM q, LATERAL vector_search('points', q.id)", "must be an array of numbers");
    assertRefused(
        "SELECT * FROM q, LATERAL vector_search('points', q.v, k => q.id)", "must be a constant");
  }

  @Test
  void onlyASmallResultIsBroadcast() {
    String join = "EXPLAIN SELECT * FROM range(1e9) r JOIN (%s) USING (id)";
    String many =
        "SELECT n.id FROM range(1e5) q, LATERAL vector_search('points', array(q.id, 1), k => 500) n";

    assertThat(sql(join.formatted("SELECT * FROM vector_search('points', array(1, 1))")).get(0))
        .contains("BroadcastHashJoin");
    assertThat(sql(join.formatted(many)).get(0)).doesNotContain("Broadcast");
  }

  @Test
  void lostTasksMayGetTheirRowsInAnotherOrder() {
    JavaRDD<String> join = joinOfChangingQueries(0);
    List<String> first = join.collect();

    loseOneTaskOfEachStage(join.rdd());

    assertThat(first).hasSize(80);
    assertThat(join.collect()).containsExactlyInAnyOrderElementsOf(first);
    assertThat(RUNS).hasValue(2);
  }

  @Test
  void lostTasksThatGetOtherQueriesFailRatherThanMixThem() {
    JavaRDD<String> join = joinOfChangingQueries(1);
    join.collect();

    loseOneTaskOfEachStage(join.rdd());

    assertThatThrownBy(join::collect).hasMessageContaining("gave other queries");
  }

  /** Each run of the left side reverses its rows, and adds {@code shift} to their queries. */
  private JavaRDD<String> joinOfChangingQueries(int shift) {
    cutIntoShards();
    RUNS.set(0);
    JavaRDD<Row> rows =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(List.of(0), 1)
            .flatMap(
                only -> {
                  int run = RUNS.getAndIncrement();
                  List<Row> queries = new ArrayList<>();
                  for (int id = 0; id < 40; id++) {
                    int place = run % 2 == 0 ? id : 39 - id;
                    queries.add(RowFactory.create(place, new int[] {place, run * shift}));
                  }
                  return queries.iterator();
                });
    spark
        .createDataFrame(rows, StructType.fromDDL("id INT, v ARRAY<INT>"))
        .createOrReplaceTempView("c");
    return query("SELECT c.id, n.id FROM c, LATERAL vector_search('points', c.v, k => 2) n")
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(row -> row.getInt(0) + " " + row.getLong(1));
  }

  private static void loseOneTaskOfEachStage(RDD<?> rdd) {
    for (var input : asJava(rdd.dependencies())) {
      if (input instanceof ShuffleDependency<?, ?, ?> shuffle) {
        ((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker())
            .unregisterMapOutput(
                shuffle.shuffleId(), 0, SparkEnv.get().blockManager().shuffleServerId());
      }
      loseOneTaskOfEachStage(input.rdd());
    }
  }

  private void cutIntoShards() {
    spark.conf().set("spark.sql.files.maxPartitionBytes", "2k");
    spark.conf().set("spark.sql.files.openCostInBytes", "1k");
  }
}
