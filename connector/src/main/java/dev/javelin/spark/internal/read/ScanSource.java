package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.hadoop.TableLocation;
import dev.javelin.spark.internal.task.SparkRunner;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** One version of one branch, which every task of a scan reads. */
public record ScanSource(TableLocation location, TableLog log, Manifest manifest) {
  /** What a version's data files take, with a guess for those of unrecorded size. */
  public static long storedBytes(Manifest version) {
    long bytes = 0;
    for (Fragment fragment : version.fragments()) {
      for (DataFile file : fragment.files()) {
        long guess = (long) Long.BYTES * fragment.physicalRows();
        bytes += file.sizeBytes() < 0 ? guess * file.fieldIds().length : file.sizeBytes();
      }
    }
    return bytes;
  }

  public StoreHandle storeHandle() {
    return location.handleFor(log);
  }

  /** A whole scan as one task. Its index lookups may be Spark jobs, which a task cannot start. */
  public ScanTask plan(ScanSpec spec) {
    return ScanPlanner.single(
        log, manifest, spec, TaskContext.get() == null ? new SparkRunner(location) : null);
  }

  /**
   * A table that was removed and written again has the same version numbers, but not their times.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ScanSource that
        && log.store().identity().equals(that.log.store().identity())
        && manifest.version() == that.manifest.version()
        && manifest.timestamp().equals(that.manifest.timestamp());
  }

  @Override
  public int hashCode() {
    return Objects.hash(log.store().identity(), manifest.version());
  }

  @Override
  public String toString() {
    return log.location() + " version " + manifest.version();
  }
}
