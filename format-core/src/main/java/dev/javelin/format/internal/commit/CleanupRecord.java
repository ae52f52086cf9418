package dev.javelin.format.internal.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.ObjectStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a cleanup is about to remove, as the text file {@code _transactions/<uuid>.cleanup} with
 * lines of {@code version <number>} and {@code file <name>}. An empty file, which a full disk can
 * still take, stands for all versions but the latest.
 *
 * <p>The versions are written before the cleanup looks for pins and refs, and whoever wants to keep
 * an old version looks here after pinning it, so one of the two sees the other. The files go into a
 * second record, {@code <uuid>.decided.cleanup}, before any manifest goes, so a rerun knows that
 * they are not those of a write in progress.
 *
 * <p>A cleanup cannot tell another that is running from one that died, so it revokes the other's
 * records by deleting them. The owner looks for its first record after writing the second, and for
 * the second before it removes each manifest.
 */
public record CleanupRecord(String path, List<Long> versions, List<String> files) {
  private static final String SUFFIX = ".cleanup";
  private static final String DECIDED = ".decided" + SUFFIX;
  private static final String VERSION = "version ";
  private static final String FILE = "file ";

  /** The first record, of the versions that may go. */
  public static CleanupRecord intended(Collection<Long> versions) {
    return new CleanupRecord(newName() + SUFFIX, List.copyOf(versions), List.of());
  }

  /** The second record, of what does go. */
  public static CleanupRecord decided(Collection<Long> versions, Collection<String> files) {
    return new CleanupRecord(newName() + DECIDED, List.copyOf(versions), List.copyOf(files));
  }

  private static String newName() {
    return TableLayout.TRANSACTIONS + "/" + UUID.randomUUID();
  }

  /**
   * No record is ever replaced, which some stores do in steps.
   *
   * @param mayBeEmpty whether to do with an empty file if the store has no room for the text
   */
  public void write(ObjectStore store, boolean mayBeEmpty) {
    String text =
        Stream.concat(versions.stream().map(v -> VERSION + v), files.stream().map(f -> FILE + f))
            .collect(Collectors.joining("\n"));
    try {
      store.putIfAbsent(path, text.getBytes(UTF_8));
    } catch (StorageException e) {
      if (!mayBeEmpty) {
        throw e;
      }
      store.putIfAbsent(path, new byte[0]);
    }
  }

  /** Stops the cleanup that wrote the record at a path, if another has revoked it. */
  public static void checkHolds(ObjectStore store, String path) {
    if (store.stat(path).isEmpty()) {
      throw new CommitConflictException(
          "Another cleanup of %s ran meanwhile.".formatted(store.location()),
          "Every remaining version is whole; run it again.",
          null);
    }
  }

  /**
   * Deletes another cleanup's record, unless that one may be removing manifests right now.
   *
   * @param filesGone false if the record is still needed to find the files of removed versions
   */
  public void revoke(TableLog log, boolean filesGone) {
    List<Long> stored = path.endsWith(DECIDED) ? log.versions() : List.of();
    Instant lapsed = Instant.now().minus(VersionPin.LIFETIME);
    boolean stays =
        claimsAny(stored, stored)
            ? log.store().stat(path).filter(file -> file.modified().isAfter(lapsed)).isPresent()
            : !filesGone && !files.isEmpty();
    if (!stays) {
      log.store().delete(path);
    }
  }

  private boolean claimsAny(List<Long> wanted, List<Long> stored) {
    return (versions.isEmpty() && files.isEmpty())
        ? wanted.stream().anyMatch(v -> !stored.isEmpty() && v < stored.get(stored.size() - 1))
        : !Collections.disjoint(new HashSet<>(versions), wanted);
  }

  /** The records of running and interrupted cleanups. */
  public static List<CleanupRecord> readAll(ObjectStore store) {
    List<CleanupRecord> records = new ArrayList<>();
    for (String name : store.children(TableLayout.TRANSACTIONS)) {
      String path = TableLayout.TRANSACTIONS + "/" + name;
      try {
        if (name.endsWith(SUFFIX)) {
          records.add(parse(path, new String(store.read(path), UTF_8)));
        }
      } catch (MissingFileException e) {
        // That cleanup has just finished, or has a second record that the listing missed.
        if (!store.children(TableLayout.TRANSACTIONS).contains(name)) {
          return readAll(store);
        }
      }
    }
    return records;
  }

  /** Refuses a pinned version that a cleanup is removing, or has removed. */
  static void checkStays(TableLog log, long version) {
    if (readAll(log.store()).stream()
        .anyMatch(record -> record.claimsAny(List.of(version), log.versions()))) {
      throw new CommitConflictException(
          ("A cleanup is removing version %d of %s. If it was interrupted and you want this version,"
                  + " wait 10 minutes, and run cleanup again with limits that keep it.")
              .formatted(version, log.location()));
    }
    log.version(version);
  }

  private static CleanupRecord parse(String path, String text) {
    return new CleanupRecord(
        path,
        valuesOf(text, VERSION).filter(v -> v.matches("\\d{1,18}")).map(Long::valueOf).toList(),
        valuesOf(text, FILE).toList());
  }

  private static Stream<String> valuesOf(String text, String prefix) {
    return text.lines().filter(l -> l.startsWith(prefix)).map(l -> l.substring(prefix.length()));
  }
}
