package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.manifest.RowIdIndex;
import dev.javelin.format.internal.manifest.RowIdSequence;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.VersionSequence;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * Adds the new fragments of an update, in which moved rows keep their ids and creation versions.
 */
final class MovedRows {
  private final Draft draft;
  private final RowIdIndex origins;
  private final Map<Integer, VersionSequence> createdAt = new HashMap<>();

  /** The rows that the update deletes and that no new row has taken the id of yet. */
  private final Map<Integer, RoaringBitmap> unclaimed = new HashMap<>();

  private MovedRows(Draft draft, List<FragmentChange> changes) {
    this.draft = draft;
    changes.forEach(change -> unclaimed.put(change.fragmentId(), change.deletedRows().clone()));
    Manifest read = draft.read();
    origins =
        RowIdIndex.build(
            draft.log(), read, unclaimed.keySet().stream().map(read::fragment).toList());
  }

  static void add(Draft draft, List<Fragment> fragments, List<FragmentChange> changes) {
    if (draft.manifest().stableRowIds() && fragments.stream().anyMatch(Fragment::hasRowIds)) {
      fragments.forEach(new MovedRows(draft, changes)::add);
    } else {
      draft.addNewRows(fragments);
    }
  }

  private void add(Fragment fragment) {
    RowIdSequence ids = RowLineage.carriedRowIds(fragment);
    int inserted = fragment.physicalRows() - ids.length();
    if (inserted < 0) {
      throw new InvalidInputException("Cannot commit " + fragment + ": it has more ids than rows.");
    }
    long version = draft.manifest().version();
    VersionSequence.Builder created = new VersionSequence.Builder();
    for (long id : ids.toArray()) {
      created.add(claim(id), 1);
    }
    draft.add(
        fragment
            .withRowIds(inserted == 0 ? ids : ids.concat(draft.manifest().takeRowIds(inserted)))
            .withCreatedAt(created.add(version, inserted).build())
            .withUpdatedAt(VersionSequence.uniform(version, fragment.physicalRows())));
  }

  /** The version that created a row. Two live rows with one id would corrupt the table. */
  private long claim(long rowId) {
    long address = origins.addressOf(rowId);
    RoaringBitmap rows = unclaimed.get(RowAddress.fragmentId(address));
    if (rows == null || !rows.checkedRemove(RowAddress.row(address))) {
      throw new InvalidInputException(
          "Cannot move row %s: the update must delete it from its old fragment and write it once."
              .formatted(rowId));
    }
    return createdAt
        .computeIfAbsent(
            RowAddress.fragmentId(address),
            id ->
                RowLineage.createdAt(
                    draft.log().store(), draft.locator(), draft.read().fragment(id)))
        .get(RowAddress.row(address));
  }
}
