package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VectorSearchTest extends SqlTest {
  @BeforeEach
  void createPoints() {
    sql(
        """
        CREATE TABLE points TBLPROPERTIES (
          'v.arrow.fixed-size-list.size' = 2, max_rows_per_file = 700, javelin.update_mode = 'overlay')
        AS SELECT id, concat('p', id % 7) AS name, named_struct('n', id % 5) AS s,
          CAST(array(id % 53, id % 31) AS ARRAY<FLOAT>) AS v
        FROM range(0, 2000, 1, 1)
        """);
  }

  @Test
  void filtersApplyFirstWhetherPushedOrNot() {
    sql("DELETE FROM points WHERE id % 11 = 0");
    sql("UPDATE points SET v = array(20, 9) WHERE id IN (5, 1500)");
    spark.conf().set("spark.sql.files.maxPartitionBytes", "2k");
    spark.conf().set("spark.sql.files.openCostInBytes", "1k");

    for (String filter :
        List.of(
            "true",
            "name = 'p3' OR s.n = 0",
            "id > 600 AND reverse(name) <> '2p'",
            "id IN (SELECT id * 3 FROM range(400))",
            "_fragid = 2 -- a comment",
            "id < 0",
            "false")) {
      String search =
          "SELECT _distance, name, id FROM vector_search('points', :q, 'v', 30, 'l2', :filter)";
      String plain =
          """
          SELECT float(pow(v[0] - 20, 2) + pow(v[1] - 9, 2)) AS d, name, id FROM points
          WHERE %s
          ORDER BY d, _rowaddr LIMIT 30
          """;
      assertThat(rows(spark.sql(search, Map.of("q", new float[] {20, 9}, "filter", filter))))
          .as(filter)
          .isEqualTo(rows(query(plain.formatted(filter))));
    }
  }

  @Test
  void resultIsARelationLikeAnyOther() {
    assertThat(sql("SELECT count(*) FROM vector_search('points', array(0, 0))"))
        .containsExactly("[10]");
    assertThat(
            sql("SELECT count(DISTINCT id) FROM vector_search('points', array(0, 0), k => 9999)"))
        .containsExactly("[2000]");
    assertThat(
            query("SELECT * FROM vector_search('points', array(0, 0), with_row_id => true)")
                .columns())
        .containsExactly("id", "name", "s", "v", "_rowid", "_distance");
    assertThat(
            sql(
                """
                SELECT a.id, a.s.n, a.v[1], b._rowid, b._distance
                FROM vector_search('/data/shop/points.lance', array(1.0, 0.5 + 0.5), limit => 1) a,
                  vector_search('points', array(2D, 2D), num_results => 1, with_row_id => true) b
                """))
        .containsExactly("[1,1,1.0,2,0.0]");
  }

  @Test
  void searchesAnyVersionAndAViewFollowsTheLatest() {
    sql(
        "CREATE TEMPORARY VIEW near AS SELECT id FROM vector_search('points', array(3, 3), k => 1)");
    sql("DELETE FROM points WHERE id = 3");

    assertThat(sql("SELECT * FROM near")).containsExactly("[1646]");
    assertThat(sql("SELECT id FROM vector_search('points', array(3, 3), k => 1, version => 1)"))
        .containsExactly("[3]");
    sql("TRUNCATE TABLE points");
    assertThat(sql("SELECT * FROM near")).isEmpty();
    assertThat(sql("SELECT * FROM vector_search('points', array(3, 3), filter => 'hash(id) > 0')"))
        .isEmpty();
  }

  @Test
  void argumentsThatTuneAnIndexChangeNothingWithoutOne() {
    String search = "SELECT id FROM vector_search('points', array(20, 9), k => 3%s)";

    assertThat(sql(search.formatted(", nprobes => 1, ef => 1, refine_factor => 1")))
        .hasSize(3)
        .isEqualTo(sql(search.formatted("")));
  }

  @Test
  void explainNamesTheIndexOfTheFilter() {
    sql("CALL create_index('points', 'id', 'btree')");

    assertThat(
            sql("EXPLAIN SELECT * FROM vector_search('points', array(0, 0), filter => 'id = 5')")
                .get(0))
        .contains("Filter: [id = 5], Indexes: [id_idx]");
  }

  @Test
  void takesTheArgumentsOfTheOfficialConnector() {
    String search = "SELECT * FROM vector_search('points', array(0, 0), %s)";

    assertThat(query(search.formatted("columns => array('NAME', '_rowid', '_distance')")).columns())
        .containsExactly("name", "_rowid", "_distance");
    assertThat(query(search.formatted("columns => '_rowaddr, *'")).columns())
        .containsExactly("_rowaddr", "id", "name", "s", "v", "_distance");
    assertThat(sql(search.formatted("2, columns => array('id')")))
        .containsExactly("[0,0.0]", "[1643,0.0]");
    assertThat(
            sql(
                search.formatted(
                    "k => 2, filter => 'id > 0', prefilter => false, columns => 'id'")))
        .containsExactly("[1643,0.0]");
  }

  @Test
  void badArgumentsAreRefusedWithTheirCause() {
    Map.of(
            "'1, 2'", "must be an array of numbers",
            "array(1, NULL)", "a null at index 1",
            "array()", "is empty",
            "array(1, 2), 'name'", "vector columns are [v]",
            "array(1, 2), k => 0", "'0' for k",
            "array(1, 2), distance_type => 'cosin'", "'cosin' for distance_type",
            "array(1, 2), filter => 'nam = 1'", "UNRESOLVED_COLUMN",
            "array(1, 2), filter => 'true) UNION SELECT (1'", "PARSE_SYNTAX_ERROR",
            "array(1, 2), filter => 'id'", "FILTER_NOT_BOOLEAN")
        .forEach(
            (arguments, message) ->
                assertRefused(
                    SparkThrowable.class,
                    "SELECT * FROM vector_search('points', " + arguments + ")",
                    message));
    String search = "SELECT * FROM vector_search('points', array(1, 2), %s)";
    assertRefused(SparkThrowable.class, search.formatted("columns => array('nam')"), "'nam'");
    assertRefused(search.formatted("offset => -1"), "'-1' for offset");
    assertRefused(search.formatted("nprobes => 0"), "'0' for nprobes");
    assertRefused(search.formatted("upper_bound => 'near'"), "'near' for upper_bound");
    assertRefused(search.formatted("lower_bound => 2, upper_bound => 1"), "the lower one first");
    sql("ALTER TABLE points ADD COLUMN _distance INT");
    assertRefused("SELECT * FROM vector_search('points', array(1, 2))", "Rename the table's");
  }
}
