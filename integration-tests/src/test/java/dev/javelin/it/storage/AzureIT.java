package dev.javelin.it.storage;

import static dev.javelin.format.testing.Rows.row;
import static dev.javelin.it.storage.Azurite.FIRST;
import static dev.javelin.it.storage.Azurite.SECOND;
import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import com.sun.net.httpserver.HttpServer;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** ABFS on Azurite, through {@code az://} and Lance's storage options. */
@EnabledIfEnvironmentVariable(named = Azurite.ENDPOINT, matches = ".+")
class AzureIT extends RemoteStoreContract {
  AzureIT() {
    super(Azurite.newLocation(), Map.of(), Azurite.storageOptions(FIRST));
  }

  @BeforeAll
  static void createContainers() {
    Azurite.createContainer(FIRST);
    Azurite.createContainer(SECOND);
  }

  @Test
  void referenceLanceSharesATableAndReadsItsClone() {
    String path = Azurite.newLocation();
    String clone = Azurite.newLocation();
    ReferenceTable reference = ReferenceTable.at(path, Azurite.storageOptions(FIRST));

    reference.write(Rows.of("id int64 not null", row(0)), write -> write);
    append(path, 1, 3);
    reference.append(Rows.of("id int64 not null", row(3)));
    spark.sql("CALL clone('%s', '%s')".formatted(path, clone));

    assertIdsBelow(load(path), 4);
    assertThat(ReferenceTable.at(clone, Azurite.storageOptions(FIRST)).scan().column("id"))
        .containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void oneLocationInTwoAccountsIsTwoTables() {
    addCatalog("a", Azurite.storageOptions(FIRST));
    addCatalog("b", Azurite.storageOptions(SECOND));
    spark.sql("CREATE TABLE a.t AS SELECT 1 AS id");
    spark.sql("CALL clone('a.t', 'b.t', deep => true)");
    spark.sql("UPDATE b.t SET id = 2");
    spark.table("a.t").cache().count();

    assertThat(rows(spark.sql("SELECT * FROM a.t, b.t"))).containsExactly("[1,2]");
    assertThatThrownBy(() -> spark.sql("CALL clone('a.t', 'b.shallow')"))
        .hasMessageContaining("deep");
    spark.table("a.t").unpersist();
  }

  /** Azurite takes such tokens only over TLS, so a server that refuses everything stands in. */
  @Test
  void aBearerTokenIsSentAndNoErrorShowsIt() throws IOException {
    Set<String> sent = ConcurrentHashMap.newKeySet();
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        call -> {
          sent.add(String.valueOf(call.getRequestHeaders().getFirst("Authorization")));
          call.sendResponseHeaders(403, -1);
          call.close();
        });
    server.start();
    String endpoint = "http://127.0.0.1:%d/first".formatted(server.getAddress().getPort());
    Map<String, String> options = Map.of("endpoint", endpoint, "bearer_token", "dummytoken");
    try {
      assertThatThrownBy(() -> LanceTable.open(location, options).latest())
          .hasStackTraceContaining("403")
          .extracting(Throwables::getStackTraceAsString)
          .asString()
          .doesNotContain("dummytoken");
    } finally {
      server.stop(0);
    }
    assertThat(sent).containsExactly("Bearer dummytoken");
  }

  @Test
  void aSignatureGivesItsOwnRightsAndNoErrorShowsIt() {
    String sas = Azurite.sas(FIRST, "rl");
    Map<String, String> reader = Azurite.options(FIRST, "sas_token", sas);
    Map<String, String> writer = Azurite.options(FIRST, "sas_token", Azurite.sas(FIRST, "racwdl"));
    Rows first = Rows.of("id int64", row(0));
    first.withArrow(LanceTable.open(location, writer).create()::from);

    assertIdsBelow(spark.read().format("lance").options(reader).load(location), 1);
    assertThatThrownBy(() -> first.withArrow(LanceTable.open(location, reader).append()::from))
        .hasStackTraceContaining("403")
        .extracting(Throwables::getStackTraceAsString)
        .asString()
        .doesNotContain(sas.substring(sas.indexOf("sig=")));
  }
}
