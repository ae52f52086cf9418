package dev.javelin.format.internal.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.StorageException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only settings are worked out here. No client is made. */
class StoreSettingsTest {
  private static final long HOUR = 3_600_000;

  private static Map<String, String> pairs(String text) {
    return Arrays.stream(text.split(" +"))
        .map(pair -> pair.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  private static Route route(String bucket, StoreSettings own) {
    return Route.to(URI.create(bucket), false, own);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          s3://b/ | storage.AWS_ACCESS_KEY_ID=i secret_access_key=s | s3a://b/ | fs.s3a.access.key=i fs.s3a.bucket.b.secret.key=s fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider
          s3://b/ | endpoint=http://127.0.0.1:1/ timeout=5s | s3a://b/ | fs.s3a.endpoint=http://127.0.0.1:1 fs.s3a.path.style.access=true fs.s3a.endpoint.region=us-east-1
          s3://b/ | endpoint=b.store.test virtual_hosted_style_request=TRUE region=r | s3a://b/ | fs.s3a.endpoint=https://store.test fs.s3a.path.style.access=false fs.s3a.endpoint.region=r
          s3a://b/ | aws_server_side_encryption=aws:kms aws_sse_kms_key_id=k | s3a://b/ | fs.s3a.encryption.algorithm=SSE-KMS fs.s3a.encryption.key=k
          s3://b/ | region=r storage.fs.s3a.endpoint.region=own | s3a://b/ | fs.s3a.bucket.b.endpoint.region=own
          az://c/ | account_name=a account_key=k | abfss://c@a.dfs.core.windows.net | fs.azure.account.key.a.dfs.core.windows.net=k
          az://c/ | endpoint=https://a.blob.cloud.test sas_token=?sig=s | abfss://c@a.dfs.cloud.test | fs.azure.sas.fixed.token.a.dfs.cloud.test=sig=s
          abfss://c@a.test/ | client_id=i client_secret=s tenant_id=t authority_host=login.test | abfss://c@a.test/ | fs.azure.account.oauth2.client.endpoint.a.test=https://login.test/t/oauth2/token
          az://c/ | account_name=a azure_storage_token=t | abfss://c@a.dfs.core.windows.net | fs.azure.account.auth.type.a.dfs.core.windows.net=Custom javelin.bearer.token.secret=t
          gs://b/ | google_storage_token=t | gs://b/ | fs.gs.auth.type=ACCESS_TOKEN_PROVIDER javelin.bearer.token.secret=t
          gs://b/ | google_service_account=/k.json | gs://b/ | fs.gs.auth.type=SERVICE_ACCOUNT_JSON_KEYFILE fs.gs.auth.service.account.json.keyfile=/k.json
          """)
  void lancesOptionsBecomeHadoops(String named, String options, URI bucket, String settings) {
    Route route = route(named, StoreSettings.of(pairs(options)));

    assertThat(route.bucket()).isEqualTo(bucket);
    assertThat(route.settings()).containsAllEntriesOf(pairs(settings));
  }

  @ParameterizedTest
  @CsvSource({
    "s3://b/, secret_acess_key=hush, Did you mean 'secret_access_key'",
    "s3://b/, secret_access_key=hush, Give aws_access_key_id too",
    "s3://b/, endpoint=https://me:hush@store.test, credentials",
    "s3://b/, endpoint=ftp://hush, must be a URL",
    "s3://b/, endpoint=http://store.test allow_http=false, not https",
    "s3://b/, aws_server_side_encryption=hush, must be AES256",
    "az://c/, account_key=hush, account_name",
    "az://c/, account_name=a client_secret=hush, tenant_id"
  })
  void badOnesAreRefusedWithoutTheirValues(String named, String options, String cause) {
    assertThatThrownBy(() -> route(named, StoreSettings.of(pairs(options))))
        .isInstanceOf(LanceException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hush");
  }

  @Test
  void credentialsGoOnlyToTheirOwnStoreAndAreNeverMixed() {
    StoreSettings catalog =
        StoreSettings.of(pairs("access_key_id=a secret_access_key=b session_token=c region=r"));
    StoreSettings vended =
        catalog.withVended(
            "s3://b/t", pairs("access_key_id=x secret_access_key=y fs.s3a.impl=Z new=1"), null);

    assertThat(route("s3://b/", vended).settings())
        .containsAllEntriesOf(pairs("fs.s3a.access.key=x fs.s3a.endpoint.region=r"))
        .doesNotContainKeys("fs.s3a.session.token", "fs.s3a.impl");
    assertThat(route("hdfs://node/", catalog).settings()).isEmpty();
    StoreSettings azure = StoreSettings.of(pairs("account_name=a account_key=k"));
    assertThat(route("abfss://c@other.test/", azure).settings()).isEmpty();
    assertThat(StoreSettings.ofCatalog(pairs("impl=glue access_key_id=a")).isEmpty()).isTrue();
  }

  @Test
  void aLeaseIsSharedAndRenewedAtHalfItsLife() {
    long start = System.currentTimeMillis();
    Deque<Map<String, String>> answers = new ArrayDeque<>();
    StoreSettings.Renewal renewal = answers::remove;
    StoreSettings first = StoreSettings.NONE.withVended("t", token("a", start + 4 * HOUR), renewal);
    StoreSettings again = StoreSettings.NONE.withVended("t", token("b", start + 4 * HOUR), renewal);

    assertThat(tokenAt(first, start)).isEqualTo("a");
    assertThat(tokenAt(again, start + HOUR)).isEqualTo("a");
    assertThat(tokenAt(first, start + 3 * HOUR)).as("after a failed renewal").isEqualTo("a");
    answers.add(token("c", start + 8 * HOUR));
    assertThat(tokenAt(first, start + 3 * HOUR + 1)).as("before the next try").isEqualTo("a");
    assertThat(tokenAt(again, start + 4 * HOUR - 1)).isEqualTo("c");
    assertThatThrownBy(() -> tokenAt(first, start + 9 * HOUR))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("could not be renewed");
  }

  private static Map<String, String> token(String token, long expires) {
    return pairs("session_token=" + token + " expires_at_millis=" + expires);
  }

  private static String tokenAt(StoreSettings settings, long now) {
    return Lease.current(settings, now).get(StoreKey.S3_SESSION_TOKEN).orElseThrow();
  }
}
