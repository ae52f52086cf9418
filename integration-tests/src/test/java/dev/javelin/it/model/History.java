package dev.javelin.it.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.it.model.Model.Change;
import dev.javelin.it.model.Model.Row;
import dev.javelin.it.model.Steps.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * One random history of a table, checked after every step. Some steps race: a second step runs just
 * before one of the first's commits, or before a cleanup removes its first file.
 */
final class History {
  private final Setup setup;
  private final Random random;
  private final FaultyStore store;
  private final LanceTable table;
  private final Statements statements;
  private final Steps steps;
  private final Checks checks;
  private final Map<Long, Model> versions = new HashMap<>();
  private final List<String> log = new ArrayList<>();
  private final Map<Path, Model> clones = new LinkedHashMap<>();
  private Model model;
  private long version;
  private long replacedAt;

  /** What ran inside the current step, and how it failed. */
  private Step rival;

  private Throwable rivalFailure;

  History(Path folder, long seed, Function<LanceTable, Statements> statements) {
    setup = Setup.of(seed);
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    store = new FaultyStore(folder);
    table = LanceTable.open(store);
    this.statements = statements.apply(table);
    steps = new Steps(random, table, this.statements, setup);
    checks = new Checks(folder, setup);
    model = new Model(steps.firstColumns(), new TreeMap<>());
    List<Row> rows = steps.newRows(model);
    JavaStatements.toRows(model.columns(), rows)
        .withArrow(
            table
                    .create()
                    .option("file_format_version", setup.format())
                    .option("enable_stable_row_ids", "" + setup.stableRowIds())
                    .property("max_rows_per_file", "16")
                ::from);
    model = model.with(new Change(List.of(), List.of(), rows), 1);
    record();
  }

  void run(int count, boolean withLance12) {
    try {
      for (int i = 0; i < count; i++) {
        step();
        if (i == count * 3 / 4) {
          GuardedSteps.draw(steps, model, table, statements).forEach(step -> step(step, true));
        }
        if (random.nextInt(20) == 0) {
          makeClone(random.nextBoolean());
        }
        checks.filters(table.latest(), model);
        checks.lance7(model);
        if (setup.layouts()) {
          new Layout(table.latest().partitioning()).check(table.latest(), model);
        }
        assertThat(store.openFiles()).as("open files").isZero();
      }
      for (long old : table.versions()) {
        checks.rows(table.version(old), versions.get(old));
      }
      checkClones();
      if (withLance12) {
        checks.lance12(model);
      }
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError("%s: %s%nafter%n%s".formatted(setup, e, String.join("\n", log)), e);
    }
  }

  private void step() {
    boolean job = random.nextInt(8) == 0;
    List<Step> drawn =
        !job
            ? List.of(steps.draw(model, versions))
            : switch (random.nextInt(4)) {
              case 0 -> List.of(steps.drawPublishing(model));
              case 1 -> steps.drawRule(model);
              default -> List.of(steps.drawJob(model));
            };
    drawn.forEach(step -> step(step, job));
  }

  private void step(Step step, boolean job) {
    log.add("v" + version + ": " + step.name());
    if (step.name().startsWith(Steps.ERASE)) { // A shallow clone would keep the erased rows.
      checkClones();
      table.tags().forEach(table::dropTag);
    }
    rival = null;
    if (!job && random.nextInt(3) == 0) {
      boolean cleans = step.name().startsWith(Steps.CLEANUP);
      AtomicInteger wait =
          new AtomicInteger(step.name().startsWith("optimize ") ? random.nextInt(3) : 0);
      store.beforeEach(
          request -> {
            if (request.call() == (cleans ? Call.DELETE : Call.PUT_IF_ABSENT)
                && request.path().endsWith(".manifest")) {
              raceAfter(wait, cleans);
            }
          });
    }
    boolean landed = attempt(step, true);
    store.removeHooks();
    store.resetCounts();
    if (rivalFailure != null) {
      throw new AssertionError(rivalFailure.toString(), rivalFailure);
    }
    if (landed && rival != null && step.change() != null && rival.change() != null) {
      assertThat(step.change().cells())
          .as("what both changed")
          .noneMatch(rival.change().cells()::contains);
    }
    settle(step, landed);
  }

  private void makeClone(boolean deep) {
    log.add("v" + version + ": clone, deep " + deep);
    Path target = Path.of(table.location() + "-clone" + log.size());
    statements.cloneInto(target.toString(), deep);
    clones.put(target, model);
  }

  /** Whatever has happened to their source since, they hold the rows that it had. */
  private void checkClones() {
    clones.forEach(
        (folder, held) -> {
          Checks own = new Checks(folder, setup);
          Snapshot clone = LanceTable.open(folder.toString()).latest();
          own.rows(clone, held);
          own.filters(clone, held);
          own.lance7(held);
        });
    clones.clear();
  }

  /** A cleanup may get here on several threads. */
  private synchronized void raceAfter(AtomicInteger calls, boolean cleans) {
    if (calls.getAndDecrement() != 0) {
      return;
    }
    try {
      store.removeHooks();
      record();
      rival = steps.draw(model, versions);
      log.add("  meanwhile, v" + version + ": " + rival.name());
      // A cleanup may refuse a restore, as it is removing that version. Nothing else can fail here.
      boolean landed = attempt(rival, cleans && rival.change() == null);
      settle(rival, landed);
    } catch (RuntimeException | AssertionError e) {
      rivalFailure = e;
    }
  }

  private boolean attempt(Step step, boolean mayConflict) {
    try {
      step.action().run();
      return true;
    } catch (CommitConflictException e) {
      if (rival == null || !mayConflict) {
        throw e;
      }
      log.add("  refused: " + e.getMessage());
      return false;
    }
  }

  /** Moves the model on, and compares it with the table and with the feed since the last step. */
  private void settle(Step step, boolean landed) {
    Snapshot latest = table.latest();
    Model before = model;
    long since = version;
    if (landed) {
      model = step.effect().apply(model, latest.version());
      replacedAt = step.change() == null ? latest.version() : replacedAt;
    }
    record();
    checks.rows(latest, model);
    if (step.name().startsWith(Steps.ERASE)) {
      // Rows from before an overwrite or a restore are known only by the filter.
      for (long old : table.versions().stream().filter(v -> v >= replacedAt).toList()) {
        assertThat(versions.get(old).rows().keySet())
            .as("erased rows of version %d", old)
            .noneMatch(step.change().deletes()::contains);
      }
    } else if (landed && (step.change() == null || assignsDroppedColumn(step.change()))) {
      checks.replay(latest, since, before, model);
    } else {
      checks.feed(latest, since, before, model, landed ? step.change().among(before) : Change.NONE);
    }
  }

  /** Such an update lost a race with the drop, and may have changed nothing that can be seen. */
  private boolean assignsDroppedColumn(Change change) {
    return change.updates().stream().anyMatch(row -> Column.hideAny(model.columns(), row.cells()));
  }

  private void record() {
    for (long latest = table.latest().version(); version < latest; ) {
      versions.put(++version, model);
    }
  }
}
