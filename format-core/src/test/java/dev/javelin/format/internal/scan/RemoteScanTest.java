package dev.javelin.format.internal.scan;

import static dev.javelin.format.testing.FaultyStore.Call.READ;
import static dev.javelin.format.testing.FaultyStore.Call.SIZE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.MemoryStore;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.TableFixture;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The requests that scans make of an object store. */
class RemoteScanTest {
  private static final int ROWS = 150_000;
  private static final long[] A = new Random(1).longs(ROWS).toArray();
  private static final long[] B = new Random(2).longs(ROWS).toArray();
  private static final long[] C = new Random(3).longs(ROWS).toArray();

  private static TableFixture table;
  private static Manifest version;
  private static long fileBytes;
  private FaultyStore store;

  @BeforeAll
  static void write(@TempDir Path folder) {
    table = new TableFixture(folder);
    table.append(
        Rows.generate(
            "id int64, a int64, b int64, c int64",
            ROWS,
            i -> Rows.row((long) i, A[i], B[i], C[i])));
    version = table.manifest();
    fileBytes = version.fragments().get(0).files().get(0).sizeBytes();
  }

  @BeforeEach
  void connect() {
    store = new FaultyStore(table.folder).simulateNetwork(Duration.ZERO, 0);
  }

  @Test
  void aScanOfAllColumnsIsTheFooterAndOneRequest() {
    assertFinds(TaskIo.of(store), Predicates.TRUE, i -> true);
    assertThat(store.count(READ, "")).isEqualTo(2);
    assertThat(store.count(SIZE, "")).isZero();
    assertThat(store.bytes(READ, "")).isLessThanOrEqualTo(fileBytes);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10, 30})
  void aFilterOnThreeColumnsCostsAFewRequestsAtAnySelectivity(int oneIn) {
    assertFinds(TaskIo.of(store), below(oneIn), i -> isBelow(i, oneIn));
    assertThat(store.count(READ, "")).isLessThanOrEqualTo(5);
    assertThat(store.bytes(READ, "")).isLessThanOrEqualTo(fileBytes);
  }

  @Test
  void columnsThatExceedTheLimitAreStreamedAndNotPickedFromWindowByWindow() {
    int limit = 1 << 20;
    assertFinds(TaskIo.of(store).withReadAheadBytes(limit), below(5), i -> isBelow(i, 5));
    assertThat(store.requests()).allMatch(request -> request.bytes() <= limit / 2);
    // Picking would take one request for each of 19 windows, in each of three columns.
    assertThat(store.count(READ, "")).isLessThan(45);
    assertThat(store.bytes(READ, "")).isLessThan(fileBytes * 11 / 10);
  }

  @Test
  void oneRowIsPickedAndNotScannedFor() {
    assertFinds(TaskIo.of(store), Predicates.equal(table.field("id"), 70_000L), i -> i == 70_000);
    assertThat(store.bytes(READ, "")).isLessThan(fileBytes / 8);
  }

  @Test
  void theTopRowsCostAFewRequests() {
    TopRows top = new TopRows(table.field("a").id(), true, false, 10);
    long tenth = Arrays.stream(A).sorted().toArray()[ROWS - 10];
    assertThat(ids(top.open(TaskIo.of(store), task(Predicates.TRUE))))
        .isEqualTo(IntStream.range(0, ROWS).filter(i -> A[i] >= tenth).boxed().toList());
    assertThat(store.count(READ, "")).isLessThanOrEqualTo(10);
  }

  @Test
  void whatIsFetchedInBulkIsVerifiedToo() {
    MemoryStore damaged = MemoryStore.copyOf(table.store);
    String path = damaged.list("data").get(0).path();
    byte[] bytes = damaged.read(path);
    bytes[bytes.length / 2] ^= 1;
    damaged.put(path, bytes);
    TaskIo io = TaskIo.of(new FaultyStore(damaged).simulateNetwork(Duration.ZERO, 0));

    assertThatThrownBy(() -> ids(new ScanReader(io, task(Predicates.TRUE))))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("checksum");
  }

  @Test
  void aMaximumReadsItsFootersTogether(@TempDir Path folder) {
    TableFixture small = new TableFixture(folder);
    small.append(Rows.generate("id int64", 80, i -> Rows.row((long) i)), "max_rows_per_file", "10");
    Manifest latest = small.manifest();
    ScanTask task = ScanPlanner.single(small.log, latest, ScanSpec.of(latest.schema()));
    Aggregates max = new Aggregates(List.of(new Aggregates.Part(Aggregates.Function.MAX, 0)));
    CountDownLatch asked = new CountDownLatch(8);
    AtomicBoolean inTurn = new AtomicBoolean();
    small.store.simulateNetwork(Duration.ZERO, 0).resetCounts();
    small.store.beforeEach(
        request -> {
          asked.countDown();
          if (!inTurn.get()
              && !Uninterruptibles.awaitUninterruptibly(asked, 30, TimeUnit.SECONDS)) {
            inTurn.set(true);
          }
        });

    assertThat(ids(max.open(TaskIo.of(small.store), task))).containsExactly(79);
    assertThat(inTurn).isFalse();
    assertThat(small.store.requests()).hasSize(8);
  }

  private static long bound(int oneIn) {
    return Long.MIN_VALUE + Long.MAX_VALUE / oneIn * 2;
  }

  private static boolean isBelow(int row, int oneIn) {
    return A[row] < bound(oneIn) && B[row] < bound(oneIn) && C[row] < bound(oneIn);
  }

  private static Predicate below(int oneIn) {
    return Predicates.and(
        version.schema().fields().subList(1, 4).stream()
            .map(field -> Predicates.lessThan(field, bound(oneIn)))
            .toList());
  }

  private static ScanTask task(Predicate filter) {
    return ScanPlanner.single(
        table.log, version, ScanSpec.of(version.schema()).withPredicate(filter));
  }

  private void assertFinds(TaskIo io, Predicate filter, IntPredicate expected) {
    assertThat(ids(new ScanReader(io, task(filter))))
        .isNotEmpty()
        .isEqualTo(IntStream.range(0, ROWS).filter(expected).boxed().toList());
    assertThat(store.openFiles()).isZero();
  }

  /** The first column, having checked that the last one is of the same rows. */
  private static List<Integer> ids(BatchSource source) {
    List<Integer> ids = new ArrayList<>();
    try (source) {
      while (source.next()) {
        List<?> columns = source.batch().columns();
        for (int row = 0; row < source.batch().rowCount(); row++) {
          int id = (int) ((FixedColumn) columns.get(0)).getLong(row);
          if (columns.size() == 4 && ((FixedColumn) columns.get(3)).getLong(row) != C[id]) {
            throw new AssertionError("Row " + id + " has another row's value.");
          }
          ids.add(id);
        }
      }
    }
    return ids;
  }
}
