package dev.javelin.format.internal.file;

import static dev.javelin.format.testing.FaultyStore.Call.READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What reads cost, in bytes, requests and rounds of requests. */
class ReadCostTest {
  @TempDir Path folder;
  private FaultyStore store;

  /** Counts waits. All that was requested before a wait arrives during it. */
  private final class Rounds implements Executor {
    private final ArrayDeque<Runnable> requested = new ArrayDeque<>();
    private boolean waiting;
    int count;

    Rounds() {
      store.simulateNetwork(Duration.ZERO, 0).beforeEach(request -> await());
    }

    @Override
    public void execute(Runnable read) {
      requested.add(read);
    }

    private void await() {
      if (!waiting) {
        count++;
        waiting = true;
        while (!requested.isEmpty()) {
          requested.remove().run();
        }
        waiting = false;
      }
    }
  }

  @BeforeEach
  void createStore() {
    store = new FaultyStore(folder);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aScanOfManyPagesReadsEachByteAboutOnce(boolean remote) {
    int rows = 65 * 4096;
    Batch batch = TestFiles.batch(TestFiles.randomLongs(rows, 1));
    long size = TestFiles.write(store, FileVersion.V2_2, 4096 * 8 + 512, batch);

    try (FileReader file = open(size, remote ? new Rounds() : null, null)) {
      assertThat(file.column(0).getPagesCount()).isGreaterThanOrEqualTo(65);
      FileRows.scanBatch(file, file.schema(), 0, rows, 1000, 1 << 20);
    }
    assertThat(store.bytes(READ, "")).isBetween(size * 9 / 10, size * 11 / 10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSharedDictionaryIsFetchedAndDecodedOnceEvenWithNoRoomInTheCache(boolean remote) {
    int rows = 650_000;
    long size = TestFiles.write(store, FileVersion.V2_3, 16 << 10, dictionaryColumns(1, rows));
    Set<Column> dictionaries = Collections.newSetFromMap(new IdentityHashMap<>());

    try (FileReader file = open(size, remote ? new Rounds() : null, new ReadCache(512 << 10))) {
      List<Page> pages = file.column(0).getPagesList();
      assertThat(pages).hasSizeGreaterThanOrEqualTo(65);
      assertThat(pages.stream().map(page -> page.getBufferOffsets(2)).distinct()).hasSize(1);
      FieldReader reader = file.field(file.schema().field(0), file.columnIndices());
      reader.willScan(0, rows);
      for (int row = 0; row < rows; row += 1000) {
        BinaryColumn out = new BinaryColumn();
        reader.read(row, 1000, out);
        dictionaries.add(out.dictionary());
      }
    }
    assertThat(dictionaries).hasSize(1).doesNotContainNull();
    assertThat(store.bytes(READ, "")).isLessThanOrEqualTo(size * 11 / 10);
  }

  @Test
  void aLocalTakeReadsOnlyTheChecksumsAroundItsRows() {
    Batch batch = TestFiles.batch(TestFiles.binaries(6000, row -> TestFiles.noise(10_000, row)));
    long size = TestFiles.write(store, FileVersion.V2_2, 8 << 20, batch);

    try (FileReader file = open(size, null, null)) {
      store.resetCounts();
      FileRows.takeBatch(file, file.schema(), 5);
    }
    assertThat(store.bytes(READ, "")).isLessThan(ChecksumTrailer.tableBytes(size) * 2 / 3);
  }

  @Test
  void aTakeWaitsForMetadataAndDictionariesOnceAndThenForValues() {
    long size = TestFiles.write(store, FileVersion.V2_2, 8 << 20, dictionaryColumns(4, 200_000));
    Rounds rounds = new Rounds();
    ReadCache cache = new ReadCache(64 << 20);

    try (FileReader file = open(size, rounds, cache)) {
      assertThat(rounds.count).isEqualTo(1);
      FileRows.takeBatch(file, file.schema(), 50_000);
      assertThat(rounds.count).isEqualTo(3);
    }
    store.resetCounts();
    try (FileReader file = open(size, rounds, cache)) {
      FileRows.takeBatch(file, file.schema(), 90_000);
    }
    assertThat(rounds.count).isEqualTo(4);
    assertThat(store.count(READ, "")).isEqualTo(4);
  }

  @Test
  void aRemoteScanWaitsAFewTimesHoweverManyColumnsItHas() {
    int rows = 50_000;
    Column[] columns =
        IntStream.range(0, 20).mapToObj(i -> TestFiles.randomLongs(rows, i)).toArray(Column[]::new);
    long size = TestFiles.write(store, FileVersion.V2_2, 8 << 20, TestFiles.batch(columns));
    Rounds rounds = new Rounds();

    try (FileReader file = open(size, rounds, null)) {
      FileRows.scanBatch(file, file.schema(), 0, rows, 4096, 1 << 20);
    }
    assertThat(rounds.count).isLessThanOrEqualTo(3);
  }

  @Test
  void aTakeReadsOnlyTheChunksThatHoldItsRows() {
    int rows = 200_000;
    Batch batch =
        TestFiles.batch(
            TestFiles.randomLongs(rows, 1), TestFiles.binaries(rows, i -> TestFiles.noise(20, i)));
    long size = TestFiles.write(store, FileVersion.V2_2, 8 << 20, batch);

    try (FileReader file = open(size, null, null)) {
      Batch taken = FileRows.takeBatch(file, file.schema(), 7, 8, 100_000, 199_999);

      assertThat(((BinaryColumn) taken.column(1)).get(2)).isEqualTo(TestFiles.noise(20, 100_000));
    }
    assertThat(store.bytes(READ, "")).isLessThan(size / 20);
  }

  @Test
  void aBatchReadsLittleOfAHugePage() {
    int rows = 2_000_000;
    Batch batch = TestFiles.batch(TestFiles.randomLongs(rows, 1));
    long size = TestFiles.write(store, FileVersion.V2_2, 32 << 20, batch);

    try (FileReader file = open(size, null, null)) {
      FileRows.scanBatch(file, file.schema(), 0, rows, 4096, 1 << 20);
    }
    assertThat(store.requests())
        .filteredOn(request -> request.call() == READ)
        .allMatch(request -> request.bytes() < 300 << 10)
        .hasSizeLessThan(100);
  }

  @Test
  void readingOneOfManyColumnsParsesNoOtherColumn() {
    Column[] columns =
        IntStream.range(0, 2000).mapToObj(i -> TestFiles.randomLongs(3, i)).toArray(Column[]::new);
    Batch batch = TestFiles.batch(columns);
    long size = TestFiles.write(store, FileVersion.V2_2, 1 << 20, batch);

    try (FileReader file = open(size, null, null)) {
      Field field = batch.schema().field(1234);
      file.field(field, ColumnIndices.of(new int[] {1234}, new int[] {1234}))
          .read(0, 3, Columns.create(field));

      assertThat(IntStream.range(0, 2000).filter(file::isCached)).containsExactly(1234);
      assertThat(file.isCached(Schema.class)).isFalse();
    }
  }

  @Test
  void theCacheKeepsItsLimit() {
    ReadCache cache = new ReadCache(10_000);
    for (int i = 0; i < 100; i++) {
      cache.get(i, byte[].class, () -> new byte[1000], bytes -> bytes.length);
      cache.get(0, byte[].class, () -> new byte[1], bytes -> bytes.length);
    }

    cache.get("too large", byte[].class, () -> new byte[10_000], bytes -> bytes.length);

    assertThat(IntStream.range(0, 100).filter(i -> cache.find(i, byte[].class) != null)).hasSize(8);
    assertThat(cache.find(0, byte[].class)).hasSize(1000);
    assertThat(cache.find(1, byte[].class)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "'string {compression=zstd}', 20000, 100000",
    "'string {compression=zstd}', 200, 100000",
    "'string {compression=fsst}', 3000, 100000",
    "string, 20000, 3",
    "string, 20000, 1",
    "'list<string>', 2000, 3",
    "'list<string>', 2000, 1",
    "'list<string {compression=lz4}>', 2000, 100000",
  })
  void batchesAreBoundedInDecodedBytes(String type, int length, int distinct) {
    int count = 4_000_000 / length / (type.startsWith("list") ? 2 : 1);
    Rows rows =
        Rows.generate(
            "c " + type,
            count,
            i -> {
              String text = i % distinct + "x".repeat(length);
              return Rows.row(type.startsWith("list") ? Rows.row(text, text) : text);
            });
    TestFiles.reference(folder, "2.2", rows).close();
    int limit = 256 << 10;

    try (FileReader file = TestFiles.open(store)) {
      FieldReader reader = file.field(file.schema().field(0), file.columnIndices());
      Column out = Columns.create(file.schema().field(0));
      reader.willScan(0, count);
      int batches = 0;
      for (int row = 0; row < count; row += out.size(), batches++) {
        out.clear();
        reader.read(row, reader.rowsWithin(row, count - row, limit), out);
        assertThat(out.byteSize(0, out.size())).isLessThanOrEqualTo(limit);
      }
      assertThat(batches).isLessThan(40);
      assertThat(store.bytes(READ, "")).isLessThan(file.size() * 11 / 10 + 1000);

      int[] scattered = IntStream.range(0, count / 2).map(i -> i * 2).toArray();
      out.clear();
      reader.read(scattered, 0, reader.rowsWithin(scattered, 0, scattered.length, limit), out);
      assertThat(out.byteSize(0, out.size())).isBetween(limit / 8L, (long) limit);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"string", "string {compression=zstd}", "list<int64>"})
  void scatteredSmallRowsStillMakeLargeBatches(String type) {
    Rows rows =
        Rows.generate(
            "c " + type,
            40_000,
            i -> Rows.row(type.startsWith("list") ? Rows.row(i, -i) : "the value of row " + i));
    int[] scattered = IntStream.range(0, 4000).map(i -> i * 10).toArray();

    try (FileReader file = TestFiles.reference(folder, "2.2", rows)) {
      FieldReader reader = file.field(file.schema().field(0), file.columnIndices());
      assertThat(reader.rowsWithin(scattered, 0, 4000, 256 << 10)).isGreaterThan(1000);
    }
  }

  private FileReader open(long size, Executor executor, ReadCache cache) {
    ReadSettings settings = new ReadSettings(cache, executor);
    return FileReader.open(store, TestFiles.NAME, size, settings);
  }

  /** Arrow dictionaries of 2,000 values of 512 bytes. */
  private static Batch dictionaryColumns(int columns, int rows) {
    LogicalType type = LogicalType.dictionary(Kind.INT32, LogicalType.of(Kind.BINARY));
    List<Field> fields =
        IntStream.range(0, columns).mapToObj(i -> Field.of("c" + i, type)).toList();
    Batch batch = new Batch(new Schema(fields).withIdsFrom(0));
    BinaryColumn values = TestFiles.binaries(2000, i -> TestFiles.noise(512, i));
    int[] keys = new Random(1).ints(rows, 0, 2000).toArray();
    batch.columns().forEach(column -> ((BinaryColumn) column).appendKeys(values, keys, 0, rows));
    batch.setRowCount(rows);
    return batch;
  }
}
