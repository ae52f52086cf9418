package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.commit.IndexCoverage;
import dev.javelin.format.internal.index.IndexKinds;
import dev.javelin.format.internal.layout.FragmentBounds;
import dev.javelin.format.internal.layout.Partition;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.indexing.IndexRemap;
import dev.javelin.format.internal.maintenance.optimize.Candidate.Need;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.task.TaskRunner;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Judges a version's fragments from its manifest and, where that cannot tell, from file metadata.
 */
final class Candidates {
  private final TableLog log;
  private final TaskRunner runner;
  private final OptimizeSettings settings;
  private final Map<String, InspectTask.Facts> inspected = new HashMap<>();

  Candidates(TableLog log, TaskRunner runner, OptimizeSettings settings) {
    this.log = log;
    this.runner = runner;
    this.settings = settings;
  }

  /**
   * Judges some of a version's fragments.
   *
   * @param force whether all are to be rewritten
   */
  List<Candidate> of(
      Manifest manifest, List<Fragment> fragments, @Nullable SortOrder order, boolean force) {
    Set<Integer> fieldIds = manifest.schema().ids();
    inspect(manifest, fragments);
    FragmentReuse reuse = FragmentReuse.read(log, manifest);
    List<Claim> claims =
        manifest.indexes().stream().map(index -> claim(index, manifest, reuse, order)).toList();
    RoaringBitmap doubtful = new ReuseRepair(log, manifest).doubtful();
    PartitionSpec spec = PartitionSpec.of(manifest);
    FragmentBounds bounds = new FragmentBounds(manifest);
    List<Candidate> candidates = new ArrayList<>();
    for (Fragment fragment : fragments) {
      long bytes = 0;
      boolean storesDropped = false;
      for (DataFile file : fragment.allFiles()) {
        InspectTask.Facts facts = inspected.get(file.path());
        bytes += facts == null ? file.sizeBytes() : facts.bytes();
        // A file that supplies no field at all has no column to rewrite in its place.
        storesDropped |=
            file.holdsAny(id -> !fieldIds.contains(id))
                || (file.hasTombstones() && !file.holdsAny(fieldIds::contains));
      }
      Partition partition = bounds.partitionOf(fragment, spec).orElse(null);
      Need need =
          storesDropped
              ? Need.ERASE
              : force || partition == null || doubtful.contains(fragment.id())
                  ? Need.REWRITE
                  : need(manifest, fragment, order);
      if (fragment.allFiles().stream().anyMatch(DataFile::hasTombstones)) {
        need = need.isInPlace() || need == Need.NONE ? Need.ERASE_IN_PLACE : Need.ERASE;
      }
      candidates.add(candidate(fragment, partition, bytes, need, claims, manifest.stableRowIds()));
    }
    return candidates;
  }

  /** What an index segment covers, and whether it can follow rows through this run's rewrites. */
  private record Claim(
      IndexMetadata index, RoaringBitmap fragments, Set<Integer> fields, boolean follows) {}

  private Claim claim(
      IndexMetadata index, Manifest manifest, FragmentReuse reuse, @Nullable SortOrder order) {
    return new Claim(
        index,
        index.isSystem() ? new RoaringBitmap() : reuse.carryForward(index.coveredIds()),
        index.storedFieldIds(manifest.schema()),
        manifest.stableRowIds()
            ? IndexKinds.holdsRowIds(index)
            : (order == null || IndexKinds.of(index).regainsRows())
                && IndexRemap.canRemap(log, manifest, index));
  }

  private static Candidate candidate(
      Fragment fragment,
      @Nullable Partition partition,
      long bytes,
      Need need,
      List<Claim> claims,
      boolean stableRowIds) {
    BitSet indexes = new BitSet();
    boolean outdated = false;
    BitSet following = new BitSet();
    for (int position = 0; position < claims.size(); position++) {
      Claim claim = claims.get(position);
      if (claim.fragments().contains(fragment.id())) {
        boolean stale =
            IndexCoverage.hasNewerOverlay(fragment, claim.index(), claim.fields()::contains);
        indexes.set(position, !IndexKinds.isRebuiltByCompaction(claim.index()));
        outdated |= stale;
        following.set(position, claim.follows() && !stale && (stableRowIds || partition != null));
      }
    }
    // After a fold in place the old values would stay in the index under addresses that are in use,
    // and Lance's next update of the index would bring them back.
    boolean moves = need.isInPlace() && outdated && !stableRowIds;
    return new Candidate(
        fragment, bytes, moves ? need.moving() : need, indexes, following, partition);
  }

  private Need need(Manifest manifest, Fragment fragment, @Nullable SortOrder order) {
    boolean unsorted = order != null && !order.wrote(fragment);
    if (unsorted
        || fragment.liveRows() == 0
        || (double) fragment.deletedRows() / fragment.physicalRows() > settings.deletedShare()) {
      return Need.REWRITE;
    }
    return fragment.overlays().size() > settings.maxOverlays()
            || !FoldTask.filesToMerge(manifest.schema(), fragment).isEmpty()
        ? Need.FOLD
        : Need.NONE;
  }

  private void inspect(Manifest manifest, List<Fragment> fragments) {
    Set<Integer> blobIds =
        manifest
            .schema()
            .flatten()
            .filter(Field::isBlobV2)
            .map(Field::id)
            .collect(Collectors.toSet());
    FileLocator locator = log.locator(manifest);
    List<InspectTask.Question> questions = new ArrayList<>();
    for (Fragment fragment : fragments) {
      for (DataFile file : fragment.allFiles()) {
        boolean sidecars = file.holdsAny(blobIds::contains);
        if ((sidecars || file.sizeBytes() < 0) && !inspected.containsKey(file.path())) {
          questions.add(new InspectTask.Question(file, sidecars));
        }
      }
    }
    List<InspectTask> tasks = runner.share(questions, part -> new InspectTask(locator, part));
    for (List<InspectTask.Facts> result :
        runner.run(log.io(), "optimize: reading file metadata", tasks)) {
      result.forEach(facts -> inspected.put(facts.path(), facts));
    }
  }
}
