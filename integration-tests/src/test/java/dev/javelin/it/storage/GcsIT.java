package dev.javelin.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import dev.javelin.format.table.LanceTable;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Google's connector on a {@link GcsServer}, as a service account whose key is an option. */
@EnabledIfEnvironmentVariable(named = "JAVELIN_GCS", matches = ".+")
class GcsIT extends RemoteStoreContract {
  private static GcsServer server;
  private static String account;

  GcsIT() {
    super(
        "gs://javelin/" + UUID.randomUUID(),
        Map.of(),
        Map.of(
            "google_base_url",
            server.endpoint(),
            "google_service_account_key",
            account,
            "fs.gs.token.server.url",
            server.endpoint() + "/token",
            "fs.gs.max.requests.per.batch",
            "1"));
  }

  @BeforeAll
  static void start() throws Exception {
    server = new GcsServer();
    KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
    keys.initialize(1024);
    String key = Base64.getEncoder().encodeToString(keys.genKeyPair().getPrivate().getEncoded());
    Map<String, String> fields =
        Map.of(
            "type", "service_account",
            "client_id", "dummy",
            "client_email", "dummy@localhost",
            "private_key_id", "dummy",
            "private_key",
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted("PRIVATE KEY", key),
            "token_uri", server.endpoint() + "/token");
    account = new ObjectMapper().writeValueAsString(fields);
  }

  @Test
  void aBearerTokenIsEnough() {
    append(location, 0, 2);

    assertThat(LanceTable.open(location, bearing(GcsServer.TOKEN)).latest().rowCount())
        .isEqualTo(2);
    assertThatThrownBy(() -> LanceTable.open(location, bearing("dummywrong")).latest())
        .hasStackTraceContaining("403")
        .extracting(Throwables::getStackTraceAsString)
        .asString()
        .doesNotContain("dummywrong");
  }

  private static Map<String, String> bearing(String token) {
    return Map.of("google_base_url", server.endpoint(), "google_storage_token", token);
  }

  @AfterAll
  static void stop() {
    server.close();
  }
}
