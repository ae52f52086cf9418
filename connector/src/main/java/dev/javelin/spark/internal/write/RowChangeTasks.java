package dev.javelin.spark.internal.write;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.change.UpdateContext;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.commit.AppendOnly;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.write.Arrival;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.internal.write.WriteSettings;
import dev.javelin.spark.internal.options.ReadOptions;
import dev.javelin.spark.internal.task.Shuffle;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What every task of one statement needs to change rows. */
final class RowChangeTasks implements DeltaWriterFactory {
  private static final long serialVersionUID = 1L;

  private final JobFiles files;
  private final FileLocator locator;
  private final Schema assigned;
  private final RuledRows updates;
  private final RuledRows inserts;
  private final UpdateMode mode;
  private final WriteSettings settings;
  private final boolean verifyChecksums;

  private @Nullable Broadcast<byte[]> manifest;

  /** Refuses bad settings, and columns that cannot be written. */
  RowChangeTasks(ChangeTarget target, StructType rows, Schema assigned, boolean mayInsert) {
    Manifest read = target.read();
    Schema inserted = mayInsert ? read.schema() : new Schema(List.of());
    for (Schema written : List.of(assigned, inserted)) {
      if (!written.fields().isEmpty()) {
        FragmentWriter.check(written, read.fileVersion());
      }
    }
    Staging staging = target.staging();
    this.files =
        staging == null
            ? new JobFiles(target.store())
            : new JobFiles(target.store(), staging.jobId());
    this.locator = target.log().locator(read);
    this.assigned = assigned;
    if (!assigned.fields().isEmpty()) {
      AppendOnly.check(read, "update");
    }
    this.updates = RuledRows.ofUpdates(Rules.of(read), rows, assigned);
    this.inserts =
        RuledRows.ofInserts(mayInsert ? Rules.of(read) : new Rules(inserted, List.of()), rows);
    this.mode = UpdateMode.from(target.options());
    this.settings = WriteSettings.from(target.options());
    this.verifyChecksums = ReadOptions.from(target.options()).verifyChecksums();
  }

  /** Sends the version out, since any task may be given the rows of any fragment. */
  RowChangeTasks reading(Manifest read) {
    manifest =
        JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
            .broadcast(read.toBytes());
    return this;
  }

  @Override
  public RowChangeTask createWriter(int partitionId, long taskId) {
    TaskIo io = files.openForTask().withChecksums(verifyChecksums);
    UpdateContext context =
        new UpdateContext(
            io,
            locator,
            Manifest.fromBytes(requireNonNull(manifest).value(), io.store().location()),
            assigned,
            mode,
            settings,
            new Arrival(true, Shuffle.scratch()),
            files.jobId());
    return new RowChangeTask(context, updates, inserts);
  }

  JobFiles files() {
    return files;
  }
}
