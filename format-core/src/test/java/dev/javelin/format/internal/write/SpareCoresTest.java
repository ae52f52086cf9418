package dev.javelin.format.internal.write;

import static dev.javelin.format.internal.write.TestColumns.batch;
import static dev.javelin.format.internal.write.TestColumns.numbers;
import static dev.javelin.format.internal.write.TestColumns.randomBytes;
import static dev.javelin.format.internal.write.TestColumns.randomKeys;
import static dev.javelin.format.internal.write.TestColumns.randomNumbers;
import static dev.javelin.format.internal.write.TestColumns.randomText;
import static dev.javelin.format.internal.write.TestColumns.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.javelin.format.error.InvalidValueException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.write.SpareCores;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.Soak;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpareCoresTest {
  private static final String[] SMALL = {"write_max_bytes", "512k", "max_page_bytes", "100k"};

  @TempDir Path folder;
  private FaultyStore store;
  private final AtomicInteger rowsTaken = new AtomicInteger();
  private final AtomicBoolean awaitsHelper = new AtomicBoolean();

  @BeforeEach
  void openStore() {
    store = new FaultyStore(folder);
  }

  @ParameterizedTest
  @Soak.Sampled
  @CsvSource({"V2_1, 1g", "V2_0, 1g", "V2_2, 1m", "V2_2, 1g", "V2_3, 1g", "V2_3, 3500k"})
  void filesAreTheSameWithAnyNumberOfCores(FileVersion version, String fileBytes)
      throws IOException {
    Batch rows = mixedRows(Soak.size(40_000, 400_000));
    String[] limits = {
      "write_max_bytes", "512k", "max_page_bytes", "100k", "max_bytes_per_file", fileBytes
    };
    List<Path> alone = files(write(rows, version, 1, limits));

    for (int cores : new int[] {2, 5}) {
      List<Path> helped = files(write(rows, version, cores, limits));

      assertThat(helped).hasSameSizeAs(alone);
      for (int i = 0; i < alone.size(); i++) {
        assertThat(Files.mismatch(helped.get(i), alone.get(i))).isEqualTo(-1);
      }
    }
  }

  @Test
  void aWriterWithoutASpareCoreDoesAllTheWork() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    store.beforeEach(request -> threads.add(Thread.currentThread()));

    write(noise(), FileVersion.V2_2, 1, SMALL);

    assertThat(threads).containsExactly(Thread.currentThread());
  }

  @Test
  void aStalledHelperStopsTheWriterWithinTwiceItsMemory() {
    Thread writer = Thread.currentThread();
    AtomicInteger rowsAhead = new AtomicInteger(-1);
    onceOnAHelper(
        () -> {
          awaitWaiting(writer);
          rowsAhead.set(rowsTaken.get() - (int) (store.bytes(Call.WRITE, "data/") / 1000));
        });

    write(noise(), FileVersion.V2_2, 2, SMALL);

    // The output's own buffer holds another 256 KiB.
    assertThat(rowsAhead.get()).isBetween(0, 2 * 512 + 256 + 100);
  }

  @Test
  void aHelpersFailureIsTheWritersAndLeavesNoFile() {
    onceOnAHelper(FaultyStore::fail);

    assertThatThrownBy(() -> write(noise(), FileVersion.V2_2, 3, SMALL))
        .isInstanceOf(StorageException.class);
    assertNothingIsLeft();
  }

  @Test
  void anInterruptEndsTheWriteOnceItsHelpersHave() {
    Thread writer = Thread.currentThread();
    CountDownLatch returned = new CountDownLatch(1);
    onceOnAHelper(
        () -> {
          awaitWaiting(writer);
          writer.interrupt();
          awaitWaiting(writer);
          returned.countDown();
        });

    assertThatThrownBy(() -> write(noise(), FileVersion.V2_2, 2, SMALL))
        .isInstanceOf(LanceException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(returned.getCount()).isZero();
    assertNothingIsLeft();
  }

  @Test
  void badTextIsRefusedWhicheverThreadFindsIt() {
    BinaryColumn text = randomText(4000, 1000);
    text.bytes()[text.start(3000)] = (byte) 0xff;

    assertThatThrownBy(() -> write(batch("s string", text), FileVersion.V2_2, 3, SMALL))
        .isInstanceOf(InvalidValueException.class)
        .hasMessageContaining("'s'");
    assertNothingIsLeft();
  }

  private void assertNothingIsLeft() {
    assertThat(store.openFiles()).isZero();
    assertThat(store.list("data")).isEmpty();
  }

  private void onceOnAHelper(Runnable action) {
    Thread writer = Thread.currentThread();
    awaitsHelper.set(true);
    store.beforeEach(
        request -> {
          if (Thread.currentThread() != writer && awaitsHelper.getAndSet(false)) {
            action.run();
          }
        });
  }

  private static void awaitWaiting(Thread thread) {
    while (thread.getState() != Thread.State.WAITING || thread.isInterrupted()) {
      Thread.yield();
    }
  }

  private List<Fragment> write(Batch rows, FileVersion version, int cores, String... options) {
    try (SpareCores spare = new SpareCores(cores)) {
      FragmentWriter writer =
          new FragmentWriter(store, rows.schema(), version, WrittenTable.settings(options))
              .using(spare);
      try {
        return spare.occupy(
            () -> {
              for (int from = 0; from < rows.rowCount(); from += 100) {
                writer.write(rows, from, 100);
                rowsTaken.set(from + 100);
                if (awaitsHelper.get()) {
                  // On a busy machine the writer could otherwise do every job itself.
                  Uninterruptibles.sleepUninterruptibly(10, TimeUnit.MILLISECONDS);
                }
              }
              return writer.finish();
            });
      } catch (RuntimeException e) {
        writer.abort();
        throw e;
      }
    }
  }

  private List<Path> files(List<Fragment> fragments) {
    return fragments.stream().map(f -> folder.resolve("data/" + f.files().get(0).path())).toList();
  }

  private static Batch noise() {
    return batch("b binary", randomBytes(16_000, row -> 1000));
  }

  private static Batch mixedRows(int count) {
    BinaryColumn text = words(count, 'a');
    FixedColumn sparse = numbers(4, count, row -> row * 31L % 1000);
    for (int row = 0; row < count; row += 1 + row % 977) {
      text.setNull(row);
      sparse.setNull(row);
    }
    StructColumn struct = new StructColumn(List.of(text, sparse));
    struct.advance(count);
    ListColumn lists = new ListColumn(numbers(2, count, row -> row % 300));
    lists.extend(count);
    for (int row = 1; row <= count; row++) {
      lists.offsets()[row] = row - row % 3;
    }
    return batch(
        "id int64, x double, f bool, p struct<s string, n int32>, l list<int16>, label string,"
            + " d dict(int16)<string>, b binary",
        numbers(8, count, row -> row / 2),
        randomNumbers(8, count, 1),
        numbers(1, count, row -> row % 5 & 1),
        struct,
        lists,
        randomKeys(randomText(300, 40), count),
        randomKeys(randomText(50, 10), count),
        randomBytes(count, row -> row % 50));
  }
}
