package dev.javelin.format.internal.maintenance.widen;

import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.commit.Undo;
import dev.javelin.format.internal.commit.Widen;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.util.RandomId;
import dev.javelin.format.storage.ObjectStore;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The files that a {@link Widen} gives to fragments. Each is written once however often the commit
 * is tried, and those that it does not name are removed at the end.
 */
final class NewFiles {
  final String jobId = RandomId.next();

  private final ObjectStore store;
  private final Map<List<?>, DataFile> written = new HashMap<>();

  /** Those of the attempt that may have landed. */
  private final Set<String> offered = new HashSet<>();

  NewFiles(ObjectStore store) {
    this.store = store;
  }

  /**
   * The file of each fragment, by its id, for the next attempt.
   *
   * @param sourceOf all that a fragment's file depends on
   * @param write gives a file to each fragment that has none yet
   */
  Map<Integer, DataFile> offer(
      List<Fragment> fragments,
      Function<Fragment, List<?>> sourceOf,
      Function<List<Fragment>, List<DataFile>> write) {
    offered.clear();
    List<Fragment> missing =
        fragments.stream().filter(each -> !written.containsKey(sourceOf.apply(each))).toList();
    List<DataFile> files = missing.isEmpty() ? List.of() : write.apply(missing);
    for (int i = 0; i < files.size(); i++) {
      written.put(sourceOf.apply(missing.get(i)), files.get(i));
    }
    Map<Integer, DataFile> byFragment = new HashMap<>();
    fragments.forEach(each -> byFragment.put(each.id(), written.get(sourceOf.apply(each))));
    byFragment.values().forEach(file -> offered.add(file.path()));
    return byFragment;
  }

  /**
   * Most files are written before the commit starts, since it can pin its version only so long.
   *
   * @param undo runs if the commit is certain to have failed
   */
  Manifest commit(Runnable writeAhead, Supplier<Manifest> commit, Runnable undo) {
    try {
      return Undo.onFailure(
          () -> {
            writeAhead.run();
            offered.clear();
            return commit.get();
          },
          () -> {
            offered.clear();
            undo.run();
          });
    } finally {
      AbandonedFiles.removeJob(store, jobId, offered);
    }
  }
}
