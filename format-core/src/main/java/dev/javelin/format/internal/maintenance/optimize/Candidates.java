package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.commit.IndexCoverage;
import dev.javelin.format.internal.maintenance.optimize.Candidate.Need;
import dev.javelin.format.internal.maintenance.task.TaskRunner;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.schema.Field;
import java.util.ArrayList;
import java.util.Arrays;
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

  /** Every fragment, in table order. */
  List<Candidate> of(Manifest manifest, @Nullable SortOrder order) {
    Set<Integer> fieldIds = manifest.schema().ids();
    inspect(manifest);
    Map<Integer, BitSet> coverage =
        order != null && !manifest.stableRowIds() ? Map.of() : coverage(log, manifest);
    List<Candidate> candidates = new ArrayList<>();
    for (Fragment fragment : manifest.fragments()) {
      long bytes = 0;
      boolean storesDropped = false;
      for (DataFile file : fragment.allFiles()) {
        InspectTask.Facts facts = inspected.get(file.path());
        bytes += facts == null ? file.sizeBytes() : facts.bytes();
        storesDropped |=
            file.holdsAny(id -> !fieldIds.contains(id))
                || (facts != null && !fieldIds.containsAll(facts.footerIds()));
      }
      Need need = storesDropped ? Need.ERASE : need(fragment, order);
      candidates.add(
          new Candidate(fragment, bytes, need, coverage.getOrDefault(fragment.id(), new BitSet())));
    }
    return candidates;
  }

  /**
   * For each fragment, the positions of the index segments that are right about it and can follow
   * its rows. The others lose it in any rewrite, so they are no reason to keep fragments apart.
   */
  static Map<Integer, BitSet> coverage(TableLog log, Manifest manifest) {
    Map<Integer, BitSet> coverage = new HashMap<>();
    FragmentReuse reuse = FragmentReuse.read(log, manifest);
    for (int position = 0; position < manifest.indexes().size(); position++) {
      IndexMetadata index = manifest.indexes().get(position);
      RoaringBitmap stored = index.coverage();
      if (index.isSystem() || index.storesAddresses() || stored == null) {
        continue;
      }
      Set<Integer> fields = index.storedFieldIds(manifest.schema());
      for (int id : reuse.carryForward(stored)) {
        Fragment fragment = manifest.findFragment(id);
        if (fragment != null && !IndexCoverage.hasNewerOverlay(fragment, index, fields::contains)) {
          coverage.computeIfAbsent(id, key -> new BitSet()).set(position);
        }
      }
    }
    return coverage;
  }

  private Need need(Fragment fragment, @Nullable SortOrder order) {
    boolean unsorted = order != null && !order.wrote(fragment);
    if (unsorted
        || fragment.liveRows() == 0
        || (double) fragment.deletedRows() / fragment.physicalRows() > settings.deletedShare()) {
      return Need.REWRITE;
    }
    return fragment.overlays().size() > settings.maxOverlays() ? Need.FOLD : Need.NONE;
  }

  private void inspect(Manifest manifest) {
    Set<Integer> blobIds =
        manifest
            .schema()
            .flatten()
            .filter(Field::isBlobV2)
            .map(Field::id)
            .collect(Collectors.toSet());
    FileLocator locator = log.locator(manifest);
    List<InspectTask.Question> questions = new ArrayList<>();
    for (Fragment fragment : manifest.fragments()) {
      for (DataFile file : fragment.allFiles()) {
        boolean footer = Arrays.stream(file.fieldIds()).anyMatch(id -> id == DataFile.TOMBSTONE);
        boolean sidecars = file.holdsAny(blobIds::contains);
        if ((footer || sidecars || file.sizeBytes() < 0) && !inspected.containsKey(file.path())) {
          questions.add(new InspectTask.Question(file, footer, sidecars));
        }
      }
    }
    List<InspectTask> tasks = runner.share(questions, part -> new InspectTask(locator, part));
    for (byte[] result : runner.run(log.store(), "optimize: reading file metadata", tasks)) {
      InspectTask.result(result).forEach(facts -> inspected.put(facts.path(), facts));
    }
  }
}
