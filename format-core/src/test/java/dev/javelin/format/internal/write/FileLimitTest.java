package dev.javelin.format.internal.write;

import static dev.javelin.format.internal.write.TestColumns.batch;
import static dev.javelin.format.internal.write.TestColumns.numbers;
import static dev.javelin.format.internal.write.TestColumns.randomBytes;
import static dev.javelin.format.internal.write.TestColumns.randomKeys;
import static dev.javelin.format.internal.write.TestColumns.randomNumbers;
import static dev.javelin.format.internal.write.TestColumns.randomText;
import static dev.javelin.format.internal.write.WrittenTable.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.NullColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.testing.Soak;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Soak.Sampled
class FileLimitTest {
  private static final long MIB = 1 << 20;
  private static final String BYTES = "max_bytes_per_file";
  private static final String ROWS = "max_rows_per_file";

  @TempDir Path folder;

  @StableVersions
  void rowLimitCutsExactly(FileVersion version) {
    Batch rows = batch("n int32", numbers(4, 14, row -> row));

    WrittenTable table = WrittenTable.writeInBatches(folder, version, rows, 3, ROWS, "4");

    assertThat(table.readByReference().fragments())
        .extracting(Fragment::physicalRows)
        .containsExactly(4, 4, 4, 2);
  }

  @StableVersions
  @Soak.OneIn(3)
  void twoThousandColumns(FileVersion version) {
    assertFills(version, wide(2000, Soak.size(4096, 16_384)), Soak.size(8, 32) * MIB, 4);
  }

  @StableVersions
  @Soak.OneIn(3)
  void twoThousandColumnsWhoseMetadataIsMuchOfTheFile(FileVersion version) {
    assertFills(version, wide(2000, 200), MIB, 2);
  }

  @StableVersions
  @Soak.OneIn(3)
  void alternatingEmptyAndNullLists(FileVersion version) {
    ListColumn lists = new ListColumn(new FixedColumn(4));
    lists.appendBlanks(1_000_000);
    for (int row = 1; row < lists.size(); row += 2) {
      lists.setNull(row);
    }

    // 2.2 packs these levels into 129 KB.
    assertFills(
        version, batch("l list<int32>", lists), version == FileVersion.V2_1 ? MIB : 1 << 15, 3);
  }

  @StableVersions
  @Soak.OneIn(3)
  void structOfANullField(FileVersion version) {
    StructColumn struct = new StructColumn(List.of(new NullColumn()));
    struct.appendBlanks(3_000_000);
    Batch rows = batch("s struct<n null>", struct);

    switch (version) {
      case V2_1 -> assertFills(version, rows, MIB, 6);
      case V2_2 -> assertFills(version, rows, 8 << 10, 4);
      // Null pages of 2.0 have no buffers, so no limit is ever met.
      default -> assertThat(assertFills(version, rows, MIB, 1).bytes()).isLessThan(8 << 10);
    }
  }

  @StableVersions
  @Soak.OneIn(3)
  void oneBatchOfBinariesManyTimesTheLimit(FileVersion version) {
    BinaryColumn values = new BinaryColumn();
    int count = Soak.size(1024, 4096);
    values.reserve(count, count << 16);
    new SplittableRandom(1).nextBytes(values.bytes());
    for (int row = 0; row < count; row++) {
      values.extend(64 << 10);
    }

    assertFills(version, batch("b binary", values), 8 * MIB, count / 128);
  }

  @StableVersions
  void rowsThatGrowAThousandfold(FileVersion version) {
    BinaryColumn values = randomBytes(60_200, row -> row < 60_000 ? 32 : 32_000);

    assertFills(version, batch("b binary", values), MIB, 8);
  }

  @StableVersions
  void rowsThatStopCompressing(FileVersion version) {
    SplittableRandom random = new SplittableRandom(1);
    FixedColumn values = numbers(8, 1_000_000, row -> row < 700_000 ? -1 : random.nextLong());

    assertFills(version, batch("n int64", values), MIB, 3);
  }

  @Test
  void theLimitsHoldIn23Too(@TempDir Path wide, @TempDir Path growing, @TempDir Path keys) {
    folder = wide;
    twoThousandColumnsWhoseMetadataIsMuchOfTheFile(FileVersion.V2_3);
    folder = growing;
    rowsThatGrowAThousandfold(FileVersion.V2_3);
    if (Soak.takes(1, 2)) {
      folder = keys;
      aDictionaryLargerThanTheLimitComesWithAFileOfKeys(FileVersion.V2_3);
    }
  }

  @StableVersions
  @Soak.OneIn(3)
  void aDictionaryLargerThanTheLimitComesWithAFileOfKeys(FileVersion version) {
    BinaryColumn keys = randomKeys(randomText(3000, 1024), 2_000_000);
    long dictionary = 3000 * 1032;

    WrittenTable table =
        write(folder, version, batch("d dict(int16)<string>", keys), BYTES, "1m", ROWS, "9000000");

    assertThat(table.readByReference().fileSizes())
        .hasSizeBetween(3, 5)
        .allMatch(size -> size <= dictionary + MIB * 11 / 10);
    assertThat(table.pages()).isEqualTo(table.files().size());
  }

  @StableVersions
  @Soak.OneIn(3)
  void aDictionaryJustUnderTheLimitKeepsItAndIsNoWorseThanOneJustOver(FileVersion version) {
    Batch under = batch("d dict(int16)<string>", randomKeys(randomText(1000, 1024), 300_000));
    Batch over = batch("d dict(int16)<string>", randomKeys(randomText(1040, 1024), 300_000));

    WrittenTable table = assertFills(version, under, MIB, 3);

    assertThat(table.pages())
        .isLessThanOrEqualTo(2 * write(folder, version, over, BYTES, "1m").pages());
  }

  @StableVersions
  void aTinyLimitBoundsFilesWithManyRowsInEach(FileVersion version) {
    Batch rows = batch("n int64, s string", randomNumbers(8, 2000, 1), randomText(2000, 12));

    WrittenTable table = write(folder, version, rows, BYTES, "2k").readByReference();

    assertThat(table.fileSizes()).hasSizeBetween(15, 40).allMatch(size -> size <= 4096);
  }

  @StableVersions
  void aLimitBelowTheSchemasSizeStillPutsManyRowsInAFile(FileVersion version) {
    WrittenTable table = write(folder, version, wide(100, 200), BYTES, "2k").readByReference();

    assertThat(table.files()).hasSizeBetween(2, 20);
  }

  @StableVersions
  @Soak.OneIn(3)
  void aLimitDoesNotShatterPagesThatCompressWell(FileVersion version) {
    SplittableRandom random = new SplittableRandom(1);
    Batch rows =
        batch(
            "bits int64, runs int64, noise int8",
            numbers(8, 1_000_000, row -> random.nextInt(4)),
            numbers(8, 1_000_000, row -> row / 5000),
            randomNumbers(1, 1_000_000, 1));
    WrittenTable free = write(folder, version, rows);

    WrittenTable limited = assertFills(version, rows, MIB, 2);

    assertThat(free.pages()).isEqualTo(3);
    assertThat(limited.pages()).isEqualTo(3 * limited.files().size());
  }

  private static Batch wide(int columns, int rows) {
    return batch(
        IntStream.range(0, columns)
            .mapToObj(i -> "c" + i + " int32")
            .collect(Collectors.joining(",")),
        IntStream.range(0, columns)
            .mapToObj(i -> randomNumbers(4, rows, i))
            .toArray(Column[]::new));
  }

  private WrittenTable assertFills(FileVersion version, Batch rows, long limit, int minFiles) {
    WrittenTable table = write(folder, version, rows, BYTES, "" + limit, ROWS, "9000000");
    List<Long> sizes = table.fileSizes();
    assertThat(sizes).hasSizeGreaterThanOrEqualTo(minFiles).allMatch(size -> size <= limit * 1.1);
    assertThat(sizes.subList(0, sizes.size() - 1)).allMatch(size -> size >= limit * 0.7);
    return table.readByReference();
  }
}
