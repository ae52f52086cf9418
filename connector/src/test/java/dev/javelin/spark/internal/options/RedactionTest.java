package dev.javelin.spark.internal.options;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class RedactionTest {
  private static final String CATALOG = "spark.sql.catalog.";

  @Test
  void everySecretOfOurCatalogsThatSparkHasLoggedIsNamed() {
    SparkConf settings =
        new SparkConf(false)
            .set(CATALOG + "ours", "dev.javelin.spark.LanceCatalog")
            .set(CATALOG + "ours.root", "/data")
            .set(CATALOG + "ours.sas_key", "a")
            .set(CATALOG + "ours.session_token", "b")
            .set(CATALOG + "rest", "org.lance.spark.LanceNamespaceSparkCatalog")
            .set(CATALOG + "rest.headers.Authorization", "c")
            .set(CATALOG + "lance.storage.account_key", "d")
            .set(CATALOG + "theirs", "com.example.Catalog")
            .set(CATALOG + "theirs.key", "e");

    assertThat(Redaction.exposed(settings, Pattern.compile("token")))
        .containsExactlyInAnyOrder(
            CATALOG + "ours.sas_key",
            CATALOG + "rest.headers.Authorization",
            CATALOG + "lance.storage.account_key");
  }
}
