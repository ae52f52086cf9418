package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OverlayScanTest {
  private static final String COLUMNS = "a int16, b int32, c int64, d string";
  private static final int ROWS = 30_000;

  @TempDir Path folder;

  @Test
  void theNewestValueWinsAcrossBatchesAndReadAheads() {
    Random random = new Random(5);
    List<List<?>> model = new ArrayList<>();
    IntStream.range(0, ROWS).forEach(i -> model.add(row(i, i, i, "v" + i)));
    LanceTable table = LanceTable.open(folder.toString());
    Rows.generate(COLUMNS, ROWS, model::get).withArrow(table.create()::from);

    for (double share : List.of(0.6, 0.001, 0.3)) {
      int[] rows = IntStream.range(0, ROWS).filter(i -> random.nextDouble() < share).toArray();
      Rows.generate(
              COLUMNS + ", _rowaddr uint64",
              rows.length,
              i -> {
                Integer value = share > 0.5 && i % 3 == 0 ? null : random.nextInt(ROWS);
                model.set(rows[i], row(value, value, value, "n" + value));
                return row(value, value, value, "n" + value, rows[i]);
              })
          .withArrow(table.latest().update().option("javelin.update_mode", "overlay")::from);
    }

    Rows expected = Rows.generate(COLUMNS, ROWS, model::get);
    Snapshot latest = table.latest();
    for (int batchSize : List.of(700, 8192)) {
      Rows.assertSameRows(Rows.read(latest.scan().batchSize(batchSize)::toArrow), expected);
    }
    Rows.assertSameRows(Rows.read(latest.take(9, 10, 11)::toArrow), expected.take(9, 10, 11));
    assertThat(latest.scan().filter(Filter.isNull("b")).count())
        .isEqualTo(model.stream().filter(row -> row.get(1) == null).count());
  }
}
