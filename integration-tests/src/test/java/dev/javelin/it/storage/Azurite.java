package dev.javelin.it.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.javelin.format.table.LanceTable;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** The server that {@code .ci/with-azurite} starts, and the options that reach it alone. */
final class Azurite {
  /** The environment variable that holds its endpoint. */
  static final String ENDPOINT = "JAVELIN_AZURITE";

  /** Its accounts. */
  static final String FIRST = "first";

  static final String SECOND = "second";

  private static final String CONTAINER = "javelin";

  private Azurite() {}

  static void createContainer(String account) {
    Map<String, String> options = new HashMap<>(storageOptions(account));
    options.put("fs.azure.createRemoteFileSystemDuringInitialization", "true");
    LanceTable.open(newLocation(), options);
  }

  static String newLocation() {
    return "az://" + CONTAINER + "/" + UUID.randomUUID();
  }

  /** For reference Lance too. */
  static Map<String, String> storageOptions(String account) {
    return options(account, "account_key", key(account));
  }

  static Map<String, String> options(String account, String credential, String value) {
    String endpoint = System.getenv(ENDPOINT);
    assertThat(endpoint).matches("http://127\\.0\\.0\\.1:\\d+");
    return Map.of(
        "account_name",
        account,
        "endpoint",
        endpoint + "/" + account,
        "allow_http",
        "true",
        credential,
        value);
  }

  static String key(String account) {
    return Base64.getEncoder().encodeToString(secret(account));
  }

  /** A shared access signature for the container, with permissions such as {@code rl}. */
  static String sas(String account, String permissions) {
    String expiry = "2100-01-01T00:00:00Z";
    String version = "2015-04-05";
    String signed =
        "%s\n\n%s\n/blob/%s/%s\n\n\n\n%s\n\n\n\n\n"
            .formatted(permissions, expiry, account, CONTAINER, version);
    byte[] signature = Hashing.hmacSha256(secret(account)).hashString(signed, UTF_8).asBytes();
    return "sv=%s&sr=c&sp=%s&se=%s&sig=%s"
        .formatted(
            version,
            permissions,
            URLEncoder.encode(expiry, UTF_8),
            URLEncoder.encode(Base64.getEncoder().encodeToString(signature), UTF_8));
  }

  private static byte[] secret(String account) {
    return ("dummy" + account).getBytes(UTF_8);
  }
}
