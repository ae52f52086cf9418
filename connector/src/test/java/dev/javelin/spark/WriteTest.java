package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.rows;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.write.LanceWrite;
import dev.javelin.spark.testing.PathTest;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WriteTest extends PathTest {
  @ParameterizedTest
  @ValueSource(strings = {"errorifexists", "ignore", "append", "overwrite"})
  void everyModeCreatesTheTableInOneCommitInPartitionOrder(String mode) {
    save(range(0, 10, 3, "id"), mode, "max_rows_per_file", "3");

    assertThat(log().versions()).containsExactly(1L);
    assertThat(log().latest().fragments())
        .extracting(Fragment::physicalRows)
        .containsExactly(3, 3, 3, 1);
    assertThat(ReferenceTable.at(Path.of(path())).scan().column("id"))
        .containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
  }

  @Test
  void modesOnAnExistingTable() {
    save(range(0, 1, 1, "id"), "error");

    assertThatThrownBy(() -> save(range(1, 2, 1, "id"), "error"))
        .hasMessageContaining("already exists");
    save(range(2, 3, 1, "id"), "ignore");
    save(range(3, 4, 1, "id"), "append");
    assertThat(rows(load())).containsExactly("[0]", "[3]");
    save(spark.sql("SELECT 'a' AS other"), "overwrite");
    assertThat(rows(load())).containsExactly("[a]");
  }

  @Test
  void appendMatchesByNameCastsAndFillsWithNull() {
    save(
        spark.sql(
            "SELECT 1L AS Id, named_struct('a', 1.5D, 'b', 'x') AS s, array(1L) AS l, 'k' AS note"),
        "error");

    save(
        spark.sql("SELECT array(2, NULL) AS l, named_struct('B', 'y', 'a', 2) AS S, 2 AS id"),
        "append");
    save(spark.sql("SELECT named_struct('b', NULL) AS s, NULL AS id"), "append");

    assertThat(rows(load().selectExpr("id", "string(s)", "string(l)", "note")))
        .containsExactly(
            "[1,{1.5, x},[1],k]", "[2,{2.0, y},[2, null],null]", "[null,{null, null},null,null]");
  }

  @Test
  void mergeSchemaAddsColumnsAtAnyDepth() {
    save(spark.sql("SELECT named_struct('a', 1) AS s"), "error");

    save(
        spark.sql("SELECT 'new' AS t, named_struct('b', 3, 'a', 2) AS s"),
        "append",
        "mergeSchema",
        "true");

    assertThat(rows(load())).containsExactly("[[1,null],null]", "[[2,3],new]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'x' AS id                      | column 'id': it is string in the data and int in the table
          named_struct('a', 'x') AS s    | column 's.a'
          array(1) AS s                  | 's'
          1 AS idd                       | no column 'idd'
          1 AS id, 2 AS ID               | Two columns are named 'ID'
          """)
  void aMismatchIsRefusedBeforeAnyTask(String columns, String message) {
    save(spark.sql("SELECT 1 AS id, named_struct('a', 1) AS s"), "error");
    Dataset<Row> failsIfRun =
        spark.sql("SELECT " + columns + " FROM range(1) WHERE raise_error(string(id)) IS NULL");

    assertThatThrownBy(() -> save(failsIfRun, "append")).hasMessageContaining(message);
  }

  @Test
  void aCastThatOverflowsNamesItsColumn() {
    save(spark.sql("SELECT 1 AS small"), "error");

    assertThatThrownBy(() -> save(range(0, 1, 1, "id + 3000000000 AS small"), "append"))
        .hasMessageContaining("`small`");
  }

  @Test
  void badOptionsAreRefusedByName() {
    Dataset<Row> rows = range(0, 1, 1, "id");

    assertThatThrownBy(() -> save(rows, "error", "max_rows_per_fil", "5"))
        .hasMessageContaining("max_rows_per_file");
    assertThatThrownBy(() -> save(rows, "error", "max_page_bytes", "big"))
        .hasMessageContaining("'big' for max_page_bytes");
    assertThatThrownBy(() -> save(rows, "error", "id.lance.compresion", "zstd"))
        .hasMessageContaining("lance.compression");
    assertThatThrownBy(() -> save(rows, "error", "nope.lance.bss", "on"))
        .hasMessageContaining("names no column");
    assertThatThrownBy(() -> save(rows, "error", "password", "hush"))
        .hasMessageNotContaining("hush");
  }

  @ParameterizedTest
  @CsvSource({
    "overwrite, replaceOn, id = 0, overwrite(condition)",
    "append, replaceWhere, id = 0, overwrite",
    "overwrite, partitionOverwriteMode, DYNAMIC, overwrite(condition)",
    "append, write_mode, overwrite, this write appends",
    "append, txnAppId, job, Give both"
  })
  void anOptionThatAsksForOtherRowsIsNotIgnored(
      String mode, String key, String value, String wayOut) {
    save(range(0, 5, 1, "id"), "error");

    assertThatThrownBy(() -> save(range(0, 1, 1, "id"), mode, key, value))
        .hasMessageContaining(wayOut);
    assertThat(load().count()).isEqualTo(5);
  }

  @Test
  void theOfficialWriteModeMayAgreeWithTheSaveMode() {
    save(range(0, 5, 1, "id"), "append", "write_mode", "APPEND");
    save(range(0, 2, 1, "id"), "overwrite", "write_mode", "overwrite");

    assertThat(load().count()).isEqualTo(2);
    assertThatThrownBy(() -> load("nearest", "{}")).hasMessageContaining("vector_search");
  }

  @Test
  void aStringThatIsNotUtf8IsRefusedWithAWayOut() {
    Dataset<Row> dirty = range(0, 1, 1, "CAST(X'61FF' AS STRING) AS s");

    assertThatThrownBy(() -> save(dirty, "error"))
        .hasMessageContaining("Column 's'")
        .hasMessageContaining("make_valid_utf8");
    assertThat(dataFiles()).isEmpty();
    TestSpark.needsSpark4("make_valid_utf8");
    save(dirty.selectExpr("make_valid_utf8(s) AS s"), "error");
    assertThat(rows(load().selectExpr("hex(s)"))).containsExactly("[61EFBFBD]");
  }

  @Test
  void onlyTheWinnerOfSpeculativeAttemptsCounts() throws IOException {
    save(range(0, 1, 1, "id"), "error");
    LanceWrite job = appendJob();
    var tasks = job.createBatchWriterFactory(() -> 1);

    try (DataWriter<InternalRow> winner = tasks.createWriter(0, 0);
        DataWriter<InternalRow> killed = tasks.createWriter(0, 1);
        DataWriter<InternalRow> late = tasks.createWriter(0, 2)) {
      for (long id = 1; id < 10_000; id++) {
        for (DataWriter<InternalRow> attempt : List.of(winner, killed, late)) {
          attempt.write(new GenericInternalRow(new Object[] {id}));
        }
      }
      job.commit(new WriterCommitMessage[] {winner.commit()});
      killed.abort();
      late.commit();
    }

    assertThat(rows(load().selectExpr("count(id)", "count(DISTINCT id)")))
        .containsExactly("[10000,10000]");
    assertThat(log().latest().fragments()).hasSize(2);
  }

  @Test
  void aRetriedTaskLeavesNoRowAndNoFile() {
    save(
        spark.range(0, 40_000, 1, 2).select(idFailingAt(39_000, 1)),
        "error",
        "max_rows_per_file",
        "5000");

    assertThat(rows(load().selectExpr("count(id)", "count(DISTINCT id)")))
        .containsExactly("[40000,40000]");
    assertThat(dataFiles()).hasSize(8);
  }

  @Test
  void aFailedJobLeavesTheTableAsItWas() {
    save(range(0, 5, 1, "id"), "error");
    List<String> before = dataFiles();
    Dataset<Row> doomed = spark.range(0, 60_000, 1, 3).select(idFailingAt(59_000, 2));

    assertThatThrownBy(() -> save(doomed, "overwrite", "max_rows_per_file", "5000"))
        .hasMessageContaining("deliberate");

    assertThat(log().versions()).containsExactly(1L);
    assertThat(load().count()).isEqualTo(5);
    assertThat(dataFiles()).isEqualTo(before);
  }

  @Test
  void abortRemovesTheFilesOfTasksThatNeverReported() throws IOException {
    save(range(0, 5, 1, "id"), "error");
    List<String> before = dataFiles();
    LanceWrite job = appendJob();
    try (DataWriter<InternalRow> task = job.createBatchWriterFactory(() -> 1).createWriter(0, 0)) {
      task.write(new GenericInternalRow(new Object[] {7L}));
      task.commit();
    }
    assertThat(dataFiles()).hasSize(2);

    job.abort(new WriterCommitMessage[1]);

    assertThat(dataFiles()).isEqualTo(before);
  }

  @Test
  void jobsThatRaceToAppendToANewPathAllLand() throws Exception {
    int jobs = 4;
    CyclicBarrier start = new CyclicBarrier(jobs);
    List<Callable<Void>> appends = new ArrayList<>();
    for (int job = 0; job < jobs; job++) {
      Dataset<Row> rows = range(job * 10L, job * 10L + 10, 2, "id");
      appends.add(
          () -> {
            start.await();
            save(rows, "append");
            return null;
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(jobs);
    try {
      for (Future<Void> append : pool.invokeAll(appends)) {
        append.get();
      }
    } finally {
      pool.shutdown();
    }

    assertThat(log().versions()).hasSize(jobs);
    assertThat(rows(load().selectExpr("count(id)", "count(DISTINCT id)")))
        .containsExactly("[40,40]");
  }

  @Test
  void aFolderOfOtherFilesIsLeftAlone() throws IOException {
    Path notes =
        Files.writeString(Files.createDirectory(Path.of(path())).resolve("notes.txt"), "mine");

    assertThatThrownBy(() -> save(range(0, 1, 1, "id"), "overwrite"))
        .hasMessageContaining("notes.txt");
    assertThatThrownBy(this::load).isInstanceOf(TableNotFoundException.class);
    assertThat(notes).hasContent("mine");
  }

  @Test
  void cachedDataFollowsWritesWhateverTheirOptions() {
    save(range(0, 2, 1, "id"), "error");
    Dataset<Row> cached = load("batch_size", "10").where("id >= 0").cache();
    Dataset<Row> pinned = load("versionAsOf", "1").cache();
    assertThat(cached.count() + pinned.count()).isEqualTo(4);

    save(range(2, 5, 1, "id"), "append", "max_rows_per_file", "2");
    assertThat(cached.count()).isEqualTo(5);
    assertThat(cached.storageLevel().useMemory()).isTrue();
    assertThat(pinned.count()).isEqualTo(2);

    save(spark.sql("SELECT 'a' AS id"), "overwrite");
    assertThat(rows(load("batch_size", "10"))).containsExactly("[a]");
    assertThat(cached.storageLevel().useMemory()).isFalse();
    pinned.unpersist();
  }

  @Test
  void aViewOfAPathTakesInserts() {
    save(range(0, 1, 1, "id", "'a' AS s"), "error");
    load().createOrReplaceTempView("t");

    spark.sql("INSERT INTO t VALUES (1, 'b')");
    assertThat(rows(spark.table("t"))).containsExactly("[0,a]", "[1,b]");
    spark.sql("INSERT OVERWRITE t VALUES (2, 'c')");
    assertThat(rows(spark.table("t"))).containsExactly("[2,c]");
  }

  private static Column idFailingAt(long badId, int failedAttempts) {
    UDF1<Long, Long> pass =
        id -> {
          if (id == badId && TaskContext.get().attemptNumber() < failedAttempts) {
            throw new IllegalStateException("deliberate failure");
          }
          return id;
        };
    return udf(pass, DataTypes.LongType).apply(col("id")).as("id");
  }

  private LanceWrite appendJob() {
    TableRef ref = TableRef.of(path());
    Manifest base = ref.manifest();
    TableWrite append =
        TableWrite.resolve(
            ref.log(), TableWrite.Mode.APPEND, base, base.schema(), Options.NONE, Map.of());
    return new LanceWrite(
        append, ref.location().handleFor(ref.log()), load().schema(), null, committed -> {});
  }
}
