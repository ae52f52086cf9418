package dev.javelin.format.internal.write;

import static dev.javelin.format.internal.write.TestColumns.batch;
import static dev.javelin.format.internal.write.TestColumns.randomBytes;
import static dev.javelin.format.internal.write.TestColumns.randomKeys;
import static dev.javelin.format.internal.write.TestColumns.randomNumbers;
import static dev.javelin.format.internal.write.TestColumns.randomText;
import static dev.javelin.format.internal.write.TestColumns.repeated;
import static dev.javelin.format.internal.write.WrittenTable.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.file.FileVersion;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageLimitTest {
  private static final String PAGE = "max_page_bytes";

  @TempDir Path folder;

  @StableVersions
  void twoStringsThatDoNotFitTogetherMakeTwoPages(FileVersion version) {
    Batch rows = batch("s string", randomText(2, 768 << 10));

    assertThat(write(folder, version, rows, PAGE, "1m").readByReference().pages()).isEqualTo(2);
  }

  @StableVersions
  void distinctStringsFillPages(FileVersion version) {
    Batch rows = batch("s string", randomText(100, 20 << 10));

    assertThat(write(folder, version, rows, PAGE, "1m").readByReference().pages()).isEqualTo(2);
  }

  @StableVersions
  void aRowLargerThanTheLimitGetsItsOwnPage(FileVersion version) {
    Batch rows = batch("b binary", randomBytes(5, row -> row == 2 ? 3 << 20 : 100));

    assertThat(write(folder, version, rows, PAGE, "1m").readByReference().pages()).isEqualTo(3);
  }

  @StableVersions
  void oneBatchOfNumbersSplits(FileVersion version) {
    Batch rows = batch("n int64", randomNumbers(8, 100_000, 1));

    assertThat(write(folder, version, rows, PAGE, "64k").readByReference().pages())
        .isBetween(13, 14);
  }

  @StableVersions
  void splittingDoesNotRepeatAnArrowDictionary(FileVersion version) {
    Batch rows = batch("d dict(int32)<string>", randomKeys(randomText(2000, 1024), 600_000));

    assertSplitIsNoLarger(version, rows, "1m", 5 << 20);
  }

  @StableVersions
  void splittingDoesNotGiveUpOnRepeatedStrings(FileVersion version) {
    Batch rows = batch("s string", repeated(randomText(1000, 1024), 20));

    // A plain field of 2.0 can have a dictionary of only 255 strings.
    assertSplitIsNoLarger(version, rows, "4m", version == FileVersion.V2_0 ? 21 << 20 : 1100 << 10);
  }

  @StableVersions
  void splittingDoesNotRepeatADictionaryOfFewStrings(FileVersion version) {
    Batch rows = batch("s string", repeated(randomText(100, 1024), 100));
    assertThat(assertSplitIsNoLarger(version, rows, "2m", 130 << 10).pages()).isEqualTo(1);
  }

  @StableVersions
  void stringsThatStopRepeatingKeepTheLimitHoweverTheyAreBatched(FileVersion version) {
    BinaryColumn values = repeated(randomText(100, 1024), version == FileVersion.V2_0 ? 100 : 10);
    values.append(randomText(5000, 1000), 0, 5000);
    Batch rows = batch("s string", values);

    WrittenTable table = write(folder, version, rows, PAGE, "1m").readByReference();

    assertThat(table.pages()).isBetween(5, 12);
    assertThat(table.bytes())
        .isLessThan(6 << 20)
        .isEqualTo(WrittenTable.writeInBatches(folder, version, rows, 7, PAGE, "1m").bytes());
  }

  @StableVersions
  void splittingDoesNotGiveUpOnRepeatedBinaries(FileVersion version) {
    Batch rows = batch("b binary", repeated(randomBytes(100, row -> 1024), 100));

    assertSplitIsNoLarger(version, rows, "2m", version == FileVersion.V2_0 ? 11 << 20 : 120 << 10);
  }

  @StableVersions
  void keysOfASmallDictionarySplit(FileVersion version) {
    Batch rows = batch("d dict(int32)<string>", randomKeys(randomText(20, 8), 600_000));

    assertThat(assertSplitIsNoLarger(version, rows, "1m", 3 << 20).pages()).isEqualTo(3);
  }

  @Test
  void pagesOf23ShareOneDictionary() {
    Batch rows = batch("d dict(int32)<string>", randomKeys(randomText(2000, 1024), 600_000));

    WrittenTable split = write(folder, FileVersion.V2_3, rows, PAGE, "32k");

    assertThat(split.pages()).isGreaterThanOrEqualTo(65);
    assertThat(split.bytes()).isLessThan(write(folder, FileVersion.V2_3, rows).bytes() * 21 / 20);
  }

  private WrittenTable assertSplitIsNoLarger(
      FileVersion version, Batch rows, String pageBytes, long maxBytes) {
    WrittenTable whole = write(folder, version, rows);
    WrittenTable split = write(folder, version, rows, PAGE, pageBytes).readByReference();

    assertThat(split.bytes()).isLessThan(whole.bytes() * 5 / 4).isLessThan(maxBytes);
    return split;
  }
}
