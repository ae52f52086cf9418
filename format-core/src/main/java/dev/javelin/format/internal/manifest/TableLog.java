package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.error.VersionNotFoundException;
import dev.javelin.format.internal.file.ReadCache;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The versions of a table's main branch, or of one other branch. It never answers from memory
 * alone, and is safe for use by several threads.
 *
 * <p>The latest version is found from the names in {@code _versions}. The {@link VersionHint} only
 * checks the result: older writers leave it stale, and probing onward from it would stop at a gap
 * left by cleanup.
 */
public final class TableLog {
  /** The name by which users ask for the branch that is no branch. */
  public static final String MAIN = "main";

  /** About what a cached manifest and its key take. */
  private static final long HEAP_PER_STORED_BYTE = 10;

  private record Content(String location, ByteBuffer bytes) {}

  private record Revision(String store, String path, String revision) {}

  private final TaskIo rootIo;
  private final ObjectStore root;
  private final ObjectStore store;
  private final @Nullable String branch;
  private final Supplier<Map<String, String>> commitProperties;
  private final @Nullable ReadCache manifests;
  private final Supplier<List<String>> blobRoots;
  private final @Nullable VersionOwner owner;

  private volatile @Nullable String identity;

  /** What the last listing showed; only a guess, until there has been one. */
  private volatile ManifestNaming naming = ManifestNaming.V2;

  /** The main branch of the table at the root of {@code store}, which need not exist yet. */
  public TableLog(ObjectStore store) {
    this(store, Map::of);
  }

  /** Like {@link #TableLog(ObjectStore)}, with entries that every commit through it records. */
  public TableLog(ObjectStore store, Supplier<Map<String, String>> commitProperties) {
    this(TaskIo.of(store), null, commitProperties, null, List::of, null);
  }

  /** Like {@link #TableLog(ObjectStore)}, reading with a cache and threads that it is given. */
  public TableLog(TaskIo io) {
    this(io, null, Map::of, null, List::of, null);
  }

  private TableLog(
      TaskIo rootIo,
      @Nullable String branch,
      Supplier<Map<String, String>> commitProperties,
      @Nullable ReadCache manifests,
      Supplier<List<String>> blobRoots,
      @Nullable VersionOwner owner) {
    this.owner = owner;
    this.blobRoots = blobRoots;
    this.manifests = manifests;
    this.rootIo = rootIo;
    root = rootIo.store();
    this.commitProperties = commitProperties;
    this.branch = branch;
    store = branch == null ? root : root.at(locationOf(branch));
  }

  /** Another branch of this table; null and {@value #MAIN} stand for main. This does no I/O. */
  public TableLog branch(@Nullable String name) {
    String named = name == null || name.equals(MAIN) ? null : RefNames.checkBranch(name);
    if (named != null) {
      checkUnowned("use its branches");
    }
    return new TableLog(rootIo, named, commitProperties, manifests, blobRoots, owner);
  }

  /**
   * This log, sharing parsed manifests through a cache. Entries are found by the bytes that were
   * just read or by a listed revision, because a table that is dropped and made again repeats its
   * version numbers, and may repeat sizes and modification times.
   */
  public TableLog withCache(ReadCache cache) {
    return new TableLog(rootIo, branch, commitProperties, cache, blobRoots, owner);
  }

  /** This log, with more {@link BlobRoots}. They are asked for as each read is planned. */
  public TableLog withBlobRoots(Supplier<List<String>> allowed) {
    return new TableLog(rootIo, branch, commitProperties, manifests, allowed, owner);
  }

  /** This log of a main branch, committing through a catalog unless that is null. */
  public TableLog ownedBy(@Nullable VersionOwner catalog) {
    return new TableLog(rootIo, branch, commitProperties, manifests, blobRoots, catalog);
  }

  public @Nullable VersionOwner owner() {
    return owner;
  }

  /** Refuses what would add or remove versions behind the back of a {@link VersionOwner}. */
  public void checkUnowned(String action) {
    if (owner != null) {
      throw new UnsupportedFeatureException(
          "%s has managed_versioning, so Javelin cannot %s. Do that through %s."
              .formatted(location(), action, owner));
    }
  }

  /** What the record of every commit through this log says, such as who made it. */
  public Map<String, String> commitProperties() {
    return commitProperties.get();
  }

  /** What users call a branch, which is null for main. */
  public static String nameOf(@Nullable String branch) {
    return branch == null ? MAIN : branch;
  }

  /** Null for main. */
  public @Nullable String branchName() {
    return branch;
  }

  /** The store at this branch's folder, where its new files go. */
  public ObjectStore store() {
    return store;
  }

  /** The store at the table's folder, whichever branch this is. */
  public ObjectStore rootStore() {
    return root;
  }

  /** The I/O of work in this process, on {@link #store}. */
  public TaskIo io() {
    return rootIo.withStore(store);
  }

  /** The location of this branch's folder. */
  public String location() {
    return store.location();
  }

  /** Equal for two logs of one branch, even if one reaches it through a link or another scheme. */
  public String identity() {
    String known = identity;
    if (known == null) {
      known = Locations.canonical(store.identity());
      identity = known;
    }
    return known;
  }

  private String locationOf(String branchName) {
    return root.location() + "/" + TableLayout.branchFolder(branchName);
  }

  /** Whether there is a table here, or what an unfinished drop has left of one. */
  public boolean isOccupied() {
    return folder().isOccupied();
  }

  /** Whether there is a version. This reads no manifest. */
  public boolean exists() {
    return newest().latest() > 0;
  }

  /**
   * The numbers of the versions that exist, ascending. This reads no manifest.
   *
   * @throws TableNotFoundException if the table is being dropped
   */
  public List<Long> versions() {
    return agreed(folder()::all).versions();
  }

  /** Like {@link #versions}, but it leaves out older ones where that saves requests. */
  public Listing newest() {
    return agreed(folder()::newest);
  }

  private Listing agreed(Supplier<Listing> listing) {
    return owner == null ? listing.get() : owner.agreeWith(listing, location());
  }

  private VersionFolder folder() {
    return new VersionFolder(store, listed -> naming = listed);
  }

  /** The path of a version's manifest in {@link #store}. Valid once versions have been listed. */
  public String manifestPath(long version) {
    return naming.path(version);
  }

  /** The latest version, or null if main has none. A branch that does not exist is an error. */
  public @Nullable Manifest findLatest() {
    checkBranchExists();
    long missed = -1;
    for (Listing listed = newest(); listed.latest() > 0; listed = newest()) {
      long latest = listed.latest();
      try {
        Manifest manifest = readLatest(listed);
        VersionHint.checkNoneLost(this, manifest);
        return manifest;
      } catch (MissingFileException e) {
        // Commits and a cleanup overtook the listing, unless the next one shows the same.
        if (latest == missed) {
          throw e;
        }
        missed = latest;
      }
    }
    return null;
  }

  /** The latest version. */
  public Manifest latest() {
    Manifest latest = findLatest();
    if (latest == null) {
      throw noTable();
    }
    return latest;
  }

  /** A version, or null if it never existed or has been cleaned up. */
  public @Nullable Manifest findVersion(long version) {
    for (ManifestNaming tried : namingsToTry(version)) {
      try {
        Manifest manifest = read(tried, version);
        naming = tried;
        return manifest;
      } catch (MissingFileException expected) {
        // It may go by its other name.
      }
    }
    return null;
  }

  /** The size of a version's manifest file, if there is one. */
  OptionalLong manifestSize(long version) {
    for (ManifestNaming tried : namingsToTry(version)) {
      Optional<FileStatus> file = store.stat(tried.path(version));
      if (file.isPresent()) {
        return OptionalLong.of(file.get().size());
      }
    }
    return OptionalLong.empty();
  }

  private List<ManifestNaming> namingsToTry(long version) {
    ManifestNaming likely = naming;
    ManifestNaming other = likely == ManifestNaming.V1 ? ManifestNaming.V2 : ManifestNaming.V1;
    return version > 0 ? List.of(likely, other) : List.of();
  }

  /** A version that must exist. */
  public Manifest version(long version) {
    checkBranchExists();
    Manifest manifest = findVersion(version);
    if (manifest != null) {
      return manifest;
    }
    List<Long> versions = versions();
    if (versions.isEmpty()) {
      throw noTable();
    }
    throw new VersionNotFoundException(
        "%s has no version %s. Its oldest is %s and its latest is %s."
            .formatted(location(), version, versions.get(0), versions.get(versions.size() - 1)));
  }

  /** The version that was the latest at a time, found by bisection. */
  public Manifest asOf(Instant time) {
    checkBranchExists();
    List<Long> versions = versions();
    Manifest found = null;
    Manifest later = null;
    NavigableMap<Long, CorruptDataException> damaged = new TreeMap<>();
    int low = 0;
    int high = versions.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      Manifest manifest = null;
      try {
        manifest = findVersion(versions.get(middle));
      } catch (CorruptDataException e) {
        damaged.put(versions.get(middle), e);
      }
      if (manifest == null) {
        versions.remove(middle);
        high--;
      } else if (manifest.timestamp().isAfter(time)) {
        later = manifest;
        high = middle;
      } else {
        found = manifest;
        low = middle + 1;
      }
    }
    var next = damaged.higherEntry(found == null ? 0 : found.version());
    if (next != null
        && (later == null || next.getKey() < later.version())
        && (found == null || time.truncatedTo(ChronoUnit.MICROS).isAfter(found.timestamp()))) {
      throw next.getValue(); // It may have been the latest by then.
    }
    if (found != null) {
      if (later == null) {
        VersionHint.checkNoneLost(this, found);
      } else {
        checkNotInGap(time, found, later);
      }
      return found;
    }
    throw later == null
        ? noTable()
        : new VersionNotFoundException(
            "%s has no version as of %s. Its oldest, version %s, was committed at %s."
                .formatted(location(), time, later.version(), later.timestamp()));
  }

  /**
   * Without its successor, a version is known to have been the latest only at its own time. That
   * counts to the microsecond, as Spark shows it.
   */
  private void checkNotInGap(Instant time, Manifest before, Manifest after) {
    if (after.version() > before.version() + 1
        && time.truncatedTo(ChronoUnit.MICROS).isAfter(before.timestamp())) {
      throw new VersionNotFoundException(
          ("%s has no version as of %s: those between version %s (%s) and version %s (%s) were"
                  + " cleaned up. Read one of these two by its number.")
              .formatted(
                  location(),
                  time,
                  before.version(),
                  before.timestamp(),
                  after.version(),
                  after.timestamp()));
    }
  }

  /** What a version's commit did. If no record of it is left, its kind is unknown. */
  public Transaction transaction(Manifest manifest) {
    String what = "the transaction of version " + manifest.version() + " of " + location();
    if (!manifest.inlineTransaction().isEmpty()) {
      return Transaction.parse(manifest.inlineTransaction(), what);
    }
    if (manifest.transactionFile().isEmpty()) {
      return Transaction.MISSING;
    }
    String path = TableLayout.TRANSACTIONS + "/" + FileLocator.confined(manifest.transactionFile());
    try {
      return Transaction.parse(ByteString.copyFrom(new StoredFile(store, path).readAll()), what);
    } catch (MissingFileException e) {
      return Transaction.MISSING;
    }
  }

  /**
   * Finds the files of a version. A branch records where its table stood when it was made; those
   * base paths are taken to mean this table, wherever it has been moved or copied since.
   */
  public FileLocator locator(Manifest manifest) {
    List<BasePath> bases = new ArrayList<>(manifest.basePaths());
    if (branch == null || bases.stream().allMatch(base -> base.equals(inThisTable(base)))) {
      return locatorOf(bases);
    }
    // Each fork on the way from main added one base path above those that it inherited.
    int forks = new Refs(this).depthOf(branch);
    List<BasePath> inherited = bases.size() > forks ? branch(null).latest().basePaths() : List.of();
    bases.sort(Comparator.comparingInt(BasePath::id));
    for (int i = 0; i < bases.size() && forks > 0; i++) {
      if (bases.get(i).isTableRoot() && !inherited.contains(bases.get(i))) {
        bases.set(i, inThisTable(bases.get(i)));
        forks--;
      }
    }
    return locatorOf(bases);
  }

  private FileLocator locatorOf(List<BasePath> bases) {
    return new FileLocator(bases, BlobRoots.of(root.location(), bases, blobRoots.get()));
  }

  private BasePath inThisTable(BasePath base) {
    String parent = base.name();
    boolean isBranch =
        parent != null && base.location().endsWith("/" + TableLayout.branchFolder(parent));
    String location =
        parent != null && isBranch ? locationOf(FileLocator.confined(parent)) : root.location();
    return new BasePath(base.id(), parent, true, location);
  }

  /** Refuses to start a table in a folder that holds files which are not Lance's. */
  public void checkCanCreate() {
    VersionHint.checkNoTableLost(this);
    String foreign = findForeignFile();
    if (foreign != null && versions().isEmpty()) {
      throw new TableExistsException(
          ("Cannot create a Lance table at %s: the folder holds other files, such as %s. Choose an"
                  + " empty or new folder.")
              .formatted(location(), foreign));
    }
  }

  /** In a folder with no version: a file that no Lance writer would have left there, or null. */
  public @Nullable String findForeignFile() {
    for (String name : store.children("")) {
      List<String> paths =
          name.endsWith("/")
              ? store.list(name.substring(0, name.length() - 1)).stream()
                  .map(FileStatus::path)
                  .toList()
              : List.of(name);
      for (String path : paths) {
        if (!TableLayout.isUncommitted(path)) {
          return path;
        }
      }
    }
    return null;
  }

  /** Writes a manifest unless its version exists. Only the commit layer calls this. */
  public boolean putIfAbsent(Manifest manifest) {
    byte[] bytes = ManifestFile.encode(manifest);
    return owner == null
        ? store.putIfAbsent(manifestPath(manifest.version()), bytes)
        : owner.commit(store, naming, manifest.version(), bytes);
  }

  /** A listed version, if the bytes of that very file are at hand. This makes no request. */
  public @Nullable Manifest recall(Listing listed, long version) {
    FileStatus file = listed.files().get(version);
    Revision key = revisionOf(file);
    ReadCache cache = revisions();
    byte[] bytes = key == null || cache == null ? null : cache.find(key, byte[].class);
    return key == null || bytes == null
        ? null
        : parse(new StoredFile(store, key.path()), version, bytes);
  }

  /** Says that a listed file is known to be this manifest, which this process has put. */
  public void remember(Listing listed, Manifest manifest) {
    keep(listed.files().get(manifest.version()), () -> ManifestFile.encode(manifest));
  }

  private void keep(@Nullable FileStatus file, Supplier<byte[]> bytes) {
    Revision key = revisionOf(file);
    ReadCache cache = revisions();
    if (key != null && cache != null) {
      cache.get(key, byte[].class, bytes, kept -> kept.length);
    }
  }

  private @Nullable Revision revisionOf(@Nullable FileStatus file) {
    return file == null
        ? null
        : file.revision().map(text -> new Revision(identity(), file.path(), text)).orElse(null);
  }

  private @Nullable ReadCache revisions() {
    return manifests == null ? rootIo.reads().cache() : manifests;
  }

  private Manifest readLatest(Listing listed) {
    long version = listed.latest();
    FileStatus status = listed.files().get(version);
    Manifest known = recall(listed, version);
    if (known != null || status == null) {
      return known == null ? read(naming, version) : known;
    }
    try {
      StoredFile file = new StoredFile(store, status.path());
      byte[] bytes = file.readAll(status.size());
      Manifest manifest = parse(file, version, bytes);
      keep(status, () -> bytes);
      return manifest;
    } catch (CorruptDataException e) {
      return read(naming, version); // A new table's may have taken its place, with another size.
    }
  }

  private Manifest read(ManifestNaming named, long version) {
    StoredFile file = new StoredFile(store, named.path(version));
    return parse(file, version, file.readAll());
  }

  private Manifest parse(StoredFile file, long version, byte[] bytes) {
    try {
      Manifest manifest = decode(bytes);
      if (manifest.version() != version) {
        throw new CorruptDataException("It describes version " + manifest.version() + ".");
      }
      return manifest;
    } catch (CorruptDataException e) {
      throw new CorruptDataException(
          ("The manifest %s of version %s is damaged. %s Other versions can still be read. If it is"
                  + " the latest, put back a copy or restore an earlier version.")
              .formatted(file.location(), version, e.getMessage()),
          e,
          file.location(),
          null);
    }
  }

  private Manifest decode(byte[] bytes) {
    Supplier<Manifest> parse =
        () ->
            ManifestFile.decode(
                bytes, location(), proto -> OldManifests.withRowCounts(proto, store));
    return manifests == null
        ? parse.get()
        : manifests.get(
            new Content(location(), ByteBuffer.wrap(bytes)),
            Manifest.class,
            parse,
            parsed -> HEAP_PER_STORED_BYTE * bytes.length);
  }

  private void checkBranchExists() {
    if (branch != null) {
      new Refs(this).branch(branch);
    }
  }

  private TableNotFoundException noTable() {
    String foreign = findForeignFile();
    return new TableNotFoundException(
        "There is no Lance table at "
            + location()
            + (foreign == null ? "." : ": the folder holds other files, such as " + foreign + "."));
  }
}
