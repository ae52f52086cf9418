package dev.javelin.format.internal.write;

import static dev.javelin.format.internal.write.TestColumns.batch;
import static dev.javelin.format.internal.write.TestColumns.numbers;
import static dev.javelin.format.internal.write.TestColumns.randomBytes;
import static dev.javelin.format.internal.write.TestColumns.randomKeys;
import static dev.javelin.format.internal.write.TestColumns.randomNumbers;
import static dev.javelin.format.internal.write.TestColumns.randomText;
import static dev.javelin.format.internal.write.WrittenTable.write;
import static dev.javelin.format.internal.write.WrittenTable.writeInBatches;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.write.FileLimits;
import dev.javelin.format.internal.file.write.FileWriter;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.testing.PageEncodings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

class WriteMemoryTest {
  private static final String MEMORY = "write_max_bytes";

  @TempDir Path folder;

  @StableVersions
  void aSliceCostsOnlyItsOwnBytes(FileVersion version) {
    Batch parent = batch("b binary", randomBytes(16 << 10, row -> 1024));
    try (FileWriter writer = open(version, parent)) {
      long allocated = allocatedBy(() -> writer.write(parent, 5000, 10));

      assertThat(writer.bufferedBytes()).isBetween(10_240L, 10_400L);
      assertThat(allocated).isLessThan(1 << 20);
    }
  }

  @StableVersions
  void aSliceOf10MibOfA64MibParentIsOnePage(FileVersion version) {
    Batch parent = batch("n int64", randomNumbers(8, 8 << 20, 1));
    try (FileWriter writer = open(version, parent)) {
      writer.write(parent, 1000, (10 << 20) / 8);

      assertThat(writer.finish()).isBetween(10L << 20, 11L << 20);
    }
    assertThat(PageEncodings.pages(folder)).hasSize(1);
  }

  @StableVersions
  void slicedBooleansKeepTheirValues(FileVersion version) {
    FixedColumn flags = numbers(1, 10_000, row -> row % 3 == 0 || row % 7 == 0 ? 1 : 0);
    flags.setNull(77);

    WrittenTable table = writeInBatches(folder, version, batch("b bool", flags), 13);

    assertThat(table.readByReference().pages()).isEqualTo(1);
  }

  @StableVersions
  void aDictionarySharedByBatchesIsChargedAndStoredOnce(FileVersion version) {
    for (boolean nullable : new boolean[] {false, true}) {
      BinaryColumn keys = randomKeys(randomText(1000, 1024), 100_000);
      for (int row = 0; nullable && row < keys.size(); row += 10) {
        keys.setNull(row);
      }
      Batch rows = batch("d dict(int32)<string>", keys);

      WrittenTable table = writeInBatches(folder, version, rows, 1000, MEMORY, "2m");

      assertThat(table.readByReference().pages()).isEqualTo(1);
      assertThat(table.bytes()).isLessThan(1500 << 10);
    }
  }

  @StableVersions
  void keysStayBoundedBesideADictionaryLargerThanTheMemory(FileVersion version) {
    Batch rows = batch("d dict(int32)<string>", randomKeys(randomText(2000, 1024), 500_000));
    try (FileWriter writer = open(version, rows, MEMORY, "1m")) {
      for (int from = 0; from < rows.rowCount(); from += 1000) {
        writer.write(rows, from, 1000);
        assertThat(writer.bufferedBytes()).isLessThanOrEqualTo(1 << 20);
      }
      writer.finish();
    }
    assertThat(PageEncodings.pages(folder)).hasSizeBetween(3, 6);
  }

  @StableVersions
  void aDictionaryJustUnderTheMemoryIsNoWorseThanOneJustOver(FileVersion version) {
    Batch under = batch("d dict(int32)<string>", randomKeys(randomText(980, 1024), 400_000));
    Batch over = batch("d dict(int32)<string>", randomKeys(randomText(1040, 1024), 400_000));

    int pages = write(folder, version, under, MEMORY, "1m").readByReference().pages();

    assertThat(pages).isBetween(2, 2 * write(folder, version, over, MEMORY, "1m").pages());
  }

  @StableVersions
  void theLargestColumnGivesWayAndSmallOnesKeepOnePage(FileVersion version) {
    Batch rows = batch("n int32, b binary", numbers(4, 5000, i -> i), randomBytes(5000, i -> 2000));
    try (FileWriter writer = open(version, rows, MEMORY, "1m")) {
      for (int from = 0; from < rows.rowCount(); from += 100) {
        writer.write(rows, from, 100);
        assertThat(writer.bufferedBytes()).isLessThanOrEqualTo(1 << 20);
      }
      writer.finish();
    }
    assertThat(PageEncodings.pages(folder)).hasSizeBetween(11, 12);
  }

  /** Each look at a buffer's cost allocates, so allocated bytes count the accounting's work. */
  @StableVersions
  void accountingIsLinearInTheNumberOfBatches(FileVersion version) {
    Batch rows =
        batch(
            "n int64, d dict(int32)<string>",
            randomNumbers(8, 27_000, 1),
            randomKeys(randomText(100, 10), 27_000));
    IntToLongFunction work =
        batches -> {
          try (FileWriter writer = open(version, rows, "max_bytes_per_file", "1m")) {
            return allocatedBy(
                () ->
                    IntStream.range(0, batches).forEach(i -> writer.writeWhatFits(rows, 3 * i, 3)));
          }
        };
    work.applyAsLong(3000);

    long few = work.applyAsLong(3000);

    assertThat(work.applyAsLong(9000)).isLessThanOrEqualTo(4 * few);
  }

  @StableVersions
  void filesAreTheSameHoweverRowsAreCutIntoBatches(FileVersion version) throws IOException {
    BinaryColumn labels = randomKeys(randomText(300, 40), 40_000);
    labels.setNull(5);
    BinaryColumn plainLabels = new BinaryColumn();
    plainLabels.append(labels, 0, labels.size());
    plainLabels.flatten();
    FixedColumn numbers = numbers(8, 40_000, row -> row / 3);
    BinaryColumn noise = randomBytes(40_000, row -> row % 50);
    String schema = "n int64, label string, b binary";
    String[] limits = {"max_bytes_per_file", "400k", "max_page_bytes", "100k", MEMORY, "200k"};
    Batch plain = batch(schema, numbers, plainLabels, noise);
    List<Path> expected = write(folder, version, plain, limits).readByReference().files();

    for (int batchRows : new int[] {1, 777}) {
      Batch rows = batchRows == 1 ? plain : batch(schema, numbers, labels, noise);
      List<Path> files = writeInBatches(folder, version, rows, batchRows, limits).files();

      assertThat(files).hasSizeGreaterThan(2).hasSameSizeAs(expected);
      for (int i = 0; i < files.size(); i++) {
        assertThat(Files.mismatch(files.get(i), expected.get(i))).isEqualTo(-1);
      }
    }
  }

  private FileWriter open(FileVersion version, Batch rows, String... options) {
    FileLimits limits = WrittenTable.settings(options).limits();
    return new FileWriter(LocalStore.of(folder), "data/a.lance", rows.schema(), version, limits);
  }

  private static long allocatedBy(Runnable action) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    action.run();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }
}
