package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.write.Arrival;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.internal.write.PartitionedWriter;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.format.internal.write.WriteSettings;
import dev.javelin.spark.internal.convert.RowShape;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.task.Shuffle;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What every task of one job needs to write fragments. */
final class TaskWriterFactory implements DataWriterFactory {
  private static final long serialVersionUID = 1L;

  private final JobFiles files;
  private final Schema target;
  private final FileVersion version;
  private final WriteSettings settings;
  private final RowShape shape;
  private final RowRules rules;
  private final PartitionSpec spec;
  private final @Nullable RowCondition required;

  /** Refuses rows of a type that cannot go into these fields. */
  TaskWriterFactory(
      StoreHandle store, StructType rows, TableWrite write, @Nullable RowCondition required) {
    this.files = new JobFiles(store);
    this.target = write.schema();
    this.version = write.fileVersion();
    this.settings = write.settings();
    this.spec = write.spec();
    this.required = required;
    this.shape = RowShape.of(rows, target);
    this.rules = RowRules.ofInserts(write.rules(), rows);
    if (write.replacesRows() || write.base() == null) {
      target.fields().forEach(RowRules::checkDefault);
    }
  }

  @Override
  public TaskWriter createWriter(int partitionId, long taskId) {

    TaskIo io = files.openForTask();
    return new TaskWriter(
        io.counters(),
        new PartitionedWriter(
            new FragmentWriter(io.store(), target, version, settings, files.jobId()),
            spec,
            new Arrival(true, Shuffle.scratch()),
            PartitionedWriter.Listener.NONE),
        rules,
        required == null ? batch -> {} : required.newCheck(target),
        target,
        shape);
  }

  JobFiles files() {
    return files;
  }
}
