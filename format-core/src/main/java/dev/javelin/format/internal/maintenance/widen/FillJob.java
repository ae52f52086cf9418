package dev.javelin.format.internal.maintenance.widen;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Widen;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.internal.write.WriteSettings;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * Adds columns in which every existing row has one value. Lance reads a column that no file holds
 * as null, so each fragment gets a file, and so does any that arrives before the commit.
 */
public final class FillJob {
  /** The value of the new columns. */
  public interface Value extends Serializable {
    /** One row, whose fields have the ids of the altered schema. */
    Batch row();
  }

  private static final long BATCH_BYTES = 1 << 20;

  private final TableLog log;
  private final TaskRunner runner;
  private final Value value;
  private final NewFiles files;

  public FillJob(TableLog log, TaskRunner runner, Value value) {
    this.log = log;
    this.runner = runner;
    this.value = value;
    files = new NewFiles(log.store());
  }

  /** Commits the schema that has the new columns, together with their files. */
  public Manifest commit(Manifest read, Schema altered, Committer committer) {
    read.checkWritable();
    WriteAheadLog.checkWritable(log, read);
    Widen operation = new Widen(altered, Map.of(), this::filesFor);
    operation.check(log, read);
    return files.commit(() -> filesFor(read), () -> committer.commit(operation), () -> {});
  }

  private Map<Integer, DataFile> filesFor(Manifest version) {
    return files.offer(
        version.fragments(),
        each -> List.of(each.id(), each.physicalRows()),
        missing -> fill(version, missing));
  }

  private List<DataFile> fill(Manifest version, List<Fragment> fragments) {
    WriteSettings settings = WriteSettings.from(Options.of(version.config())).inOneFile();
    return runner.run(
        log.io(),
        "writing the default of new columns",
        fragments.stream()
            .map(
                each ->
                    new Filling(
                        value, each.physicalRows(), version.fileVersion(), settings, files.jobId))
            .toList());
  }

  private record Filling(
      Value value, int rows, FileVersion version, WriteSettings settings, String jobId)
      implements Task<DataFile> {
    @Override
    public DataFile run(TaskIo io) {
      Batch row = value.row();
      long fitting = Math.max(1, BATCH_BYTES / Math.max(1, row.byteSize(0, 1)));
      int size = (int) Math.min(fitting, Math.min(rows, ScanSpec.DEFAULT_BATCH_ROWS));
      Batch copies = new Batch(row.schema());
      copies.gather(row, new int[size], 0, size);
      FragmentWriter writer =
          new FragmentWriter(io.store(), row.schema(), version, settings, jobId);
      try {
        for (int left = rows; left > 0; left -= size) {
          writer.write(copies, 0, Math.min(left, size));
        }
        return writer.finish().get(0).files().get(0);
      } catch (RuntimeException e) {
        writer.abort();
        throw e;
      }
    }
  }
}
