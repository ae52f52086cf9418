package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.spark.testing.SqlTest;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Credentials in the wrong place are refused before anything is opened, and not repeated. */
class CredentialsTest extends SqlTest {
  private static void assertRefusedQuietly(ThrowingCallable action) {
    Throwable refusal = catchThrowable(action);
    assertThat(refusal)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("Hadoop configuration");
    StringWriter trace = new StringWriter();
    refusal.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain("hush");
  }

  /** No file system has this scheme, so a location that got through would reach nothing. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "none://me:hush@bucket/t",
        "none://me:hush/with+slash@bucket/t",
        "none://bucket/t?X-Amz-Signature=hush",
        "none://bucket/t?sv=1&sig=hush"
      })
  void inALocation(String location) {
    assertRefusedQuietly(() -> spark.read().format("lance").load(location));
    assertRefusedQuietly(() -> spark.range(1).write().format("lance").save(location));
    assertRefusedQuietly(() -> sql("SELECT * FROM lance.`" + location + "`"));
    assertRefusedQuietly(() -> sql("CALL cleanup('" + location + "')"));
    assertRefusedQuietly(() -> sql("CREATE TABLE t (id INT) LOCATION '" + location + "'"));
    assertRefusedQuietly(
        () ->
            sql(
                "CREATE TABLE spark_catalog.default.t (id INT) USING lance LOCATION '"
                    + location
                    + "'"));
    spark.conf().set("spark.sql.catalog.remote", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.remote.root", location);
    assertRefusedQuietly(() -> sql("SHOW TABLES IN remote"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"secret_access_key", "hf_token", "password", "fs.azure.account.key.shop"})
  void asAnOptionOrAProperty(String key) {
    sql("CREATE TABLE t (id BIGINT)");
    String path = root + "/t.lance";
    String pair = "('" + key + "' = 'hush')";

    assertRefusedQuietly(() -> sql("ALTER TABLE t SET TBLPROPERTIES " + pair));
    assertRefusedQuietly(() -> sql("CREATE TABLE u (id INT) TBLPROPERTIES " + pair));
    assertRefusedQuietly(() -> sql("CREATE TABLE u (id INT) OPTIONS " + pair));
    if (!StoreSettings.isOption(key)) {
      assertRefusedQuietly(() -> spark.read().format("lance").option(key, "hush").load(path));
      assertRefusedQuietly(() -> spark.range(1).writeTo("t").option(key, "hush").append());
    }

    assertThat(log("t").versions()).containsExactly(1L);
    assertThat(log("u").versions()).isEmpty();
  }

  @Test
  void inANamespaceOrAColumn() {
    sql("CREATE NAMESPACE sales");
    Metadata secret = new MetadataBuilder().putString("api_key", "hush").build();

    assertRefusedQuietly(
        () -> sql("CREATE NAMESPACE n WITH PROPERTIES (aws_session_token = 'hush')"));
    assertRefusedQuietly(() -> sql("ALTER NAMESPACE sales SET PROPERTIES (password = 'hush')"));
    assertRefusedQuietly(() -> spark.range(1).withMetadata("id", secret).writeTo("t").create());

    assertThat(sql("SHOW NAMESPACES")).containsExactly("[sales]");
    assertThat(sql("DESCRIBE NAMESPACE EXTENDED sales").toString()).doesNotContain("password");
    assertThat(log("t").versions()).isEmpty();
  }

  @Test
  void whatOnlyLooksLikeThemPasses() {
    sql("CREATE TABLE t (secret_key INT) TBLPROPERTIES (primary_key = 'secret_key', key = 'k')");

    assertThat(log("t").latest().config()).containsEntry("key", "k");
    assertThatThrownBy(() -> spark.read().format("lance").load("none://host:8020/user/a@b/t?"))
        .hasMessageContaining("class path");
  }
}
