package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.TableExistsException;
import dev.javelin.spark.testing.SqlTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishSqlTest extends SqlTest {
  @Test
  void anAuditedBranchIsPublishedAndShowsAsItsChanges() {
    sql("CREATE TABLE t USING lance AS SELECT 1 AS id");
    sql("CALL create_branch('t', 'audit')");
    sql("INSERT INTO t.branch_audit VALUES (2)");
    sql("CALL create_tag('t', 'checked', branch => 'audit')");
    sql("INSERT INTO t.branch_audit VALUES (3)");

    assertThat(sql("CALL fast_forward('t', 'main', 'checked')")).containsExactly("[2]");
    assertThat(sql("CALL fast_forward('t', 'main', 'audit')")).containsExactly("[3]");
    sql("CALL drop_tag('t', 'checked')");
    sql("CALL drop_branch('t', 'audit')");

    assertThat(sql("SELECT id, _change_type, _commit_version FROM lance_changes('t', 1)"))
        .containsExactlyInAnyOrder("[2,insert,2]", "[3,insert,3]");
  }

  @Test
  void aTableIsRestoredToATime() {
    sql("CREATE TABLE t USING lance AS SELECT 1 AS id");
    String time = query("SELECT CAST(timestamp AS STRING) FROM t.versions").first().getString(0);
    sql("DELETE FROM t");

    sql("CALL restore('t', timestamp => '" + time + "')");

    assertThat(sql("SELECT id FROM t")).containsExactly("[1]");
    assertRefused("CALL restore('t')", "either version or timestamp");
    assertRefused("CALL restore('t', timestamp => 'noon')", "must be a time");
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop.", "spark_catalog.default."})
  void aTableIsNotDroppedUnderItsShallowClone(String in) {
    sql("CREATE TABLE %soriginal USING lance AS SELECT 1 AS id".formatted(in));
    sql("CALL clone('%soriginal', '%<sshallow')".formatted(in));
    sql("CALL clone('%soriginal', '%<sdeep', deep => true)".formatted(in));

    assertRefused(
        TableExistsException.class, "CALL clone('%soriginal', '%<sdeep')".formatted(in), "exists");
    assertRefused("DROP TABLE %soriginal".formatted(in), "its shallow clone");
    assertThat(sql("SELECT id FROM %sshallow".formatted(in))).containsExactly("[1]");
    sql("ALTER TABLE %sshallow RENAME TO moved".formatted(in));
    assertRefused("DROP TABLE %soriginal".formatted(in), "its shallow clone");
    assertThat(sql("SELECT id FROM %smoved".formatted(in))).containsExactly("[1]");
    sql("DROP TABLE %smoved".formatted(in));
    sql("DROP TABLE %soriginal".formatted(in));

    assertThat(sql("SELECT id FROM %sdeep".formatted(in))).containsExactly("[1]");
    sql("DROP TABLE %sdeep".formatted(in));
  }

  @Test
  void aBranchIsFreeOnceItsShallowCloneIsDropped() {
    sql("CREATE TABLE t USING lance AS SELECT 1 AS id");
    sql("CALL create_branch('t', 'audit')");
    sql("CALL clone('t.branch_audit', 'trial')");
    assertRefused("CALL drop_branch('t', 'audit')", "clone-");

    sql("DROP TABLE trial");

    assertThat(sql("CALL drop_branch('t', 'audit')")).containsExactly("[audit]");
  }

  @Test
  void tablesOfTheTopLevelAreSwappedByRenaming() {
    sql("CREATE TABLE live USING lance AS SELECT 1 AS id");
    sql("CREATE TABLE next USING lance AS SELECT 2 AS id");

    sql("ALTER TABLE live RENAME TO old");
    sql("ALTER TABLE next RENAME TO live");
    sql("CREATE TABLE next USING lance AS SELECT 3 AS id");

    assertThat(sql("SELECT * FROM old, live, next")).containsExactly("[1,2,3]");
    assertThat(query("SHOW TABLES").count()).isEqualTo(3);
    sql("DROP TABLE live");
    assertThat(root.resolve("next.lance")).doesNotExist();
    sql("ALTER TABLE old RENAME TO live");
    assertThat(sql("SELECT * FROM live, next")).containsExactly("[1,3]");
    assertThat(root.resolve("live.lance/.lance-deregistered")).doesNotExist();
  }
}
