package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.spark.extensions.LanceSparkExtensions;
import dev.javelin.spark.testing.PathTest;
import dev.javelin.spark.testing.TestSpark;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.junit.jupiter.api.Test;

/** A session that got the jar after its start, as by {@code ADD JAR}, has no extension. */
class LateJarTest extends PathTest {
  @Test
  void theExtensionMayBeNamedBesideTheOneThatSparkFinds() {
    SparkSessionExtensions named = new SparkSessionExtensions();
    new LanceSparkExtensions().apply(named);
    int rules = named.buildResolutionRules(spark).size();
    new LanceSparkExtensions().apply(named);

    assertThat(named.buildResolutionRules(spark).size()).isPositive().isEqualTo(rules);
  }

  @Test
  void aSessionWithoutTheExtensionIsRefused() {
    save(range(0, 1, 1, "id"), "error");
    SparkSession bare = TestSpark.sessionWith(new SparkSessionExtensions());
    bare.conf().set("spark.sql.catalog.late", LanceCatalog.class.getName());
    SparkSession.setActiveSession(bare);
    try {
      assertThatThrownBy(() -> bare.read().format("lance").load(path()))
          .hasMessageContaining("--jars");
      assertThatThrownBy(() -> bare.table("late.`" + path() + "`")).hasMessageContaining("--jars");
      if (!TestSpark.isSpark4()) {
        assertThatThrownBy(() -> bare.read().format("lance").load(path()))
            .hasMessageContaining("spark.sql.extensions=" + LanceSparkExtensions.class.getName());
      }
    } finally {
      SparkSession.setActiveSession(spark);
    }
  }
}
