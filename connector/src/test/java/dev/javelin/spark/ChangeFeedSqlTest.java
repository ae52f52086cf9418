package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.HistoryGoneException;
import dev.javelin.format.error.VersionNotFoundException;
import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChangeFeedSqlTest extends SqlTest {
  @Test
  void boundsMayBeTimesAndACommitsOwnTimeResumesAfterIt() {
    sql("CREATE TABLE t AS SELECT 1 AS id");
    sql("INSERT INTO t VALUES (2)");
    sql("INSERT INTO t VALUES (3)");
    List<String> times =
        query("SELECT string(_commit_timestamp) FROM lance_changes('t', '2000-01-01 00:00')")
            .collectAsList()
            .stream()
            .map(row -> "'" + row.getString(0) + "'")
            .sorted()
            .toList();

    assertThat(sql("SELECT concat(chr(39), timestamp, chr(39)) FROM t.versions"))
        .isEqualTo(times.stream().map(time -> "[" + time + "]").toList());
    assertThat(ids("TIMESTAMP" + times.get(0))).containsExactly("[2]", "[3]");
    assertThat(ids(times.get(0) + ", " + times.get(1))).containsExactly("[2]");
    assertThat(ids("from_timestamp => '2000-1-1', to_version => 1")).containsExactly("[1]");
    assertThat(ids("1, to_timestamp => " + times.get(1))).containsExactly("[2]");
    assertThat(ids("current_date() + 2")).isEmpty();

    String feed = "SELECT * FROM lance_changes('t', %s)";
    assertRefused(feed.formatted(times.get(1) + ", " + times.get(0)), "the earlier time first");
    assertRefused(feed.formatted("0, from_timestamp => now()"), "Keep one");
    assertRefused(feed.formatted("'noon: Monday'"), "it must be a time");
    assertRefused(VersionNotFoundException.class, feed.formatted("'2000-01-01'"), "no tag");
    sql("CALL cleanup('t', keep_versions => 1)");
    assertRefused(HistoryGoneException.class, feed.formatted("DATE'2000-01-01'"), "cleaned up");
  }

  @Test
  void aStoredColumnHidesTheMetadataColumnOfItsName() {
    sql("CREATE TABLE t AS SELECT 'mine' AS _commit_timestamp");

    assertThat(sql("SELECT *, _rowid FROM lance_changes('t', 0)"))
        .containsExactly("[mine,insert,1,0]");
  }

  private List<String> ids(String bounds) {
    return sql("SELECT id FROM lance_changes('t', " + bounds + ")");
  }
}
