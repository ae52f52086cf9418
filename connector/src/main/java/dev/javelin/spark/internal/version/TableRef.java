package dev.javelin.spark.internal.version;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.file.ReadCache;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.VersionOwner;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.hadoop.TableLocation;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.SessionSettings;
import dev.javelin.spark.internal.options.SessionWrites;
import dev.javelin.spark.internal.options.StorageOptions;
import dev.javelin.spark.internal.options.Times;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A branch of a table, and perhaps one version of it.
 *
 * @param pinned null to follow the latest version
 * @param dialect that of the name by which the table was reached
 */
public record TableRef(
    TableLocation location, TableLog log, @Nullable Manifest pinned, Dialect dialect) {

  /** The transaction property that says which application made a commit. */
  public static final String APPLICATION_ID = "spark.app.id";

  /** Spark makes a new data source for each query, so only the class can keep this. */
  private static final ReadCache MANIFESTS =
      new ReadCache(Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16));

  /** The latest version of the main branch. This reads nothing, and the table need not exist. */
  public static TableRef of(String path) {
    return of(path, StorageOptions.forPath(Options.NONE));
  }

  /** Like {@link #of(String)}, with other store settings than those that paths get. */
  public static TableRef of(String path, StoreSettings storage) {
    TableLocation location = TableLocation.of(path, storage);
    SparkSession spark = SparkSession.active();
    TableLog log =
        new TableLog(location.store(), () -> commitProperties(spark))
            .withBlobRoots(() -> SessionSettings.externalBlobRoots(spark));
    return new TableRef(
        location,
        SessionSettings.cachesManifests() ? log.withCache(MANIFESTS) : log,
        null,
        Dialect.ofSession(spark));
  }

  private static Map<String, String> commitProperties(SparkSession spark) {
    Map<String, String> properties = new HashMap<>(SessionWrites.commitProperties(spark));
    properties.put(APPLICATION_ID, spark.sparkContext().applicationId());
    return properties;
  }

  public TableRef ownedBy(@Nullable VersionOwner owner) {
    return new TableRef(location, log.ownedBy(owner), pinned, dialect);
  }

  public TableRef in(Dialect other) {
    return new TableRef(location, log, pinned, other);
  }

  /** A version of this branch. */
  public TableRef at(Manifest version) {
    return new TableRef(location, log, version, dialect);
  }

  public TableRef onBranch(String name) {
    return new TableRef(location, log.branch(name), null, dialect);
  }

  /** A version by its number or its tag, as {@code VERSION AS OF} gives them. */
  public TableRef atVersion(String version) {
    String text = version.strip();
    return versionNumber(text).map(this::atVersion).orElseGet(() -> atTag(text));
  }

  public TableRef atVersion(long number) {
    return at(log.version(number));
  }

  /**
   * The number of the version that text means, or nothing if it means a tag. A tag's name may be
   * all digits, and Spark does not tell a quoted number from a bare one.
   */
  public Optional<Long> versionNumber(String text) {
    if (!text.matches("[-+]?\\d{1,18}")) {
      return Optional.empty();
    }
    long number = Long.parseLong(text);
    Refs.Tag tag = new Refs(log).findTag(text).orElse(null);
    if (tag == null
        || (tag.version() == number && Objects.equals(tag.branch(), log.branchName()))) {
      return Optional.of(number);
    }
    if (number < 1 || number > log.latest().version()) {
      return Optional.empty();
    }
    throw new InvalidInputException(
        ("'%1$s' is both a version of %2$s and a tag of another version. Write '+%1$s' for the"
                + " version; for the tag, use the option tag or add .tag_%1$s to the table's name.")
            .formatted(text, log.location()));
  }

  public TableRef atTag(String name) {
    Refs refs = new Refs(log);
    Refs.Tag tag = refs.tag(name);
    TableLog branch = refs.logOf(tag);
    return new TableRef(location, branch, branch.version(tag.version()), dialect);
  }

  /** The latest version at a time in microseconds, as {@code TIMESTAMP AS OF} gives it. */
  public TableRef asOf(long micros) {
    // A commit's time has nanoseconds, and Spark shows it without them.
    return at(log.asOf(Times.ofMicros(micros).plusNanos(999)));
  }

  /**
   * Follows the options {@code branch}, {@code tag} and {@code version}. Spark reads the other two.
   */
  public TableRef select(Options options) {
    Optional<String> branch = options.text(OptionKeys.BRANCH);
    Optional<String> tag = options.text(OptionKeys.TAG);
    Optional<String> version = options.text(OptionKeys.VERSION_AS_OF, OptionKeys.VERSION);
    boolean time = options.text(OptionKeys.TIMESTAMP_AS_OF).isPresent();
    if (tag.isPresent() && (branch.isPresent() || version.isPresent() || time)) {
      throw new InvalidInputException(
          "A tag names one version of one branch. Give it without branch, versionAsOf and timestampAsOf.");
    }
    TableRef reached = reachedWith(StorageOptions.among(options));
    if (pinned != null) {
      return reached;
    }
    TableRef onBranch = branch.map(reached::onBranch).orElse(reached);
    return tag.map(reached::atTag).or(() -> version.map(onBranch::atVersion)).orElse(onBranch);
  }

  /** The same table through other credentials. Spark has found it already, so it cannot move. */
  private TableRef reachedWith(StoreSettings given) {
    StoreSettings all = location.storage().overriddenBy(given);
    if (all.equals(location.storage())) {
      return this;
    }
    TableRef other = of(location.toString(), all).ownedBy(log.owner());
    if (!other.location.equals(location)) {
      throw new InvalidInputException(
          ("The storage options lead to another server than the one on which %s was found. Give them"
                  + " to its catalog, or use the table's path.")
              .formatted(location));
    }
    return new TableRef(other.location, other.log.branch(log.branchName()), pinned, dialect);
  }

  /** The pinned version, or the one that is the latest now. */
  public Manifest manifest() {
    return pinned == null ? log.latest() : pinned;
  }

  /** Refuses, before any work is done, a target that no commit could change. */
  public void checkWritable() {
    if (pinned != null) {
      throw new InvalidInputException(
          "Cannot write to %s, because versions and tags are read-only. Write to the table or to a branch."
              .formatted(this));
    }
    location.checkCanCommit();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableRef that && key().equals(that.key());
  }

  @Override
  public int hashCode() {
    return key().hashCode();
  }

  private String key() {
    return log.store().identity() + (pinned == null ? "" : " version " + pinned.version());
  }

  @Override
  public String toString() {
    return log.location() + (pinned == null ? "" : " version " + pinned.version());
  }
}
