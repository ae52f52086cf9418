package dev.javelin.spark;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.write.PlainEmbeddings;
import dev.javelin.format.table.StagedWrite;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.TableFixture;
import dev.javelin.spark.testing.SqlTest;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PlainEmbeddingsTest extends SqlTest {
  private static final String EMBEDDING = "array_repeat(float(id), 40)";
  private static final String ROWS = "SELECT id, " + EMBEDDING + " AS emb FROM range(0, 2, 1, 2)";

  private final Logger logger = Logger.getLogger(PlainEmbeddings.class.getName());
  private final List<String> warnings = new CopyOnWriteArrayList<>();

  @BeforeEach
  void listen() {
    logger.setFilter(line -> !warnings.add(line.getMessage()));
  }

  @AfterEach
  void stopListening() {
    logger.setFilter(null);
  }

  @Test
  void theFirstWriteNamesAFixThatWorks() {
    sql("CREATE TABLE t AS " + ROWS);
    sql("INSERT INTO t " + ROWS);
    query(ROWS).write().format("lance").mode("overwrite").saveAsTable("t");

    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("'emb'", "t.lance", "LanceDB", "emb.arrow.fixed-size-list.size=40");

    spark
        .table("t")
        .write()
        .format("lance")
        .option("emb.arrow.fixed-size-list.size", 40)
        .mode("overwrite")
        .saveAsTable("t");
    assertThat(sql("CALL create_index('t', 'emb', 'vector')")).hasSize(1);
    assertThat(warnings).hasSize(1);
  }

  @Test
  void aColumnThatIsFilledLaterIsReportedThen() {
    sql("CREATE TABLE t AS SELECT id FROM range(0, 2, 1, 1)");
    sql("ALTER TABLE t ADD COLUMNS (updated ARRAY<DOUBLE>, filled ARRAY<FLOAT>)");
    assertThat(warnings).isEmpty();

    sql("UPDATE t SET updated = " + EMBEDDING);
    assertThat(warnings).singleElement().asString().contains("'updated'");

    sql("CALL backfill('t', 'filled', '" + EMBEDDING + "')");
    assertThat(warnings).hasSize(2).last().asString().contains("'filled'");
  }

  @Test
  void otherArraysPassInSilence() {
    TableFixture fixture = new TableFixture(folder.resolve("t.lance"));

    fixture.append(
        Rows.generate(
            "point list<float>, ragged list<float>, tokens list<int32>, absent list<float>,"
                + " single list<float>, recording list<float>, vector fixed_list(40)<float>",
            2,
            i ->
                row(
                    floats(3),
                    floats(40 + i),
                    Collections.nCopies(40, 1),
                    null,
                    i == 0 ? floats(40) : null,
                    floats(40_000),
                    floats(40))),
        "file_format_version",
        "2.0");

    assertThat(warnings).isEmpty();
  }

  @Test
  void aStagedWriteIsReportedAtItsCommit() {
    TableFixture fixture = new TableFixture(folder.resolve("t.lance"));
    StagedWrite staged = embeddings().withArrow(fixture.table.append()::stage);
    assertThat(warnings).isEmpty();

    fixture.table.commit(List.of(staged));
    fixture.table.commit(List.of(staged));

    assertThat(warnings).hasSize(1);
  }

  @Test
  void aFailedSampleDoesNotFailTheWrite() {
    TableFixture fixture = new TableFixture(folder.resolve("t.lance"));
    fixture.store.failBeforeNext(FaultyStore.Call.READ, "data/");

    fixture.append(embeddings());

    assertThat(warnings).isEmpty();
    Rows.assertSameRows(fixture.rows(), embeddings());
  }

  private static Rows embeddings() {
    return Rows.generate("emb large_list<float>", 3, i -> row(i == 0 ? null : floats(40)));
  }

  private static List<Float> floats(int count) {
    return Collections.nCopies(count, 1f);
  }
}
