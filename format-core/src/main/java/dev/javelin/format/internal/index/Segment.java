package dev.javelin.format.internal.index;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * An index segment on one field, with the way to its files. It can travel to tasks.
 *
 * @param inNullableStruct whether a struct around the field can be null
 * @param isTraceable whether we can tell which fragments it covers, and where its rows are
 */
public record Segment(
    IndexMetadata metadata,
    IndexKind kind,
    Field field,
    boolean inNullableStruct,
    boolean isTraceable,
    FileLocator locator)
    implements Serializable {
  /**
   * Set to true in the files of an index that counts a field as null wherever a struct around it
   * is. Reference Lance may index whatever lies beneath such a struct.
   */
  static final String INHERITS_NULLS = "javelin:inherits_nulls";

  /** Null unless the segment is on one field that the version has. */
  public static @Nullable Segment of(IndexMetadata index, Manifest manifest, FileLocator locator) {
    List<Field> path =
        index.fieldIds().size() == 1
            ? manifest.schema().pathTo(index.fieldIds().get(0))
            : List.of();
    if (path.isEmpty()) {
      return null;
    }
    IndexMetadata reuse = FragmentReuse.indexOf(manifest);
    return new Segment(
        index,
        IndexKinds.of(index),
        path.get(path.size() - 1),
        path.stream().limit(path.size() - 1).anyMatch(Field::nullable),
        !index.proto().getCoverage().isEmpty() && (reuse == null || reuse.formatVersion() == 0),
        locator);
  }

  public LogicalType valueType() {
    return field.type();
  }

  /** See {@link IndexKind#holdsRowIds}. */
  public boolean holdsRowIds() {
    return kind.holdsRowIds(metadata.formatVersion());
  }

  /** Whether its kind, version, field and coverage are all known. */
  public boolean isReadable() {
    return isTraceable && kind.reads(metadata) && kind.refusal(field).isEmpty();
  }

  public static RoaringBitmap idsOf(List<Fragment> fragments) {
    return RoaringBitmap.bitmapOf(fragments.stream().mapToInt(Fragment::id).toArray());
  }

  /** The fragments of a version that a segment of any type covers; none if that is unknown. */
  public static List<Fragment> covered(
      IndexMetadata index, Manifest manifest, FragmentReuse reuse) {
    RoaringBitmap stored = index.coverage();
    RoaringBitmap ids = stored == null ? new RoaringBitmap() : reuse.carryForward(stored);
    return manifest.fragments().stream().filter(fragment -> ids.contains(fragment.id())).toList();
  }

  /** The files of a segment of any type, from its folder if its writer did not record them. */
  public static Map<String, Long> fileSizes(
      IndexMetadata index, FileLocator locator, ObjectStore store) {
    Map<String, Long> sizes = new TreeMap<>(index.fileSizes());
    if (sizes.isEmpty()) {
      StoredFile folder = locator.indexFolder(store, index);
      for (FileStatus file : folder.store().list(folder.path())) {
        sizes.put(file.path().substring(folder.path().length() + 1), file.size());
      }
    }
    return sizes;
  }

  /** The rows of a covered fragment that were overlaid with values that the index has not seen. */
  public RoaringBitmap staleRows(Fragment fragment, Schema schema) {
    RoaringBitmap rows = new RoaringBitmap();
    for (Overlay overlay : fragment.overlays()) {
      if (overlay.committedVersion() > metadata.tableVersion()) {
        metadata.storedFieldIds(schema).forEach(id -> rows.or(overlay.coverage(id)));
      }
    }
    return rows;
  }

  public SegmentReader open(TaskIo io) {
    return kind.open(this, io);
  }

  /** Whether it is readable, and its files can be opened as the store holds them. */
  public boolean opens(TaskIo io) {
    return isReadable() && filesOpen(io);
  }

  /** Whether its kind can open the files as the store holds them, even if it cannot search them. */
  public boolean filesOpen(TaskIo io) {
    try {
      open(io.uncached()).close();
      return true;
    } catch (UnsupportedFeatureException | CorruptDataException | MissingFileException e) {
      return false;
    }
  }

  /** Whether a file holds only what Javelin indexed. Lance drops the mark when it updates one. */
  static boolean isOurs(IndexFile file) {
    return Boolean.parseBoolean(file.metadata(INHERITS_NULLS));
  }

  boolean isOurs(TaskIo io, String name) {
    try (IndexFile file = file(io, name)) {
      return isOurs(file);
    }
  }

  /** Whether a file may hold values for rows that a struct around the field makes null. */
  boolean missesNulls(IndexFile file) {
    return inNullableStruct && !isOurs(file);
  }

  /** Opens one of its files. */
  public IndexFile file(TaskIo io, String name) {
    long size = metadata.fileSizes().getOrDefault(name, 0L);
    return new IndexFile(
        locator.indexFile(io.store(), metadata, name), size > 0 ? size : -1, io.reads());
  }
}
