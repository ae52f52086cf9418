package dev.javelin.format.internal.hadoop;

import dev.javelin.format.error.InvalidOptionException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Lance's options for S3, as S3A's settings. */
final class S3Settings {
  static final String ENDPOINT = "fs.s3a.endpoint";

  private static final String S3A = "fs.s3a.";
  private static final String PROVIDER = "aws.credentials.provider";
  private static final String PROVIDERS = "org.apache.hadoop.fs.s3a.";

  private S3Settings() {}

  /** Each is also set for the bucket, where one of the engine's would otherwise win. */
  static Map<String, String> of(String bucket, StoreSettings own) {
    Map<String, String> settings = new HashMap<>();
    addCredentials(own, settings);
    addEncryption(own, settings);
    own.get(StoreKey.S3_REGION).ifPresent(region -> settings.put("endpoint.region", region));
    own.flag(StoreKey.S3_REQUESTER_PAYS)
        .ifPresent(pays -> settings.put("requester.pays.enabled", pays.toString()));
    Optional<Boolean> hosted = own.flag(StoreKey.S3_VIRTUAL_HOSTED);
    hosted.ifPresent(inHost -> settings.put("path.style.access", String.valueOf(!inHost)));
    Route.endpoint(own, StoreKey.S3_ENDPOINT)
        .map(Object::toString)
        .ifPresent(
            url -> {
              // For Lance a virtual host starts with the bucket, which S3A adds by itself.
              settings.put(
                  "endpoint", hosted.orElse(false) ? url.replace("//" + bucket + ".", "//") : url);
              settings.putIfAbsent("path.style.access", "true");
              if (!url.contains(".amazonaws.com")) {
                settings.putIfAbsent("endpoint.region", "us-east-1");
              }
            });
    own.hadoop()
        .forEach(
            (key, value) -> {
              if (key.startsWith(S3A) && !key.startsWith(S3A + "bucket.")) {
                settings.put(key.substring(S3A.length()), value);
              }
            });
    Map<String, String> named = new HashMap<>();
    settings.forEach(
        (key, value) -> {
          named.put(S3A + key, value);
          named.put(S3A + "bucket." + bucket + "." + key, value);
        });
    return named;
  }

  /** Credentials that are given are the only ones tried. */
  private static void addCredentials(StoreSettings own, Map<String, String> settings) {
    Optional<String> token = own.get(StoreKey.S3_SESSION_TOKEN);
    if (own.flag(StoreKey.S3_ANONYMOUS).orElse(false)) {
      settings.put(PROVIDER, PROVIDERS + "AnonymousAWSCredentialsProvider");
    } else if (own.get(StoreKey.S3_ACCESS_KEY).isPresent()
        || own.get(StoreKey.S3_SECRET_KEY).isPresent()
        || token.isPresent()) {
      settings.put("access.key", Route.required(own, StoreKey.S3_ACCESS_KEY));
      settings.put("secret.key", Route.required(own, StoreKey.S3_SECRET_KEY));
      token.ifPresent(value -> settings.put("session.token", value));
      String kind = token.isPresent() ? "Temporary" : "Simple";
      settings.put(PROVIDER, PROVIDERS + kind + "AWSCredentialsProvider");
    }
    if (settings.containsKey(PROVIDER)) {
      settings.put("delegation.token.binding", "");
    }
  }

  private static void addEncryption(StoreSettings own, Map<String, String> settings) {
    Optional<String> given = own.get(StoreKey.S3_ENCRYPTION);
    if (given.isEmpty()) {
      return;
    }
    String algorithm =
        switch (given.get().toLowerCase(Locale.ROOT)) {
          case "aes256" -> "AES256";
          case "aws:kms" -> "SSE-KMS";
          case "aws:kms:dsse" -> "DSSE-KMS";
          case "sse-c" -> "SSE-C";
          default ->
              throw new InvalidOptionException(
                  StoreKey.S3_ENCRYPTION.toString(),
                  StoreKey.S3_ENCRYPTION + " must be AES256, aws:kms, aws:kms:dsse or sse-c.");
        };
    settings.put("encryption.algorithm", algorithm);
    settings.put(
        "encryption.key",
        algorithm.equals("SSE-C")
            ? Route.required(own, StoreKey.S3_CUSTOMER_KEY)
            : own.get(StoreKey.S3_KMS_KEY).orElse(""));
  }
}
