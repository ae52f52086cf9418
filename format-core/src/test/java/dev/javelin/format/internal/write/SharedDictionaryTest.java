package dev.javelin.format.internal.write;

import static dev.javelin.format.internal.write.TestColumns.batch;
import static dev.javelin.format.internal.write.TestColumns.numbers;
import static dev.javelin.format.internal.write.TestColumns.randomKeys;
import static dev.javelin.format.internal.write.TestColumns.randomText;
import static dev.javelin.format.internal.write.TestColumns.repeated;
import static dev.javelin.format.internal.write.TestColumns.words;
import static dev.javelin.format.internal.write.WrittenTable.write;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.encoding.FsstEncoder;
import dev.javelin.format.internal.file.FileVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SharedDictionaryTest {
  private static final String PAGE = "max_page_bytes";
  private static final String MEMORY = "write_max_bytes";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"V2_1", "V2_2", "V2_3"})
  void pagesTooSmallToShowRepeatsCostLittleMoreThanOnePage(FileVersion version) throws IOException {
    int count = 20_000;
    long[] codes = new SplittableRandom(2).longs(3000).toArray();
    SplittableRandom random = new SplittableRandom(3);
    BinaryColumn withNulls = drawn(700, 120, count);
    for (int row = 0; row < count; row += 7) {
      withNulls.setNull(row);
    }
    ListColumn lists = new ListColumn(drawn(900, 100, count));
    lists.extend(count);
    for (int row = 1; row <= count; row++) {
      lists.offsets()[row] = row - row % 2;
    }
    StructColumn pairs =
        new StructColumn(List.of(withNulls, numbers(8, count, row -> codes[random.nextInt(3000)])));
    pairs.advance(count);
    Batch rows =
        batch(
            "s string, l list<string>, p struct<s string, n int64>",
            drawn(1000, 300, count),
            lists,
            pairs);

    WrittenTable whole = write(folder, version, rows);
    WrittenTable split = write(folder, version, rows, PAGE, "16k");

    assertThat(split.bytes()).isLessThan(whole.bytes() * 5 / 4).isLessThan(750_000);
    assertThat(split.scannedBytes()).isLessThan(whole.scannedBytes() * 11 / 10);
    if (version == FileVersion.V2_3) {
      assertThat(split.pages()).isGreaterThan(4 * 6);
    } else {
      assertThat(split.readByReference().pages()).isEqualTo(4);
    }
    split.readByLance12();
  }

  @Test
  void aDictionaryThatNearlyFillsTheMemoryIsStoredOnce() {
    for (BinaryColumn values :
        List.of(drawn(1700, 1024, 12_000), repeated(randomText(1700, 1024), 7))) {
      Batch rows = batch("id int64, s string", numbers(8, values.size(), row -> row), values);

      WrittenTable table = write(folder, FileVersion.V2_2, rows, MEMORY, "2m");

      assertThat(table.readByReference().bytes()).isLessThan(1700 * 1024 * 11 / 10);
    }
  }

  @Test
  void aDictionaryBeyondTheMemoryLeavesPlainPagesWithinTheirLimit() {
    Batch rows = batch("s string", drawn(1150, 1024, 5000));

    WrittenTable table = write(folder, FileVersion.V2_2, rows, MEMORY, "512k", PAGE, "64k");

    assertThat(table.readByReference().pages()).isBetween(79, 95);
    assertThat(table.encodings()).doesNotContain("dictionary");
  }

  @Test
  void symbolsAreTrainedOnceUntilTheTextChanges() throws IOException {
    BinaryColumn text = words(20_000, 'a');
    text.append(words(20_000, 'A'), 0, 20_000);
    Batch rows = batch("s string {compression=fsst}", text);

    WrittenTable table = write(folder, FileVersion.V2_2, rows, MEMORY, "256k", PAGE, "128k");

    List<String> tables = symbolTables(table.readByReference().files().get(0));
    assertThat(tables).hasSizeGreaterThan(15);
    // Pages near the change hold both kinds of text.
    assertThat(Set.copyOf(tables)).hasSizeBetween(2, 6);
    assertThat(table.bytes()).isLessThan(text.byteSize(0, text.size()) * 6 / 10);
    table.readByLance12();
  }

  private static List<String> symbolTables(Path file) throws IOException {
    String bytes = Files.readString(file, ISO_8859_1);
    List<String> tables = new ArrayList<>();
    for (int at = bytes.indexOf("\1TSSF"); at >= 0; at = bytes.indexOf("\1TSSF", at + 1)) {
      tables.add(bytes.substring(at - 3, at - 3 + FsstEncoder.TABLE_BYTES));
    }
    return tables;
  }

  private static BinaryColumn drawn(int distinct, int length, int count) {
    BinaryColumn values = randomKeys(randomText(distinct, length), count);
    values.flatten();
    return values;
  }
}
