package dev.javelin.format.internal.scan;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.blob.BlobFiles;
import dev.javelin.format.internal.blob.Blobs;
import dev.javelin.format.internal.file.ColumnIndices;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.file.ReadPlan;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.stats.FileStatistics;
import dev.javelin.format.internal.stats.Zone;
import dev.javelin.format.internal.task.TaskIo;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The files of one fragment, each opened when it is first needed. */
final class FragmentFiles implements AutoCloseable {
  private record Open(FileReader reader, ColumnIndices indices) {}

  private final TaskIo io;
  private final FileLocator locator;
  private final Fragment fragment;
  private final Map<DataFile, Open> open = new HashMap<>();
  private final Map<DataFile, Optional<FileStatistics>> statistics = new HashMap<>();
  private @Nullable RoaringBitmap deletions;

  FragmentFiles(TaskIo io, FileLocator locator, Fragment fragment) {
    this.io = io;
    this.locator = locator;
    this.fragment = fragment;
  }

  /** For a scan of some fields. The files that hold them share the task's read-ahead. */
  static FragmentFiles reading(
      Set<Integer> fieldIds, TaskIo io, FileLocator locator, Fragment fragment) {
    long files = fragment.allFiles().stream().filter(f -> f.holdsAny(fieldIds::contains)).count();
    TaskIo each = io.withReadAheadBytes(io.reads().readAheadBytes() / Math.max(1, files));
    return new FragmentFiles(each, locator, fragment);
  }

  Fragment fragment() {
    return fragment;
  }

  /** Not to be changed. */
  RoaringBitmap deletions() {
    if (deletions == null) {
      deletions = Deletions.read(io.store(), locator, fragment);
    }
    return deletions;
  }

  boolean isRemote() {
    return io.store().isRemote();
  }

  /**
   * Says that some rows of these fields are about to be read from a remote store. Returns the ids
   * of those that are better scanned than picked from.
   */
  Set<Integer> willRead(List<Field> fields, ReadPlan.Rows rows) {
    Set<Integer> scanned = new HashSet<>();
    Set<Integer> picked = new HashSet<>();
    for (DataFile file : isRemote() ? fragment.files() : List.<DataFile>of()) {
      ColumnIndices indices = ColumnIndices.of(file.fieldIds(), file.columnIndices());
      Map<Integer, Field> byColumn = new HashMap<>();
      for (Field field : fields) {
        field.flatten().forEach(part -> byColumn.put(indices.columnOf(part.id()), field));
      }
      byColumn.remove(-1);
      if (!byColumn.isEmpty()) {
        Set<Integer> columns = reader(file).willRead(List.copyOf(byColumn.keySet()), rows);
        byColumn.forEach(
            (column, field) ->
                (columns.contains(column) && !Blobs.contains(field) ? scanned : picked)
                    .add(field.id()));
      }
    }
    scanned.removeAll(picked);
    return scanned;
  }

  /** Starts the requests for what the columns of every open file were told is coming. */
  void startReads() {
    open.values().forEach(opened -> opened.reader().readAhead().runDeferred());
  }

  /** A reader of a field whose every projected part is in this file. */
  FieldReader field(DataFile file, Field projected) {
    Open opened = open(file);
    if (Blobs.contains(projected)) {
      BlobFiles blobs = new BlobFiles(locator.dataFile(io.store(), file), opened.reader(), locator);
      return Blobs.reader(projected, opened.indices(), blobs);
    }
    return opened.reader().field(projected, opened.indices());
  }

  FieldReader metadata(MetadataColumn column) {
    if (column.needsStableRowIds() && !fragment.hasRowIds()) {
      throw new InvalidInputException(column.unrecordedIn(io.store().location()));
    }
    return switch (column) {
      case ROW_ID -> new SequenceReader(RowLineage.rowIds(io.store(), locator, fragment)::decode);
      case ROW_ADDRESS -> SequenceReader.addresses(fragment.id());
      case FRAGMENT_ID -> SequenceReader.constant(fragment.id());
      case CREATED_AT ->
          new SequenceReader(RowLineage.createdAt(io.store(), locator, fragment)::decode);
      case UPDATED_AT ->
          new SequenceReader(RowLineage.updatedAt(io.store(), locator, fragment)::decode);
    };
  }

  /** The fields as they were when the file was written. */
  Schema storedSchema(DataFile file) {
    return open(file).reader().schema();
  }

  FileReader reader(DataFile file) {
    return open(file).reader();
  }

  long sidecarBytes(DataFile file) {
    return locator.dataFile(io.store(), file).sidecarBytes();
  }

  /** The statistics of a field in its base file; none if it has none. */
  List<Zone> zones(int fieldId) {
    for (DataFile file : fragment.files()) {
      if (file.holds(fieldId)) {
        return statistics
            .computeIfAbsent(file, this::readStatistics)
            .map(found -> found.zones(open(file).indices().columnOf(fieldId)))
            .orElse(List.of());
      }
    }
    return List.of();
  }

  private Optional<FileStatistics> readStatistics(DataFile file) {
    FileReader reader = open(file).reader();
    // Valid checksums prove that we wrote this very file, and nobody copied pages into it.
    String buffer =
        reader.hasChecksums() ? reader.metadata().get(FileStatistics.METADATA_KEY) : null;
    if (buffer == null || !buffer.matches("\\d{1,9}")) {
      return Optional.empty();
    }
    byte[] bytes = reader.globalBuffer(Integer.parseInt(buffer));
    return Optional.of(new FileStatistics(bytes, fragment.physicalRows(), file.path()));
  }

  private Open open(DataFile file) {
    Open opened = open.get(file);
    if (opened == null) {
      StoredFile stored = locator.dataFile(io.store(), file);
      ColumnIndices indices = ColumnIndices.of(file.fieldIds(), file.columnIndices());
      FileReader reader =
          FileReader.open(stored.store(), stored.path(), file.sizeBytes(), io.reads());
      try {
        if (reader.rowCount() != fragment.physicalRows() && fragment.files().contains(file)) {
          throw new CorruptDataException(
              "%s has %d rows, but the manifest gives its fragment %d."
                  .formatted(stored.location(), reader.rowCount(), fragment.physicalRows()));
        }
      } catch (RuntimeException e) {
        reader.close();
        throw e;
      }
      opened = new Open(reader, indices);
      open.put(file, opened);
    }
    return opened;
  }

  @Override
  public void close() {
    open.values().forEach(opened -> opened.reader().close());
    open.clear();
  }
}
