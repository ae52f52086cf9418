package dev.javelin.it.storage;

import static dev.javelin.format.testing.Rows.row;
import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.ObjectStoreContract;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.spark.LanceCatalog;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lance.BasePath;

/** What Spark must be able to do on every remote store, beyond the store's own contract. */
abstract class RemoteStoreContract extends ObjectStoreContract {
  final SparkSession spark = TestSpark.newSession();
  final String location;
  private final Map<String, String> settings;

  @TempDir Path folder;

  /** Hadoop's settings go to this test's session alone, and Lance's options to its catalogs. */
  RemoteStoreContract(String emptyFolder, Map<String, String> hadoop, Map<String, String> lance) {
    location = emptyFolder + "/100% a%20b";
    settings = lance.isEmpty() ? hadoop : lance;
    hadoop.forEach(spark.conf()::set);
    lance.forEach(
        (key, value) -> spark.conf().set("spark.sql.catalog.lance.storage." + key, value));
    addCatalog("far", lance);
  }

  /** A catalog at {@link #location}. */
  final void addCatalog(String name, Map<String, String> storage) {
    String catalog = "spark.sql.catalog." + name;
    spark.conf().set(catalog, LanceCatalog.class.getName());
    spark.conf().set(catalog + ".root", location);
    storage.forEach((key, value) -> spark.conf().set(catalog + ".storage." + key, value));
  }

  @Override
  protected ObjectStore newStore() {
    return store(location);
  }

  static ObjectStore store(String location) {
    return TableRef.of(location).location().store();
  }

  void append(String path, long from, long to) {
    spark.range(from, to, 1, 2).write().format("lance").mode("append").save(path);
  }

  Dataset<Row> load(String path) {
    return spark.read().format("lance").load(path);
  }

  static void assertIdsBelow(Dataset<Row> table, long end) {
    assertThat(table.collectAsList().stream().map(row -> row.getLong(0)).sorted())
        .containsExactlyElementsOf(LongStream.range(0, end).boxed().toList());
  }

  @Test
  void aTableGoesThroughItsWholeLife() {
    spark.sql("USE far");

    spark.sql("CREATE TABLE t AS SELECT id, concat('row ', id) s FROM range(0, 1000, 1, 3)");
    spark.sql("CALL create_tag('t', 'first')");
    spark.sql("CALL create_branch('t', 'trial')");
    spark.sql("INSERT INTO t.branch_trial VALUES (1000, 'branch')");
    spark.sql("DELETE FROM t WHERE id >= 900");
    spark.sql("UPDATE t SET s = 'changed' WHERE id = 7");
    spark.sql("CALL create_index(table => 't', column => 'id', type => 'btree')");
    spark.sql("CALL optimize('t')");
    spark.sql("CALL cleanup('t', keep_versions => 1)");

    LanceTable table = LanceTable.open(store(location + "/t.lance"));
    assertThat(table.versions()).hasSize(2);
    assertThat(table.latest().fragmentCount()).isEqualTo(1);
    assertIdsBelow(spark.table("t"), 900);
    assertThat(rows(spark.sql("SELECT s FROM t WHERE id = 7"))).containsExactly("[changed]");
    assertIdsBelow(spark.sql("SELECT * FROM t VERSION AS OF 'first'"), 1000);
    assertIdsBelow(spark.table("t.branch_trial"), 1001);

    spark.sql("DROP TABLE t");
    assertThat(newStore().list("")).isEmpty();
  }

  @Test
  void theJavaApiSharesATableWithSpark() {
    append(location, 0, 2);

    LanceTable table = LanceTable.open(location, settings);
    Rows.of("id int64 not null", row(2)).withArrow(table.append()::from);

    assertThat(table.latest().rowCount()).isEqualTo(3);
    assertIdsBelow(load(location), 3);
  }

  @Test
  void racingAppendsToANewPathAllLand() throws Exception {
    List<Callable<Void>> jobs =
        LongStream.range(0, 6).<Callable<Void>>mapToObj(job -> () -> appendTen(job)).toList();
    ExecutorService threads = Executors.newFixedThreadPool(jobs.size());
    try {
      for (Future<Void> job : threads.invokeAll(jobs)) {
        job.get();
      }
    } finally {
      threads.shutdown();
    }

    assertIdsBelow(load(location), 60);
    assertThat(LanceTable.open(newStore()).versions()).hasSize(6);
  }

  private Void appendTen(long job) {
    SparkSession.setActiveSession(spark);
    append(location, job * 10, job * 10 + 10);
    return null;
  }

  @Test
  void aFailedWriteLeavesNoFile() {
    append(location, 0, 4);
    List<String> before = newStore().list("").stream().map(FileStatus::path).toList();
    DataFrameWriter<Row> failing =
        spark
            .range(0, 200_000, 1, 1)
            .selectExpr("if(id = 199999, raise_error('bad row'), id) id")
            .write()
            .option("max_rows_per_file", 50_000);

    assertThatThrownBy(() -> failing.format("lance").mode("append").save(location))
        .hasMessageContaining("bad row");

    assertThat(newStore().list(""))
        .map(FileStatus::path)
        .containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void aRemoteTableReadsFilesInALocalBasePath() {
    Path original = folder.resolve("t");
    BasePath base = new BasePath(1, Optional.of("near"), folder.resolve("base").toString(), false);
    ReferenceTable.at(original)
        .write(
            Rows.generate("id int64", 5, id -> row(id)),
            write -> write.withInitialBases(List.of(base)).withTargetBases(List.of("near")));
    ObjectStore local = store(original.toString());
    local.list("").forEach(file -> newStore().put(file.path(), local.read(file.path())));
    assertThat(newStore().list("data")).isEmpty();

    append(location, 5, 8);

    assertIdsBelow(load(location), 8);
  }

  /** A branch's manifest names its parent's files by a base path, so a copy of it is a clone. */
  @Test
  void aLocalTableReadsFilesInARemoteBasePath() {
    append(location, 0, 5);
    ObjectStore branch = newStore().at(newStore().location() + "/tree/b");
    LanceTable.open(newStore()).createBranch("b", 1);
    String path = folder.resolve("clone").toString();
    ObjectStore clone = store(path);
    for (String name : List.of("_versions", "_transactions")) {
      branch.list(name).forEach(file -> clone.put(file.path(), branch.read(file.path())));
    }

    assertIdsBelow(load(path), 5);
  }
}
