package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.proto.TableProto;
import dev.javelin.format.storage.ObjectStore;
import java.util.List;
import java.util.stream.Stream;

/** Reads a fragment's stable row ids and row versions, from the manifest or from their file. */
public final class RowLineage {
  /** What Lance reports for rows written before it recorded their versions. */
  private static final long UNRECORDED_VERSION = 1;

  private RowLineage() {}

  /** The id of every stored row. In a table without stable row ids, that is its address. */
  public static RowIdSequence rowIds(ObjectStore store, FileLocator locator, Fragment fragment) {
    if (!fragment.hasRowIds()) {
      return RowIdSequence.range(RowAddress.of(fragment.id(), 0), fragment.physicalRows());
    }
    TableProto.Fragment proto = fragment.proto();
    RowIdSequence ids =
        RowIdSequence.parse(
            proto.hasExternalRowIds()
                ? read(store, locator, proto.getExternalRowIds())
                : proto.getInlineRowIds());
    checkLength(fragment, ids.length(), "row ids");
    return ids;
  }

  /** Like {@link #rowIds}, and they stay parsed for as long as the fragment is in use. */
  static RowIdSequence keptRowIds(ObjectStore store, FileLocator locator, Fragment fragment) {
    if (!fragment.proto().hasInlineRowIds()) {
      return rowIds(store, locator, fragment);
    }
    RowIdSequence ids = fragment.inlineRowIds();
    checkLength(fragment, ids.length(), "row ids");
    return ids;
  }

  /** The ids that an uncommitted fragment brings along for its first rows; perhaps none. */
  public static RowIdSequence carriedRowIds(Fragment fragment) {
    return RowIdSequence.parse(fragment.proto().getInlineRowIds());
  }

  /** The version that created each stored row. */
  public static VersionSequence createdAt(
      ObjectStore store, FileLocator locator, Fragment fragment) {
    TableProto.Fragment proto = fragment.proto();
    return versions(
        fragment,
        proto.hasExternalCreatedAt()
            ? read(store, locator, proto.getExternalCreatedAt())
            : proto.getInlineCreatedAt());
  }

  /** The version that last changed each stored row. */
  public static VersionSequence updatedAt(
      ObjectStore store, FileLocator locator, Fragment fragment) {
    TableProto.Fragment proto = fragment.proto();
    return versions(
        fragment,
        proto.hasExternalUpdatedAt()
            ? read(store, locator, proto.getExternalUpdatedAt())
            : proto.getInlineUpdatedAt());
  }

  /** A fragment with any sequences that it keeps in files copied into itself. */
  public static Fragment inlined(ObjectStore store, FileLocator locator, Fragment fragment) {
    if (externalFiles(store, locator, fragment).isEmpty()) {
      return fragment;
    }
    return fragment
        .withRowIds(rowIds(store, locator, fragment))
        .withCreatedAt(createdAt(store, locator, fragment))
        .withUpdatedAt(updatedAt(store, locator, fragment));
  }

  /** The files outside the manifest that hold the fragment's sequences; almost always none. */
  public static List<StoredFile> externalFiles(
      ObjectStore store, FileLocator locator, Fragment fragment) {
    TableProto.Fragment proto = fragment.proto();
    return Stream.of(
            proto.getExternalRowIds(), proto.getExternalCreatedAt(), proto.getExternalUpdatedAt())
        .map(TableProto.FileRange::getPath)
        .filter(path -> !path.isEmpty())
        .map(path -> locator.tableFile(store, path))
        .toList();
  }

  private static VersionSequence versions(Fragment fragment, ByteString bytes) {
    if (bytes.isEmpty()) {
      return VersionSequence.uniform(UNRECORDED_VERSION, fragment.physicalRows());
    }
    VersionSequence versions = VersionSequence.parse(bytes);
    checkLength(fragment, versions.length(), "row versions");
    return versions;
  }

  private static ByteString read(
      ObjectStore store, FileLocator locator, TableProto.FileRange range) {
    return Messages.read(locator.tableFile(store, range.getPath()), range);
  }

  private static void checkLength(Fragment fragment, int length, String what) {
    if (length != fragment.physicalRows()) {
      throw new CorruptDataException(
          "Fragment %s is damaged: it has %s rows but %s %s."
              .formatted(fragment.id(), fragment.physicalRows(), length, what));
    }
  }
}
