package dev.javelin.spark.internal.namespace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.spark.LanceCatalog;
import dev.javelin.spark.internal.namespace.Gateway.Answer;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.lance.Dataset;
import org.lance.WriteParams;
import org.lance.namespace.RestAdapter;
import org.lance.namespace.RestNamespace;

/** Against reference Lance's own server, and beside its client. */
class RestCatalogTest extends SqlTest {
  private static final String KEY = "dummy-api-key";
  private static final String[] MANAGED = {
    "table_version_tracking_enabled", "true", "manifest_enabled", "true"
  };

  /** Notes the keys with which files are read. */
  public static final class Keyed extends StandIn {
    static final Set<String> USED = ConcurrentHashMap.newKeySet();

    @Override
    public FSDataInputStream open(org.apache.hadoop.fs.Path file, int bufferSize)
        throws IOException {
      USED.add(getConf().get("fs.s3a.access.key"));
      return super.open(file, bufferSize);
    }
  }

  private final BufferAllocator allocator = new RootAllocator();
  private final RestNamespace lance = new RestNamespace();
  private RestAdapter server;
  private Gateway gateway;
  private int catalogs;

  private void serve(String... settings) throws IOException {
    Map<String, String> backend = new HashMap<>(Map.of("root", folder + "/far away"));
    for (int i = 0; i < settings.length; i += 2) {
      backend.put(settings[i], settings[i + 1]);
    }
    server = new RestAdapter("dir", backend, "127.0.0.1", 0);
    server.start();
    gateway = new Gateway(server.getPort());
    lance.initialize(Map.of("uri", "http://127.0.0.1:" + server.getPort()), allocator);
    connect();
  }

  /** Makes a new catalog the current one. */
  private void connect(String... settings) {
    String key = "spark.sql.catalog.far" + ++catalogs;
    spark.conf().set(key, LanceCatalog.class.getName());
    spark.conf().set(key + ".impl", "rest");
    spark.conf().set(key + ".uri", gateway.uri() + "/");
    spark.conf().set(key + ".headers.Authorization", "Bearer " + KEY);
    for (int i = 0; i < settings.length; i += 2) {
      spark.conf().set(key + "." + settings[i], settings[i + 1]);
    }
    sql("USE far" + catalogs);
  }

  @AfterEach
  void stop() {
    gateway.close();
    lance.close();
    server.close();
  }

  private Dataset open(String... name) {
    return Dataset.open()
        .allocator(allocator)
        .namespaceClient(lance)
        .tableId(List.of(name))
        .build();
  }

  private void createInLance(String... name) {
    Dataset.write()
        .allocator(allocator)
        .namespaceClient(lance)
        .tableId(List.of(name))
        .schema(new Schema(List.of(Field.nullable("id", new ArrowType.Int(32, true)))))
        .mode(WriteParams.WriteMode.CREATE)
        .execute()
        .close();
  }

  private Path folderOf(String table) {
    return Path.of(
        query("DESCRIBE EXTENDED " + table).where("col_name = 'Location'").first().getString(1));
  }

  @Test
  void eachClientSeesTheOthersTables() throws IOException {
    serve();
    sql("CREATE NAMESPACE db WITH PROPERTIES (team = 'search')");
    sql("CREATE TABLE db.ours AS SELECT 1 AS id");
    createInLance("db", "theirs");
    sql("INSERT INTO db.theirs VALUES (2), (3)");

    try (Dataset ours = open("db", "ours");
        Dataset theirs = open("db", "theirs")) {
      assertThat(ours.countRows()).isEqualTo(1);
      assertThat(theirs.countRows()).isEqualTo(2);
    }
    assertThat(sql("SHOW TABLES IN db")).containsExactly("[db,ours,false]", "[db,theirs,false]");
    assertThat(sql("DESCRIBE NAMESPACE EXTENDED db").toString()).contains("team,search");
    gateway.on("$versions/describe", to -> Answer.json(403, "{'code':15}"));
    assertThat(sql("SELECT version FROM db.theirs.versions")).containsExactly("[1]", "[2]");
    assertThat(gateway.requests)
        .allMatch(request -> ("Bearer " + KEY).equals(request.headers().getFirst("authorization")));
    assertRefused(AnalysisException.class, "SELECT * FROM db.absent", "TABLE_OR_VIEW_NOT_FOUND");
    assertRefused(AnalysisException.class, "SHOW TABLES IN absent", "SCHEMA_NOT_FOUND");
    assertRefused(AnalysisException.class, "CREATE TABLE absent.t (id INT)", "SCHEMA_NOT_FOUND");
    assertRefused(AnalysisException.class, "DROP NAMESPACE db", "SCHEMA_NOT_EMPTY");
    assertRefused("CREATE TABLE db.`a$b` (id INT)", "cannot name a table");

    Path kept = folderOf("db.ours");
    Path purged = folderOf("db.theirs");
    sql("DROP TABLE db.ours");
    sql("DROP TABLE db.theirs PURGE");
    assertThat(purged.resolve("_versions")).doesNotExist();
    sql("CREATE TABLE db.back LOCATION '" + kept.getFileName() + "'");
    assertThat(sql("SELECT * FROM db.back")).containsExactly("[1]");
    sql("DROP NAMESPACE db CASCADE");
    assertThat(sql("SHOW NAMESPACES")).isEmpty();
    assertThat(sql("SELECT * FROM `" + kept + "`")).containsExactly("[1]");
  }

  @Test
  void aFailedCreationLeavesNoNameAndHarmsNoTable() throws IOException {
    serve();
    assertThatThrownBy(() -> sql("CREATE TABLE t AS SELECT int(raise_error('boom')) AS id"))
        .hasMessageContaining("boom");
    assertThat(sql("SHOW TABLES")).isEmpty();
    sql("CREATE TABLE t (id INT)");
    assertRefused(UnsupportedFeatureException.class, "DROP TABLE t", "still has a table t");

    sql("CREATE NAMESPACE db");
    assertThatThrownBy(() -> sql("CREATE TABLE db.v (s STRING) LOCATION 't.lance'"))
        .isInstanceOf(InvalidInputException.class);
    Path taken = folderOf("t");
    gateway.on("u/declare", to -> Answer.json(200, "{'location':'" + taken + "'}"));
    assertRefused(TableExistsException.class, "CREATE TABLE db.u (id INT)", "without its files");
    assertThat(gateway.count("u/deregister")).isEqualTo(1);
    assertThat(sql("SHOW TABLES IN db")).isEmpty();
    assertThat(sql("SELECT * FROM t")).isEmpty();
  }

  @Test
  void aServerMayRenameAndLeaveFilesToItsClients() throws IOException {
    serve();
    sql("CREATE NAMESPACE db");
    sql("CREATE TABLE db.t (id INT)");
    gateway.on("/db$t/rename", to -> new Answer(200, "{}"));
    sql("ALTER TABLE db.t RENAME TO db.u");
    assertThat(gateway.requests.get(gateway.requests.size() - 1).body())
        .contains("\"new_table_name\":\"u\"", "\"new_namespace_id\":[\"db\"]");

    Path files = folderOf("db.t");
    gateway.on("/db$t/drop", to -> Answer.json(406, "{'code':0}"));
    sql("DROP TABLE db.t PURGE");
    assertThat(files).doesNotExist();
    assertThat(sql("SHOW TABLES IN db")).isEmpty();
  }

  @Test
  void vendedCredentialsAreRenewedAndNeverShown() throws IOException {
    serve();
    sql("CREATE TABLE shop.t AS SELECT 1 AS id");
    String answer =
        "{'location':'s3a://vended%s/t.lance','storage_options':{'aws_access_key_id':'%s',"
            + "'aws_secret_access_key':'dummysecret','expires_at_millis':'%d'}}";
    long now = System.currentTimeMillis();
    gateway.on("/t/describe", to -> Answer.json(200, answer.formatted(root, "fresh", now * 2)));
    gateway.on("/t/describe", 1, to -> Answer.json(200, answer.formatted(root, "stale", now)));
    connect(
        "storage.fs.s3a.impl", Keyed.class.getName(),
        "storage.endpoint", "http://127.0.0.1:1",
        "storage.region", "us-east-1",
        "storage.access_key_id", "own",
        "storage.secret_access_key", "dummysecret");

    var rows = query("SELECT * FROM t");
    assertThat(rows.first().getInt(0)).isEqualTo(1);
    assertThat(Keyed.USED).containsExactly("fresh");
    assertThat(gateway.count("/t/describe")).isEqualTo(2);
    assertThat(rows.queryExecution().toString()).doesNotContain("dummysecret", KEY);
  }

  @Test
  void listingsFollowPagesAndAFlatServerGetsADefaultNamespace() throws IOException {
    serve();
    gateway.on("/table/list", to -> Answer.json(200, "{'tables':['b'],'page_token':'x y&z'}"));
    gateway.on("page_token=x y&z", 1, to -> Answer.json(200, "{'tables':['a'],'page_token':null}"));
    assertThat(sql("SHOW TABLES")).containsExactly("[,a,false]", "[,b,false]");
    assertRefused(StorageException.class, "SHOW TABLES", "repeats a page");

    gateway.on("/$/list", to -> new Answer(404, ""));
    connect();
    sql("CREATE TABLE default.t (id INT)");
    connect("delimiter", "::", "header.x-team", "search");
    sql("CREATE NAMESPACE db");
    sql("CREATE TABLE db.u (id INT)");
    assertThat(gateway.requests)
        .anyMatch(to -> to.route().contains("/db::u/") && to.headers().containsKey("x-team"));
    open("db", "u").close();
    open("t").close();
  }

  @Test
  void onlyWhatIsSafeToRepeatIsRepeated() throws IOException {
    serve();
    gateway.on("/db/describe", 1, to -> new Answer(0, ""));
    gateway.on("/db/describe", 1, to -> new Answer(503, "<html>"));
    gateway.on("/db/create", 1, to -> Answer.json(429, "{'code':21}"));
    sql("CREATE NAMESPACE db");
    assertThat(gateway.count("/db/create")).isEqualTo(2);
    assertThat(RestServer.pauseMillis(0, "7")).isEqualTo(7000);
    assertThat(RestServer.pauseMillis(3, "soon")).isBetween(800L, 1600L);
    assertThat(RestServer.pauseMillis(99, "3600")).isEqualTo(30_000);

    gateway.on("/db/drop", to -> new Answer(504, ""));
    assertRefused(CommitUnknownException.class, "DROP NAMESPACE db", "may have been made");
    assertThat(gateway.count("/db/drop")).isEqualTo(1);

    gateway.on("/t/describe", to -> Answer.json(401, "{'code':16,'error':'Bad " + KEY + "'}"));
    assertThatThrownBy(() -> sql("DROP TABLE IF EXISTS t"))
        .isInstanceOf(StorageException.class)
        .hasMessageContainingAll("status 401: Bad ***", "headers.*")
        .hasMessageNotContaining(KEY);

    gateway.on(
        "/slow/",
        to -> {
          new CountDownLatch(1).await();
          return null;
        });
    connect("request_timeout", "50 ms", "max_retries", "0", "single_level_ns", "false");
    assertRefused(StorageException.class, "SELECT * FROM slow", "request_timeout of 50 ms");

    Map.of(
            "uri",
            "http://me:" + KEY + "@127.0.0.1:1",
            "headers.x-key",
            KEY + "\nx",
            "request_timeout",
            "30",
            "tls.cert_file",
            "a.pem")
        .forEach(
            (key, value) ->
                assertThatThrownBy(() -> connect(key, value))
                    .hasMessageContaining(key)
                    .hasMessageNotContaining(KEY));
  }

  @Test
  void managedVersionsAreCommittedThroughTheServerOnce() throws IOException {
    serve(MANAGED);
    sql("CREATE TABLE t AS SELECT 1 AS id");
    assertThat(gateway.count("/t/version/create")).isEqualTo(1);
    gateway.on(
        "/version/create",
        1,
        to -> {
          to.call();
          return new Answer(0, "");
        });
    sql("INSERT INTO t VALUES (2)");
    gateway.on(
        "/version/create",
        1,
        to -> {
          try (Dataset rival = Dataset.open(folder + "/far away/t.lance", allocator)) {
            rival.delete("id = 1");
          }
          return to.call();
        });
    sql("INSERT INTO t VALUES (3)");
    assertThat(gateway.count("/t/version/create")).isEqualTo(4);
    assertThat(sql("SELECT * FROM t")).containsExactly("[2]", "[3]");
    try (Dataset table = open("t")) {
      assertThat(table.version()).isEqualTo(4);
      assertThat(table.countRows()).isEqualTo(2);
    }

    gateway.on("/version/create", to -> Answer.json(403, "{'code':15,'error':'Frozen'}"));
    for (String statement :
        List.of(
            "INSERT INTO t VALUES (4)", "ALTER TABLE t ADD COLUMN n INT", "CALL restore('t', 1)")) {
      assertRefused(UnsupportedFeatureException.class, statement, "Frozen");
    }
    for (String call : List.of("cleanup('t')", "erase('t', 'id = 2')", "create_branch('t', 'b')")) {
      assertRefused(UnsupportedFeatureException.class, "CALL " + call, "managed_versioning");
    }
    Path files = folderOf("t");
    assertThat(files.resolve("_refs/branches/b.json")).doesNotExist();
    try (var manifests = Files.list(files.resolve("_versions"))) {
      assertThat(manifests.filter(file -> file.toString().contains(".manifest"))).hasSize(4);
    }

    gateway.on("/version/list", to -> Answer.json(200, "{'versions':[{'version':5}]}"));
    assertRefused(UnsupportedFeatureException.class, "SELECT * FROM t", "is 5 in the catalog");
  }
}
