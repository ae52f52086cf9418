package dev.javelin.format.internal.write;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.commit.Append;
import dev.javelin.format.internal.commit.AppendOnly;
import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Create;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Operation;
import dev.javelin.format.internal.commit.Overwrite;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.commit.TableShape;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A create, append or overwrite that has been checked against its table: what its writers must
 * produce, and how their fragments are committed.
 */
public final class TableWrite {
  /** What becomes of a table that is already there. Each creates one that is not. */
  public enum Mode {
    CREATE,
    APPEND,
    OVERWRITE,
    /** An overwrite that takes the incoming schema as it is, even if the columns are the same. */
    REPLACE;

    Operation operation(TableShape shape, List<Fragment> fragments) {
      return switch (this) {
        case CREATE -> new Create(shape, fragments);
        case APPEND -> new Append(shape, fragments);
        case OVERWRITE, REPLACE -> new Overwrite(shape, fragments);
      };
    }
  }

  private static final String[] FILE_VERSION = {"file_format_version", "data_storage_version"};
  private static final String STABLE_ROW_IDS = "enable_stable_row_ids";
  static final String MERGE_SCHEMA = "mergeSchema";

  /** Every option that a write reads. */
  public static final List<String> KEYS =
      Stream.concat(
              WriteSettings.KEYS.stream(),
              Stream.of(FILE_VERSION[0], FILE_VERSION[1], STABLE_ROW_IDS, MERGE_SCHEMA))
          .toList();

  private final TableLog log;
  private final Mode mode;
  private final @Nullable Manifest base;
  private final Map<String, String> properties;
  private final Options options;
  private final TableShape shape;
  private final WriteSettings settings;
  private final PartitionSpec spec;
  private final ClusterKey clustering;
  private final CommitLabel label;

  private TableWrite(
      TableLog log,
      Mode mode,
      @Nullable Manifest base,
      Schema incoming,
      Options given,
      Map<String, String> properties,
      CommitLabel label) {
    this.label = label;
    this.log = log;
    this.mode = mode;
    this.base = base;
    this.properties = Map.copyOf(properties);
    options = given.withDefaults(base == null ? Map.of() : base.config());
    settings = WriteSettings.from(options);
    boolean merge = options.flag(MERGE_SCHEMA).orElse(false);
    shape =
        mode == Mode.APPEND && base != null
            ? appended(base, incoming, given, merge)
            : replaced(base, incoming, given, mode != Mode.REPLACE);
    PartitionSpec stored = base == null ? PartitionSpec.NONE : PartitionSpec.of(base);
    spec = mode == Mode.APPEND ? stored : stored.carriedTo(shape.schema());
    clustering = base == null ? ClusterKey.NONE : ClusterKey.of(base).carriedTo(shape.schema());
  }

  private TableWrite(TableWrite write, PartitionSpec spec, ClusterKey clustering) {
    log = write.log;
    mode = write.mode;
    base = write.base;
    properties = write.properties;
    options = write.options;
    shape = write.shape;
    settings = write.settings;
    label = write.label;
    this.spec = spec;
    this.clustering = clustering;
  }

  /**
   * Refuses all that can be refused before a byte is written.
   *
   * @param base the latest version, or null if there is no table
   * @param incoming the data's schema; any field ids in it are ignored
   * @param properties set in the table's config by the commit, and defaults for {@code options}
   */
  public static TableWrite resolve(
      TableLog log,
      Mode mode,
      @Nullable Manifest base,
      Schema incoming,
      Options options,
      Map<String, String> properties) {
    if (base == null) {
      log.checkCanCreate();
    } else if (mode == Mode.CREATE) {
      throw new TableExistsException(
          "A table already exists at " + log.location() + ". Append to it, or overwrite it.");
    } else {
      base.checkWritable();
      WriteAheadLog.checkWritable(log, base);
      if (mode != Mode.APPEND) {
        AppendOnly.check(base, "overwrite");
      }
    }
    TableWrite write =
        new TableWrite(
            log,
            mode,
            base,
            incoming,
            options.withDefaults(properties),
            properties,
            CommitLabel.from(options));
    FragmentWriter.check(write.schema(), write.fileVersion());
    StoredMetadata.checkAdded(base == null ? null : base.schema(), write.schema());
    return write;
  }

  /** Refuses table properties that would make every later write fail. */
  public static void checkProperties(Map<String, String> properties) {
    Options options = Options.of(properties);
    WriteSettings.from(options);
    fileVersion(options);
    options.flag(MERGE_SCHEMA);
    options.flag(STABLE_ROW_IDS);
  }

  /** Refuses properties that contradict what was settled when the table was written. */
  public static void checkKeepsStorage(Manifest table, Map<String, String> properties) {
    properties.forEach(
        (key, value) -> {
          Options options = Options.of(Map.of(key, value));
          if (fileVersion(options).filter(wanted -> wanted != table.fileVersion()).isPresent()
              || options.flag(STABLE_ROW_IDS).orElse(table.stableRowIds())
                  != table.stableRowIds()) {
            throw new InvalidInputException(
                ("Cannot set %s to %s: that would rewrite the table. Give it to an overwrite, or to"
                        + " CREATE TABLE ... AS SELECT.")
                    .formatted(key, value));
          }
        });
  }

  /**
   * This write with the terms of a {@code PARTITIONED BY}; blank for none. Otherwise a table keeps
   * those that it has. An append to a table can only repeat them.
   */
  public TableWrite partitionedBy(String terms) {
    PartitionSpec wanted = PartitionSpec.parse(terms, schema());
    if (mode == Mode.APPEND && base != null && !wanted.fields().equals(spec.fields())) {
      throw new InvalidInputException(
          ("The table is %s, and this write cannot change that to (%s). Leave out partitionBy, or"
                  + " change the table's partitioning first.")
              .formatted(
                  spec.isEmpty() ? "not partitioned" : "partitioned by (" + spec + ")", wanted));
    }
    return new TableWrite(this, wanted, clustering);
  }

  /** Like {@link #partitionedBy}, for the columns of a {@code CLUSTER BY}. */
  public TableWrite clusteredBy(String columns) {
    ClusterKey wanted = ClusterKey.parse(columns, schema());
    if (mode == Mode.APPEND && base != null && !wanted.equals(clustering)) {
      throw new InvalidInputException(
          ("The table is %s, and this write cannot change that to (%s). Leave out clusterBy, or"
                  + " change the table's clustering first.")
              .formatted(
                  clustering.isEmpty() ? "not clustered" : "clustered by (" + clustering + ")",
                  wanted));
    }
    return new TableWrite(this, spec, wanted);
  }

  /** What the rows must obey. */
  public Rules rules() {
    Map<String, String> stored = base == null ? Map.of() : base.config();
    return Rules.of(schema(), MapChanges.of(properties).inAnyCase(stored).applyTo(stored));
  }

  public PartitionSpec spec() {
    return spec;
  }

  /** Refuses new columns, for rows that are to replace some of the table's. */
  public void checkKeepsColumns() {
    if (base != null && !schema().ids().equals(base.schema().ids())) {
      throw new InvalidInputException(
          "An overwrite of some rows cannot add columns. Add them to the table first.");
    }
  }

  /** What writers are given. The data's columns pair with it by name; an absent one is null. */
  public Schema schema() {
    return shape.schema();
  }

  public FileVersion fileVersion() {
    return shape.fileVersion();
  }

  public WriteSettings settings() {
    return settings;
  }

  public TableLog log() {
    return log;
  }

  /** The version that the write was resolved on; null if there was no table. */
  public @Nullable Manifest base() {
    return base;
  }

  /** The write's own, then the table's. */
  public Options options() {
    return options;
  }

  public CommitLabel label() {
    return label;
  }

  public boolean replacesRows() {
    return mode != Mode.APPEND;
  }

  public FragmentWriter newWriter() {
    return new FragmentWriter(log.store(), schema(), fileVersion(), settings);
  }

  /** Commits in this order. If that is certain to have failed, it removes the fragments' files. */
  public Manifest commit(List<Fragment> fragments) {
    return commit(fragments, UnaryOperator.identity());
  }

  /** Like {@link #commit(List)}, with transaction properties or the like set by {@code setUp}. */
  public Manifest commit(List<Fragment> fragments, UnaryOperator<Committer> setUp) {
    Manifest committed =
        setUp
            .apply(new Committer(log, base).config(config()).labelled(label))
            .commit(mode.operation(shape, fragments), () -> abort(fragments));
    PlainEmbeddings.warn(log, base, committed);
    return committed;
  }

  /** Removes the files of fragments that will never be committed. It does not throw. */
  public void abort(List<Fragment> fragments) {
    AbandonedFiles.remove(log.store(), fragments);
  }

  /** Leaves the commit for later, or for another process. */
  public StagedFragments stage(List<Fragment> fragments) {
    return new StagedFragments(mode, base == null ? 0 : base.version(), shape, config(), fragments);
  }

  private Map<String, String> config() {
    Map<String, String> config = new HashMap<>(properties);
    putLayout(config, PartitionSpec.KEY, spec.stored(), spec.isEmpty());
    putLayout(config, ClusterKey.KEY, clustering.stored(), clustering.isEmpty());
    return config;
  }

  private void putLayout(Map<String, String> config, String key, String value, boolean empty) {
    String stored = base == null ? null : base.config().get(key);
    boolean changes = stored == null ? !empty : !stored.equals(value);
    if (changes && (base == null || replacesRows())) {
      config.put(key, value);
    }
  }

  private static TableShape appended(Manifest base, Schema incoming, Options given, boolean merge) {
    FileVersion version = base.fileVersion();
    FileVersion wanted = fileVersion(given).orElse(version);
    if (wanted != version) {
      throw new InvalidInputException(
          ("The table is in file format %s, and an append cannot change that to %s. Leave out"
                  + " file_format_version, or overwrite the table.")
              .formatted(version, wanted));
    }
    if (given.flag(STABLE_ROW_IDS).orElse(false) && !base.stableRowIds()) {
      throw new InvalidInputException(
          ("The table has no stable row ids, and an append cannot give it any. Leave out %s, or"
                  + " overwrite the table.")
              .formatted(STABLE_ROW_IDS));
    }
    Schema schema = SchemaMatcher.forAppend(base.schema(), incoming, merge, version);
    return new TableShape(schema.withIdsFrom(base.maxFieldId() + 1), version, base.stableRowIds());
  }

  private static TableShape replaced(
      @Nullable Manifest base, Schema incoming, Options given, boolean keepTypes) {
    FileVersion version =
        fileVersion(given).orElseGet(() -> base == null ? FileVersion.DEFAULT : base.fileVersion());
    boolean stableRowIds =
        given.flag(STABLE_ROW_IDS).orElse(false) || (base != null && base.stableRowIds());
    Schema chosen =
        Optional.ofNullable(base)
            .filter(table -> keepTypes)
            .flatMap(table -> SchemaMatcher.forOverwrite(table.schema(), incoming))
            .orElseGet(
                () ->
                    incoming.withFields(
                        incoming.fields().stream().map(StorableSchemas::withoutIds).toList()));
    Schema schema = StorableSchemas.ready(chosen, version).withIdsFrom(chosen.maxId() + 1);
    return new TableShape(schema, version, stableRowIds);
  }

  /** The format that the options ask for. */
  public static Optional<FileVersion> fileVersion(Options options) {
    return options.parsed(FILE_VERSION, "2.0, 2.1, 2.2, 2.3, stable or next", FileVersion::parse);
  }
}
