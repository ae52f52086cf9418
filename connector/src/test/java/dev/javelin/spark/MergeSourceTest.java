package dev.javelin.spark;

import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.testing.SqlTest;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.plans.logical.CommandResult;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each run of the source gives 40 new keys, and {@code lose} drops all shuffled data once. */
class MergeSourceTest extends SqlTest {
  private static final AtomicLong KEYS = new AtomicLong();
  private static final AtomicBoolean LOST = new AtomicBoolean();
  private static final String FRESH_KEYS = "fresh_key() AS id FROM range(0, 40, 1, 4)";
  private static final String SPAN =
      "SELECT count(DISTINCT id), count(*), max(id) - min(id) FROM t";

  @BeforeEach
  void prepare() {
    KEYS.set(0);
    LOST.set(false);
    UDF0<Long> freshKey = () -> KEYS.getAndIncrement();
    UDF1<Long, Long> lose =
        id -> {
          if (!LOST.getAndSet(true)) {
            var outputs = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
            for (Object shuffle : Scala.asJava(outputs.shuffleStatuses()).keySet()) {
              outputs.unregisterAllMapAndMergeOutput((Integer) shuffle);
            }
          }
          return id;
        };
    spark.udf().register("fresh_key", udf(freshKey, DataTypes.LongType).asNondeterministic());
    spark.udf().register("lose", lose, DataTypes.LongType);
    spark.conf().set("spark.sql.shuffle.partitions", "6");
    spark.conf().set("spark.sql.adaptive.enabled", "false");
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
    sql("CREATE TABLE t (id BIGINT)");
  }

  @Test
  void aSourceThatVariesIsRunOnceAndThenReleased() throws Exception {
    int persisted = spark.sparkContext().getPersistentRDDs().size();
    String merge =
        ("WITH s AS (SELECT %s) MERGE INTO t USING s ON t.id = s.id WHEN MATCHED THEN DELETE"
                + " WHEN NOT MATCHED THEN INSERT (id) VALUES (lose(s.id))")
            .formatted(FRESH_KEYS);

    sql("EXPLAIN " + merge);
    sql(merge);

    assertThat(sql(SPAN)).containsExactly("[40,40,39]");
    assertThat(KEYS).hasValue(40);
    spark.sparkContext().listenerBus().waitUntilEmpty();
    assertThat(spark.sparkContext().getPersistentRDDs().size()).isLessThanOrEqualTo(persisted);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT /*+ REPARTITION(2) */ id + length(uuid()) id FROM t WHERE rand() < 2 | false
          SELECT max(id) id FROM t GROUP BY id % 2 | false
          SELECT id + length(uuid()) id FROM (SELECT DISTINCT id FROM t) | true
          SELECT id FROM t LIMIT 1 | true
          SELECT row_number() OVER (ORDER BY id % 2) id FROM t | true
          """)
  void onlyASourceThatMayVaryIsKept(String source, boolean kept) {
    String merge = "MERGE INTO t USING (%s) s ON t.id = s.id WHEN MATCHED THEN DELETE";
    var result = (CommandResult) query(merge.formatted(source)).queryExecution().commandExecuted();

    assertThat(result.commandPhysicalPlan().toString().contains("ExistingRDD")).isEqualTo(kept);
  }

  @Test
  void aSourceThatLosesAStageIsRunAgainWhole() {
    sql(
        ("MERGE INTO t USING (SELECT lose(id) AS id FROM (SELECT /*+ REPARTITION(6, id) */ %s)) s"
                + " ON t.id = s.id WHEN NOT MATCHED THEN INSERT *")
            .formatted(FRESH_KEYS));

    assertThat(sql(SPAN)).containsExactly("[40,40,39]");
    assertThat(KEYS).hasValue(120);
  }
}
