package dev.javelin.spark.internal.namespace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.testing.ChildJvm;
import dev.javelin.spark.LanceCatalog;
import dev.javelin.spark.testing.SqlTest;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Several views of the folder of the catalog {@code shop}. */
class CatalogOptionsTest extends SqlTest {
  private void use(String name, String type, Map<String, String> options) {
    String key = "spark.sql.catalog." + name;
    spark.conf().set(key, type);
    spark.conf().set(key + ".root", root.toString());
    options.forEach((option, value) -> spark.conf().set(key + "." + option, value));
    sql("USE " + name);
  }

  private void use(String name, Map<String, String> options) {
    use(name, LanceCatalog.class.getName(), options);
  }

  @Test
  void aParentHidesTheLevelsAboveIt() {
    sql("CREATE NAMESPACE a");
    sql("CREATE NAMESPACE a.`b.c`");
    use("part", Map.of("parent", "a/b.c", "parent_delimiter", "/"));
    sql("CREATE TABLE t (id INT)");
    sql("ALTER TABLE t RENAME TO u");
    sql("CREATE TABLE `/data/elsewhere` (id INT)");

    assertThat(sql("SHOW TABLES IN shop.a.`b.c`").toString()).contains(",u,");
    assertThat(sql("SHOW TABLES")).containsExactly("[,u,false]");
    assertThat(folder.resolve("elsewhere/_versions")).exists();
    assertRefused("DROP NAMESPACE part CASCADE", "top level");
  }

  @Test
  void lancesClassesAndExtraLevelsLeadToTheSameTables() {
    sql("CREATE TABLE t (id INT)");

    use("named", Map.of("impl", "org.lance.namespace.DirectoryNamespace", "extra_level", "top"));
    assertThat(sql("SHOW TABLES")).containsExactly("[top,t,false]");
    use("early", "com.lancedb.lance.spark.LanceNamespaceSparkCatalog", Map.of("impl", "DIR"));
    assertThat(sql("SHOW TABLES")).containsExactly("[default,t,false]");
    assertThatThrownBy(() -> use("own", Map.of("impl", "com.example.DirectoryNamespace")))
        .hasMessageContaining("none of dir, rest, hive2, hive3 and glue");
  }

  /** Prints why it cannot have either kind of metastore. */
  static final class WithoutClients {
    public static void main(String[] arguments) {
      Options options =
          Options.of(
              Map.of(
                  "uri", "thrift://127.0.0.1:1",
                  "endpoint", "http://127.0.0.1:1",
                  "region", "us-east-1",
                  "access_key_id", "dummyuser",
                  "secret_access_key", "dummysecret"));
      List<Runnable> kinds =
          List.of(
              () -> Databases.hive(options, false, null, StoreSettings.NONE),
              () -> Databases.glue(options, null, StoreSettings.NONE));
      for (Runnable kind : kinds) {
        try {
          kind.run();
        } catch (UnsupportedFeatureException e) {
          System.out.println(e.getMessage());
        }
      }
    }
  }

  @Test
  void aMissingClientIsNamed() throws Exception {
    String path =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !new File(entry).getName().matches("(hive|glue)-.*\\.jar"))
            .collect(Collectors.joining(File.pathSeparator));
    ProcessBuilder command =
        ChildJvm.command("128m", path, List.of(WithoutClients.class.getName()));

    assertThat(ChildJvm.run(command, folder.resolve("log")))
        .contains("org.apache.spark:spark-hive", "software.amazon.awssdk:glue");
  }
}
