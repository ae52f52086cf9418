package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.testing.SqlTest;
import org.junit.jupiter.api.Test;

class VerifyProcedureTest extends SqlTest {
  @Test
  void returnsARowForEachProblem() {
    sql("CREATE TABLE t USING lance AS SELECT id FROM range(0, 100, 1, 1)");
    sql("CALL create_tag('t', 'first')");
    sql("INSERT INTO t VALUES (100)");
    sql("CALL create_index('t', 'id')");
    assertThat(sql("CALL verify('t')")).isEmpty();

    TableLog log = log("t");
    String data = "data/" + log.latest().fragment(1).files().get(0).path();
    flipFirstBit(log.store(), data, 0);
    assertThat(query("CALL verify('t')").columns()).containsExactly("file", "problem");
    assertThat(sql("CALL verify('t')")).singleElement().asString().contains(data, "checksum");
    assertThat(sql("CALL verify('t', version => 1)")).isEmpty();
    assertThat(sql("CALL verify('t', version => 'first')")).isEmpty();

    String manifest = log.manifestPath(3);
    flipFirstBit(log.store(), manifest, 20);
    assertThat(sql("CALL verify('/data/shop/t.lance')"))
        .singleElement()
        .asString()
        .contains(manifest);
  }

  private static void flipFirstBit(ObjectStore store, String path, int position) {
    byte[] bytes = store.read(path);
    bytes[position] ^= 1;
    store.put(path, bytes);
  }
}
