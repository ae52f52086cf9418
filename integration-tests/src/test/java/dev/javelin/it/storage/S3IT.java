package dev.javelin.it.storage;

import static dev.javelin.format.testing.Rows.row;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.spark.sql.execution.ExtendedMode$;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** S3A on MinIO. */
@EnabledIfEnvironmentVariable(named = Minio.ENDPOINT, matches = ".+")
class S3IT extends RemoteStoreContract {
  S3IT() {
    super(Minio.newLocation("s3a"), Minio.hadoopSettings(), Map.of());
  }

  /** Hadoop would serve the next test from this one's client, whatever its settings. */
  @AfterEach
  void forgetClient() throws IOException {
    files().close();
  }

  private FileSystem files() throws IOException {
    return new Path(location).getFileSystem(spark.sessionState().newHadoopConf());
  }

  private void set(String key, String value) throws IOException {
    forgetClient();
    spark.conf().set(key, value);
  }

  /** The SDK of Hadoop 3.3 would repeat each refused request for two minutes. */
  private void setWrongSecret(String key) throws IOException {
    set("fs.s3a.attempts.maximum", "1");
    set(key, "wrong" + Minio.SECRET);
  }

  @Test
  void bothSchemesAndReferenceLanceShareATable() {
    String s3 = Minio.newLocation("s3");
    String s3a = s3.replace("s3:", "s3a:");
    ReferenceTable reference = ReferenceTable.at(s3, Minio.storageOptions());

    append(s3, 0, 2);
    append(s3a, 2, 4);
    reference.append(Rows.of("id int64", row(4)));

    assertIdsBelow(load(s3), 5);
    assertIdsBelow(load(s3a), 5);
    assertThat(reference.scan().column("id")).containsExactly(0L, 1L, 2L, 3L, 4L);
  }

  @Test
  void catalogsOnOneBucketEachHaveTheirOwnCredentials() throws Exception {
    setWrongSecret("fs.s3a.bucket.javelin.secret.key");
    addCatalog("writer", Minio.storageOptions());
    addCatalog("reader", Minio.readOnlyOptions());

    spark.sql("CREATE TABLE writer.t AS SELECT * FROM range(2)");
    assertIdsBelow(spark.table("reader.t"), 2);
    assertThatThrownBy(() -> spark.sql("INSERT INTO reader.t VALUES (2)"))
        .hasMessageContaining("403");
    spark.range(2, 3).writeTo("reader.t").options(Minio.storageOptions()).append();

    String path = location.replace("s3a:", "s3:") + "/t.lance";
    assertIdsBelow(spark.read().format("lance").options(Minio.storageOptions()).load(path), 3);
    assertIdsBelow(spark.read().format("lance").option("catalog", "reader").load(path), 3);
    assertThat(LanceTable.open(path, Minio.storageOptions()).latest().rowCount()).isEqualTo(3);
    assertThatThrownBy(() -> load(path)).hasMessageContaining("AccessDenied");
  }

  @Test
  void aFileOfSeveralPartsIsWrittenAndRead() throws IOException {
    set("fs.s3a.multipart.size", "5M");
    var noise = spark.range(0, 1_500_000, 1, 1).selectExpr("xxhash64(id) a", "xxhash64(id, 1) b");

    noise.write().format("lance").save(location);

    assertThat(newStore().list("data")).anyMatch(file -> file.size() > 10 << 20);
    assertThat(load(location).selectExpr("bit_xor(a ^ b)").first())
        .isEqualTo(noise.selectExpr("bit_xor(a ^ b)").first());
  }

  @Test
  void manifestsAreEncryptedLikeEveryOtherFile() throws IOException {
    set("fs.s3a.encryption.algorithm", "AES256");

    append(location, 0, 2);

    assertIdsBelow(load(location), 2);
    for (FileStatus file : newStore().list("")) {
      Path path = new Path(location + "/" + file.path());
      assertThat(files().getXAttr(path, "header.x-amz-server-side-encryption"))
          .as(file.path())
          .asString()
          .isEqualTo("AES256");
    }
  }

  @Test
  void withConditionalWritesOffATableIsReadButNotWritten() throws IOException {
    append(location, 0, 2);
    set("fs.s3a.create.conditional.enabled", "false");

    assertThatThrownBy(() -> append(location, 2, 4))
        .hasMessageContaining("fs.s3a.create.conditional.enabled");

    assertIdsBelow(load(location), 2);
    assertThat(newStore().list("data")).hasSize(2);
  }

  @Test
  void aServerThatIgnoresTheConditionIsRefusedBeforeAnyData() throws IOException {
    List<String> written = new CopyOnWriteArrayList<>();
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", exchange -> acceptAndForget(exchange, written));
    server.start();
    try {
      set("fs.s3a.endpoint", "http://127.0.0.1:" + server.getAddress().getPort());

      assertThatThrownBy(() -> append(location, 0, 2))
          .hasMessageContaining("ignores If-None-Match");

      assertThat(written).hasSize(2).allMatch(path -> path.contains("/_transactions/.tmp-"));
    } finally {
      server.stop(0);
    }
  }

  private static void acceptAndForget(HttpExchange exchange, List<String> written)
      throws IOException {
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      switch (exchange.getRequestMethod()) {
        case "PUT" -> {
          written.add(exchange.getRequestURI().getPath());
          exchange.sendResponseHeaders(200, -1);
        }
        case "GET" -> {
          byte[] empty =
              "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"
                  .getBytes(ISO_8859_1);
          exchange.sendResponseHeaders(200, empty.length);
          exchange.getResponseBody().write(empty);
        }
        default -> exchange.sendResponseHeaders(404, -1);
      }
    }
  }

  @Test
  void credentialsReachNoPlanLogErrorOrFile() throws IOException {
    StringWriter shown = new StringWriter();
    Logger root = (Logger) LogManager.getRootLogger();
    Appender log = WriterAppender.newBuilder().setName("shown").setTarget(shown).build();
    log.start();
    root.addAppender(log);
    Level usual = root.getLevel();
    spark.sparkContext().setLogLevel("INFO");
    try {
      append(location, 0, 4);
      String table = "lance.`" + location + "`";
      spark.sql("CALL create_branch('" + location + "', 'b')");
      for (String statement : List.of("SELECT * FROM ", "DELETE FROM ")) {
        var query = spark.sql(statement + table + " WHERE id = 1");
        shown.write(query.queryExecution().explainString(ExtendedMode$.MODULE$));
      }
      shown.write(spark.sql("DESCRIBE EXTENDED " + table).collectAsList().toString());
      for (FileStatus file : newStore().list("")) {
        shown.write(new String(newStore().read(file.path()), ISO_8859_1));
      }
      setWrongSecret("fs.s3a.secret.key");
      catchThrowable(() -> load(location)).printStackTrace(new PrintWriter(shown));
    } finally {
      spark.sparkContext().setLogLevel(usual.name());
      root.removeAppender(log);
    }

    assertThat(shown.toString())
        .contains("Starting job", "Physical Plan", "AccessDenied")
        .doesNotContain(Minio.SECRET, Minio.USER);
  }
}
