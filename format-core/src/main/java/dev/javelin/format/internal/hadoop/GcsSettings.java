package dev.javelin.format.internal.hadoop;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** Lance's options for Google Cloud Storage, as the settings of its connector from release 3. */
final class GcsSettings {
  static final String ENDPOINT = "fs.gs.storage.root.url";

  private static final String AUTH = "fs.gs.auth.type";
  private static final String KEY_FILE = "fs.gs.auth.service.account.json.keyfile";

  /** Ours: what a key file would hold. */
  private static final String KEY = "javelin.gs.service.account.secret";

  /** By name, since the class loads only beside the connector. */
  private static final String TOKEN_PROVIDER = GcsSettings.class.getPackageName() + ".GcsToken";

  private GcsSettings() {}

  static Map<String, String> of(StoreSettings own) {
    Map<String, String> settings = new HashMap<>();
    Route.endpoint(own, StoreKey.GCS_ENDPOINT).ifPresent(url -> settings.put(ENDPOINT, url + "/"));
    if (settings.containsKey(ENDPOINT)) {
      settings.put("fs.gs.client.type", "HTTP_API_CLIENT"); // The other may speak gRPC to Google.
    }
    own.get(StoreKey.GCS_KEY_FILE).ifPresent(path -> settings.put(KEY_FILE, path));
    own.get(StoreKey.GCS_KEY).ifPresent(json -> settings.put(KEY, json));
    if (own.flag(StoreKey.GCS_ANONYMOUS).orElse(false)) {
      settings.put(AUTH, "UNAUTHENTICATED");
    } else if (settings.containsKey(KEY_FILE) || settings.containsKey(KEY)) {
      settings.put(AUTH, "SERVICE_ACCOUNT_JSON_KEYFILE");
    } else if (own.get(StoreKey.GCS_BEARER).isPresent()) {
      settings.put(AUTH, "ACCESS_TOKEN_PROVIDER");
      settings.put("fs.gs.auth.access.token.provider", TOKEN_PROVIDER);
      settings.put(Route.BEARER_TOKEN, Route.required(own, StoreKey.GCS_BEARER));
    }
    return settings;
  }

  /** The connector takes a key only from a file, which it reads as it starts. */
  static FileSystem newClient(URI bucket, Configuration settings) throws IOException {
    String key = settings.getRaw(KEY);
    if (key == null) {
      return FileSystem.newInstance(bucket, settings);
    }
    Path file = Files.createTempFile("javelin-", ".json"); // Only its owner may read it.
    try {
      Files.writeString(file, key);
      settings.set(KEY_FILE, file.toString());
      settings.setBoolean("fs.gs.lazy.init.enable", false);
      return FileSystem.newInstance(bucket, settings);
    } finally {
      Files.delete(file);
    }
  }
}
