package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.internal.schema.SchemaLimits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A version in the making. It hands out fragment and row ids, and works out the feature flags. */
public final class ManifestBuilder {
  static final String LIBRARY = "javelin";

  private static final String RELEASE =
      Objects.requireNonNullElse(
          ManifestBuilder.class.getPackage().getImplementationVersion(), "0.0.0");

  /**
   * Lance before 0.39 takes any writer's version for a release of its own, and recomputes the
   * coverage of every index after one below 0.8.15. So the version names the Lance release whose
   * rules a commit follows, and ours goes into the build metadata.
   */
  private static final TableProto.Writer WRITER =
      TableProto.Writer.newBuilder()
          .setLibrary(LIBRARY)
          .setVersion("7.0.0")
          .setBuildMetadata(RELEASE)
          .build();

  private final long version;
  private final Instant notBefore;
  private final Map<Integer, Fragment> fragments = new LinkedHashMap<>();
  private final List<IndexMetadata> indexes = new ArrayList<>();
  private final TableProto.Manifest.Builder proto = TableProto.Manifest.newBuilder();
  private long maxFragmentId = -1;
  private boolean stableRowIds;
  private Schema schema = Schema.of();
  private ByteString legacyDictionaries = ByteString.EMPTY;
  private TableProto.Writer writer = WRITER;
  private TableBounds bounds = TableBounds.NONE;

  /** Starts version {@code version} as a copy of {@code base}, or empty if there is none. */
  public ManifestBuilder(@Nullable Manifest base, long version) {
    this.version = version;
    notBefore = base == null ? Instant.EPOCH : base.timestamp();
    if (base != null) {
      copyFrom(base);
    }
  }

  /** Takes on everything of another version, except that ids handed out since stay used. */
  public void copyFrom(Manifest source) {
    long nextRowId = Math.max(proto.getNextRowId(), source.nextRowId());
    proto.clear().mergeFrom(source.proto()).clearFragments().setNextRowId(nextRowId);
    maxFragmentId = Math.max(maxFragmentId, source.maxFragmentId());
    stableRowIds = source.stableRowIds();
    schema = source.schema();
    proto.getDataFormatBuilder().setName("lance").setVersion(source.format());
    legacyDictionaries = source.legacyDictionaries();
    // Lance repairs such indexes in its next commit, but only if it sees the writer that made them.
    writer = source.misstatesCoverage() ? source.proto().getWriter() : WRITER;
    bounds = source.bounds();
    fragments.clear();
    source.fragments().forEach(this::put);
    indexes.clear();
    indexes.addAll(source.indexes());
  }

  /** The number that this version will have. */
  public long version() {
    return version;
  }

  /** The fragments so far, in order. The list is a copy. */
  public List<Fragment> fragments() {
    return new ArrayList<>(fragments.values());
  }

  /** Replaces the fragment of the same id, or adds this one at the end. */
  public void put(Fragment fragment) {
    fragments.put(fragment.id(), fragment);
  }

  /** Removes a fragment. */
  public void remove(int fragmentId) {
    fragments.remove(fragmentId);
  }

  /** Orders the fragments by id, which reference Lance expects. */
  public void sortFragments() {
    Map<Integer, Fragment> sorted = new TreeMap<>(fragments);
    fragments.clear();
    fragments.putAll(sorted);
  }

  /** Hands out {@code count} consecutive fragment ids and returns the first. */
  public int takeFragmentIds(int count) {
    if (maxFragmentId + count > Integer.MAX_VALUE) {
      throw new UnsupportedFeatureException(
          "The table has run out of fragment ids. Copy its rows into a new table.");
    }
    maxFragmentId += count;
    return (int) (maxFragmentId - count + 1);
  }

  /** Hands out {@code count} new stable row ids. */
  public RowIdSequence takeRowIds(int count) {
    RowIdSequence ids = RowIdSequence.range(proto.getNextRowId(), count);
    proto.setNextRowId(proto.getNextRowId() + count);
    return ids;
  }

  /** Whether every fragment must carry row ids. */
  public boolean stableRowIds() {
    return stableRowIds;
  }

  /** Turns stable row ids on, which is valid only while there are no fragments. */
  public void enableStableRowIds() {
    stableRowIds = true;
  }

  /** The index segments, to be changed in place. */
  public List<IndexMetadata> indexes() {
    return indexes;
  }

  public Schema schema() {
    return schema;
  }

  /** Sets the schema. */
  public void schema(Schema schema) {
    SchemaLimits.check(schema);
    this.schema = schema;
    proto.clearFields().addAllFields(SchemaCodec.fieldsToProto(schema));
    // Unchanged values stay as stored, since they need not be valid UTF-8.
    Map<String, ByteString> stored = Map.copyOf(proto.getSchemaMetadataMap());
    proto.clearSchemaMetadata();
    schema
        .metadata()
        .forEach(
            (key, value) -> {
              ByteString old = stored.get(key);
              boolean changed = old == null || !old.toStringUtf8().equals(value);
              proto.putSchemaMetadata(key, changed ? ByteString.copyFromUtf8(value) : old);
            });
  }

  /** Sets the format of new data files. */
  public void fileVersion(FileVersion fileVersion) {
    proto.getDataFormatBuilder().setName("lance").setVersion(fileVersion.toString());
    legacyDictionaries = ByteString.EMPTY;
    writer = WRITER;
  }

  /** The config so far. */
  public Map<String, String> config() {
    return Map.copyOf(proto.getConfigMap());
  }

  /** Replaces the config. */
  public void config(Map<String, String> config) {
    proto.clearConfig().putAllConfig(config);
  }

  /** Replaces the base paths. */
  public void basePaths(List<BasePath> bases) {
    proto.clearBasePaths().addAllBasePaths(bases.stream().map(BasePath::toProto).toList());
  }

  /** Finishes the version, as the outcome of {@code transaction} on the branch of {@code log}. */
  public Manifest build(TableLog log, Transaction transaction) {
    Instant now = Instant.now();
    // A slow clock must not put versions out of order for time travel.
    Instant timestamp = now.isBefore(notBefore) ? notBefore : now;
    proto
        .clearAuxiliaryPosition()
        .clearIndexesPosition()
        .clearOldTransactionPosition()
        .clearTransactionPosition()
        .clearTag()
        .clearBranch()
        .clearFragments()
        .setVersion(version)
        .setTransactionFile(transaction.fileName())
        .clearWriter()
        .setTimestamp(
            TableProto.Timestamp.newBuilder()
                .setSeconds(timestamp.getEpochSecond())
                .setNanos(timestamp.getNano()));
    if (!writer.equals(TableProto.Writer.getDefaultInstance())) {
      proto.setWriter(writer);
    }
    String branch = log.branchName();
    if (branch != null) {
      proto.setBranch(branch);
    }
    if (maxFragmentId >= 0) {
      proto.setMaxFragmentId((int) maxFragmentId);
    }
    fragments.values().forEach(fragment -> proto.addFragments(fragment.withoutBounds().proto()));
    storeBounds();
    long flags = flags();
    proto.setReaderFlags(flags);
    proto.setWriterFlags(flags | (proto.getConfigCount() > 0 ? FeatureFlags.CONFIG : 0));
    return new Manifest(
        log.location(), proto.build(), indexes, transaction.inlineBytes(), legacyDictionaries);
  }

  private void storeBounds() {
    Set<Integer> fieldIds = new HashSet<>();
    proto.getFieldsList().forEach(field -> fieldIds.add(field.getId()));
    String stored = bounds.storedFor(fragments.values(), fieldIds);
    if (stored.isEmpty()) {
      proto.removeTableMetadata(TableBounds.KEY);
    } else {
      proto.putTableMetadata(TableBounds.KEY, stored);
    }
  }

  private long flags() {
    long flags = proto.getReaderFlags() & FeatureFlags.MIXED_FILE_VERSIONS;
    flags |= stableRowIds ? FeatureFlags.STABLE_ROW_IDS : 0;
    flags |= proto.getBasePathsCount() > 0 ? FeatureFlags.BASE_PATHS : 0;
    for (Fragment fragment : fragments.values()) {
      flags |= fragment.proto().hasDeletionFile() ? FeatureFlags.DELETION_FILES : 0;
      flags |= fragment.proto().getOverlaysCount() > 0 ? FeatureFlags.OVERLAYS : 0;
      if (fragment.hasRowIds() != stableRowIds) {
        throw new InvalidInputException(
            "Cannot commit %s: it must have stable row ids if and only if the table does."
                .formatted(fragment));
      }
    }
    return flags;
  }
}
