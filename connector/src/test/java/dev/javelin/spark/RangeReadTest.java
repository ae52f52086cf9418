package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.option.Options;
import dev.javelin.format.table.Filter;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.TableFixture;
import dev.javelin.spark.internal.options.StreamOptions;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Batch reads of a range of commits. */
class RangeReadTest extends SqlTest {
  /** Versions 1 to 3 each add their number, 4 deletes a row, and 5 adds one more. */
  @BeforeEach
  void create() {
    TableFixture fixture = new TableFixture(root.resolve("t.lance"));
    IntStream.of(1, 2, 3).forEach(id -> fixture.append(Rows.of("id int32", Rows.row(id))));
    fixture.table.latest().delete(Filter.equal("id", 2));
    fixture.append(Rows.of("id int32, more int32", Rows.row(5, 50)), "mergeSchema", "true");
  }

  private Dataset<Row> read(Object... options) {
    return spark
        .read()
        .format("lance")
        .options(TableFixture.options(options))
        .load(root + "/t.lance");
  }

  private List<String> ids(Object... options) {
    return sortedRows(read(options).select("id"));
  }

  @Test
  void aRangeGivesTheRowsThatItsCommitsAppended() {
    String second = log("t").version(2).timestamp().truncatedTo(ChronoUnit.MICROS).toString();

    assertThat(ids("startingVersion", 2, "endingVersion", 3)).containsExactly("[2]", "[3]");
    assertThat(ids("start-snapshot-id", 2, "end-snapshot-id", 3)).containsExactly("[3]");
    assertThat(ids("startingTimestamp", second, "endingTimestamp", second)).containsExactly("[2]");
    assertThat(ids("start-timestamp", System.currentTimeMillis())).isEmpty();
    assertThat(read("startingVersion", 6).count()).isZero();
    assertThat(read("startingVersion", 0, "ignoreDeletes", true).count()).isEqualTo(4);
    assertThat(
            sortedRows(
                read("readChangeFeed", true, "startingVersion", 3, "endingVersion", 4)
                    .select("id", "_change_type")))
        .containsExactly("[2,delete]", "[3,insert]");
    assertThat(sql("SELECT t.id, more FROM t WITH (startingVersion = 3, ignoreDeletes = true)"))
        .containsExactly("[3,null]", "[5,50]");
  }

  @Test
  void aRequiredColumnIsNullInRowsThatAreOlderThanIt() {
    sql("ALTER TABLE t ADD COLUMN region STRING NOT NULL DEFAULT 'north'");
    sql("INSERT INTO t (id) VALUES (7)");

    assertThat(
            sortedRows(spark.read().option("startingVersion", 5).table("t").select("id", "region")))
        .containsExactly("[5,null]", "[7,north]");
  }

  @Test
  void aRangeThatCannotBeReadWholeIsRefused() {
    assertThatThrownBy(() -> ids("startingVersion", 2)).hasMessageContaining("ignoreDeletes");
    assertThatThrownBy(() -> ids("endingVersion", 2)).hasMessageContaining("needs one start");
    assertThatThrownBy(() -> ids("readChangeFeed", true)).hasMessageContaining("needs one start");
    assertThatThrownBy(() -> ids("startingVersion", 5, "endingVersion", 2))
        .hasMessageContaining("Start it earlier");
    assertThatThrownBy(() -> ids("startingVersion", 1, "versionAsOf", 2))
        .hasMessageContaining("does not go with one version");
    if (TestSpark.isSpark4()) {
      assertRefused(
          "SELECT * FROM t VERSION AS OF 2 WITH (startingVersion = 1)",
          "does not go with one version");
    }
    assertThatThrownBy(() -> StreamOptions.from(Options.of(Map.of("endingVersion", "2"))))
        .hasMessageContaining("an option of a batch read");

    sql("CALL cleanup('t', keep_versions => 1)");
    assertThatThrownBy(() -> ids("startingVersion", 2)).hasMessageContaining("cleaned up");
  }
}
