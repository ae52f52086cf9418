package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Reads the names in one branch's {@code _versions}.
 *
 * @param onNaming is told how the manifests that were listed are named
 */
record VersionFolder(ObjectStore store, Consumer<ManifestNaming> onNaming) {
  /** Well within the 1,000 names that one request gives. */
  private static final int FIRST_NAMES = 500;

  /** Whether it holds a version, or the mark of an unfinished drop. */
  boolean isOccupied() {
    if (store.listsInOrder()) {
      List<String> first = namesOf(firstFiles());
      if (first.size() < FIRST_NAMES || occupies(first)) {
        return occupies(first);
      }
    }
    return occupies(store.children(TableLayout.VERSIONS));
  }

  Listing all() {
    return new Listing(versionsAmong(store.children(TableLayout.VERSIONS)), true, Map.of());
  }

  /** V2 names count down, so on a store that lists in order the first of them are enough. */
  Listing newest() {
    if (!store.listsInOrder()) {
      return all();
    }
    List<FileStatus> first = firstFiles();
    Map<Long, FileStatus> files = new HashMap<>();
    first.forEach(file -> files.put(ManifestNaming.versionOf(nameOf(file)), file));
    Listing listed = new Listing(versionsAmong(namesOf(first)), first.size() < FIRST_NAMES, files);
    return listed.whole() || reachesLatest(listed) ? listed : all();
  }

  /** An unfinished migration may have left later versions under V1 names, which sort anywhere. */
  private boolean reachesLatest(Listing first) {
    FileStatus latest = first.files().get(first.latest());
    return latest != null
        && ManifestNaming.of(nameOf(latest)) == ManifestNaming.V2
        && store.stat(ManifestNaming.V1.path(first.latest() + 1)).isEmpty();
  }

  private List<Long> versionsAmong(List<String> names) {
    List<Long> versions = new ArrayList<>();
    Set<ManifestNaming> namings = EnumSet.noneOf(ManifestNaming.class);
    for (String name : names) {
      if (isDropMark(name)) {
        throw new TableNotFoundException(
            ("%s is being dropped. If that was interrupted, run DROP TABLE again. If another engine"
                    + " has made a new table there since, delete %<s/%s.")
                .formatted(store.location(), TableLayout.DROP_MARK));
      }
      long version = ManifestNaming.versionOf(name);
      if (version > 0) {
        versions.add(version);
        namings.add(ManifestNaming.of(name));
      }
    }
    if (namings.size() > 1) {
      throw new CorruptDataException(
          ("The manifests of %s are named in two ways, as an unfinished migration leaves them."
                  + " Finish it with reference Lance's migrate_manifest_paths_v2.")
              .formatted(store.location()));
    }
    onNaming.accept(namings.contains(ManifestNaming.V1) ? ManifestNaming.V1 : ManifestNaming.V2);
    Collections.sort(versions);
    return versions;
  }

  private List<FileStatus> firstFiles() {
    return store.listFirst(TableLayout.VERSIONS, FIRST_NAMES);
  }

  private static List<String> namesOf(List<FileStatus> files) {
    return files.stream().map(VersionFolder::nameOf).toList();
  }

  private static String nameOf(FileStatus file) {
    return file.path().substring(TableLayout.VERSIONS.length() + 1);
  }

  private static boolean occupies(List<String> names) {
    return names.stream().anyMatch(name -> isDropMark(name) || ManifestNaming.versionOf(name) > 0);
  }

  private static boolean isDropMark(String name) {
    return TableLayout.DROP_MARK.equals(TableLayout.VERSIONS + "/" + name);
  }
}
