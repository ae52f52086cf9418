package dev.javelin.format.internal.hadoop;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.option.Credentials;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * How Hadoop reaches a bucket.
 *
 * @param bucket the scheme and the authority by which Hadoop knows it
 * @param settings those on top of the engine's
 */
record Route(URI bucket, Map<String, String> settings) {
  /** Our own setting. Hadoop hides those whose names end like this. */
  static final String BEARER_TOKEN = "javelin.bearer.token.secret";

  /** The route to a bucket as a user named it, from an engine that may know s3:// itself. */
  static Route to(URI named, boolean knowsS3, StoreSettings own) {
    String authority = named.getAuthority() == null ? "" : named.getAuthority();
    Route route =
        switch (named.getScheme().toLowerCase(Locale.ROOT)) {
          case "s3", "s3a" -> toS3(named, authority, knowsS3, own);
          case "az", "abfs", "abfss" -> AzureSettings.route(named, own);
          case "gs" -> new Route(named, GcsSettings.of(own));
          default -> new Route(named, Map.of());
        };
    Map<String, String> settings = new HashMap<>(route.settings);
    settings.putAll(own.hadoop());
    return new Route(route.bucket, settings);
  }

  /** Hadoop has no file system for s3://. Some distributions add one, with other settings. */
  private static Route toS3(URI named, String bucket, boolean knowsS3, StoreSettings own) {
    Map<String, String> settings = S3Settings.of(bucket, own);
    boolean theirs = own.hadoop().containsKey("fs.s3.impl") || (settings.isEmpty() && knowsS3);
    return new Route(theirs ? named : URI.create("s3a://" + bucket + "/"), settings);
  }

  /** An endpoint with its scheme, and no trailing slash. No error repeats it. */
  static Optional<URI> endpoint(StoreSettings own, StoreKey key) {
    Optional<String> given = own.get(key).map(text -> text.replaceFirst("/+$", ""));
    if (given.isEmpty()) {
      return Optional.empty();
    }
    String url = given.get().contains("://") ? given.get() : "https://" + given.get();
    Credentials.refuseInLocation(url);
    if (!url.matches("(?i)https?://[^/?#@\\s]+(/[^?#\\s]*)?")) {
      throw badEndpoint(key);
    }
    if (url.matches("(?i)http:.*") && !own.flag(StoreKey.ALLOW_HTTP).orElse(true)) {
      throw new InvalidOptionException(
          key.toString(), key + " is not https, and allow_http is false. Change one of them.");
    }
    try {
      return Optional.of(new URI(url));
    } catch (URISyntaxException e) {
      throw badEndpoint(key);
    }
  }

  static String required(StoreSettings own, StoreKey key) {
    return own.get(key)
        .orElseThrow(
            () ->
                new InvalidOptionException(
                    key.toString(),
                    "The storage options are incomplete. Give %s too.".formatted(key)));
  }

  private static InvalidOptionException badEndpoint(StoreKey key) {
    return new InvalidOptionException(
        key.toString(), key + " must be a URL such as https://store.example.com:9000.");
  }

  /** Without the settings, which may be credentials. */
  @Override
  public String toString() {
    return bucket.toString();
  }
}
