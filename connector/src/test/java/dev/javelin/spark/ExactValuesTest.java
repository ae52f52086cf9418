package dev.javelin.spark;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.testing.Rows;
import dev.javelin.spark.testing.SqlTest;
import java.math.BigDecimal;
import java.util.List;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;

/** A value is stored and compared as it is, or refused. */
class ExactValuesTest extends SqlTest {
  private static final String NARROW =
      "CREATE TABLE t (n BIGINT, f FLOAT, d DOUBLE, price DECIMAL(6, 2), day DATE,"
          + " v ARRAY<FLOAT>, s STRUCT<a: ARRAY<INT>>, m MAP<INT, INT>)";

  @Test
  void aSaveRefusesAValueThatItsCastWouldChange() {
    sql(NARROW);

    for (String value :
        List.of(
            "19.99D n",
            "19.99 n",
            "TIMESTAMP'2020-01-01 00:00:00.5' n",
            "pi() f",
            "16777217 f",
            "9223372036854775807 d",
            "12345678901234567.89 d",
            "19.999D price",
            "19.999 price",
            "TIMESTAMP'2020-01-01 10:00:00' day",
            "array(1e300) v",
            "named_struct('a', array(1, NULL, 1.5)) s",
            "map(1.5, 1) m")) {
      assertThatThrownBy(() -> append(value))
          .as(value)
          .hasMessageContaining("Column '" + value.substring(value.lastIndexOf(' ') + 1))
          .hasMessageContaining("would change");
    }
    assertThat(log("t").versions()).hasSize(1);
  }

  @Test
  void aSaveTakesValuesThatKeepTheirMeaningAndRoundsVectors() {
    sql(NARROW);

    append(
        "19.0D n, 19.99D f, 19.99 d, 19.99D price, TIMESTAMP'2020-01-01' day, array(pi(), NULL) v,"
            + " named_struct('a', array(2.0)) s, map(1L, -0.0D) m");
    append("double('NaN') f, -0.0D price");

    assertThat(sql("SELECT string(struct(*)) FROM t"))
        .containsExactly(
            "[{19, 19.99, 19.99, 19.99, 2020-01-01, [3.1415927, null], {[2]}, {1 -> 0}}]",
            "[{null, NaN, null, 0.00, null, null, null, null}]");
  }

  @Test
  void aHalfFloatOutsideAnArrayKeepsTheDigitsThatItWasGiven() {
    reference("t").create("2.2", Rows.of("h half, l list<half>", row(1f, row(1f))));

    for (String value : List.of("2049F", "10010F", "19.99F", "1e-9F")) {
      assertThatThrownBy(() -> append(value + " h")).hasMessageContaining("Column 'h'");
    }
    append("0.1F h, array(2049F) l");
    append("float('NaN') h");

    assertThat(sql("SELECT h, l[0] FROM t"))
        .containsExactly("[0.099975586,2048.0]", "[1.0,1.0]", "[NaN,null]");
  }

  @Test
  void aTimeOfDayInADateIsRefusedUntilThePropertyRoundsIt() {
    reference("t").create("2.2", Rows.of("day date64", row(-1L)));

    assertRefused(
        UnsupportedFeatureException.class,
        "INSERT OVERWRITE t SELECT * FROM t",
        "'day' holds a time of day");

    sql("ALTER TABLE t SET TBLPROPERTIES (round_nanoseconds = true)");
    assertThat(sql("SELECT * FROM t")).containsExactly("[1969-12-31]");
  }

  @Test
  void nanosecondsAreRefusedByEveryReaderUntilThePropertyRoundsThem() throws Exception {
    reference("t")
        .create(
            "2.2",
            Rows.of(
                "v fixed_list(1)<float>, s struct<spans list<duration_ns>>",
                row(row(1), row(row(1999L)))));
    String spans = "SELECT string(s.spans[0]) FROM ";
    List<String> sources = List.of("t", "vector_search('t', array(1))", "lance_changes('t', 0)");

    sources.forEach(
        source ->
            assertRefused(
                UnsupportedFeatureException.class,
                spans + source,
                "'s.spans' holds 1999 nanoseconds"));
    assertThat(sql("SELECT v[0] FROM t")).containsExactly("[1.0]");

    sql("ALTER TABLE t SET TBLPROPERTIES (round_nanoseconds = true)");
    sources.forEach(source -> assertThat(sql(spans + source).get(0)).contains("00.000001'"));
    StreamingQuery feed =
        spark
            .readStream()
            .option("readChangeFeed", true)
            .table("t")
            .selectExpr("string(s.spans[0])")
            .writeStream()
            .format("memory")
            .queryName("spans")
            .start();
    feed.processAllAvailable();
    feed.stop();
    assertThat(sql("TABLE spans")).singleElement().asString().contains("00.000001'");
  }

  @Test
  void aJsonColumnTakesEveryDoubleAsSparkWritesIt() {
    reference("t").create("2.2", Rows.of("x double, j json", row(1.0, "{\"x\":1.0}")));

    sql(
        "INSERT INTO t SELECT x, to_json(struct(x)) FROM (SELECT sqrt(id) * pow(10, id % 25) x FROM range(500))");

    assertThat(sql("SELECT count(*) FROM t WHERE from_json(j, 'x DOUBLE').x = x"))
        .containsExactly("[501]");
  }

  @Test
  void wideDecimalsAreNeverComparedAsText() {
    BigDecimal nine = new BigDecimal("9.00");
    BigDecimal hundred = new BigDecimal("100.00");
    reference("t")
        .create(
            "2.2",
            Rows.of(
                "d decimal256(50,2), s struct<w decimal256(50,2), name string>, l list<decimal256(50,2)>",
                row(nine, row(nine, "a"), row(nine)),
                row(hundred, row(hundred, "b"), row(hundred))));

    for (String query :
        List.of(
            "SELECT max(d) FROM t",
            "SELECT sum(d) FROM t",
            "SELECT max_by(s.name, d) FROM t",
            "SELECT * FROM t ORDER BY s.w",
            "SELECT * FROM t WHERE d > '10'",
            "SELECT * FROM t WHERE d BETWEEN '1' AND '10'",
            "SELECT * FROM t WHERE d = '9'",
            "SELECT array_max(l) FROM t",
            "SELECT min(x) FROM (SELECT explode(l) x FROM t)",
            "WITH c AS (SELECT nvl(d, '0') x FROM t) SELECT max(x) FROM c",
            "SELECT max(x) FROM (SELECT '1' x UNION ALL SELECT d FROM t)",
            "SELECT (SELECT max(d) FROM t)",
            "SELECT filter(l, x -> x > '50') FROM t",
            "SELECT d FROM t GROUP BY ROLLUP(d) ORDER BY d",
            "SELECT max(v) FROM (SELECT d, s.w FROM t) UNPIVOT (v FOR k IN (d, w))",
            "CREATE TABLE u AS SELECT rank() OVER (ORDER BY d) r FROM t")) {
      assertRefused(UnsupportedFeatureException.class, query, "decimals of 50 digits");
    }

    assertThat(
            sql(
                "SELECT max(CAST(d AS DECIMAL(38, 2))), max(CAST(d AS STRING)), max(s.name) FROM t"))
        .containsExactly("[100.00,9.00,b]");
    assertThat(sql("SELECT d, count(*) FROM t WHERE d = '9.00' GROUP BY d"))
        .containsExactly("[9.00,1]");
    assertThat(query("SELECT * FROM t").randomSplit(new double[] {1, 0}, 7)[0].count())
        .isEqualTo(2);
    sql("UPDATE t SET d = '1.5' WHERE s.name = 'a'");
    assertThat(sql("SELECT d FROM t")).containsExactly("[1.50]", "[100.00]");
  }

  private void append(String values) {
    query("SELECT " + values)
        .write()
        .format("lance")
        .mode("append")
        .save(root.resolve("t.lance").toString());
  }
}
