package dev.javelin.spark.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.server.TServer;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Run by {@code .ci/sparks metastores}, which has the server's libraries. */
@EnabledIfSystemProperty(named = "javelin.beside", matches = "metastores")
class HiveCatalogTest extends MetastoreContract {
  private static final String URIS = "hive.metastore.uris";

  private static TServer server;
  private static HiveConf client;

  /** Hive's own launcher would listen on every interface. */
  @BeforeAll
  static void start(@TempDir Path home) throws Exception {
    System.setProperty("derby.stream.error.file", home.resolve("derby.log").toString());
    HiveConf settings = new HiveConf();
    settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:hive;create=true");
    settings.set("datanucleus.schema.autoCreateAll", "true");
    settings.set("datanucleus.connectionPoolingType", "DBCP");
    settings.set("hive.metastore.schema.verification", "false");
    settings.set("hive.metastore.warehouse.dir", home.toString());
    var handler =
        RetryingHMSHandler.getProxy(
            settings, new HiveMetaStore.HMSHandler("tests", settings, false), false);
    TServerSocket socket =
        new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    server =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(handler)));
    Thread serving = new Thread(server::serve);
    serving.setDaemon(true);
    serving.start();
    client = new HiveConf();
    client.set(URIS, "thrift://127.0.0.1:" + socket.getServerSocket().getLocalPort());
  }

  @AfterAll
  static void stop() {
    server.stop();
  }

  @Override
  Map<String, String> options() {
    return Map.of("impl", "hive2", "hadoop." + URIS, client.get(URIS));
  }

  @Override
  void addTable(String name, String type, String location) throws Exception {
    StorageDescriptor files = new StorageDescriptor();
    files.setLocation(location);
    files.setCols(List.of());
    files.setSerdeInfo(new SerDeInfo());
    Table table = new Table();
    table.setDbName(db);
    table.setTableName(name);
    table.setTableType("EXTERNAL_TABLE");
    table.setSd(files);
    table.setParameters(Map.of("table_type", type));
    HiveMetaStoreClient hive = new HiveMetaStoreClient(client);
    hive.createTable(table);
    hive.close();
  }

  @Override
  Map<String, String> entryOf(String name) throws Exception {
    HiveMetaStoreClient hive = new HiveMetaStoreClient(client);
    Table table = hive.getTable(db, name);
    hive.close();
    assertThat(table.getTableType()).isEqualTo("EXTERNAL_TABLE");
    table.putToParameters("location", table.getSd().getLocation());
    return table.getParameters();
  }

  @Override
  String usualFolder(String name) {
    return name;
  }

  @Test
  void hive3NamesStartWithTheMetastoresCatalog() {
    sql("CREATE TABLE t AS SELECT 1 AS id");

    use("three", Map.of("impl", "org.lance.namespace.hive3.Hive3Namespace"));
    assertThat(sql("SHOW NAMESPACES")).containsExactly("[hive]");
    assertThat(sql("SELECT * FROM hive." + db + ".t")).containsExactly("[1]");
    assertRefused("CREATE TABLE other." + db + ".t (id INT)", "hive.<database>.<table>");
    use("below", Map.of("impl", "hive3", "parent", "hive"));
    assertThat(sql("SELECT * FROM " + db + ".t")).containsExactly("[1]");
    assertThatThrownBy(() -> use("none", Map.of("hadoop." + URIS, "")))
        .hasMessageContaining("needs a metastore");
  }
}
