package dev.javelin.format.internal.maintenance.copy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.commit.RefChanges;
import dev.javelin.format.internal.manifest.BasePath;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The tags by which a table keeps the files of its shallow clones from any engine's cleanup. Each
 * records where its clone is.
 */
public final class CloneHolds {
  /** A clone's tag on its source. */
  private record Hold(RefChanges refs, Refs.Tag tag) {}

  private CloneHolds() {}

  /** Keeps a version for a clone, and returns what frees it. */
  static Runnable add(TableLog source, long version, TableLog clone) {
    String tag = newTagName();
    RefChanges refs = new RefChanges(source);
    refs.createTag(tag, version, clone.location());
    return () -> dropQuietly(refs, tag);
  }

  /** Refuses to remove or move a table's files while a shallow clone reads them. */
  public static void checkUnshared(TableLog table, String verb) {
    Map<String, String> clones = new Refs(table).clones();
    clones.forEach(
        (tag, location) -> {
          throw new InvalidInputException(
              ("Cannot %s %s: its shallow clone %s reads its files. Drop the clone first; if that is"
                      + " gone, drop the tag '%s'.")
                  .formatted(verb, table.location(), location, tag));
        });
  }

  /** Whether a table is a shallow clone for which its source has a tag. */
  public static boolean isShallow(TableLog table) {
    return !holdsOf(table).isEmpty();
  }

  /** What frees the source's files once a table, which may be a shallow clone, is deleted. */
  public static Runnable releaseOf(TableLog clone) {
    List<Hold> holds = holdsOf(clone);
    return () -> holds.forEach(hold -> dropQuietly(hold.refs(), hold.tag().name()));
  }

  /** What tells the source where a table, which may be a shallow clone, has been moved to. */
  public static Consumer<TableLog> moveOf(TableLog clone) {
    List<Hold> holds = holdsOf(clone);
    return moved -> {
      for (Hold hold : holds) {
        hold.refs().createTag(newTagName(), hold.tag().version(), moved.location());
        dropQuietly(hold.refs(), hold.tag().name());
      }
    };
  }

  /** Without those that cannot be read, which then stay and name a clone that is gone. */
  private static List<Hold> holdsOf(TableLog clone) {
    List<BasePath> bases;
    try {
      bases = Optional.ofNullable(clone.findLatest()).map(Manifest::basePaths).orElse(List.of());
    } catch (LanceException damagedOrHalfDropped) {
      return List.of();
    }
    return bases.stream()
        .filter(BasePath::isTableRoot)
        .map(CloneHolds::rootOf)
        .distinct()
        .flatMap(root -> holdsIn(root, clone).stream())
        .toList();
  }

  /** The tags of all branches lie in the table's own folder. */
  private static String rootOf(BasePath base) {
    String location = base.location();
    String branch = base.name() == null ? null : "/" + TableLayout.branchFolder(base.name());
    return branch != null && location.endsWith(branch)
        ? location.substring(0, location.length() - branch.length())
        : location;
  }

  private static List<Hold> holdsIn(String root, TableLog clone) {
    try {
      TableLog source = new TableLog(clone.store().at(root));
      Refs refs = new Refs(source);
      return refs.clones().entrySet().stream()
          .filter(tag -> tag.getValue().equals(clone.location()))
          .flatMap(tag -> refs.findTag(tag.getKey()).stream())
          .map(tag -> new Hold(new RefChanges(source.branch(tag.branch())), tag))
          .toList();
    } catch (LanceException unreadable) {
      return List.of();
    }
  }

  private static String newTagName() {
    return Refs.CLONE_TAG + UUID.randomUUID().toString().substring(0, 8);
  }

  private static void dropQuietly(RefChanges refs, String tag) {
    try {
      refs.dropTag(tag);
    } catch (LanceException expected) {
      // The tag stays, and names a clone that is gone.
    }
  }
}
