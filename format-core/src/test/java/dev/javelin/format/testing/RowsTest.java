package dev.javelin.format.testing;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every compatibility test leans on this comparison, so it must tell near misses apart. */
class RowsTest {
  @Test
  void tellsNearMissesApart() {
    assertDiffer(Rows.of("x double", row(0.0)), Rows.of("x double", row(-0.0)));
    assertDiffer(Rows.of("x int32", row(1)), Rows.of("x int64", row(1)));
    assertDiffer(Rows.of("x int32", row(1)), Rows.of("x int32", row(1), row(1)));
    assertDiffer(Rows.of("x list<int8>", row(row())), Rows.of("x list<int8>", row((Object) null)));
  }

  @Test
  void literalsSurviveTheReference(@TempDir Path folder) {
    Rows rows =
        Rows.of(
            "u uint8, d decimal(9,2), m map<string, float>, s struct<k dict(int8)<string>, b binary>",
            row(200, "-1.5", Map.of("a", Float.NaN), row("x", new byte[] {1})),
            row(null, null, null, null));

    Rows read = ReferenceTable.at(folder).create("2.2", rows).scan();

    assertSameRows(read, rows);
    assertThat(read.values().get(0)).hasToString("[200, -1.50, [[a, NaN]], [x, 0x01]]");
  }

  private static void assertDiffer(Rows one, Rows other) {
    assertThatThrownBy(() -> assertSameRows(one, other)).isInstanceOf(AssertionError.class);
  }
}
