package dev.javelin.format.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.javelin.format.internal.proto.BoundsProto;
import dev.javelin.format.internal.proto.BoundsProto.FileBounds.PartitionValue;
import dev.javelin.format.internal.stats.FileBounds;
import dev.javelin.format.internal.util.Crc;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@link FileBounds} of a version's data files. They are one entry of the manifest's table
 * metadata, which reference Lance hands on to its next version unread: a {@code TableBounds}
 * message and its CRC32C, in Base64.
 *
 * <p>An entry is found by its file's name, which is random and never used for other bytes. So it
 * stays true whatever other writers do to the fragment. Damaged bounds count as none.
 */
public final class TableBounds {
  static final String KEY = "javelin.bounds";
  static final TableBounds NONE = new TableBounds(Map.of());

  private final Map<UUID, ByteString> byFile;

  private volatile @Nullable Set<Integer> partitionSources;

  private TableBounds(Map<UUID, ByteString> byFile) {
    this.byFile = byFile;
  }

  static TableBounds parse(String text) {
    try {
      byte[] bytes = Base64.getDecoder().decode(text);
      int length = Crc.sealedLength(bytes);
      if (length < 0) {
        return NONE;
      }
      Map<UUID, ByteString> byFile = new HashMap<>();
      for (var entry :
          BoundsProto.TableBounds.parser().parseFrom(bytes, 0, length).getFilesList()) {
        byFile.put(new UUID(entry.getHigh(), entry.getLow()), entry.getBounds());
      }
      return new TableBounds(byFile);
    } catch (IllegalArgumentException | InvalidProtocolBufferException e) {
      return NONE;
    }
  }

  /** What is known of a data file, committed or not. It may tell of fields that were replaced. */
  public FileBounds of(DataFile file) {
    ByteString bytes = file.proto().getNewBounds();
    if (bytes.isEmpty() && !byFile.isEmpty()) {
      bytes = byFile.getOrDefault(keyOf(file), ByteString.EMPTY);
    }
    return bytes.isEmpty() ? FileBounds.NONE : FileBounds.fromBytes(bytes);
  }

  /** Whether a file of the version that has these bounds was partitioned by a field. */
  public boolean partitionAnyFile(Manifest version, int fieldId) {
    if (byFile.isEmpty()) {
      return false;
    }
    Set<Integer> sources = partitionSources;
    if (sources == null) {
      sources =
          version.fragments().stream()
              .flatMap(fragment -> fragment.files().stream())
              .flatMap(file -> of(file).partition().stream())
              .map(PartitionValue::getFieldId)
              .collect(Collectors.toSet());
      partitionSources = sources;
    }
    return sources.contains(fieldId);
  }

  /** Whether another writer's commit has left bounds of files or fields that are gone. */
  public boolean outlive(Manifest version) {
    return !kept(version.fragments(), version.schema().ids()).equals(byFile);
  }

  /** The stored form for a next version, which has these fragments and fields; empty for none. */
  String storedFor(Collection<Fragment> fragments, Set<Integer> fieldIds) {
    Map<UUID, ByteString> kept = kept(fragments, fieldIds);
    if (kept.isEmpty()) {
      return "";
    }
    BoundsBudget.enforce(kept);
    BoundsProto.TableBounds.Builder proto = BoundsProto.TableBounds.newBuilder();
    kept.forEach(
        (key, bounds) ->
            proto
                .addFilesBuilder()
                .setHigh(key.getMostSignificantBits())
                .setLow(key.getLeastSignificantBits())
                .setBounds(bounds));
    return Base64.getEncoder().encodeToString(Crc.seal(proto.build().toByteArray()));
  }

  private Map<UUID, ByteString> kept(Collection<Fragment> fragments, Set<Integer> fieldIds) {
    Map<UUID, ByteString> kept = new LinkedHashMap<>();
    for (Fragment fragment : fragments) {
      for (DataFile file : fragment.files()) {
        ByteString bytes = file.proto().getNewBounds();
        if (bytes.isEmpty() && byFile.isEmpty()) {
          continue;
        }
        UUID key = keyOf(file);
        bytes = byFile.getOrDefault(key, bytes);
        if (file.hasTombstones() || file.holdsAny(id -> !fieldIds.contains(id))) {
          IntPredicate live = id -> fieldIds.contains(id) && file.holds(id);
          bytes = FileBounds.fromBytes(bytes).retain(live, live).toBytes();
        }
        if (!bytes.isEmpty()) {
          kept.put(key, bytes);
        }
      }
    }
    return kept;
  }

  private static UUID keyOf(DataFile file) {
    return UUID.nameUUIDFromBytes(file.originalPath().getBytes(UTF_8));
  }
}
