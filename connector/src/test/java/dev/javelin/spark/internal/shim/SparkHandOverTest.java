package dev.javelin.spark.internal.shim;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.internal.read.HandOverExec;
import dev.javelin.spark.testing.PathTest;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.junit.jupiter.api.Test;

/** A node that copies a scan's batches gets Spark's own vectors. Spark's own stands for Comet's. */
class SparkHandOverTest extends PathTest {
  @Test
  void anotherEngineGetsTheSameValuesInSparksVectors() {
    Dataset<Row> rows =
        range(
            0,
            3000,
            1,
            "id",
            "if(id % 7 = 0 AND id < 1500, null, repeat(md5(string(id)), int(id % 4))) text",
            "if(id % 5 = 0, null, concat('v', id % 3)) word",
            "binary(repeat(string(id % 2), 100)) bytes",
            "CAST(if(id % 3 = 0, null, (id - 1500) * 6543.21) AS DECIMAL(9, 2)) small",
            "CAST((id - 1500) * 654321098765.4321 AS DECIMAL(18, 3)) large",
            "CAST(id - 1500 AS DECIMAL(38, 20)) wide",
            "array(string(id)) list");
    save(rows, "append");
    SparkPlan copier = withRule(new RowToColumnarExec(scan(load("batch_size", "700"))));
    SparkPlan given = copier.children().head();

    assertThat(bytesOf(new ColumnarToRowExec(given)))
        .hasSize(3000)
        .isEqualTo(bytesOf(rows.queryExecution().executedPlan()));
    List<String> copied =
        given
            .executeColumnar()
            .toJavaRDD()
            .map(
                batch ->
                    Arrays.toString(
                        IntStream.range(0, batch.numCols())
                            .filter(i -> batch.column(i) instanceof OnHeapColumnVector)
                            .toArray()))
            .collect();
    assertThat(copied).hasSizeGreaterThan(4).containsOnly("[1, 2, 3, 4, 5]");
  }

  @Test
  void sparkItselfGetsNoCopy() {
    save(range(0, 10, 1, "string(id) s"), "append");
    SparkPlan whole = load().queryExecution().executedPlan();
    assertThat(whole.exists(node -> node instanceof HandOverExec)).isFalse();
    SparkPlan unused = new ColumnarToRowExec(new RowToColumnarExec(scan(load())));
    assertThat(withRule(unused)).isSameAs(unused);
  }

  private SparkPlan withRule(SparkPlan plan) {
    SparkPlan result = plan;
    for (var rule : asJava(spark.sessionState().columnarRules())) {
      result = rule.postColumnarTransitions().apply(result);
    }
    return result;
  }

  private static SparkPlan scan(Dataset<Row> table) {
    return table.queryExecution().executedPlan().collectLeaves().head();
  }

  private static List<InternalRow> bytesOf(SparkPlan plan) {
    return List.of(plan.executeCollect());
  }
}
