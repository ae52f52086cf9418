package dev.javelin.spark.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.spark.LanceCatalog;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A test whose current catalog, {@code shop}, has an empty folder as its root. */
@ExtendWith(Spark35Gaps.class)
public abstract class SqlTest {
  protected final SparkSession spark = TestSpark.newSession();
  @TempDir protected Path folder;
  protected Path root;

  @BeforeEach
  void useCatalog() {
    root = folder.resolve("shop");
    spark.conf().set("spark.sql.catalog.shop", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.shop.root", root.toString());
    spark.sql("USE shop");
  }

  /**
   * Runs a statement, in which {@code /data} stands for the test's folder; gives its rows, sorted.
   */
  protected List<String> sql(String statement) {
    return TestSpark.sortedRows(query(statement));
  }

  protected Dataset<Row> query(String statement) {
    return spark.sql(statement.replace("/data/", folder + "/"));
  }

  protected void assertRefused(String statement, String message) {
    assertRefused(InvalidInputException.class, statement, message);
  }

  /** The type and the message are those that the caller gets, not those of a cause. */
  protected void assertRefused(Class<?> type, String statement, String message) {
    assertThat(TestSpark.failureOf(() -> sql(statement)))
        .as(statement)
        .isInstanceOf(type)
        .hasMessageContaining(message);
  }

  /** The versions of a table of the catalog's top level. */
  protected TableLog log(String table) {
    return new TableLog(LocalStore.of(root.resolve(table + ".lance")));
  }

  protected ReferenceTable reference(String table) {
    return ReferenceTable.at(root.resolve(table + ".lance"));
  }
}
