package dev.javelin.format.internal.maintenance.copy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.internal.commit.Clone;
import dev.javelin.format.internal.commit.Contents;
import dev.javelin.format.internal.commit.Undo;
import dev.javelin.format.internal.manifest.BasePath;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.task.TaskRunner;
import java.util.List;

/** Makes a new table of a version. A shallow clone shares its files, under {@link CloneHolds}. */
public final class CloneJob {
  private CloneJob() {}

  /** Returns the clone's first version. */
  public static Manifest run(
      TableLog source, Manifest version, TableLog target, boolean deep, TaskRunner runner) {
    version.checkWritable();
    WriteAheadLog.checkWritable(source, version);
    if (!target.versions().isEmpty()) {
      throw exists(target);
    }
    target.checkCanCreate();
    if ((target.identity() + "/").startsWith(source.branch(null).identity() + "/")) {
      throw new InvalidInputException(
          "Cannot clone %s into its own folder. Choose another.".formatted(source.location()));
    }
    Contents contents;
    Runnable undo;
    if (deep) {
      VersionCopy copy = new VersionCopy(source, version, target, null);
      contents = copy.run(runner);
      undo = copy::undo;
    } else {
      checkReaches(target, source);
      contents = withPresentBases(Clone.shared(source, version), source.locator(version));
      undo = CloneHolds.add(source, version.version(), target);
    }
    return Undo.onFailure(
        () -> Clone.commit(source, contents, target, !deep).orElseThrow(() -> exists(target)),
        undo);
  }

  /** A branch finds its table wherever that has moved to, and a clone of it cannot. */
  private static Contents withPresentBases(Contents shared, FileLocator locator) {
    List<BasePath> inherited = shared.source().basePaths();
    return new Contents(
        shared.source(),
        shared.fragments(),
        shared.indexes(),
        shared.bases().stream()
            .map(base -> inherited.contains(base) ? locator.base(base.id()) : base)
            .toList());
  }

  /** A clone has only the source's location, and reads it with its own settings. */
  private static void checkReaches(TableLog target, TableLog source) {
    String problem =
        ("Cannot make a shallow clone of %s at %s, whose storage settings do not lead to the source."
                + " Make a deep one.")
            .formatted(source.location(), target.location());
    try {
      if (new TableLog(target.store().at(source.location())).identity().equals(source.identity())) {
        return;
      }
    } catch (LanceException e) {
      throw new InvalidInputException(problem, e);
    }
    throw new InvalidInputException(problem);
  }

  private static TableExistsException exists(TableLog target) {
    return new TableExistsException(
        "A table already exists at " + target.location() + ". Clone into a new one.");
  }
}
