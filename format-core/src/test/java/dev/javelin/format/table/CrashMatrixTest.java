package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.index.IndexLookup;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.MemoryStore;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import dev.javelin.format.testing.Soak;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fails each storage call of each operation in turn, in each of four ways. */
@Soak.Sampled
class CrashMatrixTest {
  private static final Logger WARNINGS = Logger.getLogger(IndexLookup.class.getName());
  private static final AtomicInteger CASES = new AtomicInteger();
  private static final String COLUMNS = "id int32, n int32, b " + SampleTables.BLOB;
  private static final Rows FIRST =
      Rows.generate(COLUMNS, 4, i -> row(i, i, SampleTables.noise(i, i == 0 ? 50 : 5)));
  private static final Rows MORE =
      Rows.generate(COLUMNS, 2, i -> row(4 + i, 9, SampleTables.noise(i, i == 0 ? 300 : 5)));
  private static final Rows NEW_N = Rows.of("_rowaddr uint64, n int32", row(2, 20));

  private static volatile String erasedFile;

  /** What an exception other than {@link CommitUnknownException} says about the table. */
  private enum Failure {
    UNCHANGED,
    /** A removal may have happened all the same. */
    EITHER,
    /** The operation takes several steps, each of which keeps the rows. */
    PART_DONE,
    /** The operation takes several steps that change rows, and a rerun finishes it. */
    RESUMED
  }

  private enum Operation {
    CREATE(table -> MORE.withArrow(table.create()::from)),
    APPEND(table -> MORE.withArrow(table.append()::from)),
    STAGED_APPEND(
        table -> table.commit(Collections.singletonList(MORE.withArrow(table.append()::stage)))),
    OVERWRITE(table -> MORE.withArrow(table.overwrite()::from)),
    OVERWRITE_SOME(
        table -> MORE.withArrow(table.overwrite(Filter.in("id", List.of(2, 4, 5)))::from)),
    PARTITION(table -> table.partitionBy("bucket(2, id)")),
    CLUSTER(table -> table.clusterBy("n", "id")),
    DELETE(table -> table.latest().delete(Filter.in("id", List.of(2, 4, 5)))),
    UPDATE_ROWS(table -> SampleTables.update(table, "rows", NEW_N)),
    UPDATE_COLUMNS(table -> SampleTables.update(table, "columns", NEW_N)),
    UPDATE_OVERLAY(table -> SampleTables.update(table, "overlay", NEW_N)),
    UPDATE_AUTO(table -> SampleTables.update(table, "auto", NEW_N)),
    ADD_COLUMN(table -> table.alter().addColumn(field("x string")).commit()),
    RENAME_AND_DROP(table -> table.alter().renameColumn("n", "m").dropColumn("b").commit()),
    WIDEN(table -> table.alter().widenColumn("n", field("n int64")).commit()),
    SET_PROPERTY(table -> table.setProperty("owner", "me")),
    CREATE_BTREE(table -> table.indexes().create("n")),
    CREATE_BITMAP(table -> table.indexes().create("n", "bitmap")),
    OPTIMIZE_INDEXES(table -> table.indexes().optimize()),
    DROP_INDEX(table -> table.indexes().drop("id_idx")),
    OPTIMIZE(Failure.PART_DONE, table -> table.optimize().run()),
    OPTIMIZE_SORTED(Failure.PART_DONE, table -> table.optimize().sortBy("id").run()),
    CLEANUP(Failure.PART_DONE, table -> table.cleanup().keepVersions(1).run()),
    BACKFILL(Failure.RESUMED, CrashMatrixTest::backfill),
    ERASE(Failure.RESUMED, table -> table.erase(Filter.equal("id", 2)).run()),
    RESTORE(table -> table.restore(2)),
    CREATE_TAG(table -> table.createTag("new", 2)),
    DROP_TAG(Failure.EITHER, table -> table.dropTag("old")),
    CREATE_BRANCH(table -> table.createBranch("new", 3)),
    APPEND_TO_BRANCH(table -> MORE.withArrow(table.branch("old").append()::from)),
    FAST_FORWARD(table -> table.fastForward("ahead")),
    SHALLOW_CLONE(Failure.UNCHANGED, (table, source) -> source.shallowClone(3, table)),
    DEEP_CLONE(Failure.UNCHANGED, (table, source) -> source.deepClone(3, table)),
    DROP_BRANCH(Failure.EITHER, table -> table.dropBranch("old"));

    final Failure failure;
    private final BiConsumer<LanceTable, LanceTable> action;

    Operation(Consumer<LanceTable> action) {
      this(Failure.UNCHANGED, action);
    }

    Operation(Failure failure, Consumer<LanceTable> action) {
      this(failure, (table, source) -> action.accept(table));
    }

    Operation(Failure failure, BiConsumer<LanceTable, LanceTable> action) {
      this.failure = failure;
      this.action = action;
    }

    void run(ObjectStore store) {
      action.accept(LanceTable.open(store), LanceTable.open(sourceIn(store)));
    }
  }

  /** What readers see, and what only maintenance changes. */
  private record State(List<Object> content, List<Object> layout) {}

  @BeforeAll
  static void hideWarnings() {
    WARNINGS.setLevel(Level.OFF);
  }

  @AfterAll
  static void report() {
    WARNINGS.setLevel(null);
    System.out.println("The crash matrix had " + CASES + " cases.");
  }

  @ParameterizedTest
  @EnumSource(Operation.class)
  void theTableIsWholeAtTheOldOrTheNewVersion(Operation operation) {
    MemoryStore start = operation == Operation.CREATE ? new MemoryStore() : table(operation);
    State before = stateOf(start, operation);
    MemoryStore finished = start.copy();
    FaultyStore counted = new FaultyStore(finished);
    operation.run(counted);
    State after = stateOf(finished, operation);
    assertThat(operation == Operation.CLEANUP ? finished.list("").size() : after)
        .isNotEqualTo(operation == Operation.CLEANUP ? start.list("").size() : before);

    for (int call = 0; call < counted.requests().size(); call++) {
      for (int way = 0; way < 4; way++) {
        if (!Soak.takes(call + way, 4)) {
          continue;
        }
        Fault fault = new Fault(start.copy(), call, way % 2 == 1, way >= 2);
        try {
          check(operation, fault, before, after);
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError(operation + ", " + fault + ": " + e, e);
        }
        CASES.incrementAndGet();
      }
    }
  }

  private static void check(Operation operation, Fault fault, State before, State after) {
    LanceException thrown = null;
    try {
      operation.run(fault.store);
    } catch (StorageException | CommitUnknownException e) {
      thrown = e;
    }
    assertThat(fault.store.openFiles()).as("open files").isZero();
    State state = stateOf(fault.files, operation);

    if (operation.failure == Failure.RESUMED) {
      assertThat(thrown != null || state.content().equals(after.content()))
          .as("after success")
          .isTrue();
    } else if (operation.failure == Failure.PART_DONE) {
      assertThat(state.content()).isEqualTo(before.content());
    } else if (thrown == null) {
      assertThat(state).as("after success").isEqualTo(after);
    } else if (thrown instanceof StorageException && operation.failure == Failure.UNCHANGED) {
      assertThat(state).as("after a certain failure").isEqualTo(before);
    } else {
      assertThat(state).isIn(before, after);
    }
    if (!fault.death) {
      assertThat(thrown instanceof CommitUnknownException).as("a lost reply is unknown").isFalse();
    }

    if (operation == Operation.ERASE) {
      checkErasure(fault.files);
    }
    if (operation.failure == Failure.PART_DONE || operation.failure == Failure.RESUMED) {
      operation.run(fault.files);
      State rerun = stateOf(fault.files, operation);
      assertThat(rerun.content()).isEqualTo(after.content());
      assertThat(rerun.layout().get(0)).as("fragments").isEqualTo(after.layout().get(0));
    } else if (state.equals(before)) {
      operation.run(fault.files);
      assertThat(stateOf(fault.files, operation)).as("after a rerun").isEqualTo(after);
    }
  }

  private static void backfill(LanceTable table) {
    try (BufferAllocator allocator = new RootAllocator()) {
      table
          .backfill("x")
          .reading("n")
          .commitEvery(1)
          .run(
              allocator,
              (rows, values) -> {
                for (int row = 0; row < rows.getRowCount(); row++) {
                  values.copyFromSafe(row, row, rows.getVector("n"));
                }
              });
    }
  }

  /** Once a dead writer's pins have lapsed, a rerun leaves no version or data file of the row. */
  private static void checkErasure(MemoryStore files) {
    SampleTables.files(files, "_transactions", ".pin").forEach(files::delete);
    LanceTable table = LanceTable.open(files);
    assertThat(table.erase(Filter.equal("id", 2)).run().retainedBy()).isEmpty();
    for (long version : table.versions()) {
      assertThat(new TableLog(files).version(version).findFragment(0)).isNull();
    }
    assertThat(SampleTables.files(files, "data", ".lance")).doesNotContain(erasedFile);
  }

  /** Two fragments, with deletions, an overlay, sidecars, a partial index, a tag and a branch. */
  private static MemoryStore table(Operation operation) {
    MemoryStore store = new MemoryStore();
    LanceTable table =
        LanceTable.open(operation.name().endsWith("CLONE") ? sourceIn(store) : store);
    // Compaction remaps an index only without stable row ids.
    String stable = Boolean.toString(operation != Operation.OPTIMIZE);
    FIRST.withArrow(table.create().option("enable_stable_row_ids", stable)::from);
    table.indexes().create("id");
    table.latest().delete(Filter.equal("id", 1));
    MORE.withArrow(table.append()::from);
    SampleTables.update(table, "overlay", Rows.of("_rowaddr uint64, n int32", row(3, 30)));
    if (operation == Operation.BACKFILL) {
      table.alter().addColumn(field("x int32")).commit();
    }
    if (operation == Operation.ERASE) {
      erasedFile = "data/" + new TableLog(store).latest().fragment(0).files().get(0).path();
    }
    if (operation == Operation.CLEANUP) {
      table.optimize().run();
    }
    if (operation == Operation.CLEANUP || operation.name().matches(".*(TAG|BRANCH)")) {
      table.createTag("old", 1);
      table.createBranch("old", 1);
    }
    if (operation == Operation.FAST_FORWARD) {
      LanceTable ahead = table.createBranch("ahead", table.latest().version());
      MORE.withArrow(ahead.append()::from);
      ahead.latest().delete(Filter.in("id", List.of(5)));
      ahead.indexes().create("n");
    }
    return store;
  }

  private static ObjectStore sourceIn(ObjectStore store) {
    return store.at(store.location() + "-source");
  }

  private static State stateOf(MemoryStore store, Operation operation) {
    LanceTable table = LanceTable.open(store);
    List<Object> content = new ArrayList<>();
    List<Object> layout = new ArrayList<>();
    if (table.exists()) {
      Snapshot latest = table.latest();
      layout.add(latest.fragmentCount());
      table.indexes().list().forEach(index -> content.add(index.name()));
      List<Snapshot> reachable = new ArrayList<>(List.of(latest));
      table.tags().forEach(name -> reachable.add(table.tag(name)));
      table.branches().forEach(name -> reachable.add(table.branch(name).latest()));
      content.addAll(List.of(table.tags(), table.branches()));
      for (Snapshot snapshot : reachable) {

        layout.add(snapshot.version());
        content.add(snapshot.properties().get("owner"));
        Rows rows = Rows.read(snapshot.scan()::toArrow);
        content.add(rows.schema());
        // Optimize may put fragments in another order.
        content.add(rows.values().stream().map(Object::toString).sorted().toList());
      }
      TableLog log = new TableLog(store);
      for (long version :
          operation == Operation.CLEANUP ? log.versions() : List.of(latest.version())) {
        assertThat(SampleTables.verify(log, version)).isEmpty();
      }
      table
          .branches()
          .forEach(name -> assertThat(SampleTables.verify(log.branch(name), null)).isEmpty());
    }
    return new State(content, layout);
  }

  private static Field field(String text) {
    return Schemas.parse(text).getFields().get(0);
  }

  /** Fails one call, before or after its effect. After a death, every later call fails too. */
  private static final class Fault {
    final MemoryStore files;
    final FaultyStore store;
    final boolean death;
    private final boolean afterEffect;
    private final AtomicInteger calls = new AtomicInteger();
    private volatile FaultyStore.Request failed;

    Fault(MemoryStore files, int call, boolean afterEffect, boolean death) {
      this.files = files;
      this.afterEffect = afterEffect;
      this.death = death;
      store = new FaultyStore(files);
      store.beforeEach(
          request -> {
            if (death && failed != null) {
              FaultyStore.fail();
            }
          });
      Consumer<FaultyStore.Request> hook =
          request -> {
            if (calls.getAndIncrement() == call) {
              failed = request;
              if (death) {
                files.keepUnfinishedFiles();
              }
              FaultyStore.fail();
            }
          };
      if (afterEffect) {
        store.afterEach(hook);
      } else {
        store.beforeEach(hook);
      }
    }

    @Override
    public String toString() {
      return (death ? "death " : "failure ") + (afterEffect ? "after " : "before ") + failed;
    }
  }
}
