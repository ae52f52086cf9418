package dev.javelin.format.internal.maintenance.backfill;

import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.commit.IndexCoverage;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.WriteSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * New files for one column of some fragments, which wait to be committed.
 *
 * @param read the version that they were computed from
 * @param inputs the top-level columns that they, and the rules about them, depend on
 */
record Written(Manifest read, Field column, Schema inputs, List<FragmentChange> changes) {
  /** Every new fragment is compared with every one that is gone, so only while either are few. */
  private static final int MAX_READS_A_FRAGMENT = 32;

  Written with(Manifest version, List<FragmentChange> others) {
    return new Written(version, column, inputs, others);
  }

  /** The column's fields and those of its inputs. */
  Set<Integer> fieldIds() {
    Set<Integer> ids = new HashSet<>(inputs.ids());
    ids.addAll(Schema.of(column).ids());
    return ids;
  }

  /**
   * The changes that would be computed just the same on a later version. That is judged from its
   * files, so it does not matter what happened in between, or whether cleanup has removed it.
   */
  List<FragmentChange> fitting(Manifest latest) {
    Set<Integer> ids = fieldIds();
    return !hasSameColumns(latest)
        ? List.of()
        : changes.stream()
            .filter(
                change -> {
                  Fragment old = read.fragment(change.fragmentId());
                  Fragment now = latest.findFragment(old.id());
                  return now != null
                      && sharesAFile(old, now)
                      && old.homesOf(ids::contains).equals(now.homesOf(ids::contains))
                      && canRewrite(latest, now);
                })
            .toList();
  }

  /** Tasks that carry these values over to the rows' places among some fragments of a version. */
  List<ReuseTask> reuseIn(TableLog log, Manifest latest, List<Fragment> pending) {
    // A task carries one column, and those that are generated from it would stay behind.
    if (!hasSameColumns(latest) || written().fields().size() > 1) {
      return List.of();
    }
    Schema target = Schema.of(column);
    Map<Integer, FragmentRows> sources = new HashMap<>();
    for (FragmentChange change : changes) {
      Fragment filled =
          read.fragment(change.fragmentId()).withColumns(change.columnFiles().get(0), target.ids());
      sources.put(filled.id(), new FragmentRows(filled, change.updatedRows()));
    }
    List<FragmentRows> gone =
        sources.values().stream()
            .filter(s -> latest.findFragment(s.fragment().id()) == null)
            .toList();
    long added = pending.stream().filter(now -> read.findFragment(now.id()) == null).count();
    boolean affordable = gone.size() * added <= MAX_READS_A_FRAGMENT * (gone.size() + added);

    List<Field> keyed = new ArrayList<>(List.of(MetadataColumn.ROW_ADDRESS.field()));
    keyed.addAll(inputs.fields());
    ScanSpec keys = ScanSpec.of(new Schema(keyed));
    ScanPlanner wanted =
        new ScanPlanner(log, latest, keys.withPredicate(Predicates.isNull(column)));
    ScanPlanner computed =
        new ScanPlanner(log, read, keys.withPredicate(Predicates.isNull(column).not()));
    ScanPlanner values = new ScanPlanner(log, read, ScanSpec.of(target));
    WriteSettings settings = WriteSettings.from(Options.of(latest.config()));
    List<ReuseTask> tasks = new ArrayList<>();
    for (Fragment now : pending) {
      FragmentRows own = sources.get(now.id());
      List<FragmentRows> from =
          own != null
              ? List.of(own)
              : affordable && read.findFragment(now.id()) == null ? gone : List.of();
      if (!from.isEmpty() && canRewrite(latest, now)) {
        ScanTask nulls = wanted.task(List.of(FragmentRows.all(now)));
        tasks.add(
            new ReuseTask(
                nulls,
                computed.task(from),
                values.task(from),
                latest.schema(),
                latest.fileVersion(),
                settings));
      }
    }
    return tasks;
  }

  private boolean hasSameColumns(Manifest latest) {
    return latest.format().equals(read.format())
        && latest.schema().metadata().equals(read.schema().metadata())
        && rulesIn(latest).all().equals(rulesIn(read).all())
        && latest.schema().fields().contains(column)
        && latest.schema().fields().containsAll(inputs.fields());
  }

  private Rules rulesIn(Manifest version) {
    return Rules.of(version).touching(List.of(column));
  }

  private Schema written() {
    return new Schema(
        Stream.concat(Stream.of(column), rulesIn(read).generated().stream()).distinct().toList());
  }

  private boolean canRewrite(Manifest latest, Fragment fragment) {
    Set<Integer> ids = written().ids();
    return !PartitionSpec.of(latest).readsAny(ids)
        && !IndexCoverage.needsMove(latest, fragment.id(), ids);
  }

  /** Lance may give a fragment's id to another. */
  private static boolean sharesAFile(Fragment old, Fragment now) {
    return old.files().stream()
        .anyMatch(file -> now.files().stream().anyMatch(other -> other.path().equals(file.path())));
  }
}
