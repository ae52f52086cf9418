package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidValueException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Rule;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.maintenance.widen.FillJob;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.ThreadRunner;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the core does about a table's rules, of which it can evaluate only NOT NULL. */
class TableRulesTest {
  private static final String COLUMNS = "id int64, n int32, s struct<x int32, y int32>";
  private static final Rows FULL = Rows.of(COLUMNS, row(1L, 1, row(1, 1)), row(2L, 2, row(2, 2)));
  private static final Rows GAPS =
      Rows.of(COLUMNS, row(3L, null, row(3, 3)), row(4L, 4, row(4, null)));

  @TempDir Path folder;
  private LanceTable table;
  private TableLog log;

  @BeforeEach
  void create() {
    table = LanceTable.open(folder.toString());
    log = new TableLog(LocalStore.of(folder));
    FULL.withArrow(table.create()::from);
  }

  private void constrain(String sql) {
    new Committer(log, log.latest())
        .commit(new UpdateConfig(MapChanges.of(Map.of(Rules.CONSTRAINT_PREFIX + "c", sql))));
  }

  private Snapshot setN(Update update, long address) {
    return Rows.of("_rowaddr uint64, n int32", row(address, 7)).withArrow(update::from);
  }

  private static void assertFails(Class<?> type, ThrowingCallable action, String message) {
    assertThatThrownBy(action).isInstanceOf(type).hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows", "overlay", "columns", "delete"})
  void aColumnBecomesRequiredOnceNoRowHoldsANull(String repair) {
    GAPS.withArrow(table.append()::from);
    assertFails(InvalidValueException.class, table.alter().makeRequired("n")::commit, "'n'");
    assertFails(InvalidInputException.class, () -> table.alter().makeRequired("s.y"), "nullable");
    Alteration nested = table.alter().makeRequired("s").makeRequired("s.y");
    assertFails(InvalidValueException.class, nested::commit, "'s.y'");
    if (repair.equals("delete")) {
      table.latest().delete(Filter.equal("id", 3));
    } else {
      setN(table.latest().update().option("javelin.update_mode", repair), 1L << 32);
    }

    table.alter().makeRequired("n").makeRequired("s").makeRequired("s.x").commit();

    assertFails(InvalidValueException.class, () -> GAPS.withArrow(table.append()::from), "'n'");
    assertThat(ReferenceTable.at(folder).scan().column("n")).contains(4L).doesNotContainNull();
    assertThat(ReferenceTable.at(folder).compact().scan("s.x = 4").size()).isEqualTo(1);
    assertThat(table.latest().verify()).isEmpty();
  }

  @Test
  void nullsThatRaceWithNotNullNeverLand() {
    Alteration early = table.alter().makeRequired("n");
    GAPS.withArrow(table.append()::from);
    assertFails(InvalidValueException.class, early::commit, "holds a null");

    Alteration beside = table.alter().makeRequired("id");
    StagedWrite staged = Rows.of(COLUMNS, row(null, 1, null)).withArrow(table.append()::stage);
    FULL.withArrow(table.append()::from);
    beside.commit();

    assertFails(CommitConflictException.class, () -> table.commit(List.of(staged)), "'id'");
    assertThat(ReferenceTable.at(folder).scan().size()).isEqualTo(6);
  }

  @Test
  void rowsThatWereWrittenBeforeAConstraintDoNotLandAfterIt() {
    StagedWrite staged = GAPS.withArrow(table.append()::stage);
    Update update = table.latest().update();
    Alteration drop = table.alter().dropColumn("n");

    constrain("n < 3");

    assertFails(CommitConflictException.class, () -> table.commit(List.of(staged)), "'c' (n < 3)");
    assertFails(CommitConflictException.class, () -> setN(update, 0), "'c' (n < 3)");
    assertFails(InvalidInputException.class, drop::commit, "Drop that constraint first");
  }

  @Test
  void theJavaApiWritesOnlyWhatNoRuleReads() {
    constrain("id > 0 AND s['x'] > 0");
    Class<?> refusal = UnsupportedFeatureException.class;

    assertFails(refusal, () -> FULL.withArrow(table.append()::from), "the constraint 'c'");
    assertFails(refusal, () -> FULL.withArrow(table.overwrite()::from), "the constraint 'c'");
    Rows ids = Rows.of("_rowaddr uint64, id int64", row(0L, -1L));
    assertFails(refusal, () -> ids.withArrow(table.latest().update()::from), "the constraint 'c'");
    assertFails(InvalidInputException.class, table.alter().renameColumn("s.x", "z")::commit, "s.x");
    setN(table.latest().update(), 0).delete(Filter.equal("id", 2));
    table.alter().dropColumn("s.y").renameColumn("n", "m").commit();

    assertThat(ReferenceTable.at(folder).scan().values()).containsExactly(row(1L, 7L, row(1L)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ID > 0 AND `n` > 0                  | id n
          id (1) = 'n' OR "s" = 'it\\'s n'    |
          r'\\' = n /* id's */ -- s           | n
          s.x IN (1) AND n2 > _id             | s
          """)
  void aRuleReadsTheColumnsThatItNames(String sql, String names) {
    assertThat(new Rule(Rule.Kind.CHECK, "c", sql).inputs(log.latest().schema()))
        .map(Field::name)
        .containsExactly(names == null ? new String[0] : names.split(" "));
  }

  @Test
  void aDefaultReachesTheRowsThatArriveBeforeItsCommitAndStopsLaterOnes() {
    Manifest read = log.latest();
    Field added = read.schema().field(1).withName("d").withMetadata(Rules.DEFAULT_KEY, "5");
    Schema altered = new SchemaChange(read).add(List.of(), added).schema();
    Schema column = Schema.of(altered.field(3));
    FillJob.Value five =
        () -> {
          Batch value = new Batch(column);
          ((FixedColumn) value.column(0)).appendLong(5);
          value.setRowCount(1);
          return value;
        };
    StagedWrite late = FULL.withArrow(table.append()::stage);
    ReferenceTable.at(folder).append(GAPS).delete("id = 1");

    new FillJob(log, new ThreadRunner(), five).commit(read, altered, new Committer(log, read));

    assertFails(CommitConflictException.class, () -> table.commit(List.of(late)), "default");
    assertThat(ReferenceTable.at(folder).scan().column("d")).containsExactly(5L, 5L, 5L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"javelin.append_only", "delta.appendOnly"})
  void anAppendOnlyTableLosesNoRow(String key) {
    Snapshot earlier = table.latest();
    table.setProperty(key, "TRUE");
    List<ThrowingCallable> refused =
        List.of(
            () -> earlier.delete(Filter.equal("id", 1)),
            () -> setN(earlier.update(), 0),
            () -> GAPS.withArrow(table.overwrite()::from),
            () -> GAPS.withArrow(table.overwritePartitions()::from),
            () -> table.erase(Filter.equal("id", 1)).run(),
            () -> table.restore(1));

    refused.forEach(action -> assertFails(InvalidInputException.class, action, key + " to false"));
    GAPS.withArrow(table.append()::from);
    table.optimize().run();

    Rows.assertSameRows(ReferenceTable.at(folder).scan(), FULL.concat(GAPS));
    table.setProperty(key, "false").delete(Filter.equal("id", 1));
    assertThat(ReferenceTable.at(folder).scan().size()).isEqualTo(3);
  }

  @Test
  void aBranchIsAppendOnlyUntilItSaysOtherwiseAndIsPublishedAsItIs() {
    long guarded = table.setProperty("javelin.append_only", "true").version();
    LanceTable audit = table.createBranch("audit", guarded);
    assertFails(
        InvalidInputException.class,
        () -> audit.latest().delete(Filter.equal("id", 1)),
        "append-only");

    audit.setProperty("javelin.append_only", "false").delete(Filter.equal("id", 1));
    Snapshot published = table.fastForward("audit");

    assertThat(published.rowCount()).isEqualTo(FULL.size() - 1);
    assertThat(published.properties()).containsEntry("javelin.append_only", "false");
  }
}
