package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.rows;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.task.Serial;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import dev.javelin.format.storage.WritableFile;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.testing.PathTest;
import dev.javelin.spark.testing.StandIn;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.EventLoggingListener;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.ExtendedMode$;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import scala.Option;
import scala.Tuple2;

/** The settings of one catalog, read or write, on a local folder that poses as Azure. */
class StorageSettingsTest extends PathTest {
  private static final Map<String, String> RIGHT = options("first", "hush0");

  /** Accepts only the key of the moment. */
  public static final class Guarded extends StandIn {
    static final AtomicInteger MOMENT = new AtomicInteger();

    private String key;

    @Override
    public void initialize(URI name, Configuration settings) throws IOException {
      super.initialize(name, settings);
      key = settings.get("fs.azure.account.key." + name.getHost());
    }

    @Override
    public Path getWorkingDirectory() {
      return new Path("/");
    }

    @Override
    public File pathToFile(Path path) {
      if (!("hush" + MOMENT).equals(key)) {
        throw new IllegalStateException("wrong key");
      }
      return super.pathToFile(path);
    }
  }

  private static Map<String, String> options(String account, String key) {
    return Map.of(
        "account_name", account, "account_key", key, "fs.abfss.impl", Guarded.class.getName());
  }

  private String location() {
    return "az://box" + path();
  }

  private void addCatalog(String name, Map<String, String> storage) {
    String catalog = "spark.sql.catalog." + name;
    spark.conf().set(catalog, LanceCatalog.class.getName());
    spark.conf().set(catalog + ".root", "az://box" + folder);
    storage.forEach((key, value) -> spark.conf().set(catalog + ".storage." + key, value));
  }

  @BeforeEach
  void reset() {
    Guarded.MOMENT.set(0);
  }

  @Test
  void theyReachOnlyTheirOwnCatalog() {
    addCatalog("right", RIGHT);
    addCatalog("wrong", options("first", "other"));
    spark.sql("SELECT 1 AS id").write().format("lance").options(RIGHT).save(location());

    assertThatThrownBy(() -> spark.table("wrong.t")).hasStackTraceContaining("wrong key");
    assertThatThrownBy(() -> spark.read().option("account_key", "other").table("right.t").first())
        .hasStackTraceContaining("wrong key");
    assertThatThrownBy(() -> spark.read().format("lance").load(location()))
        .hasMessageContaining("account_name");
    assertThat(rows(spark.read().format("lance").option("catalog", "right").load(location())))
        .containsExactly("[1]");
    assertThatThrownBy(() -> spark.read().option("account_name", "next").table("right.t").first())
        .hasMessageContaining("another server");
    assertThatThrownBy(() -> spark.sql("CALL clone('right.t', '" + folder + "/near')"))
        .hasMessageContaining("deep");
  }

  @Test
  void aTableIsKnownByItsServerAndNotByItsSpelling() {
    TableRef first = TableRef.of(location(), StoreSettings.of(RIGHT));
    TableRef second = TableRef.of(location(), StoreSettings.of(options("second", "hush0")));
    TableRef spelt =
        TableRef.of("abfss://box@first.dfs.core.windows.net" + path(), StoreSettings.of(RIGHT));

    assertThat(second).hasToString(first.toString()).isNotEqualTo(first);
    assertThat(second.log().identity()).isNotEqualTo(first.log().identity());
    assertThat(spelt).isEqualTo(first);
  }

  @Test
  void noPlanEventOrFileShowsThem() throws Exception {
    List<String> shown = new ArrayList<>();
    SparkConf shared = spark.sparkContext().conf();
    shared.set("spark.eventLog.enabled", "true").set("spark.eventLog.compress", "false");
    EventLoggingListener events =
        new EventLoggingListener(
            "app", Option.empty(), folder.toUri(), shared, new Configuration());
    events.start();
    spark.conf().set("spark.sql.ui.explainMode", "extended");
    spark.sparkContext().addSparkListener(events);
    try {
      addCatalog("far", RIGHT);
      spark.sql("SET spark.sql.catalog.typed.storage.account_key = hush").collect();
      spark.range(2).write().option("sas_key", "hush").options(RIGHT).saveAsTable("far.t");
      spark.range(2, 3).write().format("lance").options(RIGHT).mode("append").save(location());
      assertThatThrownBy(spark.range(1).writeTo("far.none").option("master_key", "hush")::append)
          .hasMessageContaining("master_key")
          .hasMessageNotContaining("hush");
      Dataset<Row> read = spark.read().format("lance").options(RIGHT).load(location());
      shown.add(read.queryExecution().explainString(ExtendedMode$.MODULE$));
      StreamingQuery copy =
          spark
              .readStream()
              .format("lance")
              .options(RIGHT)
              .load(location())
              .writeStream()
              .format("lance")
              .options(RIGHT)
              .option("checkpointLocation", folder + "/checkpoint")
              .trigger(Trigger.AvailableNow())
              .start("az://box" + folder + "/copy.lance");
      copy.awaitTermination();
      shown.add(copy.lastProgress().json());
      assertThat(spark.read().options(RIGHT).table("far.copy").count()).isEqualTo(3);
      spark.sparkContext().listenerBus().waitUntilEmpty();
    } finally {
      spark.sparkContext().removeSparkListener(events);
      events.stop();
      shared.remove("spark.eventLog.enabled").remove("spark.eventLog.compress");
    }
    ObjectStore files = LocalStore.of(folder.toString());
    files.list("").forEach(file -> shown.add(new String(files.read(file.path()), ISO_8859_1)));

    assertThat(shown)
        .anyMatch(text -> text.contains("storage.account_key"))
        .noneMatch(text -> text.contains("hush"));
  }

  @Test
  void sparksEnvironmentPageHidesACommandLineThatHasThem() {
    String harmless = "SparkSubmit --conf spark.sql.catalog.a.root=/keys job.py --key";
    List<Tuple2<String, String>> properties =
        Stream.of(
                harmless,
                "SparkSubmit --conf spark.sql.catalog.a.storage.account_key=hush job.py",
                "-Dspark.sql.catalog.a.headers.X-Api=hush")
            .map(command -> new Tuple2<>("sun.java.command", command))
            .toList();

    assertThat(Scala.asJava(Utils.redact(spark.sparkContext().conf(), Scala.seq(properties))))
        .map(Tuple2::_2)
        .contains(harmless)
        .noneMatch(shown -> shown.contains("hush"));
  }

  @Test
  void theMetastoreIsNotGivenThem() {
    assertThatThrownBy(
            () ->
                spark.sql(
                    "CREATE TABLE keyed (id INT) USING lance OPTIONS (path '%s', sas_key 'hush')"
                        .formatted(path())))
        .hasMessageContaining("sas_key")
        .hasMessageNotContaining("hush");
    assertThat(spark.catalog().tableExists("keyed")).isFalse();

    spark.range(1).write().format("lance").options(RIGHT).saveAsTable("unkeyed");
    var entry = spark.sharedState().externalCatalog().getTable("default", "unkeyed");
    String stored = entry.properties() + " " + entry.storage().properties();
    spark.sql("DROP TABLE unkeyed");
    assertThat(stored).doesNotContain("hush");
  }

  /** Its keys are always due for renewal. */
  private record Vendor() implements StoreSettings.Renewal {
    @Override
    public Map<String, String> fetch() {
      return Map.of("account_key", "hush" + Guarded.MOMENT, "expires_at_millis", "1");
    }
  }

  @Test
  void aTaskRenewsVendedOnesWhileItsFilesAreOpen() throws InterruptedException {
    StoreSettings vended =
        StoreSettings.of(options("first", "the catalog's"))
            .withVended(location(), new Vendor().fetch(), new Vendor());
    TableRef table = TableRef.of(location(), vended);
    byte[] sent = Serial.toBytes(table.location().handleFor(table.log()));
    ObjectStore store = Serial.<StoreHandle>fromBytes(sent).open();
    store.put("old", new byte[] {1});

    try (ReadableFile in = store.open("old");
        WritableFile out = store.create("new")) {
      out.write(in.read(0, 1), 0, 1);
      assertThat(store.stat("new")).as("an upload with the old key").isEmpty();
      Guarded.MOMENT.incrementAndGet();
      Thread.sleep(1100); // No renewal follows another within a second.
      out.write(in.read(0, 1), 0, 1);
      out.finish();
    }

    assertThat(store.read("new")).containsExactly(1, 1);
  }
}
