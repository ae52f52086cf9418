package dev.javelin.spark.internal.shim;

import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.javelin.spark.internal.search.VectorMeasure;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.junit.jupiter.api.Test;

/** Takes the nodes and rules of searches through each Spark release. */
class SparkSearchTest extends SqlTest {
  private static final String SEARCH_NODE = "LanceSearch vector_search(";

  @Test
  void aLateralJoinRunsInStagesWhereverItStands() {
    createTables();
    spark.conf().set("spark.sql.files.maxPartitionBytes", "1");
    Dataset<Row> pairs =
        query(
            """
            SELECT q.id AS qid, n.id FROM (SELECT DISTINCT * FROM q) q LEFT JOIN LATERAL
              vector_search('t', q.v, k => 1, filter => 'id NOT IN (SELECT 1 + id FROM range(1))') n
            """);

    assertThat(sortedRows(pairs)).containsExactly("[1,3]", "[2,2]", "[3,null]");
    assertThat(pairs.queryExecution().executedPlan().toString()).contains(SEARCH_NODE);
    assertThat(pairs.queryExecution().optimizedPlan().toJSON()).contains("LanceSearch");
    if (TestSpark.isSpark4()) { // Spark 3.5 cannot join a lateral generator to itself.
      assertThat(pairs.join(pairs, "qid").count()).isEqualTo(3);
    }
    assertThat(
            sql(
                "SELECT q.id, total FROM q, LATERAL"
                    + " (SELECT sum(id) AS total FROM vector_search('t', q.v, k => 2))"))
        .containsExactly("[1,4]", "[2,6]", "[3,null]");
    assertThat(sql("SELECT id FROM vector_search('t', (SELECT v FROM q WHERE id = 2), k => 1)"))
        .containsExactly("[2]");
  }

  @Test
  void nearestByIsASearchWithSparksRows() {
    assumeTrue(spark.version().compareTo("4.2") >= 0);
    createTables();
    spark.table("t").localCheckpoint().createOrReplaceTempView("plain");

    for (String join :
        List.of(
            "JOIN %s n EXACT NEAREST 2 BY DISTANCE vector_l2_distance(q.v, n.v)",
            "LEFT JOIN %s n APPROX NEAREST 1 BY SIMILARITY vector_inner_product(n.v, q.v)",
            "JOIN (SELECT id + 1 AS id, v AS w FROM %s WHERE hash(id) <> hash(1)) n"
                + " APPROX NEAREST 2 BY DISTANCE 1 - vector_cosine_similarity(q.v, w)",
            "LEFT JOIN (SELECT * FROM %s WHERE false) n"
                + " EXACT NEAREST BY DISTANCE vector_l2_distance(q.v, n.v)")) {
      String select = "SELECT q.id, n.* FROM q " + join;
      assertThat(sql(select.formatted("t"))).as(join).isEqualTo(sql(select.formatted("plain")));
      assertThat(sql("EXPLAIN " + select.formatted("t")).get(0)).doesNotContain("Aggregate");
    }
    String farthest = "FROM q JOIN t EXACT NEAREST BY SIMILARITY vector_l2_distance(q.v, t.v)";
    assertThat(sql("EXPLAIN " + farthest).get(0)).doesNotContain(SEARCH_NODE);
  }

  @Test
  void onlyAnApproximateNearestByTakesAnIndex() {
    assumeTrue(spark.version().compareTo("4.2") >= 0);
    createTables();
    sql("CALL create_index('t', 'v', 'ivf_flat', options => map('num_partitions', '1'))");
    String join =
        "SELECT q.id, t.id FROM q JOIN t %s NEAREST BY DISTANCE vector_l2_distance(q.v, t.v)";

    assertThat(sql("EXPLAIN " + join.formatted("APPROX")).get(0)).contains("Indexes: [v_idx]");
    assertThat(sql("EXPLAIN " + join.formatted("EXACT")).get(0)).contains("Indexes: []");
    assertThat(sql(join.formatted("APPROX"))).containsExactly("[1,1]", "[2,2]");
  }

  @Test
  void aCachedNearestByFollowsCommits() {
    assumeTrue(spark.version().compareTo("4.2") >= 0);
    createTables();
    String join =
        "SELECT q.id, t.id FROM q JOIN t EXACT NEAREST BY DISTANCE vector_l2_distance(q.v, t.v)";
    Dataset<Row> cached = query(join).cache();
    assertThat(sql(join)).containsExactly("[1,1]", "[2,2]");
    assertThat(sql("EXPLAIN " + join).get(0)).contains("InMemoryRelation");

    sql("DELETE FROM t WHERE id = 1");

    assertThat(sql(join)).containsExactly("[1,3]", "[2,2]");
    cached.unpersist();
  }

  @Test
  void distanceFunctionsAreThoseOfSpark42() {
    String all =
        "SELECT vector_l2_distance(a, b), vector_cosine_similarity(a, b), vector_inner_product(a, b)";
    assertThat(
            sql(
                all
                    + """
                     FROM (SELECT a, b, id FROM VALUES (array(3F, 0F), array(0F, 4F)), (array(0F), array(2F)),
                      (array(1F, NULL), array(1F, 1F)), (NULL, array(1F)), (array(), array()) AS v(a, b), range(1))
                    """))
        .containsExactly(
            "[0.0,null,0.0]",
            "[2.0,null,0.0]",
            "[5.0,0.0,0.0]",
            "[null,null,null]",
            "[null,null,null]");
    assertThatThrownBy(() -> sql("SELECT vector_l2_distance(array(1F), array(1F, 2F))"))
        .hasMessageContaining("vector_l2_distance");
    assertThatThrownBy(() -> sql("SELECT vector_l2_distance(array(1D), array(1F))"))
        .hasMessageContaining("ARRAY<FLOAT>");

    // On Spark 4.2 the functions are its own, which ours must equal to the last bit.
    assumeTrue(spark.version().compareTo("4.3") < 0);
    Random random = new Random(1);
    float[][] pair = new float[2][203];
    for (int i = 0; i < 2 * 203; i++) {
      pair[i % 2][i / 2] = (float) random.nextGaussian();
    }
    Row theirs =
        spark
            .sql(all + " FROM (SELECT :a AS a, :b AS b)", Map.of("a", pair[0], "b", pair[1]))
            .head();
    for (VectorMeasure measure : VectorMeasure.values()) {
      assertThat(
              measure.of(
                  UnsafeArrayData.fromPrimitiveArray(pair[0]),
                  UnsafeArrayData.fromPrimitiveArray(pair[1])))
          .isEqualTo(theirs.getFloat(measure.ordinal()));
    }
  }

  private void createTables() {
    sql(
        """
        CREATE TABLE t TBLPROPERTIES ('v.arrow.fixed-size-list.size' = 2, max_rows_per_file = 2) AS
        SELECT * FROM VALUES (1, array(1F, 0F)), (2, array(0F, 5F)), (3, array(2F, 1F)), (4, array(1F, 7F)),
          (5, NULL) AS t(id, v)
        """);
    sql(
        "CREATE TEMPORARY VIEW q AS SELECT * FROM VALUES (1, array(1F, 0F)), (2, array(0F, 5F)), (3, NULL) AS q(id, v)");
  }
}
