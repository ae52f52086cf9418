package dev.javelin.format.internal.maintenance.verify;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.index.EntryIndex;
import dev.javelin.format.internal.index.RowMoves;
import dev.javelin.format.internal.index.RowSet;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.maintenance.task.Task;
import dev.javelin.format.internal.maintenance.task.TaskKind;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.RowIdSequence;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.util.Wire;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks the files of an index segment and, in a btree or a bitmap, that every live row of the
 * fragments that it covers has an entry. Its result is its {@link Findings}.
 *
 * @param segment null for a kind of index whose entries we do not read
 * @param moves where rows have gone since they were indexed
 */
public record VerifyIndexTask(
    IndexMetadata index,
    FileLocator locator,
    @Nullable Segment segment,
    List<Fragment> covered,
    RowMoves moves)
    implements Task {

  public static VerifyIndexTask read(Wire.Reader in) {
    return new VerifyIndexTask(
        IndexMetadata.fromBytes(in.getBytes()),
        FileLocator.fromBytes(in.getBytes()),
        in.getFlag() ? Segment.read(in) : null,
        in.getList(from -> Fragment.fromBytes(from.getBytes())),
        RowMoves.read(in));
  }

  @Override
  public TaskKind kind() {
    return TaskKind.VERIFY_INDEX;
  }

  @Override
  public void write(Wire.Writer out) {
    out.putBytes(index.toBytes()).putBytes(locator.toBytes()).putFlag(segment != null);
    if (segment != null) {
      segment.write(out);
    }
    moves.write(out.putList(covered, (to, fragment) -> to.putBytes(fragment.toBytes())));
  }

  @Override
  public byte[] run(ObjectStore store) {
    Findings findings = new Findings();
    StoredFile folder = locator.indexFolder(store, index);
    Segment known = segment;
    if (findings.check(folder.location(), () -> checkFiles(store, folder, findings))
        && known != null) {
      findings.check(folder.location(), () -> checkEntries(store, known));
    }
    return findings.write(new Wire.Writer()).toBytes();
  }

  private void checkFiles(ObjectStore store, StoredFile folder, Findings findings) {
    Map<String, Long> sizes = new TreeMap<>(index.fileSizes());
    if (sizes.isEmpty()) {
      for (FileStatus file : folder.store().list(folder.path())) {
        sizes.put(file.path().substring(folder.path().length() + 1), file.size());
      }
    }
    if (sizes.isEmpty()) {
      findings.add(folder.location(), "The files of index '" + index.name() + "' are missing.");
    }
    sizes.forEach(
        (name, size) -> {
          StoredFile file = locator.indexFile(store, index, name);
          if (findings.isWhole(file, size > 0 ? size : -1) && segment != null) {
            findings.check(file.location(), () -> verify(file));
          }
        });
  }

  private static void verify(StoredFile file) {
    try (FileReader reader = FileReader.open(file.store(), file.path(), -1, ReadSettings.DEFAULT)) {
      reader.verify();
    }
  }

  private void checkEntries(ObjectStore store, Segment known) {
    RowSet indexed = new RowSet();
    try (EntryIndex entries = known.open(store, ReadSettings.DEFAULT)) {
      entries.forEachBatch(
          batch -> {
            for (int row = 0; row < batch.rowCount(); row++) {
              long id = moves.follow(((FixedColumn) batch.column(1)).getLong(row));
              if (id != RowMoves.GONE) {
                indexed.add(id);
              }
            }
          });
    }
    for (Fragment fragment : covered) {
      RowIdSequence ids;
      RoaringBitmap deleted;
      try {
        ids = RowLineage.rowIds(store, locator, fragment);
        deleted = Deletions.read(store, locator, fragment);
      } catch (CorruptDataException | MissingFileException e) {
        continue; // The fragment's own task reports it.
      }
      LiveRowIds.forEach(
          ids,
          deleted,
          id -> {
            if (!indexed.contains(id)) {
              throw new CorruptDataException(
                  ("Index '%s' covers fragment %d but lacks the row with id %d, so filters can miss"
                          + " rows. Drop the index and create it again.")
                      .formatted(index.name(), fragment.id(), id));
            }
          });
    }
  }
}
