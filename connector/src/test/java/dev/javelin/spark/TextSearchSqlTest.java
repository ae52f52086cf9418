package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TextSearchSqlTest extends SqlTest {
  /** Its index does not stem, so only "cat" matches "cat", in the last two rows too. */
  @BeforeEach
  void createDocs() {
    sql(
        """
        CREATE TABLE docs TBLPROPERTIES ('v.arrow.fixed-size-list.size' = 1) AS
        SELECT id, body, named_struct('title', title) AS s, array(float(id)) AS v
        FROM VALUES (1, 'cat', 'dog'), (2, 'cats', 'bird'), (3, 'a cat and a dog', NULL), (4, NULL, 'cat')
          AS t(id, body, title)
        """);
    sql("CALL create_index('docs', 'body', 'fts', 'words', options => map('stem', 'false'))");
    sql("INSERT INTO docs VALUES (5, 'Cat cat', NULL, array(5)), (6, 'cats dog', NULL, array(6))");
  }

  @Test
  void conditionsTakeTheIndexsAnalysisWhereverTheyStand() {
    String pushed = "SELECT id FROM docs WHERE lance_match(body, 'cat')";
    assertThat(sql(pushed)).containsExactlyInAnyOrder("[1]", "[3]", "[5]");
    assertThat(plan(pushed))
        .contains("PushedFilters: [(lance_match(body, 'cat')", "Indexes: [words]");
    assertThat(
            sql(
                """
                WITH d AS (SELECT id, body AS text FROM docs)
                SELECT a.id, lance_match(b.text, 'cats'), lance_match('cat', 'cats')
                FROM d a JOIN d b ON a.id = b.id
                WHERE NOT lance_match(a.text, 'cat') OR b.id * 2 = 2
                """))
        .containsExactlyInAnyOrder("[1,false,true]", "[2,true,true]", "[6,true,true]");
    assertThat(
            sql(
                "SELECT q, id FROM VALUES ('cats'), ('\"dog\" -a*') AS t(q) JOIN docs ON lance_match(body, q) AND id > 2"))
        .containsExactlyInAnyOrder("[cats,6]", "[\"dog\" -a*,3]", "[\"dog\" -a*,6]");
  }

  @Test
  void conditionsOnFoundRowsTakeTheIndexsAnalysis() {
    String cats = " WHERE lance_match(body, 'cats')";
    assertThat(sql("SELECT id FROM search('docs', 'dog')" + cats)).containsExactly("[6]");
    assertThat(sql("SELECT id FROM VALUES ('dog') AS q(w), LATERAL search('docs', q.w)" + cats))
        .containsExactly("[6]");
  }

  @Test
  void anOverwriteChangesNoMatch() {
    sql("ALTER TABLE docs ADD COLUMN note STRING");
    sql("INSERT OVERWRITE docs (id, body) VALUES (1, 'cat'), (2, 'cats')");

    assertThat(sql("SELECT id FROM docs WHERE lance_match(body, 'cat')")).containsExactly("[1]");
    assertThat(sql("SELECT id FROM search('docs', 'cats')")).containsExactly("[2]");
  }

  @Test
  void aConditionOverAUnionNeedsOneAnalysis() {
    String over =
        "SELECT id FROM (SELECT id, body FROM docs UNION ALL %s) WHERE lance_match(body, 'cat')";
    List<String> once = sql("SELECT id FROM docs WHERE lance_match(body, 'cat')");

    assertThat(sql(over.formatted("SELECT id, body FROM docs"))).hasSize(2 * once.size());
    assertRefused(over.formatted("SELECT 9, 'cats'"), "into each branch");
    assertThat(sql("SELECT id FROM docs WHERE lance_match(body, 'cat') UNION ALL SELECT 9"))
        .hasSize(once.size() + 1);
  }

  @Test
  void aConditionNamesItsColumn() {
    assertThat(query("SELECT lance_match(body, 'cat') FROM docs").columns())
        .containsExactly("lance_match(body, cat)");
  }

  @Test
  void scoreIsThatOfSearch() {
    String columns = "search_columns => array('body', 's.title')";
    assertThat(sql("SELECT id, _score FROM docs WHERE lance_multi_match('cat dog', body, s.title)"))
        .hasSize(5)
        .containsExactlyInAnyOrderElementsOf(
            sql("SELECT id, _score FROM search('docs', 'cat dog', " + columns + ")"));
    assertThat(
            rows(
                spark
                    .table("docs")
                    .where("lance_match(body, 'dog') OR id = 4")
                    .selectExpr("id", "_score > 0")
                    .orderBy("id")))
        .containsExactly("[3,true]", "[4,false]", "[6,true]");
    assertRefused("SELECT _score FROM docs", "lance_match");
  }

  @Test
  void rowsAreChangedByTheirWords() {
    sql("UPDATE docs SET v = array(sign(_score)) WHERE lance_match_phrase(body, 'cat dog', 2)");
    sql("DELETE FROM docs WHERE NOT lance_match(body, 'cat') AND _rowid >= 0");

    assertThat(sql("SELECT id, v[0] FROM docs"))
        .containsExactlyInAnyOrder("[1,1.0]", "[3,1.0]", "[4,4.0]", "[5,5.0]");
  }

  @Test
  void joinsGiveWhatSingleSearchesDo() {
    String queries = "VALUES ('cat', array(6F)), ('dog', NULL), (NULL, array(2F)) AS q(words, v)";
    assertThat(
            sql(
                "SELECT n.id, n._score FROM "
                    + queries
                    + ", LATERAL search('docs', q.words, 2, filter => 'id > 1') n"))
        .containsExactlyInAnyOrderElementsOf(
            sql(
                """
                SELECT id, _score FROM search('docs', 'cat', 2, filter => 'id > 1') UNION ALL
                SELECT id, _score FROM search('docs', 'dog', 2, filter => 'id > 1')
                """));
    assertThat(
            sql(
                "SELECT q.words, n.id, n._distance FROM "
                    + queries
                    + ", LATERAL hybrid_search('docs', q.v, q.words, 1, candidates => 2) n"))
        .containsExactlyInAnyOrder("[cat,5,1.0]", "[dog,3,null]", "[null,2,0.0]");
    assertThat(
            sql("SELECT id FROM search('docs', 'dog', filter => \"NOT lance_match(body, 'cat')\")"))
        .containsExactly("[6]");
    assertThat(plan("SELECT * FROM hybrid_search('docs', array(1), 'cat')")).contains("words");
    assertThat(
            sql(
                "SELECT * FROM hybrid_search('docs', array(1), SEARCH_QUERY => 'cat', candidate_count => 1)"))
        .isEqualTo(sql("SELECT * FROM hybrid_search('docs', array(1), 'cat', candidates => 1)"))
        .hasSizeBetween(1, 2);
  }

  @Test
  void badCallsAreRefused() {
    assertRefused("SELECT * FROM docs WHERE lance_match(id, 'x')", "needs a string to search");
    assertRefused("SELECT * FROM docs WHERE lance_match(body)", "2 or 3 arguments");
    assertRefused("SELECT * FROM docs WHERE lance_match(body, 'x', 'operater=AND')", "operator");
    assertRefused("SELECT * FROM docs WHERE lance_match_phrase(body, 'x', -1)", "slop");
    assertRefused("SELECT * FROM docs WHERE lance_multi_match('x', 'body')", "at least one column");
    assertRefused("SELECT * FROM search('docs', 'x', slop => 1)", "only to a phrase");
    assertRefused("SELECT * FROM search('docs', 'x', operator => 'xor')", "[or, and]");
    assertRefused("SELECT * FROM search('docs', 'x', search_columns => 'id')", "only strings");
    assertRefused("SELECT * FROM search('docs', array(1))", "must be a string");
    assertRefused(
        "SELECT * FROM hybrid_search('docs', array(1), 'x', candidates => 0)", "candidates");
  }

  private String plan(String statement) {
    return query(statement).queryExecution().executedPlan().toString();
  }
}
