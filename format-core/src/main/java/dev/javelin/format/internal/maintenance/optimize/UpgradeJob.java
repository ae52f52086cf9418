package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Upgrade;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.internal.util.RandomId;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.format.internal.write.WriteSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rewrites each fragment of a table in format 0.1 as one file of a later format. */
public final class UpgradeJob {
  /** The version afterwards, and the work that it took. */
  public record Result(Manifest after, long fragmentsRewritten) {}

  private record UpgradeTask(RewriteTarget target, FileLocator locator, Fragment fragment)
      implements Task<Rewritten> {
    @Override
    public Rewritten run(TaskIo io) {
      return new FoldTask(target, locator, fragment, List.of()).rewrite(io, target.table());
    }
  }

  private UpgradeJob() {}

  /** Leaves a table of a later format as it is. With no {@code format}, it takes a new table's. */
  public static Result run(
      TableLog log, Manifest read, TaskRunner runner, @Nullable String format) {
    Optional<FileVersion> wanted =
        TableWrite.fileVersion(
            Options.of(format == null ? Map.of() : Map.of("file_format_version", format)));
    if (!read.isLegacy()) {
      if (wanted.orElse(read.fileVersion()) != read.fileVersion()) {
        throw new InvalidInputException(
            ("%s is in file format %s, and upgrade only rewrites format 0.1. Overwrite the table"
                    + " with file_format_version instead.")
                .formatted(log.location(), read.format()));
      }
      return new Result(read, 0);
    }
    read.checkWritable();
    FileVersion version = wanted.orElse(FileVersion.DEFAULT);
    FragmentWriter.check(read.schema(), version);
    String jobId = RandomId.next();
    WriteSettings settings = WriteSettings.from(Options.of(read.config()));
    RewriteTarget target =
        new RewriteTarget(
            read.schema(), PartitionSpec.NONE, version, false, settings, Set.of(), jobId);
    List<Fragment> fragments = read.fragments();
    FileLocator locator = log.locator(read);
    Set<String> kept = new HashSet<>();
    try {
      List<Rewritten> written =
          runner.run(
              log.io(),
              "upgrade: rewriting " + fragments.size() + " fragments",
              fragments.stream().map(each -> new UpgradeTask(target, locator, each)).toList());
      Map<Integer, DataFile> files = new HashMap<>();
      for (int i = 0; i < written.size(); i++) {
        files.put(fragments.get(i).id(), written.get(i).fragments().get(0).files().get(0));
      }
      files.values().forEach(file -> kept.add(file.path()));
      Manifest after = new Committer(log, read).commit(new Upgrade(version, files), kept::clear);
      return new Result(after, files.size());
    } finally {
      AbandonedFiles.removeJob(log.store(), jobId, kept);
    }
  }
}
