package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.FaultyStore.Request;
import dev.javelin.format.testing.Overlap;
import dev.javelin.format.testing.Rows;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each job here is one task, so requests that overlap come from its reading ahead. */
class RemoteOverlapTest {
  private static final int FRAGMENTS = 12;
  private static final Rows ROWS = Rows.generate("id int64", 10 * FRAGMENTS, i -> row((long) i));

  @TempDir Path folder;
  private FaultyStore store;
  private LanceTable table;

  @BeforeEach
  void open() {
    store = new FaultyStore(folder).simulateNetwork(Duration.ZERO, 0);
    table = LanceTable.open(store);
  }

  @Test
  void optimizeReadsItsFragmentsTogether() {
    Overlap reads = smallFragments();

    table.optimize().run();

    assertThat(reads.peak()).isGreaterThanOrEqualTo(FRAGMENTS);
    assertThat(table.latest().fragmentCount()).isEqualTo(1);
    assertSameRows(Rows.read(table.latest().scan()::toArrow), ROWS);
    assertThat(store.openFiles()).isZero();
  }

  @Test
  void optimizeFiltersItsFragmentsTogether() {
    Overlap reads = smallFragments();

    List<Long> oneInEach = LongStream.range(0, FRAGMENTS).map(i -> 10 * i + 5).boxed().toList();

    table.optimize().filter(Filter.in("id", oneInEach)).dryRun(true).run();

    assertThat(reads.peak()).isGreaterThanOrEqualTo(FRAGMENTS);
    assertThat(store.openFiles()).isZero();
  }

  @Test
  void verifyReadsItsFragmentsTogether() {
    Overlap reads = smallFragments();

    assertThat(table.latest().verify()).isEmpty();

    assertThat(reads.peak()).isGreaterThanOrEqualTo(FRAGMENTS);
    assertThat(store.openFiles()).isZero();
  }

  @Test
  void anIndexBuildReadsItsFragmentsTogether() {
    Overlap reads = smallFragments();

    table.indexes().create("id");

    assertThat(reads.peak()).isGreaterThanOrEqualTo(FRAGMENTS);
    assertThat(table.latest().scan().filter(Filter.lessThan("id", 15)).count()).isEqualTo(15);
  }

  @Test
  void aDeleteReadsItsFragmentsTogether() {
    Overlap reads = smallFragments();

    Snapshot left =
        table
            .latest()
            .delete(
                Filter.in(
                    "id",
                    LongStream.range(0, FRAGMENTS)
                        .map(i -> i * ROWS.size() / FRAGMENTS)
                        .boxed()
                        .toList()));

    assertThat(reads.peak()).isGreaterThanOrEqualTo(FRAGMENTS);
    assertThat(left.rowCount()).isEqualTo(ROWS.size() - FRAGMENTS);
  }

  @Test
  void aTakeKeepsAllReadAheadThreadsBusyAndNoMore() {
    writeOneWideFile();
    Overlap reads = watch(32, RemoteOverlapTest::isReadAhead);

    assertThat(Rows.read(table.latest().take(8_000)::toArrow).size()).isEqualTo(1);

    assertThat(reads.peak()).isEqualTo(32);
  }

  @Test
  void verifyReadsALargeFileInOverlappingParts() {
    writeOneWideFile();
    Overlap reads = watch(2, request -> request.call() == Call.READ && request.bytes() > 1 << 20);

    assertThat(table.latest().verify()).isEmpty();

    assertThat(reads.peak()).isGreaterThanOrEqualTo(2);
  }

  @Test
  void verifySeesDamageThatTheCacheHides() throws Exception {
    ROWS.withArrow(table.create()::from);
    assertSameRows(Rows.read(table.latest().scan()::toArrow), ROWS);
    Path file = folder.resolve(store.list("data").get(0).path());
    byte[] bytes = Files.readAllBytes(file);
    bytes[0] ^= 1;
    Files.write(file, bytes);

    assertThat(table.latest().verify()).hasSize(1);
  }

  @Test
  void smallReadsOverlapAndKeepTheirOrder() {
    Overlap reads = new Overlap(16);
    List<Integer> items = IntStream.range(0, 50).boxed().toList();

    List<Integer> results =
        TaskIo.of(store)
            .overlap(
                items,
                item -> {
                  reads.request();
                  return item;
                });

    assertThat(results).isEqualTo(items);
    assertThat(reads.peak()).isEqualTo(16);
  }

  private Overlap smallFragments() {
    ROWS.withArrow(table.create().option("max_rows_per_file", "10")::from);
    return watch(FRAGMENTS, read -> read.call() == Call.READ && read.path().startsWith("data/"));
  }

  private void writeOneWideFile() {
    Random random = new Random(1);
    String schema = IntStream.range(0, 80).mapToObj(i -> "c" + i + " int64").collect(joining(", "));
    Rows.generate(schema, 16_000, i -> random.longs(80).boxed().toList())
        .withArrow(table.create()::from);
  }

  private static boolean isReadAhead(Request request) {
    return request.call() == Call.READ
        && Thread.currentThread().getName().startsWith("javelin-read-ahead");
  }

  private Overlap watch(int wanted, Predicate<Request> counted) {
    Overlap overlap = new Overlap(wanted);
    store.beforeEach(
        request -> {
          if (counted.test(request)) {
            overlap.request();
          }
        });
    return overlap;
  }
}
