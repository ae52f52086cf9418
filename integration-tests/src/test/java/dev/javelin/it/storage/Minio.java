package dev.javelin.it.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The server that {@code .ci/with-minio} starts, and the settings that reach it and nothing else.
 */
final class Minio {
  /** The environment variable that holds its endpoint. */
  static final String ENDPOINT = "JAVELIN_MINIO";

  static final String USER = "dummyuser";
  static final String SECRET = "dummysecret";

  private Minio() {}

  static String newLocation(String scheme) {
    return scheme + "://javelin/" + UUID.randomUUID();
  }

  static Map<String, String> hadoopSettings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("fs.s3a.endpoint", endpoint());
    settings.put("fs.s3a.endpoint.region", "us-east-1");
    settings.put("fs.s3a.path.style.access", "true");
    settings.put("fs.s3a.connection.ssl.enabled", "false");
    settings.put("fs.s3a.access.key", USER);
    settings.put("fs.s3a.secret.key", SECRET);
    settings.put(
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
    return settings;
  }

  /** For reference Lance. */
  static Map<String, String> storageOptions() {
    return Map.of(
        "aws_endpoint",
        endpoint(),
        "aws_region",
        "us-east-1",
        "aws_access_key_id",
        USER,
        "aws_secret_access_key",
        SECRET,
        "allow_http",
        "true");
  }

  /** With temporary credentials from MinIO's own token service, which may only read. */
  static Map<String, String> readOnlyOptions() {
    String policy =
        """
        {"Version": "2012-10-17", "Statement": [{"Effect": "Allow",
          "Action": ["s3:GetObject", "s3:ListBucket"], "Resource": ["arn:aws:s3:::*"]}]}""";
    String form = "Action=AssumeRole&Version=2011-06-15&Policy=" + URLEncoder.encode(policy, UTF_8);
    String answer = signedPost(form);
    Map<String, String> options = new HashMap<>(storageOptions());
    Map.of(
            "aws_access_key_id", "AccessKeyId",
            "aws_secret_access_key", "SecretAccessKey",
            "aws_session_token", "SessionToken")
        .forEach((key, tag) -> options.put(key, answer.split("</?" + tag + ">")[1]));
    return options;
  }

  /** The tests are compiled without the AWS SDK, and curl can sign a request. */
  private static String signedPost(String form) {
    try {
      Process curl =
          new ProcessBuilder(
                  "curl",
                  "-sS",
                  "--noproxy",
                  "*",
                  "--aws-sigv4",
                  "aws:amz:us-east-1:sts",
                  "--user",
                  USER + ":" + SECRET,
                  "--data",
                  form,
                  endpoint() + "/")
              .redirectErrorStream(true)
              .start();
      String answer = new String(curl.getInputStream().readAllBytes(), UTF_8);
      assertThat(answer).contains("<SessionToken>");
      return answer;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String endpoint() {
    assertThat(System.getenv("AWS_EC2_METADATA_DISABLED")).isEqualTo("true");
    String endpoint = System.getenv(ENDPOINT);
    assertThat(endpoint).matches("http://127\\.0\\.0\\.1:\\d+");
    return endpoint;
  }
}
