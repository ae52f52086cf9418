package dev.javelin.format.internal.write;

import static dev.javelin.format.internal.write.TestColumns.batch;
import static dev.javelin.format.internal.write.WrittenTable.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.file.FileVersion;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** One string that is not UTF-8 would make the reference fail every scan of its column. */
class TextValidityTest {
  private static final String ASCII = "61".repeat(70);

  @TempDir Path folder;

  @StableVersions
  void malformedStringsAreRefusedByColumn(FileVersion version) {
    List<BinaryColumn> malformed =
        List.of(
            values(1, ASCII + "FF" + ASCII),
            values(1, "C3", "A9"), // One character, cut between two values.
            values(1, "C3A9".repeat(9000) + "E282"),
            values(1, "C080"), // Overlong.
            values(1, "EDA080"), // A surrogate.
            values(3000, ASCII, "80")); // Repeated, so held as a dictionary.
    for (BinaryColumn strings : malformed) {
      for (String type : List.of("string", "large_string", "dict(int8)<string>")) {
        StructColumn struct = new StructColumn(List.of(strings));
        struct.advance(strings.size());
        assertThatThrownBy(() -> write(folder, version, batch("p struct<s " + type + ">", struct)))
            .isInstanceOf(InvalidInputException.class)
            .hasMessageContaining("Column 'p.s' holds a string that is not valid UTF-8");
      }
    }
  }

  @StableVersions
  void allOfUnicodeBinariesAndBytesBeneathNullsPass(FileVersion version) {
    BinaryColumn strings = values(1, "", "00", ASCII + "C3A9", "FF", "F09F9880".repeat(3000), "");
    BinaryColumn binaries = values(6, "FF");
    strings.setNull(3);

    WrittenTable table = write(folder, version, batch("s string, b binary", strings, binaries));

    assertThat(table.readByReference().fragments()).hasSize(1);
  }

  private static BinaryColumn values(int times, String... hex) {
    BinaryColumn column = new BinaryColumn();
    for (int i = 0; i < times * hex.length; i++) {
      column.appendValue(HexFormat.of().parseHex(hex[i % hex.length]));
    }
    return column;
  }
}
