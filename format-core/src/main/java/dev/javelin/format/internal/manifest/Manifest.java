package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.internal.schema.SchemaLimits;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table. It keeps the message that it was parsed from, so that the next version
 * inherits whatever other writers put there. Immutable.
 */
public final class Manifest {

  private final String location;
  private final TableProto.Manifest proto;
  private final List<IndexMetadata> indexes;
  private final ByteString inlineTransaction;
  private final ByteString legacyDictionaries;
  private final @Nullable FileVersion fileVersion;
  private final Schema schema;
  private final List<Fragment> fragments;
  private final Map<Integer, Fragment> fragmentsById = new HashMap<>();
  private final Instant timestamp;
  private final long rowCount;
  private volatile @Nullable TableBounds bounds;
  private @Nullable Manifest stored;

  Manifest(
      String location,
      TableProto.Manifest proto,
      List<IndexMetadata> indexes,
      ByteString inlineTransaction,
      ByteString legacyDictionaries) {
    FeatureFlags.check(proto.getReaderFlags(), "read", location);
    this.location = location;
    this.proto = proto;
    this.indexes = List.copyOf(indexes);
    this.inlineTransaction = inlineTransaction;
    this.legacyDictionaries = legacyDictionaries;
    String format = OldManifests.formatOf(proto);
    fileVersion =
        format.equals(FileVersion.LEGACY)
            ? null
            : FileVersion.parse(format)
                .orElseThrow(() -> FileVersion.unsupported(format, location));
    schema = SchemaCodec.fromProto(proto.getFieldsList(), proto.getSchemaMetadataMap());
    fragments = proto.getFragmentsList().stream().map(Fragment::checked).toList();
    for (Fragment fragment : fragments) {
      if (fragmentsById.put(fragment.id(), fragment) != null) {
        throw new CorruptDataException("Fragment " + fragment.id() + " is listed twice.");
      }
    }
    rowCount = fragments.stream().mapToLong(Fragment::liveRows).sum();
    try {
      timestamp =
          Instant.ofEpochSecond(proto.getTimestamp().getSeconds(), proto.getTimestamp().getNanos());
    } catch (DateTimeException | ArithmeticException e) {
      throw new CorruptDataException("The commit time is out of range.", e);
    }
  }

  /** Refuses a table whose features Javelin could not uphold. Call it before writing any file. */
  public void checkWritable() {
    FeatureFlags.check(proto.getWriterFlags(), "write to", location);
  }

  /** The version number; a table's first is 1. */
  public long version() {
    return proto.getVersion();
  }

  /** Whether it was committed to a branch other than main. */
  public boolean isOnBranch() {
    return proto.hasBranch();
  }

  /** When this version was committed, by its writer's clock. */
  public Instant timestamp() {
    return timestamp;
  }

  /** The schema. */
  public Schema schema() {
    return schema;
  }

  /**
   * A preview of this version with other columns. A commit that is planned on it changes the schema
   * too.
   */
  public Manifest withSchema(Schema altered) {
    SchemaLimits.check(altered);
    TableProto.Manifest.Builder changed =
        proto.toBuilder().clearFields().addAllFields(SchemaCodec.fieldsToProto(altered));
    Manifest preview =
        new Manifest(location, changed.build(), indexes, inlineTransaction, legacyDictionaries);
    preview.stored = stored();
    return preview;
  }

  /** Whether {@link #withSchema} made it. */
  public boolean isPreview() {
    return stored != null;
  }

  /** This version as it was committed. */
  public Manifest stored() {
    return stored == null ? this : stored;
  }

  /** The data and overlay files of all fragments. */
  public Stream<DataFile> dataFiles() {
    return fragments.stream().flatMap(fragment -> fragment.allFiles().stream());
  }

  /** The fragments in scan order. */
  public List<Fragment> fragments() {
    return fragments;
  }

  /** The fragment with this id, or null. */
  public @Nullable Fragment findFragment(int id) {
    return fragmentsById.get(id);
  }

  /** The fragment with this id, which must exist. */
  public Fragment fragment(int id) {
    Fragment fragment = findFragment(id);
    if (fragment == null) {
      throw new InvalidInputException(
          "Version " + version() + " of " + location + " has no fragment " + id + ".");
    }
    return fragment;
  }

  /** The number of rows that are not deleted. */
  public long rowCount() {
    return rowCount;
  }

  /** Every index segment, system ones included. */
  public List<IndexMetadata> indexes() {
    return indexes;
  }

  /** Whether the table is in file format 0.1, or partly so. */
  public boolean isLegacy() {
    return fileVersion == null;
  }

  /** The name of the table's file format. */
  public String format() {
    return fileVersion == null ? FileVersion.LEGACY : fileVersion.toString();
  }

  /** Whether it has indexes whose lists of fragments cannot be trusted. */
  public boolean misstatesCoverage() {
    return isLegacy() && !indexes.isEmpty() && OldManifests.misstatesCoverage(proto);
  }

  /** The format in which new files must be written. It refuses a table in format 0.1. */
  public FileVersion fileVersion() {
    if (fileVersion == null) {
      throw new UnsupportedFeatureException(
          location
              + " is in file format 0.1, which Javelin reads and deletes from, but does not write."
              + " Upgrade it in place first: CALL upgrade(table), or LanceTable.upgrade() in Java.");
    }
    return fileVersion;
  }

  /** Whether rows keep their ids when they move. Otherwise a row's id is its address. */
  public boolean stableRowIds() {
    return (proto.getReaderFlags() & FeatureFlags.STABLE_ROW_IDS) != 0;
  }

  /** The first stable row id that has not been handed out. */
  public long nextRowId() {
    return proto.getNextRowId();
  }

  /** The highest fragment id ever used or reserved, or -1. */
  public long maxFragmentId() {
    long recorded =
        proto.hasMaxFragmentId() ? Integer.toUnsignedLong(proto.getMaxFragmentId()) : -1;
    return Math.max(recorded, fragments.stream().mapToInt(Fragment::id).max().orElse(-1));
  }

  /** The highest field id in the schema or in any file of this version. New ids lie above it. */
  public int maxFieldId() {
    int max = schema.maxId();
    for (Fragment fragment : fragments) {
      for (DataFile file : fragment.allFiles()) {
        for (int id : file.fieldIds()) {
          max = Math.max(max, id);
        }
      }
    }
    return max;
  }

  /** Settings that tell engines how to treat the table. */
  public Map<String, String> config() {
    return proto.getConfigMap();
  }

  /** What is known of the data files without opening them. */
  public TableBounds bounds() {
    TableBounds known = bounds;
    if (known == null) {
      known = TableBounds.parse(proto.getTableMetadataOrDefault(TableBounds.KEY, ""));
      bounds = known;
    }
    return known;
  }

  /** The places, besides the table's folder, that hold some of its files. */
  public List<BasePath> basePaths() {
    return proto.getBasePathsList().stream().map(BasePath::of).toList();
  }

  /** The library that committed this version, and its release. */
  public String writer() {
    TableProto.Writer writer = proto.getWriter();
    boolean ours = writer.getLibrary().equals(ManifestBuilder.LIBRARY) && writer.hasBuildMetadata();
    return (writer.getLibrary() + " " + (ours ? writer.getBuildMetadata() : writer.getVersion()))
        .strip();
  }

  /** The name of this version's file in {@code _transactions}; empty if it has none. */
  public String transactionFile() {
    return proto.getTransactionFile();
  }

  /** The form in which a version travels to tasks. */
  public byte[] toBytes() {
    return ManifestFile.encode(this);
  }

  /** Reverses {@link #toBytes}; the table's location is for error messages. */
  public static Manifest fromBytes(byte[] bytes, String location) {
    return ManifestFile.decode(bytes, location, UnaryOperator.identity());
  }

  ByteString inlineTransaction() {
    return inlineTransaction;
  }

  /** The start of the manifest's file, if fields point to their dictionaries' values there. */
  ByteString legacyDictionaries() {
    return legacyDictionaries;
  }

  TableProto.Manifest proto() {
    return proto;
  }
}
