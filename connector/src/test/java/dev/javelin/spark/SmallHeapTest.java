package dev.javelin.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.TestSpark;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A task's memory depends on the limits, not on how much it writes or reads. */
class SmallHeapTest {
  private static final int ROWS = 4096;
  private static final int ROW_BYTES = 1 << 20;

  @Test
  void oneTaskWritesAndReadsFourGibibytesInHalfAGibibyteOfHeap(@TempDir Path folder)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.startsWith("--add-"))
        .forEach(command::add);
    command.addAll(
        List.of(
            "-Xmx512m",
            "-XX:+ExitOnOutOfMemoryError",
            "-cp",
            System.getProperty("java.class.path"),
            SmallHeapTest.class.getName(),
            folder.resolve("t.lance").toString()));
    Path output = folder.resolve("output.txt");

    Process child =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      child.waitFor(10, TimeUnit.MINUTES);
    } finally {
      child.destroyForcibly();
    }

    assertThat(Files.readString(output)).contains("right rows: " + ROWS + " in 1 task");
  }

  /** Runs in the small JVM. */
  public static void main(String[] args) {
    SparkSession spark = TestSpark.newSession();
    var body = udf((UDF1<Long, byte[]>) SmallHeapTest::body, DataTypes.BinaryType);
    spark
        .range(0, ROWS, 1, 1)
        .withColumn("body", body.apply(col("id")))
        .write()
        .format("lance")
        .save(args[0]);

    spark.conf().set("spark.sql.files.maxPartitionBytes", "1t");
    spark.conf().set("spark.sql.files.minPartitionNum", "1");
    Dataset<Row> table = spark.read().format("lance").load(args[0]);
    long right = table.where(col("body").equalTo(body.apply(col("id")))).count();
    System.out.println(
        "right rows: " + right + " in " + table.javaRDD().getNumPartitions() + " task");
    spark.stop();
  }

  /**
   * The first rows do not compress, and the others shrink a thousandfold; each strains other
   * buffers.
   */
  private static byte[] body(long id) {
    byte[] random = new byte[id < ROWS / 4 ? ROW_BYTES : 1024];
    new SplittableRandom(id).nextBytes(random);
    byte[] body = new byte[ROW_BYTES];
    for (int at = 0; at < ROW_BYTES; at += random.length) {
      System.arraycopy(random, 0, body, at, random.length);
    }
    return body;
  }
}
