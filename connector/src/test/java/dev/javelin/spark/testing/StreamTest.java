package dev.javelin.spark.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;

/** A test of streams that read the catalog's table {@code t}. */
public abstract class StreamTest extends SqlTest {
  /** The batches with rows that the last {@link #drain} delivered, even if it then failed. */
  protected final List<String> batches = new ArrayList<>();

  @BeforeEach
  void writeCheckpointsWithoutForking() {
    spark.conf().set("fs.file.impl", QuickLocalFileSystem.class.getName());
    spark.conf().set("fs.file.impl.disable.cache", "true");
    spark
        .conf()
        .set(
            "spark.sql.streaming.checkpointFileManagerClass",
            "org.apache.spark.sql.execution.streaming."
                + (spark.version().compareTo("4.1") < 0 ? "" : "checkpointing.")
                + "FileSystemBasedCheckpointFileManager");
  }

  /** Without native libraries, Hadoop starts a process to set each file's permissions. */
  public static final class QuickLocalFileSystem extends org.apache.hadoop.fs.RawLocalFileSystem {
    @Override
    public void setPermission(
        org.apache.hadoop.fs.Path path, org.apache.hadoop.fs.permission.FsPermission permission) {}
  }

  protected String path(String table) {
    return root.resolve(table + ".lance").toString();
  }

  /** A reader with options given as {@code key=value}. */
  protected DataStreamReader reader(String... options) {
    DataStreamReader reader = spark.readStream().format("lance");
    for (String option : options) {
      reader.option(option.split("=")[0], option.split("=")[1]);
    }
    return reader;
  }

  protected Dataset<Row> stream(String... options) {
    return reader(options).load(path("t"));
  }

  protected DataStreamWriter<Row> writer(Dataset<Row> rows, String checkpoint) {
    return rows.writeStream()
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", folder.resolve(checkpoint).toString());
  }

  /** Reads what is available. Each batch is its sorted rows, such as {@code [1,a][2,b]}. */
  protected List<String> drain(Dataset<Row> rows, String checkpoint)
      throws TimeoutException, StreamingQueryException {
    batches.clear();
    VoidFunction2<Dataset<Row>, Long> collect =
        (batch, id) -> batches.add(String.join("", TestSpark.sortedRows(batch)));
    StreamingQuery query = writer(rows, checkpoint).foreachBatch(collect).start();
    try {
      query.awaitTermination();
    } finally {
      batches.removeIf(String::isEmpty);
    }
    return batches;
  }

  /** Leaves a checkpoint as a crash would, just before Spark noted that a batch was done. */
  protected void forgetCompletionOf(int batch, String checkpoint) throws IOException {
    Path commits = folder.resolve(checkpoint).resolve("commits");
    Files.delete(commits.resolve(String.valueOf(batch)));
  }

  /** Appends one fragment to {@code t}, or creates it so, with an {@code id} column. */
  protected void append(long from, long to, String... options) {
    var writer = spark.range(from, to, 1, 1).write().format("lance").mode("append");
    for (String option : options) {
      writer.option(option.split("=")[0], option.split("=")[1]);
    }
    writer.save(path("t"));
  }
}
