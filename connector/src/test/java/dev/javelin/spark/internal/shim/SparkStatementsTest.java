package dev.javelin.spark.internal.shim;

import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.spark.internal.extension.LanceExtensions;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What our statements need of each Spark release: its lexer, parameters and order of parsers. */
class SparkStatementsTest extends SqlTest {
  @Test
  void aStatementMayBeTypedAsAnySql() {
    sql("CREATE TABLE `odd ``t` (id INT)");
    spark.conf().set("suffix", "2");

    sql("/* a /* nested */ one */ alter -- table x\n table shop.`odd ``t` Create tag `v1.0`;;\n");
    sql("ALTER TABLE '/data/shop/odd `t.lance' CREATE TAG 'v${suffix}' AS OF VERSION 2 - 1");
    sql("ALTER TABLE lance.`/data/shop/odd ``t.lance` CREATE TAG version");

    assertThat(rows(query("show tags in `ODD ``T`").select("name")))
        .containsExactly("[v1.0]", "[v2]", "[version]");
    assertRefused(ParseException.class, "VACUUM `odd ``t` /* DRY RUN", "");
  }

  @Test
  void parametersFillNamesValuesAndConditions() {
    sql("CREATE TABLE t AS SELECT -id AS id, concat(id, '\\'') AS s FROM range(0, 4, 1, 2)");
    String optimize = "OPTIMIZE IDENTIFIER(?) FULL WHERE id = 0-? OR s = ? WITH (dry_run = ?)";

    assertThat(rows(spark.sql(optimize, new Object[] {"t", -9, "3'", true})))
        .containsExactly("[1,1,1,1]");
    spark.sql(
        "ALTER TABLE :t CREATE TAG :name AS OF VERSION :v",
        Map.<String, Object>of("t", "shop.t", "name", "first", "v", 1));

    TestSpark.needsSpark4("variables");
    sql("DECLARE chosen = 1");
    sql("ALTER TABLE t CREATE TAG second AS OF VERSION chosen");

    assertThat(sql("SELECT name, version FROM t.tags")).containsExactly("[first,1]", "[second,1]");
    assertRefused(AnalysisException.class, "OPTIMIZE t WITH (sort_by = id)", "UNRESOLVED_COLUMN");
    assertThat(log("t").latest().version()).isEqualTo(1);
  }

  @Test
  void sparkKeepsTheStatementsThatLookLikeOurs() {
    assertRefused(TableNotFoundException.class, "DESCRIBE HISTORY id", "no Lance table shop.id");
    sql("CREATE TABLE history (id INT)");
    sql("ALTER TABLE history ADD COLUMNS a INT, b INT");

    assertThat(sql("DESCRIBE history")).hasSize(3);
    assertThat(sql("DESCRIBE history id")).contains("[data_type,int]");
    assertThat(sql("DESCRIBE HISTORY history")).hasSize(2);
  }

  @Test
  void columnsFromAViewLeaveRowsWhereTheyAre() {
    sql(
        "CREATE TABLE t TBLPROPERTIES ('javelin.update_mode' = 'rows') AS SELECT id FROM range(0, 3, 1, 1)");
    sql("CREATE TEMPORARY VIEW v AS SELECT *, _rowaddr, id * 2 AS twice FROM t WHERE id > 0");

    sql("ALTER TABLE t ADD COLUMNS twice FROM v");

    assertThat(sql("SELECT *, _rowaddr FROM t"))
        .containsExactly("[0,null,0]", "[1,2,1]", "[2,4,2]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachEngineGetsTheStatementsOnItsOwnTables(boolean theirsIsFirst) {
    sql("CREATE TABLE t (id INT)");
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    extensions.injectParser((s, parser) -> theirsIsFirst ? theirs(parser) : parser);
    new LanceExtensions().apply(extensions);
    extensions.injectParser((s, parser) -> theirsIsFirst ? parser : theirs(parser));
    SparkSession other = TestSpark.sessionWith(extensions);
    String path = root.resolve("t.lance").toString();
    try {
      for (SparkSession session : new SparkSession[] {other, other.newSession()}) {
        assertThat(rows(session.sql("OPTIMIZE lance.`" + path + "`"))).containsExactly("[0,0,0,0]");
        assertThat(rows(session.sql("OPTIMIZE '" + path + "'"))).containsExactly("[0,0,0,0]");
        assertThat(rows(session.sql("OPTIMIZE '" + folder + "'"))).containsExactly("[theirs]");
        assertThat(rows(session.sql("OPTIMIZE delta.`" + path + "`"))).containsExactly("[theirs]");
        assertThat(rows(session.sql("OPTIMIZE events IN THEIR WAY"))).containsExactly("[theirs]");
      }
      assertThatThrownBy(() -> other.sql("VACUUM events"))
          .isInstanceOf(TableNotFoundException.class);
    } finally {
      SparkSession.setActiveSession(spark);
    }
  }

  /** Like Delta's, it takes the statement whatever its table. */
  private static ParserInterface theirs(ParserInterface inner) {
    return ParserProxy.of(
        inner,
        (method, arguments, forward) -> {
          if (arguments.get(0).toString().startsWith("OPTIMIZE")) {
            return new SparkSqlParser().parsePlan("SELECT 'theirs'");
          }
          return forward.get();
        });
  }
}
