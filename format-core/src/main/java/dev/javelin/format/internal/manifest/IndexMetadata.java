package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One segment of an index, whoever built it. Segments of an index share its name. Immutable. */
public final class IndexMetadata implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Set<String> SYSTEM_NAMES =
      Set.of(FragmentReuse.INDEX_NAME, "__lance_mem_wal");

  private final TableProto.Index proto;

  /** Each file that is opened asks for it, and a text segment has thousands. */
  private transient volatile @Nullable Map<String, Long> fileSizes;

  private IndexMetadata(TableProto.Index proto) {
    this.proto = proto;
  }

  /**
   * Describes a newly built segment, whose files lie in {@code _indices/<uuid>/}.
   *
   * @param tableVersion the version whose rows were indexed
   * @param coverage the ids of the indexed fragments
   */
  public static IndexMetadata of(
      UUID uuid, String name, List<Integer> fieldIds, long tableVersion, RoaringBitmap coverage) {
    return new IndexMetadata(
        TableProto.Index.newBuilder()
            .setUuid(toProto(uuid))
            .setName(name)
            .addAllFieldIds(fieldIds)
            .setTableVersion(tableVersion)
            .setCoverage(Bitmaps.toByteString(coverage))
            .setCreatedAtMillis(System.currentTimeMillis())
            .build());
  }

  /** Refuses a message with a damaged id. */
  public static IndexMetadata checked(TableProto.Index proto) {
    if (proto.getUuid().getValue().size() != 2 * Long.BYTES) {
      throw new CorruptDataException("Index " + proto.getName() + " has a damaged id.");
    }
    return new IndexMetadata(proto);
  }

  private static TableProto.Uuid toProto(UUID uuid) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES);
    bytes.putLong(uuid.getMostSignificantBits()).putLong(uuid.getLeastSignificantBits());
    return TableProto.Uuid.newBuilder().setValue(ByteString.copyFrom(bytes.flip())).build();
  }

  /** Identifies the segment and names its folder. */
  public UUID uuid() {
    ByteBuffer bytes = proto.getUuid().getValue().asReadOnlyByteBuffer();
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  /** The name of the index. */
  public String name() {
    return proto.getName();
  }

  /** The indexed fields. */
  public List<Integer> fieldIds() {
    return proto.getFieldIdsList();
  }

  /** The version whose rows were indexed. Overlays committed after it are not in the index. */
  public long tableVersion() {
    return proto.getTableVersion();
  }

  /**
   * The ids of the indexed fragments, some of which may be gone, or null if the writer did not
   * record them. {@link FragmentReuse} may carry them over to newer fragments.
   */
  public @Nullable RoaringBitmap coverage() {
    return proto.getCoverage().isEmpty()
        ? null
        : Bitmaps.parse(
            proto.getCoverage().asReadOnlyByteBuffer(), "the coverage of index " + name());
  }

  /** Like {@link #coverage}, but empty if that is unknown. */
  public RoaringBitmap coveredIds() {
    return Objects.requireNonNullElseGet(coverage(), RoaringBitmap::new);
  }

  /** What to call its kind, such as {@code btree}, {@code inverted} or {@code vector}. */
  public String kind() {
    String url = detailsTypeUrl();
    String name = url.substring(url.lastIndexOf('.') + 1).replace("IndexDetails", "");
    return name.isEmpty() ? "unknown" : name.toLowerCase(Locale.ROOT);
  }

  /** Tells the kind of index, as in {@code /lance.table.BTreeIndexDetails}; may be empty. */
  public String detailsTypeUrl() {
    return proto.getDetails().getTypeUrl();
  }

  /** A serialized message of the type that {@link #detailsTypeUrl} names. */
  public byte[] details() {
    return proto.getDetails().getValue().toByteArray();
  }

  /** The version of this kind of index's file format. */
  public int formatVersion() {
    return proto.getFormatVersion();
  }

  /** Whether a later release of Lance has described it in ways that we do not know. */
  public boolean hasUnknownFields() {
    return proto().getUnknownFields().getSerializedSize() > 0;
  }

  /** The size of each of the segment's files by name; empty if its writer did not record them. */
  public Map<String, Long> fileSizes() {
    Map<String, Long> known = fileSizes;
    if (known == null) {
      Map<String, Long> sizes = new LinkedHashMap<>();
      proto.getFilesList().forEach(file -> sizes.put(file.getPath(), file.getSizeBytes()));
      known = Collections.unmodifiableMap(sizes);
      fileSizes = known;
    }
    return known;
  }

  /** The base path that holds the files; empty for the table's own folder. */
  public OptionalInt baseId() {
    return proto.hasBaseId() ? OptionalInt.of(proto.getBaseId()) : OptionalInt.empty();
  }

  /**
   * The ids under which a file may store values that this index holds: each indexed field, the
   * fields below it, and those above it.
   */
  public Set<Integer> storedFieldIds(Schema schema) {
    Set<Integer> ids = new HashSet<>(fieldIds());
    for (int id : fieldIds()) {
      schema.pathTo(id).forEach(field -> ids.add(field.id()));
      schema.byId(id).stream().flatMap(Field::flatten).forEach(field -> ids.add(field.id()));
    }
    return ids;
  }

  /** Whether this is bookkeeping of Lance's rather than an index of a column. */
  public boolean isSystem() {
    return SYSTEM_NAMES.contains(name());
  }

  /** This segment with its kind, that kind's details, and the version of its file format. */
  public IndexMetadata withDetails(String typeUrl, byte[] details, int formatVersion) {
    TableProto.Index.Builder changed = proto.toBuilder().setFormatVersion(formatVersion);
    changed.getDetailsBuilder().setTypeUrl(typeUrl).setValue(ByteString.copyFrom(details));
    return new IndexMetadata(changed.build());
  }

  /** This segment as rewritten into {@code _indices/<uuid>/}, with the sizes of its new files. */
  public IndexMetadata withFiles(UUID uuid, Map<String, Long> sizes) {
    TableProto.Index.Builder changed =
        proto.toBuilder().setUuid(toProto(uuid)).clearBaseId().clearFiles();
    sizes.forEach((name, size) -> changed.addFilesBuilder().setPath(name).setSizeBytes(size));
    return new IndexMetadata(changed.build());
  }

  /** This segment covering other fragments. */
  public IndexMetadata withCoverage(RoaringBitmap coverage) {
    return new IndexMetadata(proto.toBuilder().setCoverage(Bitmaps.toByteString(coverage)).build());
  }

  /** This segment, found in the folder of another with the same files. */
  public IndexMetadata inPlaceOf(IndexMetadata twin) {
    TableProto.Index.Builder moved = proto.toBuilder().setUuid(twin.proto.getUuid()).clearBaseId();
    twin.baseId().ifPresent(moved::setBaseId);
    return new IndexMetadata(moved.build());
  }

  /** This segment as if it had been built from another version. */
  public IndexMetadata withTableVersion(long version) {
    return new IndexMetadata(proto.toBuilder().setTableVersion(version).build());
  }

  /** This segment as a clone sees it. */
  public IndexMetadata inBase(int baseId) {
    return proto.hasBaseId()
        ? this
        : new IndexMetadata(proto.toBuilder().setBaseId(baseId).build());
  }

  /** The stored form, for the commit layer. */
  public TableProto.Index proto() {
    return proto;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof IndexMetadata index && proto.equals(index.proto);
  }

  @Override
  public int hashCode() {
    return proto.getUuid().hashCode();
  }
}
