package dev.javelin.format.internal.manifest;

import com.google.protobuf.ByteString;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.proto.TableProto;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run of rows: the files that hold their columns, and what has since been deleted or overlaid. A
 * field that no file holds is null in every row. Immutable.
 */
public final class Fragment implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TableProto.Fragment proto;

  /** Kept because every indexed lookup needs them, and those of sorted rows are long. */
  private transient volatile @Nullable RowIdSequence inlineRowIds;

  private Fragment(TableProto.Fragment proto) {
    this.proto = proto;
  }

  /** A newly written fragment. It gets its id when it is committed. */
  public static Fragment of(List<DataFile> files, int physicalRows) {
    TableProto.Fragment.Builder proto =
        TableProto.Fragment.newBuilder().setPhysicalRows(physicalRows);
    files.forEach(file -> proto.addFiles(file.proto()));
    return new Fragment(proto.build());
  }

  /** Reverses {@link #toBytes}. */
  public static Fragment fromBytes(byte[] bytes) {
    return checked(
        Messages.parse(TableProto.Fragment.parser(), ByteString.copyFrom(bytes), "a fragment"));
  }

  static Fragment checked(TableProto.Fragment proto) {
    if (Long.compareUnsigned(proto.getId(), Integer.MAX_VALUE) > 0
        || Long.compareUnsigned(proto.getPhysicalRows(), Integer.MAX_VALUE) > 0) {
      throw new UnsupportedFeatureException(
          "Fragment %s has %s rows, but Javelin supports fragment ids and row counts up to %s."
              .formatted(
                  Long.toUnsignedString(proto.getId()),
                  Long.toUnsignedString(proto.getPhysicalRows()),
                  Integer.MAX_VALUE));
    }
    TableProto.DeletionFile deletions = proto.getDeletionFile();
    if (Long.compareUnsigned(deletions.getDeletedRows(), proto.getPhysicalRows()) > 0) {
      throw damaged(proto, "it has more deleted rows than rows");
    }
    if (deletions.getKind() == TableProto.DeletionFile.Kind.UNRECOGNIZED) {
      throw damaged(proto, "its deletion file is of unknown kind " + deletions.getKindValue());
    }
    proto.getFilesList().forEach(file -> checkColumns(proto, file));
    for (TableProto.Overlay overlay : proto.getOverlaysList()) {
      checkColumns(proto, overlay.getFile());
      if (!overlay.hasSharedRows()
          && overlay.getPerField().getRowsCount() != overlay.getFile().getFieldIdsCount()) {
        throw damaged(proto, "an overlay lacks the coverage of some field");
      }
    }
    return new Fragment(proto);
  }

  private static void checkColumns(TableProto.Fragment fragment, TableProto.DataFile file) {
    if (file.getFieldIdsCount() != file.getColumnIndicesCount() && !new DataFile(file).isLegacy()) {
      throw damaged(fragment, "file " + file.getPath() + " lacks a column index for some field");
    }
  }

  private static CorruptDataException damaged(TableProto.Fragment proto, String problem) {
    return new CorruptDataException("Fragment " + proto.getId() + " is damaged: " + problem + ".");
  }

  /** The protobuf message, for bytes that may be stored. */
  public byte[] toBytes() {
    return proto.toByteArray();
  }

  /** Unique within the table; 0 for a fragment that has not been committed. */
  public int id() {
    return (int) proto.getId();
  }

  /** The data files, without those of overlays. */
  public List<DataFile> files() {
    return proto.getFilesList().stream().map(DataFile::new).toList();
  }

  /** The data files, then those of the overlays. */
  public List<DataFile> allFiles() {
    return Stream.concat(files().stream(), overlays().stream().map(Overlay::file)).toList();
  }

  /**
   * Each of these fields with each file that has values of it. Files never change, so equal answers
   * mean equal values.
   */
  public List<Map.Entry<Integer, String>> homesOf(IntPredicate fieldIds) {
    List<Map.Entry<Integer, String>> homes = new ArrayList<>();
    for (DataFile file : allFiles()) {
      Arrays.stream(file.fieldIds())
          .filter(fieldIds)
          .forEach(id -> homes.add(Map.entry(id, file.path())));
    }
    return homes;
  }

  /** The overlays, oldest first: of those that cover a cell, the last one wins. */
  public List<Overlay> overlays() {
    if (proto.getOverlaysCount() == 0) {
      return List.of();
    }
    return proto.getOverlaysList().stream()
        .map(Overlay::new)
        .sorted(Comparator.comparingLong(Overlay::committedVersion))
        .toList();
  }

  /** Null if no row has been deleted. */
  public @Nullable DeletionFile deletionFile() {
    return proto.hasDeletionFile() ? new DeletionFile(proto.getDeletionFile()) : null;
  }

  /** The number of stored rows, deleted ones included. */
  public int physicalRows() {
    return (int) proto.getPhysicalRows();
  }

  /** The number of deleted rows. */
  public int deletedRows() {
    return (int) proto.getDeletionFile().getDeletedRows();
  }

  /** The number of rows that are not deleted. */
  public int liveRows() {
    return physicalRows() - deletedRows();
  }

  /** Whether it carries stable row ids. {@link RowLineage} reads them. */
  public boolean hasRowIds() {
    return proto.getRowIdsCase() != TableProto.Fragment.RowIdsCase.ROWIDS_NOT_SET;
  }

  /** This fragment under another id. */
  public Fragment withId(int id) {
    return new Fragment(proto.toBuilder().setId(id).build());
  }

  /** This fragment with another deletion file, which lists earlier deletions too. */
  public Fragment withDeletionFile(DeletionFile file) {
    return new Fragment(proto.toBuilder().setDeletionFile(file.proto()).build());
  }

  /** This fragment with every stored row live. */
  public Fragment withoutDeletions() {
    return new Fragment(proto.toBuilder().clearDeletionFile().build());
  }

  /** This fragment with all of its columns in one file. */
  public Fragment withOnlyFile(DataFile file) {
    return new Fragment(
        proto.toBuilder().clearFiles().clearOverlays().addFiles(file.proto()).build());
  }

  /** This fragment with each of its data files changed, those of overlays too. */
  public Fragment withFiles(UnaryOperator<DataFile> change) {
    TableProto.Fragment.Builder changed = proto.toBuilder().clearFiles();
    files().forEach(file -> changed.addFiles(change.apply(file).proto()));
    return new Fragment(changed.build())
        .withOverlays(overlay -> overlay.withFile(change.apply(overlay.file())));
  }

  /** This fragment with each of its overlays changed. They are stored oldest first. */
  public Fragment withOverlays(UnaryOperator<Overlay> change) {
    TableProto.Fragment.Builder changed = proto.toBuilder().clearOverlays();
    overlays().forEach(overlay -> changed.addOverlays(change.apply(overlay).proto()));
    return new Fragment(changed.build());
  }

  /** This fragment with one more overlay. */
  public Fragment withOverlay(Overlay overlay) {
    return new Fragment(proto.toBuilder().addOverlays(overlay.proto()).build());
  }

  /**
   * This fragment with one more data file. The fields that it replaces are tombstoned in the other
   * files and in overlays, and any of those with no field left is dropped.
   */
  public Fragment withColumns(DataFile file, Set<Integer> replaced) {
    TableProto.Fragment.Builder changed = proto.toBuilder().clearFiles().clearOverlays();
    for (DataFile old : files()) {
      if (old.holdsAny(id -> !replaced.contains(id))) {
        changed.addFiles(old.withTombstones(replaced::contains).proto());
      }
    }
    for (Overlay old : overlays()) {
      if (old.file().holdsAny(id -> !replaced.contains(id))) {
        changed.addOverlays(old.withFile(old.file().withTombstones(replaced::contains)).proto());
      }
    }
    return new Fragment(changed.addFiles(file.proto()).build());
  }

  /**
   * This fragment without the files and overlays that hold none of the given fields. One file
   * always stays, since reference Lance cannot open a fragment that has none.
   */
  public Fragment retainFields(IntPredicate fieldIds) {
    TableProto.Fragment.Builder changed = proto.toBuilder().clearFiles().clearOverlays();
    files().stream()
        .filter(file -> file.holdsAny(fieldIds))
        .forEach(file -> changed.addFiles(file.proto()));
    if (changed.getFilesCount() == 0 && proto.getFilesCount() > 0) {
      changed.addFiles(proto.getFiles(0));
    }
    overlays().stream()
        .filter(overlay -> overlay.file().holdsAny(fieldIds))
        .forEach(overlay -> changed.addOverlays(overlay.proto()));
    return new Fragment(changed.build());
  }

  /**
   * This fragment with stable row ids. Before a commit they may cover only its first rows, those
   * that an update moved; the commit gives the others new ids.
   */
  public Fragment withRowIds(RowIdSequence ids) {
    return new Fragment(proto.toBuilder().setInlineRowIds(ids.toByteString()).build());
  }

  RowIdSequence inlineRowIds() {
    RowIdSequence ids = inlineRowIds;
    if (ids == null) {
      ids = RowIdSequence.parse(proto.getInlineRowIds());
      inlineRowIds = ids;
    }
    return ids;
  }

  /** This fragment with the version at which each row was created. */
  public Fragment withCreatedAt(VersionSequence versions) {
    return new Fragment(proto.toBuilder().setInlineCreatedAt(versions.toByteString()).build());
  }

  /** This fragment with the version at which each row last changed. */
  public Fragment withUpdatedAt(VersionSequence versions) {
    return new Fragment(proto.toBuilder().setInlineUpdatedAt(versions.toByteString()).build());
  }

  /** This fragment as a clone sees it: files of the table's own folder now lie in a base path. */
  public Fragment inBase(int baseId) {
    TableProto.Fragment.Builder changed = proto.toBuilder();
    Stream.concat(
            changed.getFilesBuilderList().stream(),
            changed.getOverlaysBuilderList().stream().map(overlay -> overlay.getFileBuilder()))
        .filter(file -> !file.hasBaseId())
        .forEach(file -> file.setBaseId(baseId));
    if (changed.hasDeletionFile() && !changed.getDeletionFile().hasBaseId()) {
      changed.getDeletionFileBuilder().setBaseId(baseId);
    }
    return new Fragment(changed.build());
  }

  /** This fragment as manifests and transactions list it: without the bounds of new files. */
  public Fragment withoutBounds() {
    if (allFiles().stream().allMatch(file -> file.proto().getNewBounds().isEmpty())) {
      return this;
    }
    TableProto.Fragment.Builder changed = proto.toBuilder();
    changed.getFilesBuilderList().forEach(TableProto.DataFile.Builder::clearNewBounds);
    changed.getOverlaysBuilderList().forEach(overlay -> overlay.getFileBuilder().clearNewBounds());
    return new Fragment(changed.build());
  }

  /** The stored form, for the commit layer. */
  public TableProto.Fragment proto() {
    return proto;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Fragment fragment && proto.equals(fragment.proto);
  }

  @Override
  public int hashCode() {
    return proto.hashCode();
  }

  @Override
  public String toString() {
    return "fragment " + id() + " of " + physicalRows() + " rows in " + files();
  }
}
