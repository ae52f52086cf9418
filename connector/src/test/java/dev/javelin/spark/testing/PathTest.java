package dev.javelin.spark.testing;

import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.LocalStore;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A test with a session of its own and a path at which there is no table yet. */
@ExtendWith(Spark35Gaps.class)
public abstract class PathTest {
  protected final SparkSession spark = TestSpark.newSession();

  @TempDir protected Path folder;

  protected String path() {
    return folder.resolve("t.lance").toString();
  }

  protected Dataset<Row> range(long from, long to, int partitions, String... columns) {
    return spark.range(from, to, 1, partitions).selectExpr(columns);
  }

  /** Writes with options given as key, value, key, value. */
  protected void save(Dataset<Row> rows, String mode, String... options) {
    rows.write().format("lance").mode(mode).options(pairs(options)).save(path());
  }

  protected Dataset<Row> load(String... options) {
    return spark.read().format("lance").options(pairs(options)).load(path());
  }

  protected TableLog log() {
    return new TableLog(LocalStore.of(path()));
  }

  protected List<String> dataFiles() {
    return log().store().list("data").stream().map(FileStatus::path).sorted().toList();
  }

  private static Map<String, String> pairs(String... options) {
    Map<String, String> map = new HashMap<>();
    for (int i = 0; i < options.length; i += 2) {
      map.put(options[i], options[i + 1]);
    }
    return map;
  }
}
