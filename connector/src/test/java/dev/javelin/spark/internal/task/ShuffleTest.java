package dev.javelin.spark.internal.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.task.Exchange;
import dev.javelin.format.internal.task.Mailboxes.Parcel;
import dev.javelin.format.internal.task.Scratch;
import dev.javelin.format.internal.task.Serial;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.spark.internal.hadoop.TableLocation;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.testing.SqlTest;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;

class ShuffleTest extends SqlTest {
  private static final int RECEIVERS = 5;
  private static final int PARCEL_BYTES = 900_000;
  private static final AtomicInteger SENDS = new AtomicInteger();
  private static final AtomicBoolean LOST = new AtomicBoolean();

  /** Sends more than fits in memory: to each receiver but the last, two parcels of its number. */
  private record Sender() implements Exchange.Sender {
    @Override
    public void send(TaskIo io, Exchange.Outbox out) {
      SENDS.incrementAndGet();
      for (int label = 0; label < 2 * (RECEIVERS - 1); label++) {
        byte[] content = new byte[PARCEL_BYTES];
        content[PARCEL_BYTES - 1] = (byte) (label % (RECEIVERS - 1));
        out.send(label % (RECEIVERS - 1), label, content);
      }
    }
  }

  /** The first to run drops what one sender sent, as a lost executor does. */
  private record Receiver() implements Exchange.Receiver<String> {
    @Override
    public String receive(TaskIo io, List<Parcel> parcels, Scratch scratch) {
      if (!LOST.getAndSet(true)) {
        var outputs = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
        int shuffle =
            Scala.asJava(outputs.shuffleStatuses()).keySet().stream()
                .mapToInt(id -> (Integer) id)
                .max()
                .orElseThrow();
        outputs.unregisterMapOutput(shuffle, 1, SparkEnv.get().blockManager().shuffleServerId());
      }
      return parcels.stream()
          .map(p -> p.stamp().sender() + "/" + p.stamp().label() + "/" + p.read()[PARCEL_BYTES - 1])
          .toList()
          .toString();
    }
  }

  @Test
  void aLostSendersParcelsAreSentAgainAndArriveOnceInOrder() {
    TableLocation location = TableLocation.of(folder.toString());

    List<byte[]> results =
        Shuffle.between(
                tasks(3, new Sender()),
                tasks(RECEIVERS, new Receiver()),
                location.handleFor(new TableLog(location.store())))
            .collect();

    assertThat(SENDS).hasValueGreaterThan(3);
    assertThat(results)
        .map(Serial::<String>fromBytes)
        .containsExactly(
            "[0/0/0, 0/4/0, 1/0/0, 1/4/0, 2/0/0, 2/4/0]",
            "[0/1/1, 0/5/1, 1/1/1, 1/5/1, 2/1/1, 2/5/1]",
            "[0/2/2, 0/6/2, 1/2/2, 1/6/2, 2/2/2, 2/6/2]",
            "[0/3/3, 0/7/3, 1/3/3, 1/7/3, 2/3/3, 2/7/3]",
            "[]");
  }

  private JavaRDD<byte[]> tasks(int count, Object task) {
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(Collections.nCopies(count, Serial.toBytes(task)), count);
  }
}
