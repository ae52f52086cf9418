package dev.javelin.format.internal.hadoop;

import dev.javelin.format.error.InvalidOptionException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Lance's locations and options for Azure, as those of ABFS. */
final class AzureSettings {
  static final String ENDPOINT = "fs.azure.abfs.endpoint";

  private static final String PUBLIC_CLOUD = ".dfs.core.windows.net";
  private static final String AUTH = "account.auth.type";
  private static final String OAUTH = "account.oauth2.";
  private static final String PROVIDER = "account.oauth.provider.type";

  /** By name, since the class loads only beside ABFS. */
  private static final String TOKEN_PROVIDER = AzureSettings.class.getPackageName() + ".AzureToken";

  private AzureSettings() {}

  /** Takes {@code az://container}, or {@code container@host} under any of Azure's schemes. */
  static Route route(URI named, StoreSettings own) {
    String[] authority = String.valueOf(named.getAuthority()).split("@", 2);
    boolean isAz = named.getScheme().equalsIgnoreCase("az");
    if (!isAz && authority.length == 1) {
      return new Route(named, Map.of());
    }
    Optional<URI> endpoint = endpoint(own);
    String host = authority.length == 2 ? authority[1] : host(named, own, endpoint);
    String account = host.replaceFirst("\\..*", "");
    Map<String, String> settings = new HashMap<>();
    if (own.get(StoreKey.AZURE_ACCOUNT).orElse(account).equalsIgnoreCase(account)) {
      // A setting for one account wins over the engine's for all, and replaces the engine's for it.
      credentials(own).forEach((key, value) -> settings.put("fs.azure." + key + "." + host, value));
      own.get(StoreKey.AZURE_BEARER).ifPresent(token -> settings.put(Route.BEARER_TOKEN, token));
    }
    if (endpoint.isEmpty()) {
      return new Route(isAz ? URI.create("abfss://" + authority[0] + "@" + host) : named, settings);
    }
    URI server = endpoint.get();
    boolean secure = server.getScheme().equalsIgnoreCase("https");
    settings.put("fs.azure.always.use.https", String.valueOf(secure));
    String bucket = (secure ? "abfss://" : "abfs://") + authority[0] + "@" + host;
    if (server.getPath().isEmpty()) {
      return new Route(URI.create(bucket), settings);
    }
    // An emulator has the account in its path, and only the Blob API. ABFS puts the account there
    // only for a host of the other API, and speaks the Blob API if its URI has ".blob." anywhere.
    int port = server.getPort() >= 0 ? server.getPort() : secure ? 443 : 80;
    settings.put(ENDPOINT, server.getHost() + ":" + port);
    settings.put("fs.azure.account.hns.enabled", "false");
    return new Route(URI.create(bucket + "/.blob."), settings);
  }

  private static Optional<URI> endpoint(StoreSettings own) {
    String account = own.get(StoreKey.AZURE_ACCOUNT).orElse("devstoreaccount1");
    return Route.endpoint(own, StoreKey.AZURE_ENDPOINT)
        .or(
            () ->
                own.flag(StoreKey.AZURE_EMULATOR)
                    .filter(wanted -> wanted)
                    .map(wanted -> URI.create("http://127.0.0.1:10000/" + account)));
  }

  /** That of the Data Lake API, which every release of ABFS speaks to every kind of account. */
  private static String host(URI named, StoreSettings own, Optional<URI> endpoint) {
    if (endpoint.isPresent()) {
      URI server = endpoint.get();
      return server.getPath().isEmpty()
          ? server.getAuthority().replace(".blob.", ".dfs.")
          : server.getPath().substring(1) + PUBLIC_CLOUD;
    }
    return own.get(StoreKey.AZURE_ACCOUNT)
            .orElseThrow(
                () ->
                    new InvalidOptionException(
                        "account_name",
                        ("%s does not say which account it is in. Give the storage option"
                                + " account_name, or write abfss://%s@<account>%s/.")
                            .formatted(named, named.getAuthority(), PUBLIC_CLOUD)))
        + PUBLIC_CLOUD;
  }

  private static Map<String, String> credentials(StoreSettings own) {
    if (own.get(StoreKey.AZURE_KEY).isPresent()) {
      return Map.of(AUTH, "SharedKey", "account.key", Route.required(own, StoreKey.AZURE_KEY));
    }
    if (own.get(StoreKey.AZURE_SAS).isPresent()) {
      String token = Route.required(own, StoreKey.AZURE_SAS).replaceFirst("^\\?", "");
      return Map.of(AUTH, "SAS", "sas.fixed.token", token);
    }
    if (own.get(StoreKey.AZURE_BEARER).isPresent()) {
      return Map.of(AUTH, "Custom", PROVIDER, TOKEN_PROVIDER);
    }
    Optional<String> secret = own.get(StoreKey.AZURE_CLIENT_SECRET);
    Optional<String> file = own.get(StoreKey.AZURE_TOKEN_FILE);
    if (secret.isEmpty() && file.isEmpty() && own.get(StoreKey.AZURE_CLIENT).isEmpty()) {
      return Map.of();
    }
    String tenant = Route.required(own, StoreKey.AZURE_TENANT);
    String login =
        Route.endpoint(own, StoreKey.AZURE_AUTHORITY)
                .map(URI::toString)
                .orElse("https://login.microsoftonline.com")
            + "/";
    Map<String, String> settings = new HashMap<>(Map.of(AUTH, "OAuth"));
    settings.put(OAUTH + "client.id", Route.required(own, StoreKey.AZURE_CLIENT));
    settings.put(OAUTH + "client.endpoint", login + tenant + "/oauth2/token");
    settings.put(OAUTH + "msi.tenant", tenant);
    settings.put(OAUTH + "msi.authority", login);
    secret.ifPresent(value -> settings.put(OAUTH + "client.secret", value));
    file.ifPresent(path -> settings.put(OAUTH + "token.file", path));
    String kind =
        secret.isPresent() ? "ClientCreds" : file.isPresent() ? "WorkloadIdentity" : "Msi";
    settings.put(PROVIDER, "org.apache.hadoop.fs.azurebfs.oauth2." + kind + "TokenProvider");
    return settings;
  }
}
