package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.testing.StreamTest;
import dev.javelin.spark.testing.TestSpark;
import java.util.List;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Clustering and compaction after writes. The manual's examples cover the plain statements. */
class ClusterSqlTest extends StreamTest {
  @Test
  void theColumnsAreShownSoThatTheyCanBeGivenAgain() {
    sql("CREATE TABLE t (id INT, `a b` INT, s STRUCT<at: DATE>) CLUSTER BY (`A b`, s.at)");
    assertThat(sql("DESCRIBE t")).anyMatch(row -> row.contains("# Clustering Information"));
    assertThat(copy("u")).contains("\nCLUSTER BY (`a b`, s.at)\n").doesNotContain("cluster_key");
    assertThat(clustering("u")).isEqualTo("`a b`, s.at");

    sql("ALTER TABLE t SET TBLPROPERTIES (javelin.partitioned_by = 'id')");
    copy("v");
    assertThat(clustering("v")).isEqualTo("`a b`, s.at");
    assertThat(PartitionSpec.of(log("v").latest())).hasToString("id");

    sql("ALTER TABLE t CLUSTER BY NONE");
    assertThat(clustering("t")).isEmpty();
    assertRefused("CREATE TABLE w (a ARRAY<INT>) CLUSTER BY (a)", "Cannot cluster by 'a'");
    assertRefused("CALL optimize('t', sort_by => 'id', zorder_by => 'id')", "not both");
    assertRefused(
        "CREATE TABLE w (id INT) CLUSTER BY (id) LOCATION '" + path("u") + "'",
        "another clustering");
  }

  @Test
  void writersStateTheClusteringOrThePartitionsOrNeither() {
    clustered(rows("append"), "x").save(path("t"));
    clustered(rows("append"), "x").saveAsTable("t");
    assertThatThrownBy(() -> clustered(rows("append"), "id").save(path("t")))
        .hasMessageContaining("clustered by (x)");

    rows("overwrite").partitionBy("id").save(path("t"));
    rows("append").partitionBy("id").saveAsTable("t");
    assertThat(clustering("t")).isEqualTo("x");

    rows("overwrite").option("overwriteSchema", true).save(path("t"));
    assertThat(clustering("t")).isEmpty();
  }

  @Test
  void manyFragmentsAreCutOnTheExecutors() {
    sql(
        "CREATE TABLE t AS SELECT id, id * 37 % 400 DIV 20 x, id * 37 % 20 y FROM range(0, 400, 1, 1)");

    sql("CALL optimize('t', zorder_by => 'x, y', target_rows_per_fragment => 20)");

    assertThat(sql("SELECT count(*), count(DISTINCT _fragid) < 8 FROM t WHERE y = 7"))
        .containsExactly("[20,true]");
  }

  @Test
  void aStreamClustersItsSinkAndItsSmallFragmentsAreJoinedOnce() throws Exception {
    append(0, 4, "max_rows_per_file=1");
    drainIntoSink();
    sql("ALTER TABLE u SET TBLPROPERTIES (javelin.auto_optimize = true)");
    append(4, 8, "max_rows_per_file=1");

    drainIntoSink();
    forgetCompletionOf(1, "sink");
    drainIntoSink();

    assertThat(clustering("u")).isEqualTo("id");
    assertThat(sql("SELECT count(*), count(DISTINCT _fragid) FROM u")).containsExactly("[8,1]");
  }

  private void drainIntoSink() throws Exception {
    clustered(writer(stream(), "sink"), "id")
        .format("lance")
        .option("max_rows_per_file", 1)
        .start(path("u"))
        .awaitTermination();
  }

  private static <W> W clustered(W writer, String column) {
    TestSpark.needsSpark4("clusterBy");
    try {
      if (writer instanceof DataFrameWriter) {
        MethodUtils.invokeMethod(writer, "clusterBy", column, Scala.seq(List.of()));
      } else {
        MethodUtils.invokeMethod(writer, "clusterBy", Scala.seq(List.of(column)));
      }
      return writer;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private String copy(String name) {
    String statement = query("SHOW CREATE TABLE t").first().getString(0);
    sql(statement.replaceFirst("shop\\.t", name));
    return statement;
  }

  private String clustering(String table) {
    return ClusterKey.of(log(table).latest()).toString();
  }

  private DataFrameWriter<Row> rows(String mode) {
    return query("SELECT 1 AS id, 2 AS x").write().format("lance").mode(mode);
  }
}
