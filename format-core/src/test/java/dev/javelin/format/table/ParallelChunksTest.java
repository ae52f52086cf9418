package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ParallelChunksTest {
  @TempDir Path folder;
  private final BufferAllocator allocator = new RootAllocator();
  private final List<VectorSchemaRoot> roots = new ArrayList<>();
  private FaultyStore store;
  private LanceTable table;

  @BeforeEach
  void open() {
    store = new FaultyStore(folder.resolve("t"));
    table = LanceTable.open(store);
  }

  @AfterEach
  void nothingLeaks() {
    roots.forEach(VectorSchemaRoot::close);
    allocator.close();
    assertThat(store.openFiles()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void chunksJoinInInputOrderInOneCommit(boolean stream) {
    Rows rows = ids(14);

    Snapshot written = write(chunked(table, 4, 3), batches(rows, 3), stream);

    assertThat(written.version()).isEqualTo(1);
    assertThat(fragments(store)).extracting(Fragment::physicalRows).containsExactly(4, 4, 4, 2);
    assertThat(fragments(store)).extracting(Fragment::id).containsExactly(0, 1, 2, 3);
    assertSameRows(Rows.read(written.scan()::toArrow), rows);
    assertSameRows(ReferenceTable.at(folder.resolve("t")).scan(), rows);
  }

  /** The small buffers cut pages, so equal files also show that no writer shares its budget. */
  @ParameterizedTest
  @CsvSource({"true, 2.0", "true, 2.2", "false, 2.1", "false, 2.2"})
  void filesEqualThoseOfTheSerialWrite(boolean stream, String version) {
    Rows rows = RandomRows.of(3, version, "a int64, b list<string>", 6000);
    Rows noise = noise(6000, 200);
    Rows joined =
        Rows.generate(
            "a int64, b list<string>, c binary",
            6000,
            i ->
                row(
                    rows.values().get(i).get(0),
                    rows.values().get(i).get(1),
                    noise.values().get(i).get(0)));
    List<VectorSchemaRoot> batches = batches(joined, 700);
    Map<String, String> limits =
        Map.of(
            "file_format_version",
            version,
            "max_bytes_per_file",
            "256k",
            "write_max_bytes",
            "128k");
    FaultyStore serial = new FaultyStore(folder.resolve("serial"));

    write(chunked(LanceTable.open(serial), 2000, 1).options(limits), batches, stream);
    write(chunked(table, 2000, 3).options(limits), batches, stream);

    assertThat(fragments(store)).hasSizeGreaterThan(3);
    assertThat(contents(store)).isEqualTo(contents(serial));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void asManyWritersRunAsAskedAndNoMore(boolean stream) {
    Set<Thread> writers = holdWritersUntil(3);

    write(chunked(table, 2, 3), batches(ids(40), 5), stream);

    assertThat(writers).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneWriterRunsOnTheCallingThread(boolean stream) {
    Set<Thread> writers = holdWritersUntil(1);

    write(chunked(table, 4, 1), batches(ids(12), 5), stream);

    assertThat(writers).containsExactly(Thread.currentThread());
    assertThat(fragments(store)).extracting(Fragment::physicalRows).containsExactly(4, 4, 4);
  }

  @Test
  void schemasInHandAreCheckedBeforeAnyWriterStarts() {
    assertThatThrownBy(() -> chunked(table, 1, 3).from(withALateMismatch()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("Batch 2", "field 's.b' is int64, not int32");

    assertThat(store.count(Call.CREATE, "")).isZero();
  }

  @Test
  void aStreamGivesTheSameErrorAtThatBatch() {
    AtomicInteger loaded = new AtomicInteger();
    ArrowReader reader = new RootsReader(withALateMismatch(), loaded::set);

    assertThatThrownBy(() -> chunked(table, 1, 3).from(reader))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("Batch 2", "field 's.b' is int64, not int32");

    assertThat(loaded).hasValue(2);
    assertThat(store.list("")).isEmpty();
  }

  @Test
  void aBatchOfNoRowsIsDroppedWhateverItsSchema() {
    VectorSchemaRoot other = root(Rows.of("other string"));
    VectorSchemaRoot some = root(ids(3));

    chunked(table, 2, 2).from(List.of(other, some, other, some));
    Snapshot both = write(table.append(), List.of(some, other, some), true);

    assertThat(both.rowCount()).isEqualTo(12);
    assertThat(both.schema()).isEqualTo(some.getSchema());
  }

  @ParameterizedTest
  @CsvSource({
    "true, CREATE, 3",
    "true, WRITE, 1",
    "true, FINISH, 3",
    "false, CREATE, 1",
    "false, WRITE, 3",
    "false, FINISH, 3"
  })
  void aFailedChunkStopsTheRestAndLeavesNothing(boolean stream, Call failing, int concurrency) {
    table.create().from(root(ids(1)));
    List<String> before = paths();
    AtomicInteger calls = new AtomicInteger();
    store.beforeEach(
        request -> {
          if (request.call() == failing && calls.incrementAndGet() == 5) {
            FaultyStore.fail();
          }
        });
    List<VectorSchemaRoot> batches = batches(ids(4000), 100);

    assertThatThrownBy(() -> write(chunked(table, 2, concurrency), batches, stream))
        .isInstanceOf(StorageException.class);

    assertThat(store.count(Call.CREATE, "data/")).as("of 2,000 chunks").isLessThan(1000);
    assertThat(paths()).isEqualTo(before);
  }

  @Test
  void anInterruptStopsTheWriteAndLeavesNothing() {
    Thread caller = Thread.currentThread();
    store.beforeNext(Call.FINISH, "data/", caller::interrupt);
    List<VectorSchemaRoot> batches = batches(ids(4000), 100);

    assertThatThrownBy(() -> chunked(table, 2, 3).from(batches))
        .isInstanceOf(LanceException.class)
        .hasMessageContaining("interrupted");

    assertThat(Thread.interrupted()).isTrue();
    assertThat(store.list("")).isEmpty();
  }

  /**
   * In the second case there is room for 32 MiB, but the next chunk is out of reach anyway. A
   * writer with a spare core takes in twice its memory before it stalls.
   */
  @ParameterizedTest
  @CsvSource({"1m, 16, 7", "8m, 64, 24"})
  void readAheadIsBoundedSoChunksThatDoNotFitRunFewerAtOnce(
      String writerBytes, int chunkMebibytes, int mostRead) {
    Thread caller = Thread.currentThread();
    AtomicInteger loaded = new AtomicInteger();
    AtomicInteger loadedAtStall = new AtomicInteger();
    AtomicLong writersAtStall = new AtomicLong();
    // The first writer stalls until the reading thread has got as far ahead as it can.
    store.beforeNext(
        Call.WRITE,
        "data/",
        () -> {
          long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
          while ((caller.getState() != Thread.State.WAITING || loaded.get() < 3)
              && System.nanoTime() < deadline) {
            Thread.yield();
          }
          loadedAtStall.set(loaded.get());
          writersAtStall.set(store.count(Call.CREATE, "data/"));
        });

    chunked(table, chunkMebibytes * 1024, 4)
        .option("write_max_bytes", writerBytes)
        .from(new RootsReader(mebibytes(64), loaded::set));

    assertThat(loadedAtStall).as("MiB read").hasValueBetween(3, mostRead);
    assertThat(writersAtStall).hasValue(1);
    assertThat(fragments(store)).hasSize(64 / chunkMebibytes);
  }

  @Test
  void theSameChunksInHandGetTheFullWidth() {
    Set<Thread> writers = holdWritersUntil(4);

    chunked(table, 16 * 1024, 4).option("write_max_bytes", "1m").from(mebibytes(64));

    assertThat(writers).hasSize(4);
  }

  /** No data file starts until so many are about to. Returns the threads that start any. */
  private Set<Thread> holdWritersUntil(int count) {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    CountDownLatch arrivals = new CountDownLatch(count);
    store.beforeEach(
        request -> {
          if (request.call() == Call.CREATE && request.path().startsWith("data/")) {
            threads.add(Thread.currentThread());
            arrivals.countDown();
            try {
              assertThat(arrivals.await(30, TimeUnit.SECONDS)).as("writers at once").isTrue();
            } catch (InterruptedException e) {
              throw new AssertionError(e);
            }
          }
        });
    return threads;
  }

  private static Write chunked(LanceTable table, int rows, int concurrency) {
    return table
        .append()
        .option("max_rows_per_file", "" + rows)
        .option("write_concurrency", "" + concurrency);
  }

  private Snapshot write(Write write, List<VectorSchemaRoot> batches, boolean stream) {
    return stream ? write.from(new RootsReader(batches, batch -> {})) : write.from(batches);
  }

  private List<VectorSchemaRoot> withALateMismatch() {
    VectorSchemaRoot good = root(Rows.of("s struct<a int32, b int32>, z int8", row(row(1, 2), 3)));
    VectorSchemaRoot bad = root(Rows.of("s struct<a int32, b int64>, z int16", row(row(1, 2), 3)));
    return List.of(good, good, bad, good);
  }

  private List<VectorSchemaRoot> mebibytes(int count) {
    return Collections.nCopies(count, root(noise(1024, 1024)));
  }

  private static Rows ids(int count) {
    return Rows.generate("id int64", count, Rows::row);
  }

  private static Rows noise(int count, int length) {
    Random random = new Random(1);
    return Rows.generate(
        "c binary {compression=none}",
        count,
        i -> {
          byte[] value = new byte[length];
          random.nextBytes(value);
          return row((Object) value);
        });
  }

  private List<VectorSchemaRoot> batches(Rows rows, int batchRows) {
    List<VectorSchemaRoot> batches = new ArrayList<>();
    for (int from = 0; from < rows.size(); from += batchRows) {
      batches.add(root(rows.slice(from, Math.min(rows.size(), from + batchRows))));
    }
    return batches;
  }

  private VectorSchemaRoot root(Rows rows) {
    roots.add(rows.toRoot(allocator));
    return roots.get(roots.size() - 1);
  }

  private List<String> paths() {
    return store.list("").stream().map(FileStatus::path).sorted().toList();
  }

  private static List<Fragment> fragments(FaultyStore store) {
    return new TableLog(store).latest().fragments();
  }

  private static List<String> contents(FaultyStore store) {
    List<String> contents = new ArrayList<>();
    for (Fragment fragment : fragments(store)) {
      byte[] file = store.read("data/" + fragment.files().get(0).path());
      contents.add(fragment.id() + ": " + file.length + " bytes, hash " + Arrays.hashCode(file));
    }
    return contents;
  }

  /** Serves batches whose schemas may differ, and reports the index of each that it loads. */
  private final class RootsReader extends ArrowReader {
    private final List<VectorSchemaRoot> batches;
    private final IntConsumer onLoad;
    private int index = -1;

    RootsReader(List<VectorSchemaRoot> batches, IntConsumer onLoad) {
      super(ParallelChunksTest.this.allocator);
      this.batches = batches;
      this.onLoad = onLoad;
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
      return batches.get(Math.max(index, 0));
    }

    @Override
    public boolean loadNextBatch() {
      assertThat(index).as("loads after the end").isLessThan(batches.size());
      if (++index < batches.size()) {
        onLoad.accept(index);
      }
      return index < batches.size();
    }

    @Override
    public long bytesRead() {
      return 0;
    }

    @Override
    protected void closeReadSource() {}

    @Override
    protected Schema readSchema() {
      return batches.get(0).getSchema();
    }
  }
}
