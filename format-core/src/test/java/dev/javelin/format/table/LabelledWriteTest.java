package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.TableFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that are committed at most once, and what a user records with a commit. */
class LabelledWriteTest {
  @TempDir Path folder;
  private TableFixture fixture;

  @BeforeEach
  void create() {
    fixture = new TableFixture(folder.resolve("t.lance"));
    fixture.append(rows(0));
  }

  private static Rows rows(int id) {
    return Rows.of("id int32", row(id));
  }

  private void write(Write write, String appId, int version, int id) {
    rows(id).withArrow(write.option("txnAppId", appId).option("txnVersion", "" + version)::from);
  }

  private void append(String appId, int version, int id) {
    write(fixture.table.append(), appId, version, id);
  }

  private List<Integer> ids() {
    return fixture.rows().column("id").stream().map(id -> ((Number) id).intValue()).toList();
  }

  @Test
  void aRepeatOrAnOlderWriteLeavesNoTraceAndIdsKeepTheirCase() {
    append("Job.lance.é", 5, 1);
    append("job.lance.é", 5, 2);
    List<String> files = fixture.paths();

    append("Job.lance.é", 5, 9);
    append("job.lance.é", 4, 9);
    write(fixture.table.overwrite(), "Job.lance.é", 5, 9);
    write(fixture.table.overwrite(Filter.equal("id", 1)), "Job.lance.é", 5, 9);

    assertThat(fixture.paths()).isEqualTo(files);
    append("job.lance.é", 6, 3);
    assertThat(ids()).containsExactly(0, 1, 2, 3);
    fixture.assertLanceAgrees();
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "overwrite", "partial"})
  void ofTwoRacingAttemptsOneLandsAndNeitherFails(String kind) {
    Supplier<Write> attempt =
        () ->
            switch (kind) {
              case "append" -> fixture.table.append();
              case "overwrite" -> fixture.table.overwrite();
              default -> fixture.table.overwrite(Filter.equal("id", 0));
            };
    fixture.store.beforeNext(
        Call.PUT_IF_ABSENT, ".manifest", () -> write(attempt.get(), "job", 1, 1));

    write(attempt.get(), "job", 1, 2);

    assertThat(ids()).contains(1).doesNotContain(2);
    assertThat(fixture.table.versions()).containsExactly(1L, 2L);
    assertThat(fixture.paths()).filteredOn(path -> path.startsWith("data/")).hasSize(2);
  }

  @Test
  void aMarkOutlivesCleanupAndLancesCommitsButNotARestoreToBeforeIt() {
    append("job", 1, 1);
    fixture.table.restore(1);
    append("job", 1, 2);
    fixture.reference.append(rows(3));
    fixture.table.optimize().run();
    fixture.table.cleanup().keepVersions(1).run();

    append("job", 1, 9);

    assertThat(ids()).containsExactlyInAnyOrder(0, 2, 3);
  }

  @Test
  void aWriteThatChangesNothingIsStillDone() {
    Rows.of("_rowaddr uint64, id int32").withArrow(update()::from);
    Rows.of("_rowaddr uint64, id int32", row(0L, 9)).withArrow(update()::from);

    assertThat(ids()).containsExactly(0);
    fixture.assertLanceAgrees();
  }

  private Update update() {
    return fixture.table.latest().update().option("txnAppId", "job").option("txnVersion", "0");
  }

  @Test
  void aCommitRecordsWhatItsWriteSays() {
    fixture.append(rows(1), "USERMETADATA", "nightly", "snapshot-property.Ticket", "7");

    assertThat(fixture.table.latest().commitProperties())
        .isEqualTo(Map.of("userMetadata", "nightly", "Ticket", "7"));
    assertThat(fixture.table.latest().properties()).isEmpty();
    fixture.assertLanceAgrees();
  }

  @Test
  void badLabelsAreRefused() {
    assertThatThrownBy(() -> fixture.append(rows(1), "txnAppId", "job"))
        .hasMessageContaining("both");
    assertThatThrownBy(() -> append(" ", 1, 1)).hasMessageContaining("both");
    assertThatThrownBy(() -> append("job", -1, 1)).hasMessageContaining("txnVersion");
    assertThatThrownBy(() -> fixture.append(rows(1), "snapshot-property.javelin.statement", "x"))
        .hasMessageContaining("a name of your own");
    assertThatThrownBy(() -> fixture.table.setProperty("txnAppId", "job"))
        .hasMessageContaining("to each write");
    assertThatThrownBy(
            () -> rows(1).withArrow(fixture.table.append().option("userMetadata", "x")::stage))
        .hasMessageContaining("A staged write takes no");
    assertThat(fixture.table.versions()).containsExactly(1L);
  }
}
