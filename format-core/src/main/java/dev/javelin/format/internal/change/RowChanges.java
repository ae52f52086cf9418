package dev.javelin.format.internal.change;

import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.commit.ChangeRows;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.write.PlainEmbeddings;
import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Written but uncommitted row changes: one task's, or all of a statement's.
 *
 * @param updatedRows by the way in which they were stored
 */
public record RowChanges(
    List<FragmentChange> changes,
    List<Fragment> newFragments,
    long deletedRows,
    long insertedRows,
    Map<UpdateMode, Long> updatedRows)
    implements Serializable {
  public static RowChanges join(List<RowChanges> parts) {
    Map<UpdateMode, Long> updated = new EnumMap<>(UpdateMode.class);
    for (RowChanges part : parts) {
      part.updatedRows.forEach((mode, rows) -> updated.merge(mode, rows, Long::sum));
    }
    return new RowChanges(
        parts.stream().flatMap(part -> part.changes.stream()).toList(),
        parts.stream().flatMap(part -> part.newFragments.stream()).toList(),
        parts.stream().mapToLong(RowChanges::deletedRows).sum(),
        parts.stream().mapToLong(RowChanges::insertedRows).sum(),
        updated);
  }

  /**
   * Makes one commit, or none if nothing changed and there is no mark to store. The files are
   * removed if it is certain to have failed.
   */
  public Optional<Manifest> commit(Committer committer, ObjectStore store) {
    if (changes.isEmpty() && newFragments.isEmpty() && !committer.altersSchema()) {
      return committer.commitMark();
    }
    Manifest committed =
        committer.commit(new ChangeRows(changes, newFragments), () -> abandon(store));
    changes.stream()
        .filter(c -> c.onlyRewritesColumns() && committed.findFragment(c.fragmentId()) == null)
        .forEach(unused -> unused.abandon(store));
    PlainEmbeddings.warn(committer.log(), committer.read(), committed);
    return Optional.of(committed);
  }

  /** What the commit of a statement, such as {@code DELETE}, records of these changes. */
  public Map<String, String> recordOf(String statement) {
    long updated = updatedRows.values().stream().mapToLong(Long::longValue).sum();
    return Transaction.ofStatement(statement, insertedRows, updated, deletedRows);
  }

  /** Removes the files. Only for changes that are certain not to have been committed. */
  public void abandon(ObjectStore store) {
    changes.forEach(change -> change.abandon(store));
    AbandonedFiles.remove(store, newFragments);
  }

  public long updatedRows(UpdateMode mode) {
    return updatedRows.getOrDefault(mode, 0L);
  }
}
