package dev.javelin.format.internal.maintenance.copy;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.commit.Contents;
import dev.javelin.format.internal.manifest.BasePath;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.DeletionFile;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.task.OtherStore;
import dev.javelin.format.internal.task.TaskRunner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Copies those files of a version into a target's folder that the target does not have yet. */
final class VersionCopy {
  private final TableLog source;
  private final Manifest version;
  private final FileLocator locator;
  private final TableLog target;
  private final @Nullable Manifest head;
  private final String jobId = UUID.randomUUID().toString().substring(0, 8);
  private final Map<String, DataFile> files = new HashMap<>();
  private final Set<String> copiedFiles = new HashSet<>();
  private final List<String> otherCopies = new ArrayList<>();

  /** {@code head} is the target's latest version, if it has one. */
  VersionCopy(TableLog source, Manifest version, TableLog target, @Nullable Manifest head) {
    this.source = source;
    this.version = version;
    this.locator = source.locator(version);
    this.target = target;
    this.head = head;
    if (head != null) {
      head.dataFiles().forEach(file -> files.put(file.originalPath(), file));
    }
  }

  /** The version, with no file in a folder that the target does not depend on already. */
  Contents run(TaskRunner runner) {
    try {
      copyData(runner);
      List<IndexMetadata> indexes = copyIndexes(runner);
      List<Fragment> fragments = version.fragments().stream().map(this::relocate).toList();
      return new Contents(version, fragments, indexes, bases());
    } catch (RuntimeException e) {
      undo();
      throw e;
    } finally {
      AbandonedFiles.removeJob(target.store(), DataFile.COPY_MARK + jobId, copiedFiles);
    }
  }

  /** Removes the copies, without throwing. */
  void undo() {
    copiedFiles.clear();
    AbandonedFiles.removeJob(target.store(), DataFile.COPY_MARK + jobId, Set.of());
    otherCopies.forEach(path -> AbandonedFiles.removeQuietly(target.store(), path));
  }

  private void copyData(TaskRunner runner) {
    OtherStore to = runner.reach(target.store());
    List<CopyTask.OfData> tasks =
        version
            .dataFiles()
            .filter(file -> !files.containsKey(file.originalPath()))
            .map(file -> new CopyTask.OfData(locator, file, to, jobId))
            .toList();
    for (DataFile copy : runner.run(source.io(), "copying " + tasks.size() + " files", tasks)) {
      files.put(copy.originalPath(), copy);
      copiedFiles.add(copy.path());
    }
  }

  private List<IndexMetadata> copyIndexes(TaskRunner runner) {
    OtherStore to = runner.reach(target.store());
    List<CopyTask.OfIndex> tasks =
        version.indexes().stream()
            .filter(index -> twinOf(index).isEmpty())
            .map(index -> new CopyTask.OfIndex(locator, index, to))
            .toList();
    List<IndexMetadata> copies = runner.run(source.io(), "copying indexes", tasks);
    Map<UUID, IndexMetadata> byUuid = new HashMap<>();
    for (int i = 0; i < copies.size(); i++) {
      IndexMetadata copy = copies.get(i);
      byUuid.put(tasks.get(i).index().uuid(), copy);
      String folder = FileLocator.LOCAL.indexFolder(target.store(), copy).path();
      copy.fileSizes().keySet().forEach(name -> otherCopies.add(folder + "/" + name));
      otherCopies.add(folder);
    }
    return version.indexes().stream()
        .map(
            index ->
                twinOf(index)
                    .map(index::inPlaceOf)
                    .orElseGet(() -> requireNonNull(byUuid.get(index.uuid()))))
        .toList();
  }

  private Optional<IndexMetadata> twinOf(IndexMetadata index) {
    return Optional.ofNullable(head).stream()
        .flatMap(manifest -> manifest.indexes().stream())
        .filter(own -> own.uuid().equals(index.uuid()))
        .findFirst();
  }

  private Fragment relocate(Fragment stored) {
    Fragment fragment =
        RowLineage.inlined(source.store(), locator, stored)
            .withFiles(file -> file.inPlaceOf(requireNonNull(files.get(file.originalPath()))));
    DeletionFile deletions = stored.deletionFile();
    if (deletions == null) {
      return fragment;
    }
    int id = stored.id();
    Fragment own = head == null ? null : head.findFragment(id);
    DeletionFile kept = own == null ? null : own.deletionFile();
    if (kept == null || !kept.name(id).equals(deletions.name(id))) {
      kept =
          Deletions.write(
              target.store(),
              id,
              head == null ? version.version() : head.version(),
              Deletions.read(source.store(), locator, stored));
      otherCopies.add(TableLayout.DELETIONS + "/" + kept.name(id));
    }
    return fragment.withDeletionFile(kept);
  }

  /** The target's own, and the folders that external blobs name by their ids. */
  private List<BasePath> bases() {
    List<BasePath> bases = new ArrayList<>(head == null ? List.of() : head.basePaths());
    for (BasePath base : version.basePaths()) {
      if (!base.isTableRoot() && !bases.contains(base)) {
        if (bases.stream().anyMatch(own -> own.id() == base.id())) {
          throw new UnsupportedFeatureException(
              "%s and %s give base path %d to different folders. Copy the rows instead."
                  .formatted(source.location(), target.location(), base.id()));
        }
        bases.add(base);
      }
    }
    return bases;
  }
}
