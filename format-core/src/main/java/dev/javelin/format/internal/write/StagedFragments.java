package dev.javelin.format.internal.write;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.TableShape;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.proto.StagedProto;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.internal.util.Crc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fragments that are written but not committed. Whoever holds them may repeat a call or make it
 * late, so both commit and abort first look at what the table already has.
 *
 * @param readVersion the version that they were written for, or 0 if there was no table
 */
public record StagedFragments(
    TableWrite.Mode mode,
    long readVersion,
    TableShape shape,
    Map<String, String> properties,
    List<Fragment> fragments) {

  public StagedFragments {
    properties = Map.copyOf(properties);
    fragments = List.copyOf(fragments);
  }

  /** A {@code StagedWrite} message, then its CRC32C. */
  public byte[] toBytes() {
    byte[] message =
        StagedProto.StagedWrite.newBuilder()
            .setMode(mode.name())
            .setReadVersion(readVersion)
            .setSchema(SchemaCodec.toProto(shape.schema()))
            .setFileVersion(shape.fileVersion().toString())
            .setStableRowIds(shape.stableRowIds())
            .putAllProperties(properties)
            .addAllFragments(fragments.stream().map(f -> ByteString.copyFrom(f.toBytes())).toList())
            .build()
            .toByteArray();
    return Crc.seal(message);
  }

  public static StagedFragments fromBytes(byte[] bytes) {
    int length = Crc.sealedLength(bytes);
    if (length <= 0) {
      throw damaged(null);
    }
    try {
      StagedProto.StagedWrite message =
          StagedProto.StagedWrite.parser().parseFrom(bytes, 0, length);
      return new StagedFragments(
          TableWrite.Mode.valueOf(message.getMode()),
          message.getReadVersion(),
          new TableShape(
              SchemaCodec.fromProto(message.getSchema()),
              FileVersion.parse(message.getFileVersion()).orElseThrow(() -> damaged(null)),
              message.getStableRowIds()),
          message.getPropertiesMap(),
          message.getFragmentsList().stream()
              .map(f -> Fragment.fromBytes(f.toByteArray()))
              .toList());
    } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
      throw damaged(e);
    }
  }

  /** One write of all these fragments, in order, planned on the oldest version that any read. */
  public static StagedFragments join(List<StagedFragments> parts) {
    if (parts.isEmpty()) {
      throw new InvalidInputException("A commit needs at least one staged write.");
    }
    StagedFragments first = parts.get(0);
    long oldest = first.readVersion;
    Map<String, String> properties = new HashMap<>();
    List<Fragment> fragments = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      StagedFragments part = parts.get(i);
      String difference = first.differenceFrom(part);
      if (difference != null) {
        throw new InvalidInputException(
            "Staged write %d differs from the first in %s, so they cannot be one commit."
                .formatted(i, difference));
      }
      oldest = Math.min(oldest, part.readVersion);
      properties.putAll(part.properties);
      fragments.addAll(part.fragments);
    }
    if (paths(fragments).size() < fragments.size()) {
      throw new InvalidInputException("A staged write is in the list twice. Give each one once.");
    }
    return new StagedFragments(first.mode, oldest, first.shape, properties, fragments);
  }

  /** Commits, or returns the version that already did. It removes no file, even if it fails. */
  public Manifest commit(TableLog log) {
    Manifest earlier = findCommit(log, paths(fragments), readVersion);
    if (earlier != null && isIn(earlier)) {
      return earlier;
    }
    for (Fragment fragment : fragments) {
      fragment.files().forEach(file -> checkExists(log, file));
    }
    Manifest read = readVersion == 0 ? null : log.findVersion(readVersion);
    if (read == null && readVersion > 0) {
      throw new CommitConflictException(
          "Cannot commit to %s: version %d, which the write was staged on, is gone. Stage it again."
              .formatted(log.location(), readVersion));
    }
    Manifest committed =
        new Committer(log, read)
            .config(properties)
            .unless(this::isIn)
            .commit(mode.operation(shape, fragments));
    PlainEmbeddings.warn(log, read, committed);
    return committed;
  }

  /** Removes the files, unless a version holds any of them. */
  public static void abort(TableLog log, List<StagedFragments> parts) {
    List<Fragment> fragments = parts.stream().flatMap(part -> part.fragments.stream()).toList();
    long oldest = parts.stream().mapToLong(StagedFragments::readVersion).min().orElse(0);
    Manifest committed = findCommit(log, paths(fragments), oldest);
    if (committed != null) {
      throw new InvalidInputException(
          "Cannot abort a staged write that version %d of %s committed. Nothing was removed."
              .formatted(committed.version(), log.location()));
    }
    AbandonedFiles.remove(log.store(), fragments);
  }

  private @Nullable String differenceFrom(StagedFragments other) {
    if (mode != other.mode) {
      return "its mode (" + other.mode + ", not " + mode + ")";
    }
    if (shape.fileVersion() != other.shape.fileVersion()) {
      return "file_format_version";
    }
    if (shape.stableRowIds() != other.shape.stableRowIds()) {
      return "enable_stable_row_ids";
    }
    return SchemaDifference.first(shape.schema(), other.shape.schema())
        .map(difference -> "its schema (" + difference + ")")
        .orElse(null);
  }

  /** Whether a version has all of these fragments. Having only some is an error. */
  private boolean isIn(Manifest version) {
    Set<String> ours = paths(fragments);
    long found = paths(version.fragments()).stream().filter(ours::contains).count();
    if (found > 0 && found < ours.size()) {
      throw new InvalidInputException(
          "Version %d already holds some of these staged writes. Commit only the others."
              .formatted(version.version()));
    }
    return found > 0;
  }

  /** The first version after {@code readVersion} that holds one of these files. */
  private static @Nullable Manifest findCommit(TableLog log, Set<String> paths, long readVersion) {
    for (long number : paths.isEmpty() ? List.<Long>of() : log.versions()) {
      Manifest version = number > readVersion ? log.findVersion(number) : null;
      if (version != null && paths(version.fragments()).stream().anyMatch(paths::contains)) {
        return version;
      }
    }
    return null;
  }

  private static void checkExists(TableLog log, DataFile file) {
    String path = FileLocator.LOCAL.dataFile(log.store(), file).path();
    if (log.store().stat(path).isEmpty()) {
      throw new InvalidInputException(
          ("The staged file %s is not in %s: it was aborted, cleaned up, or staged for another table"
                  + " or branch. Stage the write again.")
              .formatted(path, log.location()));
    }
  }

  private static Set<String> paths(List<Fragment> fragments) {
    Set<String> paths = new HashSet<>();
    fragments.forEach(fragment -> fragment.files().forEach(file -> paths.add(file.path())));
    return paths;
  }

  private static CorruptDataException damaged(@Nullable Exception cause) {
    return new CorruptDataException("These bytes are not a whole staged write.", cause);
  }
}
