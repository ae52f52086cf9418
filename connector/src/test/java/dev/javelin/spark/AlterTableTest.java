package dev.javelin.spark;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class AlterTableTest extends SqlTest {
  @Test
  void eachStatementIsOneCommitThatLanceReads() {
    sql(
        "CREATE TABLE t (id INT NOT NULL, s STRUCT<a: INT, b: STRING>, l ARRAY<STRUCT<x: INT>>, gone INT, too INT)");
    sql("INSERT INTO t VALUES (1, struct(2, 'b'), array(struct(3)), 4, 5)");
    List<Fragment> fragments = log("t").latest().fragments();
    List<String> changes =
        List.of(
            "DROP COLUMNS IF EXISTS gone, too, absent",
            "ADD COLUMNS (gone STRING COMMENT 'again' FIRST, s.c DATE AFTER a)",
            "RENAME COLUMN S.A TO z",
            "RENAME COLUMN l.element.x TO y",
            "ALTER COLUMN s.b FIRST",
            "ALTER COLUMN id DROP NOT NULL",
            "ALTER COLUMN id COMMENT 'key'");

    changes.forEach(change -> sql("ALTER TABLE t " + change));

    assertThat(log("t").latest().version()).isEqualTo(2 + changes.size());
    assertThat(log("t").latest().fragments().get(0).files().get(0).path())
        .isEqualTo(fragments.get(0).files().get(0).path());
    assertThat(sql("DESCRIBE t"))
        .containsExactly(
            "[gone,string,again]",
            "[id,int,key]",
            "[l,array<struct<y:int>>,null]",
            "[s,struct<b:string,z:int,c:date>,null]");
    assertThat(sql("SELECT gone, id, s, l[0].y FROM t")).containsExactly("[null,1,[b,2,null],3]");
    assertThat(reference("t").scan().values())
        .containsExactly(row(null, 1L, row("b", 2L, null), row(row(3L))));
    assertThat(sql("SELECT gone, too FROM t VERSION AS OF 2")).containsExactly("[4,5]");
    sql("INSERT INTO t (id) VALUES (NULL)");
  }

  @Test
  void aRefusedStatementHasNoEffect() {
    sql("CREATE TABLE t (id INT, n INT, v ARRAY<FLOAT>) TBLPROPERTIES (primary_key = 'id')");
    sql("INSERT INTO t VALUES (1, 2, array(1))");

    assertRefused("ALTER TABLE t ADD COLUMNS (a INT, b INT NOT NULL)", "Add it as nullable");
    assertRefused("ALTER TABLE t ADD COLUMNS (a INT, _rowid INT)", "reserved");
    assertRefused("ALTER TABLE t ALTER COLUMN n TYPE STRING", "Add a column of the new type");
    assertRefused("ALTER TABLE t DROP COLUMNS n, id", "primary key");
    assertRefused(
        "ALTER TABLE t SET TBLPROPERTIES (a = 1, 'v.arrow.fixed-size-list.size' = 1)", "has data");
    assertRefused(
        UnsupportedFeatureException.class,
        "ALTER TABLE t SET LOCATION '/data/x'",
        "cannot be changed");
    sql("ALTER TABLE t ALTER COLUMN n TYPE INT");

    assertThat(log("t").latest().version()).isEqualTo(2);
  }

  @Test
  void anAddedColumnBecomesABlobOrAVector() {
    sql("CREATE TABLE t AS SELECT 1 AS id");
    sql("ALTER TABLE t ADD COLUMNS (img BINARY COMMENT 'raw' FIRST, emb ARRAY<FLOAT>)");
    sql(
        "ALTER TABLE t SET TBLPROPERTIES ('img.lance.encoding' = 'blob', 'emb.arrow.fixed-size-list.size' = 2, 'emb.arrow.float16' = true)");
    sql("INSERT INTO t VALUES (X'AB', 2, array(1, 2))");

    Schema schema = log("t").latest().schema();
    assertThat(schema.field(0).isBlobV2()).isTrue();
    assertThat(schema.field(0).metadata()).containsEntry("comment", "raw");
    assertThat(schema.field(2).type().element().kind()).isEqualTo(Kind.FLOAT16);
    assertThat(sql("SELECT hex(img), id, emb[1] FROM t"))
        .containsExactly("[AB,2,2.0]", "[null,1,null]");
    assertThat(sql("SELECT hex(img), id FROM lance_changes('t', 0)"))
        .containsExactly("[AB,2]", "[null,1]");
  }
}
