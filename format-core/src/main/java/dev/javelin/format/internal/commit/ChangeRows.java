package dev.javelin.format.internal.commit;

import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.DeletionFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Changes rows: any mix of deletes, moves, column rewrites, overlays and inserts. See {@link
 * UpdateRecord} for its transaction.
 *
 * @param changes several for one fragment are combined
 * @param newFragments moved and inserted rows. With stable row ids, the moved rows of each come
 *     first, and it carries their ids.
 */
public record ChangeRows(List<FragmentChange> changes, List<Fragment> newFragments)
    implements Operation {
  public ChangeRows {
    Map<Integer, FragmentChange> byFragment = new TreeMap<>();
    changes.forEach(change -> byFragment.merge(change.fragmentId(), change, FragmentChange::plus));
    changes = List.copyOf(byFragment.values());
    newFragments = List.copyOf(newFragments);
  }

  @Override
  public String name() {
    return onlyDeletes() ? "Delete" : "Update";
  }

  boolean onlyDeletes() {
    return newFragments.isEmpty() && changes.stream().noneMatch(FragmentChange::writesValues);
  }

  @Override
  public Optional<String> conflictWith(Rival rival) {
    boolean onlyDeletes = onlyDeletes();
    return rival
        .replacedFragments()
        .or(() -> Rival.first(changes, change -> conflictOfColumns(rival, change)))
        .or(() -> Rival.first(changes, change -> conflictOfRows(rival, change, onlyDeletes)))
        .or(() -> onlyDeletes ? Optional.empty() : rival.changedWrittenFields());
  }

  /** A deleted row needs no new value, but a moved one would miss it. */
  private static Optional<String> conflictOfColumns(Rival rival, FragmentChange change) {
    int id = change.fragmentId();
    if (change.columnFiles().isEmpty()) {
      return Optional.empty();
    }
    if (rival.before().findFragment(id) == null) {
      return Rival.when(rival.after().findFragment(id) != null, "replaced fragment " + id);
    }
    if (rival.after().findFragment(id) == null) {
      return rival.mayHaveMovedRows() ? rival.removed(id) : Optional.empty();
    }
    Set<Integer> fields = columnsOf(rival, change);
    return rival
        .assigned(id, fields)
        .or(() -> rival.assigned(id, checkedWith(rival.read(), fields)))
        .or(
            () ->
                Rival.when(
                    rival.mayHaveMovedRows()
                        && RoaringBitmap.intersects(change.updatedRows(), rival.deletedRows(id)),
                    "changed some of the same rows of fragment " + id))
        .or(
            () ->
                Rival.when( // Planned anew, the update would move these rows.
                    !rival.newIndexes().isEmpty()
                        && IndexCoverage.needsMove(rival.after(), id, fields),
                    "indexed a column that it rewrites"));
  }

  /** Two rewrites of different columns may each obey a rule that their sum breaks. */
  private static Set<Integer> checkedWith(Manifest read, Set<Integer> fields) {
    List<Field> assigned = read.schema().select(fields::contains).fields();
    return new Schema(Rules.of(read).touching(assigned).columns()).ids();
  }

  /** Every field that the rewritten columns had when they were read, or have since gained. */
  private static Set<Integer> columnsOf(Rival rival, FragmentChange change) {
    return rival.read().schema().fields().stream()
        .filter(
            column ->
                column
                    .flatten()
                    .anyMatch(
                        f -> change.columnFiles().stream().anyMatch(file -> file.holds(f.id()))))
        .flatMap(
            column ->
                Stream.concat(Stream.of(column), rival.after().schema().byId(column.id()).stream()))
        .flatMap(Field::flatten)
        .map(Field::id)
        .collect(Collectors.toSet());
  }

  private static Optional<String> conflictOfRows(
      Rival rival, FragmentChange change, boolean onlyDeletes) {
    int id = change.fragmentId();
    if (change.onlyRewritesColumns()) {
      return Optional.empty();
    }
    return (onlyDeletes ? rival.removed(id) : rival.rewrote(id))
        .or(
            () -> {
              RoaringBitmap ours = RoaringBitmap.or(change.deletedRows(), change.updatedRows());
              RoaringBitmap theirs =
                  RoaringBitmap.or(rival.deletedRows(id), rival.overlaidRows(id));
              return Rival.when(
                  RoaringBitmap.intersects(ours, theirs),
                  "changed some of the same rows of fragment " + id);
            })
        .or(
            () ->
                Rival.when(
                    buriesNewerFields(rival, change),
                    "overlaid fragment " + id + " in a newer schema"));
  }

  /** An overlay on top of one with more of a struct's fields would pass for a partial one. */
  private static boolean buriesNewerFields(Rival rival, FragmentChange change) {
    return !change.overlays().isEmpty()
        && !rival.overlaidRows(change.fragmentId()).isEmpty()
        && !rival.read().schema().equals(rival.after().schema());
  }

  @Override
  public void applyTo(Draft draft) {
    // Others may have deleted every row of a fragment whose columns were rewritten.
    List<FragmentChange> left =
        changes.stream()
            .filter(
                c -> !c.onlyRewritesColumns() || draft.base().findFragment(c.fragmentId()) != null)
            .toList();
    new ChangeRows(left, newFragments).applyAll(draft);
  }

  private void applyAll(Draft draft) {
    List<Fragment> updated = new ArrayList<>();
    List<Long> removed = new ArrayList<>();
    for (FragmentChange change : changes) {
      Fragment fragment = apply(draft, change);
      if (fragment == null) {
        draft.manifest().remove(change.fragmentId());
        removed.add((long) change.fragmentId());
      } else {
        draft.manifest().put(fragment);
        updated.add(fragment);
      }
    }
    IndexCoverage.withdraw(
        draft,
        (index, fields) ->
            changes.stream()
                .filter(
                    change -> change.columnFiles().stream().anyMatch(file -> file.holdsAny(fields)))
                .mapToInt(FragmentChange::fragmentId));
    if (!newFragments.isEmpty()) { // A delete also works in a format that we do not write.
      TableShape.of(draft.base()).checkFileVersions(newFragments);
    }
    MovedRows.add(draft, newFragments, changes);
    new UpdateRecord(draft, this, updated, removed).write();
  }

  /** The fragment after the change, or null if it has no rows left. */
  private static @Nullable Fragment apply(Draft draft, FragmentChange change) {
    Fragment fragment = draft.base().fragment(change.fragmentId());
    if (change.deletesAll()) {
      return null;
    }
    if (!change.deletedRows().isEmpty()) {
      DeletionFile deletions = change.stagedDeletions();
      DeletionFile asRead = draft.read().fragment(fragment.id()).deletionFile();
      if (deletions == null || !Objects.equals(asRead, fragment.deletionFile())) {
        deletions =
            draft
                .files()
                .addDeletions(
                    fragment, change.deletedRows(), draft.locator(), draft.read().version());
      }
      if (deletions == null) {
        return null;
      }
      fragment = fragment.withDeletionFile(deletions);
    }
    for (DataFile file : change.columnFiles()) {
      fragment = draft.replaceColumns(fragment, file);
    }
    for (Overlay overlay : change.overlays()) {
      TableShape.of(draft.base()).checkFileVersion(overlay.file());
      fragment = fragment.withOverlay(overlay.committedAt(draft.manifest().version()));
    }
    return draft.stampUpdated(fragment, change.updatedRows());
  }
}
