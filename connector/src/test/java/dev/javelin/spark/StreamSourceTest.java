package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.spark.testing.StreamTest;
import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.streaming.StreamingQueryWrapper;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;

class StreamSourceTest extends StreamTest {
  @Test
  void rowBoundSplitsTheSnapshotAndLargeCommits() throws Exception {
    append(0, 4);
    append(4, 6);
    sql("DELETE FROM t WHERE id = 1");
    assertThat(drain(stream("maxRowsPerTrigger=2"), "c"))
        .containsExactly("[0][2]", "[3][4]", "[5]");
    assertThat(Files.readAllLines(folder.resolve("c/offsets/0")))
        .last()
        .isEqualTo(
            "{\"version\":1,\"tableVersion\":3,\"committedAt\":\"%s\",\"snapshot\":true,\"rows\":2}"
                .formatted(log("t").latest().timestamp()));

    append(6, 9);
    sql("CALL optimize(table => 't')");
    append(9, 10);
    forgetCompletionOf(2, "c");
    assertThat(drain(stream("streaming-max-rows-per-micro-batch=2"), "c"))
        .containsExactly("[5]", "[6][7]", "[8][9]");
  }

  @Test
  void fragmentAndByteBoundsSplitACommit() throws Exception {
    append(0, 6, "max_rows_per_file=2");
    assertThat(drain(stream("maxFilesPerTrigger=2"), "a"))
        .containsExactly("[0][1][2][3]", "[4][5]");
    long file = log("t").latest().fragments().get(0).files().get(0).sizeBytes();
    assertThat(drain(stream("maxBytesPerTrigger=" + file * 7 / 4), "b"))
        .containsExactly("[0][1][2]", "[3][4][5]");
  }

  @Test
  void repeatedFirstBatchHasTheSameRows() throws Exception {
    append(0, 2);
    drain(stream(), "c");
    forgetCompletionOf(0, "c");
    append(2, 3);
    assertThat(drain(stream(), "c")).containsExactly("[0][1]", "[2]");
  }

  @Test
  void startsAtAVersionOrATime() throws Exception {
    append(0, 1);
    append(1, 2);
    append(2, 3);
    assertThat(drain(stream("startingVersion=0"), "a")).containsExactly("[0][1][2]");
    assertThat(drain(reader("startingVersion=2").table("t"), "b")).containsExactly("[1][2]");
    String time = log("t").latest().timestamp().toString();
    assertThat(drain(stream("startingTimestamp=" + time), "c")).containsExactly("[2]");
    assertThat(drain(stream("startingVersion=Latest"), "d")).isEmpty();
    append(3, 4);
    assertThat(drain(stream("startingVersion=latest"), "d")).containsExactly("[3]");
  }

  @Test
  void runningStreamIgnoresAddedColumnsAndStopsAtADroppedOne() throws Exception {
    sql("CREATE TABLE t AS SELECT 1 id, 'a' s");
    StreamingQuery query =
        writer(stream(), "c").trigger(Trigger.ProcessingTime(20)).format("lance").start(path("u"));
    try {
      query.processAllAvailable();
      assertThat(
              ((StreamingQueryWrapper) query)
                  .streamingQuery()
                  .lastExecution()
                  .executedPlan()
                  .toString())
          .contains("ColumnarToRow");
      sql("ALTER TABLE t ADD COLUMN n INT");
      sql("ALTER TABLE t RENAME COLUMN s TO r");
      sql("INSERT INTO t VALUES (2, 'b', 7)");
      query.processAllAvailable();
      sql("ALTER TABLE t DROP COLUMN r");
      sql("INSERT INTO t VALUES (3, 8)");
      assertThatThrownBy(() -> query.awaitTermination(60_000))
          .hasMessageContaining("column 's' has been dropped");
    } finally {
      query.stop();
    }
    assertThat(sql("SELECT * FROM u")).containsExactly("[1,a]", "[2,b]");
    assertThat(drain(stream(), "c")).containsExactly("[3,8]");
  }

  @Test
  void olderRowsComeInTodaysColumns() throws Exception {
    sql("CREATE TABLE t AS SELECT 1 id, 'erased' s");
    sql("ALTER TABLE t DROP COLUMN s");
    sql("ALTER TABLE t ADD COLUMN s STRING");
    sql("ALTER TABLE t RENAME COLUMN id TO k");
    sql("INSERT INTO t VALUES (2, 'b')");
    assertThat(drain(stream("startingVersion=1"), "c")).containsExactly("[1,null][2,b]");

    sql("REPLACE TABLE t AS SELECT 'three' k");
    assertRefused(stream("startingVersion=1"), "d", "column 'k' is of type int32, not string");
  }

  @Test
  void changesStopTheStreamUnlessSkipped() throws Exception {
    append(0, 2);
    sql("DELETE FROM t WHERE id = 0");
    append(2, 3);
    sql("UPDATE t SET id = 10 WHERE id = 1");
    append(3, 4);

    assertRefused(stream("startingVersion=1"), "c", "deleted rows. Restart it with ignoreDeletes");
    assertThat(batches).containsExactly("[0][1]");
    assertRefused(stream("ignoreDeletes=true"), "c", "Restart it with skipChangeCommits");
    assertThat(batches).containsExactly("[2]");
    assertThat(drain(stream("skipChangeCommits=true"), "c")).containsExactly("[3]");
  }

  @Test
  void changeFeedGivesTheSnapshotAndThenEveryChange() throws Exception {
    append(0, 2, "enable_stable_row_ids=true");
    assertThat(drain(stream("readChangeFeed=true"), "c"))
        .containsExactly("[0,insert,1][1,insert,1]");
    sql("DELETE FROM t WHERE id = 0");
    sql("UPDATE t SET id = 5");
    sql("CALL optimize(table => 't')");
    assertThat(drain(reader("readChangeFeed=true", "maxRowsPerTrigger=2").table("t"), "c"))
        .containsExactly("[0,delete,2][1,update_preimage,3]", "[5,update_postimage,3]");
  }

  @Test
  void boundedChangeFeedEqualsTheBatchOneAfterAColumnRewrite() throws Exception {
    sql(
        "CREATE TABLE t TBLPROPERTIES ('javelin.update_mode' = 'columns')"
            + " AS SELECT id, id v FROM range(0, 4, 1, 1)");
    sql("UPDATE t SET v = -1 WHERE id IN (0, 3)");
    drain(stream("readChangeFeed=true", "startingVersion=2", "maxRowsPerTrigger=2"), "c");
    assertThat(batches).hasSize(2);
    assertThat(String.join("", batches))
        .isEqualTo(String.join("", sql("SELECT * FROM lance_changes('t', 1, 2)")));
  }

  @Test
  void cleanupMattersOnlyWhenItTakesAnUnreadVersion() throws Exception {
    append(0, 1);
    drain(stream(), "c");
    append(1, 2);
    sql("CALL cleanup(table => 't', keep_versions => 1)");
    assertThat(log("t").versions()).containsExactly(2L);
    assertThat(drain(stream(), "c")).containsExactly("[1]");
    append(2, 3);
    append(3, 4);
    sql("CALL cleanup(table => 't', keep_versions => 1)");
    assertRefused(stream(), "c", "needs version 3 of");
  }

  @Test
  void replacedTableIsRefused() throws Exception {
    append(0, 1);
    drain(stream(), "c");
    sql("DROP TABLE t");
    append(5, 6);
    append(6, 7);
    assertRefused(stream(), "c", "dropped or replaced");
    assertThat(batches).isEmpty();
  }

  @Test
  void replacedTableOrBranchIsRefusedAfterCleanup() throws Exception {
    append(0, 1);
    drain(stream(), "main");
    sql("DROP TABLE t");
    append(5, 6);
    append(6, 7);
    sql("CALL cleanup('t', keep_versions => 1)");
    assertRefused(stream(), "main", "dropped or replaced");

    sql("CALL create_branch('t', 'b')");
    drain(stream("branch=b"), "branch");
    sql("CALL drop_branch('t', 'b')");
    append(7, 8);
    sql("CALL create_branch('t', 'b')");
    assertRefused(stream("branch=b"), "branch", "dropped or replaced");
  }

  @Test
  void resumesAfterACleanedVersionWithOrWithoutTheDigestOfItsFiles() throws Exception {
    append(0, 1);
    append(1, 2);
    drain(stream(), "new");
    drain(stream(), "old");
    Path offset = folder.resolve("old/offsets/0");
    assertThat(offset).content().contains(",\"files\":");
    Files.writeString(offset, Files.readString(offset).replaceAll(",\"files\":\\d+", ""));

    sql("CALL optimize('t')");
    append(2, 3);
    Files.delete(Path.of(path("t"), log("t").manifestPath(2)));

    assertThat(drain(stream(), "new")).containsExactly("[2]");
    assertThat(drain(stream(), "old")).containsExactly("[2]");
  }

  @Test
  void followsABranch() throws Exception {
    append(0, 1);
    sql("CALL create_branch(table => 't', name => 'b')");
    append(1, 2);
    drain(reader("branch=b").table("t"), "c");
    assertThat(batches).containsExactly("[0]");
    append(7, 8, "branch=b");
    assertThat(drain(stream("branch=b"), "c")).containsExactly("[7]");
  }

  @Test
  void metadataColumnsAreSelectedAndFiltered() throws Exception {
    TestSpark.needsSpark4("metadata columns in a stream");
    append(5, 7);
    append(7, 8);

    assertThat(drain(stream().select("id", "_rowaddr"), "a"))
        .containsExactly("[5,0][6,1][7,4294967296]");
    assertThat(drain(reader().table("t").where("_fragid = 1"), "b")).containsExactly("[7]");
    assertThatThrownBy(
            () -> drain(stream().where("_fragid = 1").select("_row_created_at_version"), "c"))
        .hasStackTraceContaining("only with stable row ids");
  }

  @Test
  void charAndVarcharColumnsAreStreamed() throws Exception {
    sql("CREATE TABLE t (c CHAR(2), s STRUCT<v: VARCHAR(3)>)");
    sql("INSERT INTO t VALUES ('a', struct('b'))");

    assertThat(drain(stream().select("c", "s.v"), "a")).containsExactly("[a ,b]");
    assertThat(drain(reader("readChangeFeed=true").table("t").select("c", "_change_type"), "b"))
        .containsExactly("[a ,insert]");
  }

  @Test
  void aGivenSchemaChoosesTheColumns() throws Exception {
    assertThatThrownBy(() -> reader().schema("id BIGINT").load(path("t")))
        .hasMessageContaining("There is no Lance table");
    append(1, 2);

    assertThat(drain(reader().schema("id BIGINT").load(path("t")), "b")).containsExactly("[1]");
    if (!TestSpark.isSpark4()) {
      assertThatThrownBy(() -> reader().schema("note STRING").load(path("t")))
          .hasMessageContaining("Leave out schema(...)");
      return;
    }
    assertThat(drain(reader().schema("note STRING, id BIGINT").load(path("t")), "c"))
        .containsExactly("[null,1]");
  }

  @Test
  void badOptionsAndOffsetsAreRefused() throws Exception {
    append(0, 1);
    assertThatThrownBy(() -> stream("startingVersoin=1")).hasMessageContaining("startingVersion");
    assertRefused(stream("maxRowsPerTrigger=0"), "a", "Bad value '0' for maxRowsPerTrigger");
    assertRefused(stream("startingVersion=9"), "b", "whose latest version is 1");
    assertRefused(stream("versionAsOf=1"), "d", "Give startingVersion");
    assertThatThrownBy(() -> spark.read().option("readChangeFeed", true).table("t").collect())
        .hasMessageContaining("needs one start");

    Files.createDirectories(folder.resolve("e/sources/0"));
    Files.write(folder.resolve("e/sources/0/start.json"), List.of("{\"version\":2}"));
    assertThatThrownBy(() -> drain(stream(), "e"))
        .cause()
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("Upgrade Javelin");
  }

  private void assertRefused(Dataset<Row> rows, String checkpoint, String message) {
    assertThatThrownBy(() -> drain(rows, checkpoint))
        .isInstanceOf(StreamingQueryException.class)
        .cause()
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }
}
