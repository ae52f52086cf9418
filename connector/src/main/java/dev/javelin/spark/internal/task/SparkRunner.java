package dev.javelin.spark.internal.task;

import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.task.Exchange;
import dev.javelin.format.internal.task.OtherStore;
import dev.javelin.format.internal.task.Serial;
import dev.javelin.format.internal.task.Shared;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.hadoop.TableLocation;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each round of a job as a Spark job, with one Spark task for each of its tasks. */
public final class SparkRunner implements TaskRunner {
  private static final Logger LOG = LoggerFactory.getLogger(SparkRunner.class);
  private static final String DESCRIPTION = "spark.job.description";
  private static final String INTERRUPTS = "spark.job.interruptOnCancel";

  private final JavaSparkContext spark =
      JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext());
  private final TableLocation location;

  /** Spark removes a broadcast once the driver forgets it, and tasks hold these only as bytes. */
  private final List<Broadcast<byte[]>> broadcasts = new ArrayList<>();

  public SparkRunner(TableLocation location) {
    this.location = location;
  }

  @Override
  public <R> List<R> run(TaskIo io, String description, List<? extends Task<R>> tasks) {
    if (tasks.isEmpty()) {
      return List.of();
    }
    StoreHandle handle = location.handleFor(new TableLog(io));
    JavaRDD<byte[]> results =
        spread(tasks)
            .map(task -> Serial.toBytes(Serial.<Task<?>>fromBytes(task).run(handle.openForTask())));
    return collect(io, description, tasks.size(), results);
  }

  @Override
  public <R> List<R> exchange(TaskIo io, String description, Exchange<R> exchange) {
    if (exchange.receivers().isEmpty()) {
      return List.of();
    }
    JavaRDD<byte[]> results =
        Shuffle.between(
            spread(exchange.senders()),
            spread(exchange.receivers()),
            location.handleFor(new TableLog(io)));
    try {
      int tasks = exchange.senders().size() + exchange.receivers().size();
      return collect(io, description, tasks, results);
    } finally {
      // Spark itself would keep a copy of the rows until the driver next collects garbage.
      results.rdd().cleanShuffleDependencies(false);
    }
  }

  @Override
  public <T extends Serializable> Shared<T> broadcast(T value) {
    Broadcast<byte[]> bytes = spark.broadcast(Serial.toBytes(value));
    broadcasts.add(bytes);
    return () -> Serial.fromBytes(bytes.value());
  }

  @Override
  public OtherStore reach(ObjectStore store) {
    StoreHandle handle = location.handleFor(store);
    return io -> handle.open();
  }

  /** A partition for each task. */
  private JavaRDD<byte[]> spread(List<?> tasks) {
    return tasks.isEmpty()
        ? spark.emptyRDD()
        : spark.parallelize(tasks.stream().map(Serial::toBytes).toList(), tasks.size());
  }

  private <R> List<R> collect(TaskIo io, String description, int tasks, JavaRDD<byte[]> work) {
    String job = description + " (" + io.store().location() + ")";
    String outer = spark.getLocalProperty(DESCRIPTION);
    spark.setJobDescription(job);
    // As for a query: a task reads no rows through Spark, so only an interrupt stops it early.
    String interrupts = spark.getLocalProperty(INTERRUPTS);
    spark.setLocalProperty(INTERRUPTS, interrupts == null ? "true" : interrupts);
    LOG.info("{}: starting {} tasks", job, tasks);
    long start = System.nanoTime();
    try {
      List<byte[]> results = work.collect();
      LOG.info(
          "{}: finished {} tasks in {} ms",
          job,
          tasks,
          Duration.ofNanos(System.nanoTime() - start).toMillis());
      return results.stream().map(Serial::<R>fromBytes).toList();
    } finally {
      spark.setLocalProperty(DESCRIPTION, outer);
      spark.setLocalProperty(INTERRUPTS, interrupts);
    }
  }

  @Override
  public int parallelism() {
    return spark.defaultParallelism();
  }
}
