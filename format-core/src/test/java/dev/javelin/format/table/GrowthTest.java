package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What changes add to the manifest, and to the files of a fragment. */
class GrowthTest {
  private static final int ROWS = 2000;
  private static final String UPDATED_AT = "_row_last_updated_at_version";

  @TempDir Path folder;
  private LanceTable table;

  @BeforeEach
  void create() {
    table = LanceTable.open(folder.toString());
    Rows.generate("id int64, noise int64, flag int32", ROWS, i -> row(i, noise(i), 0))
        .withArrow(table.create().option("enable_stable_row_ids", "true")::from);
  }

  @Test
  void scatteredUpdatesMoveTheirRowsRatherThanListTheirVersions() {
    update("auto", "flag", IntStream.range(0, ROWS / 2).map(i -> 2 * i).toArray());

    assertThat(fragments()).extracting(Fragment::liveRows).containsExactly(ROWS / 2, ROWS / 2);
    assertThat(fragments()).allSatisfy(f -> assertThat(f.toBytes()).hasSizeLessThan(1000));
  }

  @Test
  void aStretchOfUpdatesStaysInPlace() {
    update("auto", "flag", IntStream.range(0, ROWS / 2).toArray());

    assertThat(fragments()).hasSize(1);
  }

  @Test
  void theReferenceReadsAndCompactsRunsOfRowVersions() {
    update("columns", "flag", IntStream.range(0, ROWS / 4).map(i -> 4 * i).toArray());
    List<Object> versions =
        LongStream.range(0, ROWS).<Object>mapToObj(i -> i % 4 == 0 ? 2L : 1L).toList();
    ReferenceTable reference = ReferenceTable.at(folder);

    assertThat(fragments().get(0).toBytes()).hasSizeLessThan(ROWS / 2 * 11);
    assertThat(reference.scan(scan -> scan.columns(List.of(UPDATED_AT))).column(UPDATED_AT))
        .isEqualTo(versions);

    table.latest().delete(Filter.lessThan("id", ROWS / 2 + 2));
    reference.compact();

    assertThat(fragments()).extracting(Fragment::physicalRows).containsExactly(ROWS / 2 - 2);
    assertThat(Rows.read(table.latest().scan().columns(UPDATED_AT)::toArrow).column(UPDATED_AT))
        .isEqualTo(versions.subList(ROWS / 2 + 2, ROWS));
  }

  @Test
  void fewAndManyIdsAreFoundAfterASort() {
    table.optimize().sortBy("noise").run();

    for (int count : new int[] {3, ROWS}) {
      long[] ids = LongStream.range(0, count).toArray();
      assertThat(Rows.read(table.latest().takeByRowId(ids)::toArrow).column("id"))
          .isEqualTo(LongStream.of(ids).boxed().toList());
    }
  }

  @Test
  void optimizeMergesAFragmentsManyColumnFilesInPlace() {
    for (int column = 1; column <= 9; column++) {
      assertThat(table.optimize().run().filesAdded()).isZero();
      table.alter().addColumn(Field.nullable("c" + column, new ArrowType.Int(32, true))).commit();
      update("columns", "c" + column, IntStream.range(0, column).toArray());
    }
    Fragment before = fragments().get(0);
    Rows rows = Rows.read(table.latest().scan()::toArrow);

    assertThat(table.optimize().run().filesRemoved()).isEqualTo(9);

    assertThat(fragments().get(0).id()).isEqualTo(before.id());
    assertThat(fragments().get(0).files()).hasSize(2).contains(before.files().get(0));
    assertThat(ReferenceTable.at(folder).scan().values()).isEqualTo(rows.values());
    assertThat(table.optimize().run().filesAdded()).isZero();
  }

  private void update(String mode, String column, int[] rows) {
    Rows.generate(column + " int32, _rowaddr uint64", rows.length, i -> row(1, rows[i]))
        .withArrow(table.latest().update().option("javelin.update_mode", mode)::from);
  }

  private List<Fragment> fragments() {
    return new TableLog(LocalStore.of(folder)).latest().fragments();
  }

  private static long noise(long row) {
    return new SplittableRandom(row).nextLong();
  }
}
