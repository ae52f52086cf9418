package dev.javelin.format.internal.write;

import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.blob.BlobWriter;
import dev.javelin.format.internal.blob.Blobs;
import dev.javelin.format.internal.blob.Sidecars;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.write.FileWriter;
import dev.javelin.format.internal.file.write.SpareCores;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.proto.BoundsProto.FileBounds.PartitionValue;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.stats.FileBounds;
import dev.javelin.format.internal.stats.Zone;
import dev.javelin.format.internal.util.RandomId;
import dev.javelin.format.storage.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows as uncommitted fragments of one data file each, starting a new one at the limits on
 * rows and bytes. One thread uses it, and calls {@link #abort} after any failure.
 */
public final class FragmentWriter {
  private static final String DATA_FOLDER = "data/";

  /** A file has bounds for this many fields, and for the sources of its partition. */
  private static final int BOUNDED_FIELDS = 64;

  private final ObjectStore store;
  private final Schema schema;
  private final FileVersion version;
  private final WriteSettings settings;
  private final String jobId;
  private final List<Fragment> fragments = new ArrayList<>();
  private final List<String> fileNames = new ArrayList<>();
  private final List<Sidecars> sidecars = new ArrayList<>();
  private Set<Integer> alwaysBounded = Set.of();
  private @Nullable SpareCores cores;
  private @Nullable FileWriter file;
  private @Nullable BlobWriter blobs;
  private long finishedBytes;
  private List<PartitionValue> partition = List.of();

  /** Refuses a schema that the version cannot hold. No file exists before the first row. */
  public FragmentWriter(
      ObjectStore store, Schema schema, FileVersion version, WriteSettings settings) {
    this(store, schema, version, settings, "");
  }

  /** Puts {@code jobId} in every file's name, so that a failed job can find what it left. */
  public FragmentWriter(
      ObjectStore store, Schema schema, FileVersion version, WriteSettings settings, String jobId) {
    check(schema, version);
    this.store = store;
    this.schema = schema;
    this.version = version;
    this.settings = settings;
    this.jobId = jobId;
  }

  /** Gives these fields bounds however many come before them. */
  public FragmentWriter bounding(Set<Integer> fieldIds) {
    alwaysBounded = fieldIds;
    return this;
  }

  /** Lets other threads encode pages, which changes no byte of the files. */
  FragmentWriter using(SpareCores spare) {
    cores = spare;
    return this;
  }

  /** Refuses, by name, a field that the version cannot hold or whose encoding hints are bad. */
  public static void check(Schema schema, FileVersion version) {
    FileWriter.check(BlobWriter.storedSchema(schema, version), version);
  }

  /** Copies a batch whose columns are in the schema's order; its blobs may be references. */
  public void write(Batch batch) {
    write(batch, 0, batch.rowCount());
  }

  public void write(Batch batch, int from, int count) {
    int done = 0;
    while (done < count) {
      FileWriter current = file == null ? startFile() : file;
      int offered = Math.min(count - done, settings.maxRowsPerFile() - current.rowCount());
      int taken =
          blobs == null
              ? current.writeWhatFits(batch, from + done, offered)
              : blobs.write(batch, from + done, offered);
      done += taken;
      if (taken < offered || current.rowCount() == settings.maxRowsPerFile()) {
        finishFile(current);
      }
    }
  }

  /** Completes the open file, and promises that the next rows all have these values. */
  public void startPartition(List<PartitionValue> values) {
    if (file != null) {
      finishFile(file);
    }
    partition = values;
  }

  /** Completes the last file, and returns the fragments in row order and without ids. */
  public List<Fragment> finish() {
    if (file != null) {
      finishFile(file);
    }
    return List.copyOf(fragments);
  }

  /** Removes this writer's files, finished ones too. It never throws for a file that stays. */
  public void abort() {
    if (file != null) {
      file.close();
      file = null;
    }
    sidecars.forEach(files -> tryToRemove(files::abort));
    fileNames.forEach(name -> tryToRemove(() -> store.delete(DATA_FOLDER + name)));
    blobs = null;
    sidecars.clear();
    fileNames.clear();
    fragments.clear();
  }

  private static void tryToRemove(Runnable removal) {
    try {
      removal.run();
    } catch (StorageException expected) {
      // Cleanup removes what no version names, and the caller has a better error to report.
    }
  }

  /** The bytes of finished files and of the pages written so far. */
  public long bytesWritten() {
    return finishedBytes
        + (file == null ? 0 : file.bytesWritten())
        + (blobs == null ? 0 : blobs.sidecars().bytesWritten());
  }

  Schema schema() {
    return schema;
  }

  WriteSettings settings() {
    return settings;
  }

  private FileWriter startFile() {
    // The random part comes first, which spreads keys over an object store's partitions.
    String name = RandomId.next() + jobId + ".lance";
    fileNames.add(name);
    Schema stored = BlobWriter.storedSchema(schema, version);
    file = new FileWriter(store, DATA_FOLDER + name, stored, version, settings.limits());
    file.collectStatistics();
    if (cores != null) {
      file.use(cores);
    }
    if (Blobs.contains(schema)) {
      blobs = new BlobWriter(store, DATA_FOLDER + name, schema, file);
      sidecars.add(blobs.sidecars());
    }
    return file;
  }

  private void finishFile(FileWriter current) {
    if (blobs != null) {
      blobs.sidecars().finish();
      finishedBytes += blobs.sidecars().bytesWritten();
      blobs = null;
    }
    long size = current.finish();
    file = null;
    finishedBytes += size;
    String name = fileNames.get(fileNames.size() - 1);
    DataFile data = DataFile.of(name, current.fieldIds(), current.columnIndices(), version, size);
    fragments.add(Fragment.of(List.of(data.withBounds(boundsOf(current))), current.rowCount()));
  }

  private FileBounds boundsOf(FileWriter finished) {
    Map<Integer, Zone> bounds = new TreeMap<>();
    int[] ids = finished.fieldIds();
    int[] columns = finished.columnIndices();
    for (int i = 0; i < ids.length; i++) {
      int id = ids[i];
      if (bounds.size() < BOUNDED_FIELDS
          || alwaysBounded.contains(id)
          || partition.stream().anyMatch(value -> value.getFieldId() == id)) {
        List<Zone> zones = finished.statistics().zones(columns[i]);
        if (!zones.isEmpty()) {
          bounds.put(id, Zone.spanning(zones));
        }
      }
    }
    return FileBounds.of(bounds, partition);
  }
}
