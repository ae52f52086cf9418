package dev.javelin.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.ChildJvm;
import dev.javelin.format.testing.Soak;
import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A task's memory depends on the limits, not on how much it writes or reads. */
@Soak.Sampled
class SmallHeapTest {
  private static final int ROWS = Soak.size(768, 4096);
  private static final int ROW_BYTES = 1 << 20;

  @Test
  void oneTaskWritesAndReadsGibibytesInHalfAGibibyteOfHeap(@TempDir Path folder) throws Exception {
    ProcessBuilder command =
        ChildJvm.command(
            "512m", SmallHeapTest.class, folder.resolve("t.lance").toString(), "" + ROWS);
    command.command().add(1, "-XX:+ExitOnOutOfMemoryError");

    assertThat(ChildJvm.run(command, folder.resolve("output.txt")))
        .contains("right rows: " + ROWS + " in 1 task");
  }

  /** Runs in the small JVM. */
  public static void main(String[] args) {
    SparkSession spark = TestSpark.newSession();
    int rows = Integer.parseInt(args[1]);
    var body = udf((UDF1<Long, byte[]>) id -> body(id, rows), DataTypes.BinaryType);
    spark
        .range(0, rows, 1, 1)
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
  private static byte[] body(long id, int rows) {
    byte[] random = new byte[id < rows / 4 ? ROW_BYTES : 1024];
    new SplittableRandom(id).nextBytes(random);
    byte[] body = new byte[ROW_BYTES];
    for (int at = 0; at < ROW_BYTES; at += random.length) {
      System.arraycopy(random, 0, body, at, random.length);
    }
    return body;
  }
}
