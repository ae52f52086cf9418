package dev.javelin.spark.internal.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.ThreadRunner;
import dev.javelin.format.storage.WritableFile;
import dev.javelin.spark.internal.read.ScanSource;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.StandIn;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContextImpl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SparkRunnerTest extends SqlTest {
  private static final String SLOTS = "spark.default.parallelism";
  private static final AtomicReference<ScanSource> SOURCE = new AtomicReference<>();

  private final String usualSlots = spark.sparkContext().conf().get(SLOTS, null);

  @AfterEach
  void restoreSlots() {
    if (usualSlots == null) {
      spark.sparkContext().conf().remove(SLOTS);
    } else {
      spark.sparkContext().conf().set(SLOTS, usualSlots);
    }
  }

  @Test
  void aScanSearchesManySegmentsInTasksWhereThatIsCheaper() {
    int segments = Math.max(32, 4 * new ThreadRunner().parallelism());
    sql(
        "CREATE TABLE t AS SELECT id, id AS few FROM range(0, %d, 1, %d)"
            .formatted(10 * segments, segments));
    sql("CALL create_index('t', 'id', options => map('num_segments', '%d'))".formatted(segments));
    sql("CALL create_index('t', 'few', options => map('num_segments', '8'))");
    spark.conf().set("fs.hdfs.impl", StandIn.class.getName());
    spark.conf().set("fs.hdfs.impl.disable.cache", "true");
    String local = root.resolve("t.lance").toString();
    String remote = "hdfs://stand-in" + local;

    spark.sparkContext().conf().set(SLOTS, "1");
    assertThat(tasksToPlan(remote, "id")).as("on a small cluster").isZero();
    spark.sparkContext().conf().set(SLOTS, "1000");
    assertThat(tasksToPlan(local, "id")).as("on a local disk").isZero();
    assertThat(tasksToPlan(remote, "few")).as("for a small index").isZero();
    assertThat(tasksToPlan(remote, "id")).isEqualTo(segments);
    assertThat(sql("SELECT few FROM lance.`%s` WHERE id IN (7, 142)".formatted(remote)))
        .containsExactlyInAnyOrder("[7]", "[142]");

    TableRef table = TableRef.of(remote);
    SOURCE.set(new ScanSource(table.location(), table.log(), table.manifest()));
    long before = nextTaskId();
    assertThat(spark.range(0, 1, 1, 1).javaRDD().map(row -> rowsPlanned(SOURCE.get())).collect())
        .containsExactly(1L);
    assertThat(nextTaskId() - before - 1).as("from inside a task").isEqualTo(1);
  }

  @Test
  void cancellingAJobInterruptsItsTasks() {
    sql("CREATE TABLE t (id INT)");
    TableRef table = TableRef.of(root.resolve("t.lance").toString());
    String key = "spark.job.interruptOnCancel";
    spark.sparkContext().setLocalProperty(key, null);
    Task<String> task = io -> TaskContext.get().getLocalProperty(key);

    assertThat(new SparkRunner(table.location()).run(table.log().io(), "A job", List.of(task)))
        .containsExactly("true");
    assertThat(spark.sparkContext().getLocalProperty(key)).isNull();
  }

  @Test
  void aKilledTaskRemovesTheFilesThatItFinished() {
    TableRef table = TableRef.of(root.resolve("t.lance").toString());
    Task<String> task =
        io -> {
          TaskContextImpl context = (TaskContextImpl) TaskContext.get();
          String name = "attempt" + context.attemptNumber();
          try (WritableFile file = io.store().create("data/" + name)) {
            file.finish();
          }
          if (context.attemptNumber() == 0) {
            context.markInterrupted("A test");
          }
          return name;
        };

    assertThat(new SparkRunner(table.location()).run(table.log().io(), "A job", List.of(task)))
        .containsExactly("attempt1");
    assertThat(table.log().store().children("data")).containsExactly("attempt1");
  }

  private static long rowsPlanned(ScanSource source) {
    var schema = source.manifest().schema();
    var seven = Predicates.in(schema.resolve("id"), List.of(7L));
    return source.plan(ScanSpec.of(schema).withPredicate(seven)).maxRows();
  }

  private long tasksToPlan(String path, String column) {
    long before = nextTaskId();
    var plan =
        query("SELECT * FROM lance.`%s` WHERE %s IN (7, 142)".formatted(path, column))
            .queryExecution()
            .optimizedPlan();
    assertThat(plan.collectLeaves().head().stats().rowCount().get().longValue()).isEqualTo(2);
    return nextTaskId() - before - 1;
  }

  private long nextTaskId() {
    return spark
        .range(0, 1, 1, 1)
        .javaRDD()
        .map(row -> TaskContext.get().taskAttemptId())
        .collect()
        .get(0);
  }
}
