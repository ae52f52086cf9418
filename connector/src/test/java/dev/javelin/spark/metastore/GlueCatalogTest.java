package dev.javelin.spark.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.testing.ChildJvm;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** Run by {@code .ci/with-moto .ci/sparks metastores}. */
@EnabledIfSystemProperty(named = "javelin.beside", matches = "metastores")
@EnabledIfEnvironmentVariable(named = "JAVELIN_MOTO", matches = ".+")
class GlueCatalogTest extends MetastoreContract {
  private static ChildJvm moto;
  private static String endpoint;

  @BeforeAll
  static void start(@TempDir Path home) throws Exception {
    ProcessBuilder command =
        new ProcessBuilder(System.getenv("JAVELIN_MOTO"), "-H", "127.0.0.1", "-p", "0");
    moto = ChildJvm.start(command.redirectErrorStream(true), home.resolve("moto.log"));
    Pattern started = Pattern.compile("Running on (http://127\\.0\\.0\\.1:\\d+)\\s");
    for (int attempt = 0; endpoint == null; attempt++) {
      String log = Files.readString(moto.log());
      assertThat(moto.process().isAlive() && attempt < 1200).as(log).isTrue();
      Matcher line = started.matcher(log);
      endpoint = line.find() ? line.group(1) : null;
      Thread.sleep(100);
    }
  }

  @AfterAll
  static void stop() {
    moto.close();
  }

  @Override
  Map<String, String> options() {
    return Map.of(
        "impl", "glue",
        "endpoint", endpoint,
        "region", "us-east-1",
        "access_key_id", "dummyuser",
        "secret_access_key", "dummysecret");
  }

  @Override
  void addTable(String name, String type, String location) {
    TableInput table =
        TableInput.builder()
            .name(name)
            .parameters(Map.of("table_type", type))
            .storageDescriptor(files -> files.location(location))
            .build();
    try (GlueClient glue = client()) {
      glue.createTable(ask -> ask.databaseName(db).tableInput(table));
    }
  }

  @Override
  Map<String, String> entryOf(String name) {
    try (GlueClient glue = client()) {
      Table table = glue.getTable(ask -> ask.databaseName(db).name(name)).table();
      Map<String, String> entry = new HashMap<>(table.parameters());
      entry.put("location", table.storageDescriptor().location());
      return entry;
    }
  }

  @Override
  String usualFolder(String name) {
    return name + ".lance";
  }

  private static GlueClient client() {
    return GlueClient.builder()
        .endpointOverride(URI.create(endpoint))
        .region(Region.US_EAST_1)
        .credentialsProvider(() -> AwsBasicCredentials.create("dummyuser", "dummysecret"))
        .build();
  }

  @Test
  void aTableNeedsAFolderAndAKeyItsSecret() {
    use("rootless", Map.of());
    sql("CREATE NAMESPACE bare");
    assertRefused("CREATE TABLE bare.t (id INT)", "has no location");
    assertThatThrownBy(() -> use("half", Map.of("secret_access_key", "")))
        .hasMessageContaining("both access_key_id and secret_access_key");
  }
}
