package dev.javelin.format.table;

import dev.javelin.format.internal.maintenance.cleanup.CleanupJob;
import dev.javelin.format.internal.maintenance.cleanup.Retention;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.task.ThreadRunner;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sets up the removal of old versions, and of the files that nothing needs any more. A version goes
 * only if every given limit allows it; with none, those replaced over 7 days ago go. The latest
 * version stays, and so does whatever a tag or a branch needs.
 */
public final class Cleanup {
  /** Requests mostly wait, so this does not depend on the processors. */
  private static final int THREADS = 16;

  private final TableLog log;
  private @Nullable Long keepVersions;
  private @Nullable Instant olderThan;
  private @Nullable Long beforeVersion;
  private boolean deleteUnverified;
  private boolean dryRun;

  Cleanup(TableLog log) {
    this.log = log;
  }

  /** Keeps this many of the newest versions. */
  public Cleanup keepVersions(long count) {
    keepVersions = count;
    return this;
  }

  /** Removes only versions that were replaced before a time, so the table as of then stays. */
  public Cleanup olderThan(Instant time) {
    olderThan = time;
    return this;
  }

  /** Removes only versions with a lower number. */
  public Cleanup beforeVersion(long version) {
    beforeVersion = version;
    return this;
  }

  /**
   * Also removes files under 7 days old that no version names. Those of a write in progress look
   * the same, so use this only while nothing writes to the table.
   */
  public Cleanup deleteUnverified(boolean delete) {
    deleteUnverified = delete;
    return this;
  }

  /** Only reports what would be removed. */
  public Cleanup dryRun(boolean dry) {
    dryRun = dry;
    return this;
  }

  /** Runs the cleanup. If it is interrupted, kept versions are whole and a rerun finishes it. */
  public Result run() {
    return new Result(
        new CleanupJob(log, new ThreadRunner(THREADS))
            .run(new Retention(keepVersions, olderThan, beforeVersion), deleteUnverified, dryRun));
  }

  /** What a cleanup removed. */
  public static final class Result {
    private final CleanupJob.Result result;

    private Result(CleanupJob.Result result) {
      this.result = result;
    }

    /** The number of versions removed. */
    public long oldVersions() {
      return result.oldVersions();
    }

    /** Files of every kind, manifests included. */
    public long filesRemoved() {
      return result.filesRemoved();
    }

    /** The total size of the removed files. */
    public long bytesRemoved() {
      return result.bytesRemoved();
    }

    /** The tags, branches and damaged versions that hold files which would otherwise have gone. */
    public List<String> retainedBy() {
      return result.retainedBy();
    }

    @Override
    public String toString() {
      return result.toString();
    }
  }
}
