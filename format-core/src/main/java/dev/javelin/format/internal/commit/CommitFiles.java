package dev.javelin.format.internal.commit;

import dev.javelin.format.internal.manifest.DeletionFile;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.storage.ObjectStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The files that a commit writes by itself. Attempts share them, and unused ones are removed. */
final class CommitFiles {
  private record Merged(@Nullable DeletionFile earlier, DeletionFile file) {}

  private final ObjectStore store;
  private final Map<Integer, Merged> deletions = new HashMap<>();
  private @Nullable Transaction transaction;

  CommitFiles(ObjectStore store) {
    this.store = store;
  }

  /** A file of a fragment's deleted rows plus {@code rows}; null if that leaves no row. */
  @Nullable DeletionFile addDeletions(
      Fragment fragment, RoaringBitmap rows, FileLocator locator, long readVersion) {
    Merged merged = deletions.get(fragment.id());
    if (merged == null || !Objects.equals(merged.earlier(), fragment.deletionFile())) {
      RoaringBitmap all = Deletions.read(store, locator, fragment);
      all.or(rows);
      removeDeletions(fragment.id());
      if (all.getCardinality() == fragment.physicalRows()) {
        return null;
      }
      merged =
          new Merged(
              fragment.deletionFile(), Deletions.write(store, fragment.id(), readVersion, all));
      deletions.put(fragment.id(), merged);
    }
    return merged.file();
  }

  private void removeDeletions(int fragmentId) {
    Merged merged = deletions.remove(fragmentId);
    if (merged != null) {
      AbandonedFiles.removeQuietly(
          store, TableLayout.DELETIONS + "/" + merged.file().name(fragmentId));
    }
  }

  void writeTransaction(Transaction next) {
    if (transaction == null || !transaction.proto().equals(next.proto())) {
      transaction = next;
      store.put(pathOf(next), next.proto().toByteArray());
    }
  }

  /** Call it only when the commit is certain not to have landed. */
  void removeAll() {
    List.copyOf(deletions.keySet()).forEach(this::removeDeletions);
    if (transaction != null) {
      AbandonedFiles.removeQuietly(store, pathOf(transaction));
    }
  }

  private static String pathOf(Transaction transaction) {
    return TableLayout.TRANSACTIONS + "/" + transaction.fileName();
  }
}
