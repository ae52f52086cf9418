package dev.javelin.spark.internal.write;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.internal.write.FragmentWriter;
import dev.javelin.format.internal.write.WriteSettings;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.convert.RowShape;
import dev.javelin.spark.internal.hadoop.MeteredStore;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import java.util.UUID;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What every task of one job needs to write fragments. */
public final class TaskWriterFactory implements DataWriterFactory {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(TaskWriterFactory.class);

  private final StoreHandle store;
  private final byte[] schema;
  private final FileVersion version;
  private final WriteSettings settings;
  private final RowShape shape;
  private final String jobId = UUID.randomUUID().toString().replace("-", "");

  /** Refuses rows of a type that cannot go into these fields. */
  public TaskWriterFactory(
      StoreHandle store,
      StructType rows,
      Schema target,
      FileVersion version,
      WriteSettings settings) {
    this.store = store;
    this.schema = SchemaCodec.toBytes(target);
    this.version = version;
    this.settings = settings;
    this.shape = RowShape.of(rows, target);
  }

  @Override
  public TaskWriter createWriter(int partitionId, long taskId) {
    Schema target = SchemaCodec.fromBytes(schema);
    MeteredStore files = new MeteredStore(store.open());
    return new TaskWriter(
        files, new FragmentWriter(files, target, version, settings, jobId), target, shape);
  }

  /**
   * Removes all that this job's tasks wrote, whether they reported it or not. Call it only when the
   * job is certain never to be committed. It does not throw.
   */
  public void removeFiles() {
    removeFiles(store, jobId);
  }

  static void removeFiles(StoreHandle store, String jobId) {
    try {
      ObjectStore files = store.open();
      for (String name : files.children("data")) {
        if (name.contains(jobId)) {
          if (name.endsWith("/")) {
            files.list("data/" + name).forEach(blob -> files.delete(blob.path()));
          }
          files.delete("data/" + name);
        }
      }
    } catch (LanceException e) {
      LOG.warn(
          "Some files of a failed write remain. No version names them, so cleanup removes them.",
          e);
    }
  }
}
