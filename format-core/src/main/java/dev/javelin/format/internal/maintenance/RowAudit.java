package dev.javelin.format.internal.maintenance;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.InvalidValueException;
import dev.javelin.format.internal.change.RowCheck;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.maintenance.optimize.OptimizeJob;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Proves that a table's rows obey the rules that a commit is about to add. It remembers the files
 * that have passed, so the commit can ask again on each attempt, at the cost of what other writers
 * have added.
 */
public final class RowAudit {
  private final TableLog log;
  private final TaskRunner runner;
  private final Manifest read;
  private final Schema wanted;
  private final List<Field> required;
  private final @Nullable RowCheck check;
  private final Set<List<String>> passed = new HashSet<>();

  /**
   * @param wanted the schema to commit, whose newly required fields are searched for nulls
   * @param check the other new rules, if there are any
   */
  public RowAudit(
      TableLog log, TaskRunner runner, Manifest read, Schema wanted, @Nullable RowCheck check) {
    Rules.of(read).checkInputsStay(wanted);
    this.log = log;
    this.runner = runner;
    this.read = read;
    this.wanted = wanted;
    this.check = check;
    required =
        wanted
            .flatten()
            .filter(field -> !field.nullable())
            .flatMap(field -> read.schema().byId(field.id()).filter(Field::nullable).stream())
            .toList();
  }

  /**
   * Reads the whole table. Lance fails on a null in a required field even in a row that is deleted
   * or overlaid, so the fragments with such nulls are compacted, in commits of their own.
   */
  public void run() {
    RoaringBitmap stale = audit(read);
    if (!stale.isEmpty()) {
      OptimizeJob.rewriting(log, read, runner, stale).run(false);
    }
  }

  /** A test for {@code Committer.unless} that never passes, and throws if a row breaks a rule. */
  public boolean catchUp(Manifest latest) {
    if (latest.schema().equals(read.schema()) && !audit(latest).isEmpty()) {
      throw new CommitConflictException(
          "Cannot forbid nulls in %s: another writer keeps writing and replacing them."
              .formatted(log.location()),
          "The schema has not changed; run it again.",
          null);
    }
    return false;
  }

  /** Returns the fragments that hide nulls. */
  private RoaringBitmap audit(Manifest version) {
    RoaringBitmap stale = new RoaringBitmap();
    if (required.isEmpty() && check == null) {
      return stale;
    }
    List<Fragment> fresh =
        version.fragments().stream().filter(each -> !passed.contains(filesOf(each))).toList();
    List<Task<RoaringBitmap>> tasks = new ArrayList<>();
    for (Field field : required) {
      ScanSpec nulls =
          ScanSpec.of(Schema.of()).withPredicate(Predicates.isNull(field)).withIndexes(false);
      ScanPlanner planner = new ScanPlanner(log, version, nulls.withLimit(1));
      String name = wanted.nameOf(field.id());
      fresh.forEach(each -> tasks.add(new NullSearch(taskOf(planner, each), field, name)));
    }
    if (check != null) {
      RowCheck rules = check;
      ScanPlanner planner = new ScanPlanner(log, version, ScanSpec.of(rules.columns()));
      fresh.forEach(each -> tasks.add(new Checking(taskOf(planner, each), rules)));
    }
    runner.run(log.io(), "checking rows against new rules", tasks).forEach(stale::or);
    fresh.stream()
        .filter(each -> !stale.contains(each.id()))
        .forEach(each -> passed.add(filesOf(each)));
    return stale;
  }

  private static ScanTask taskOf(ScanPlanner planner, Fragment fragment) {
    return planner.task(List.of(FragmentRows.all(fragment)));
  }

  private static List<String> filesOf(Fragment fragment) {
    return fragment.allFiles().stream().map(DataFile::path).toList();
  }

  private record NullSearch(ScanTask scan, Field field, String name)
      implements Task<RoaringBitmap> {
    @Override
    public RoaringBitmap run(TaskIo io) {
      Fragment fragment = scan.pieces().get(0).fragment();
      if (finds(io, fragment)) {
        throw new InvalidValueException(
            name,
            "Cannot make '%s' NOT NULL: a row holds a null in it. Update or delete those rows first."
                .formatted(name));
      }
      Set<Integer> ids = Schema.of(field).ids();
      boolean hides =
          fragment.overlays().stream().anyMatch(overlay -> overlay.file().holdsAny(ids::contains))
              || (fragment.deletionFile() != null && finds(io, fragment.withoutDeletions()));
      return hides ? RoaringBitmap.bitmapOf(fragment.id()) : new RoaringBitmap();
    }

    private boolean finds(TaskIo io, Fragment fragment) {
      try (ScanReader rows =
          new ScanReader(io, scan.withPieces(List.of(FragmentRows.all(fragment))))) {
        while (rows.next()) {
          if (rows.batch().rowCount() > 0) {
            return true;
          }
        }
        return false;
      }
    }
  }

  private record Checking(ScanTask scan, RowCheck check) implements Task<RoaringBitmap> {
    @Override
    public RoaringBitmap run(TaskIo io) {
      Consumer<Batch> test = check.newTest();
      try (ScanReader rows = new ScanReader(io, scan)) {
        while (rows.next()) {
          test.accept(rows.batch());
        }
      }
      return new RoaringBitmap();
    }
  }
}
