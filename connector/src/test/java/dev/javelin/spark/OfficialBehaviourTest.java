package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.testing.Rows;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The current catalog, {@code kept}, is {@code shop} under the official connector's class name. */
class OfficialBehaviourTest extends SqlTest {
  private static final String FORMAT = "org.lance.spark.LanceSparkDataSource";

  @BeforeEach
  void useOfficialCatalog() {
    spark.conf().set("spark.sql.catalog.kept", "org.lance.spark.LanceNamespaceSparkCatalog");
    spark.conf().set("spark.sql.catalog.kept.root", root.toString());
    sql("USE kept");
  }

  @Test
  void tooFewCandidatesAreRaisedToTheRowsAskedFor() {
    sql(
        "CREATE TABLE t TBLPROPERTIES ('v.arrow.fixed-size-list.size' = '1') AS"
            + " SELECT array(float(id)) v, 'cat' s FROM range(0, 5, 1, 1)");

    assertThat(sql("SELECT * FROM hybrid_search('t', array(1), 'cat', 4, candidates => 1)"))
        .hasSize(4);
  }

  @Test
  void aSearchsFilterKeepsTheRowsThatLanceDoes() {
    spark.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
    sql(
        """
        CREATE TABLE t TBLPROPERTIES ('v.arrow.fixed-size-list.size' = '1') AS
        SELECT *, array(1F) v FROM VALUES
          (1, "it's", array('a', 'b'), 0.1F, timestamp'2024-01-01 00:00:00Z'),
          (2, 'a\\\\b [x]', array('b', null), 0.2F, timestamp'2024-01-01 06:00:00Z'),
          (3, null, array('c'), 0.3F, null),
          (4, 'z', null, null, null) AS r(id, s, tags, f, at)""");
    List<String> filters =
        List.of(
            "array_has_any(tags, ['a', 'c']) OR s = 'a\\b [x]' AND id > 2",
            "s IN ('it''s', 'a\\b [x]')",
            "array_has_all(tags, ['b', 'a']) OR array_has(tags, 'c')",
            "NOT array_has_any(tags, ['a'])",
            "tags[1] = 'b' OR tags[2] = 'b' AND starts_with(s, 'it')",
            "id / 2 = 1 AND array_length(tags) > 0",
            "f = 0.1 OR f BETWEEN 0.25 AND 0.3",
            "at > timestamp(3) '2024-01-01 03:00:00'",
            "concat(s, '!') = '!' OR NOT is_valid(f)");

    for (String filter : filters) {
      Rows expected = reference("t").scan(scan -> scan.filter(filter).columns(List.of("id")));
      String search =
          "SELECT id FROM vector_search('t', array(1), filter => '%s')"
              .formatted(filter.replace("\\", "\\\\").replace("'", "\\'"));
      assertThat(sql(search))
          .as(filter)
          .isNotEmpty()
          .isEqualTo(expected.values().stream().map(Object::toString).toList());
    }
    assertThat(sql("SELECT id FROM vector_search('shop.t', array(1), filter => 'id / 2 = 1')"))
        .containsExactly("[2]");
    assertRefused("SELECT * FROM vector_search('t', array(1), filter => 'id IN [1')", "id IN [1");
  }

  @Test
  void aLegacyBlobTellsItsPlaceUnderAnyName() throws IOException {
    createBlobs("2.1");

    Row place = query("SELECT b__blob_pos, b__blob_size FROM shop.t WHERE id = 1").first();

    int start = (int) place.getLong(0);
    assertThat(
            new String(Files.readAllBytes(file(".lance")), start, (int) place.getLong(1), "UTF-8"))
        .isEqualTo("abc");
    assertThat(sql("SELECT id, b__blob_size, length(b) FROM t WHERE b__blob_size > 3 OR b IS NULL"))
        .containsExactly("[2,70000,70000]", "[3,null,null]");
  }

  @Test
  void aBlobReadsAsItsDescriptorWithoutItsBytes() throws IOException {
    createBlobs("2.2");
    assertThat(sql("SELECT length(b) FROM shop.t WHERE id = 2")).containsExactly("[70000]");
    Files.delete(file(".blob"));

    assertThat(sql("SELECT id, b FROM t WHERE id > 1"))
        .containsExactly("[2,[1,0,70000,1,]]", "[3,null]");
    assertThat(
            sql(
                "SELECT x._rowaddr, string(b__blob_bytes) FROM t VERSION AS OF 1 x WHERE id = 1 AND x.b.kind = 0"))
        .containsExactly("[0,abc]");
    assertThat(TestSpark.rows(spark.read().format(FORMAT).load(path()).selectExpr("sum(b.size)")))
        .containsExactly("[70003]");
  }

  @Test
  void optionsAndPropertiesMeanWhatTheyDoThere() {
    sql(
        "CREATE TABLE t (id BIGINT) TBLPROPERTIES (file_format_version = '2.0', 'id.lance.dict-divisor' = '4')");
    String stable = "ALTER TABLE %s SET TBLPROPERTIES (enable_stable_row_ids = true, team = 'a')";

    writer(1).option("file_format_version", "STABLE").save(path());
    assertThat(log("t").latest().format()).isEqualTo("2.0");
    writer(2).option("write_mode", "overwrite").save(path());
    sql(stable.formatted("t"));

    assertThat(sql("SELECT * FROM t")).containsExactly("[2]");
    assertThat(log("t").latest().stableRowIds()).isFalse();
    assertThat(sql("SHOW TBLPROPERTIES t")).contains("[team,a]");
    assertRefused(stable.formatted("shop.t"), "would rewrite the table");
    assertThatThrownBy(
            () -> writer(3).format("lance").option("write_mode", "overwrite").save(path()))
        .hasMessageContaining("this write appends");
  }

  private DataFrameWriter<Long> writer(long id) {
    return spark.range(id, id + 1, 1, 1).write().format(FORMAT).mode("append");
  }

  private void createBlobs(String version) {
    sql(
        """
        CREATE TABLE t TBLPROPERTIES ('b.lance.encoding' = 'blob', file_format_version = '%s') AS
        SELECT /*+ COALESCE(1) */ id, binary(s) b
        FROM VALUES (1, 'abc'), (2, repeat('x', 70000)), (3, null) AS r(id, s)"""
            .formatted(version));
  }

  private String path() {
    return root + "/t.lance";
  }

  private Path file(String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(path(), "data"))) {
      return files.filter(file -> file.toString().endsWith(suffix)).findFirst().orElseThrow();
    }
  }
}
