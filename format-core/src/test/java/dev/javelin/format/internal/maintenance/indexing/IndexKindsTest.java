package dev.javelin.format.internal.maintenance.indexing;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.CreateIndex;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.file.ReadCache;
import dev.javelin.format.internal.index.IndexKinds;
import dev.javelin.format.internal.index.IndexLookup;
import dev.javelin.format.internal.index.LookupRunners;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.index.SegmentReader;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.task.Exchange;
import dev.javelin.format.internal.task.Serial;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.internal.task.ThreadRunner;
import dev.javelin.format.table.Filter;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.OptimizeOptions;
import org.roaringbitmap.RoaringBitmap;

/** A kind that the product does not know works everywhere, from one class and one registration. */
class IndexKindsTest {
  @TempDir Path folder;
  private Runnable unregister;
  private IndexedTable table;
  private IndexJobs jobs;
  private String type = "list<int32>";
  private int nextId;
  private final List<String> rounds = new ArrayList<>();

  /** Like an executor, it gets tasks as bytes and has a cache of its own. */
  private ReadCache workerCache = new ReadCache(1 << 20);

  private final TaskRunner workers =
      new TaskRunner() {
        @Override
        public <R> List<R> run(TaskIo io, String description, List<? extends Task<R>> tasks) {
          if (!tasks.isEmpty()) {
            rounds.add(description + " x" + tasks.size());
          }
          TaskIo own = io.withCache(workerCache);
          return tasks.stream().map(task -> travel(travel(task).run(own))).toList();
        }

        @Override
        public <R> List<R> exchange(TaskIo io, String description, Exchange<R> exchange) {
          return new ThreadRunner(1).exchange(io, description, exchange);
        }

        @Override
        public int parallelism() {
          return 4;
        }
      };

  private static <T> T travel(T value) {
    return Serial.fromBytes(Serial.toBytes(value));
  }

  @BeforeEach
  void open() {
    unregister = IndexKinds.register(new ToyKind());
    table = new IndexedTable(folder);
    jobs = new IndexJobs(table.log, workers);
  }

  @AfterEach
  void close() {
    unregister.run();
  }

  @ParameterizedTest
  @CsvSource({"list<int32>,false", "list<int32>,true", "fixed_list(2)<float>,false"})
  void aToyKindIsBuiltRefreshedRemappedErasedAndVerified(String column, boolean stable) {
    type = column;
    append(400, "max_rows_per_file", "100", "enable_stable_row_ids", "" + stable);

    jobs.create("v", "Toy-List", null, Map.of("SAMPLE_ROWS", "40", "num_segments", "2"));
    assertThat(rounds)
        .containsExactly("Sample index v_idx x1", "Train index v_idx x1", "Write index v_idx x2");
    assertThat(table.table.indexes().list().get(0).type()).isEqualTo("toy");
    String model = ToyKind.model(segments().get(0), table.log.io());
    assertThat(model).startsWith("40 ");
    assertIndexIsRight();
    assertThat(table.candidates(isNull().not())).as("a test that it does not claim").isEqualTo(400);

    List<Segment> before = segments();
    append(50);
    rounds.clear();
    assertThat(jobs.optimize(null).get(0).fragmentsIndexed()).isOne();
    assertThat(rounds).containsExactly("Count index entries x2", "Write index v_idx x1");
    assertThat(uuids(segments())).hasSize(3).containsAll(uuids(before));
    assertIndexIsRight();

    table.table.latest().delete(Filter.lessThan("id", 30));
    table.table.optimize().run();
    assertThat(table.table.indexes().list().get(0).unindexedFragments()).isZero();
    assertThat(segments().stream().mapToLong(this::size).sum()).isEqualTo(420);
    assertThat(segments()).allMatch(each -> ToyKind.model(each, table.log.io()).equals(model));
    assertIndexIsRight();
  }

  @Test
  void aSampleIsSpreadOverTheLiveRows() {
    append(1000, "max_rows_per_file", "300", "enable_stable_row_ids", "true");
    table.table.latest().delete(Filter.lessThan("id", 200));

    jobs.create("v", "toy_list", null, Map.of("sample_rows", "80"));
    assertThat(ToyKind.model(segments().get(0), table.log.io())).matches("80 (59|60)\\d");
    jobs.create("v", "toy_list", null, Map.of("sample_rows", "1000"));
    assertThat(ToyKind.model(segments().get(0), table.log.io())).isEqualTo("800 599");
  }

  @Test
  void smallSegmentsAreMergedWithoutReadingTheirRowsAgain() {
    append(20);
    jobs.create("v", "toy_list", null, Map.of());
    List<Integer> counts = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      append(20);
      assertThat(jobs.optimize(null).get(0).fragmentsIndexed()).isOne();
      counts.add(segments().size());
    }

    assertThat(counts).containsExactly(2, 3, 4, 1, 2);
    assertIndexIsRight();
  }

  @Test
  void aRefreshReplacesALostSegmentWithTheModelOfAnother() {
    append(200, "max_rows_per_file", "100");
    jobs.create("v", "toy_list", null, Map.of("num_segments", "2"));
    List<UUID> before = uuids(segments());
    IndexFiles.remove(table.store, before.get(0));

    assertThat(jobs.optimize(null).get(0).fragmentsIndexed()).isOne();

    assertThat(uuids(segments())).hasSize(2).contains(before.get(1));
    assertIndexIsRight();
  }

  @Test
  void segmentsAreSearchedInTasksWhoseCacheIsBounded() {
    append(300, "max_rows_per_file", "100");
    jobs.create("v", "toy_list", null, Map.of("num_segments", "3"));
    rounds.clear();

    assertThat(loadsOfALookup()).isEqualTo(3);
    assertThat(rounds).containsExactly("Search index v_idx x3");
    table.store.resetCounts();
    assertThat(loadsOfALookup()).isZero();
    assertThat(table.store.count(FaultyStore.Call.READ, "_indices")).isZero();

    workerCache = new ReadCache(16);
    loadsOfALookup();
    assertThat(loadsOfALookup()).isEqualTo(3);
  }

  @Test
  void verifyReportsWhatTheKindFinds() {
    append(20);
    jobs.create("v", "toy_list", null, Map.of());
    append(20);
    Manifest read = table.log.latest();
    IndexMetadata index = read.indexes().get(0);
    IndexMetadata boasting = index.withCoverage(Segment.idsOf(read.fragments()));
    new Committer(table.log, read).commit(new CreateIndex(List.of(boasting), List.of(index)));

    assertThat(table.table.latest().verify()).singleElement().asString().contains("other lists");
  }

  @ParameterizedTest
  @CsvSource({
    "id,toy_list,sample_rows,5,Cannot index 'id': it is no list.",
    "v,toy_list,sample_row,5,sample_rows",
    "v,toy_list,sample_rows,many,Bad value 'many' for sample_rows",
    "id,btree,sample_rows,5,'The options are [num_segments, replace, train]'",
    "id,btree,num_segments,0,Bad value '0' for num_segments"
  })
  void aBadRequestLeavesNothing(
      String column, String kind, String key, String value, String message) {
    append(5);
    long version = table.log.latest().version();

    assertThatThrownBy(() -> table.table.indexes().create(column, kind, null, Map.of(key, value)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
    assertThat(table.log.latest().version()).isEqualTo(version);
    assertThat(table.store.list("_indices")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"btree", "bitmap"})
  void aScalarIndexStaysOneSegmentSoThatLance7CanUpdateIt(String kind) {
    append(200, "max_rows_per_file", "100");
    table.table.indexes().create("id", kind);
    append(10);
    jobs.optimize(null);

    assertThat(segments()).hasSize(1);
    appendAndLetLanceRefresh();
    assertThat(table.table.indexes().list().get(0).unindexedFragments()).isZero();
  }

  /** With a bitmap it aborts the JVM. */
  @Test
  void lance7SearchesABtreeOfSeveralSegmentsButCannotUpdateIt() {
    append(200, "max_rows_per_file", "100");
    table.table.indexes().create("id", "btree", null, Map.of("num_segments", "2"));

    assertThatThrownBy(this::appendAndLetLanceRefresh).hasMessageContaining("does not exist");
    assertThat(table.reference.scan("id IN (5, 150, 200)").size()).isEqualTo(3);
  }

  private void appendAndLetLanceRefresh() {
    append(1);
    table.reference.change(dataset -> dataset.optimizeIndices(OptimizeOptions.builder().build()));
  }

  @ParameterizedTest
  @CsvSource({"btree,false", "btree,true", "bitmap,false", "bitmap,true"})
  void aRefreshWritesAgainOnlyTheSegmentsWithOldValues(String kind, boolean stable) {
    append(200, "max_rows_per_file", "100", "enable_stable_row_ids", "" + stable);
    table.table.indexes().create("id", kind, null, Map.of("num_segments", "2"));
    List<UUID> before = uuids(segments());
    append(10);
    jobs.optimize(null);
    assertThat(uuids(segments())).hasSize(3).containsAll(before);

    Rows.of("_rowaddr uint64, id int32", row(5, 5000))
        .withArrow(table.table.latest().update()::from);
    jobs.optimize(null);

    assertThat(uuids(segments())).contains(before.get(1)).doesNotContain(before.get(0));
    assertThat(table.reference.usesIndex("id = 5")).isTrue();
    assertThat(table.reference.scan("id = 5").size()).isZero();
    assertThat(table.reference.scan("id IN (6, 150, 205, 5000)").size()).isEqualTo(4);
    table.assertExact(Predicates.in(table.field("id"), List.of(5, 6, 150, 205, 5000)));
    assertThat(table.table.latest().verify()).isEmpty();
  }

  private void append(int count, String... options) {
    table.append(Rows.generate("id int32, v " + type, count, i -> rowOf(nextId++)), options);
  }

  private List<Object> rowOf(int id) {
    Object list =
        type.startsWith("list") ? List.of(id, 1, 2).subList(0, id % 4) : List.of(1f, 1f * id);
    return row(id, id % 7 == 0 ? null : list);
  }

  private Predicate isNull() {
    return Predicates.isNull(table.field("v"));
  }

  private void assertIndexIsRight() {
    table.assertExact(isNull());
    assertThat(table.table.latest().verify()).isEmpty();
  }

  private int loadsOfALookup() {
    int before = ToyKind.LOADS.get();
    Map<Integer, RoaringBitmap> found =
        IndexLookup.candidates(
                table.log,
                table.log.latest(),
                isNull(),
                table.log.io(),
                new LookupRunners(workers, null))
            .rows();
    assertThat(found.values().stream().mapToInt(RoaringBitmap::getCardinality).sum()).isEqualTo(43);
    return ToyKind.LOADS.get() - before;
  }

  private List<Segment> segments() {
    Manifest latest = table.log.latest();
    return latest.indexes().stream()
        .map(index -> Segment.of(index, latest, table.log.locator(latest)))
        .toList();
  }

  private static List<UUID> uuids(List<Segment> segments) {
    return segments.stream().map(segment -> segment.metadata().uuid()).toList();
  }

  private long size(Segment segment) {
    try (SegmentReader reader = segment.open(table.log.io())) {
      return reader.size();
    }
  }
}
