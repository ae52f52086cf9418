package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.util.RandomId;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import java.io.Serializable;
import java.util.Set;

/** The data files of one job, whose names all hold the job's id. */
final class JobFiles implements Serializable {
  private static final long serialVersionUID = 1L;

  private final StoreHandle store;
  private final String jobId;

  JobFiles(StoreHandle store) {
    this(store, RandomId.next());
  }

  JobFiles(StoreHandle store, String jobId) {
    this.store = store;
    this.jobId = jobId;
  }

  TaskIo openForTask() {
    return store.openForTask();
  }

  String jobId() {
    return jobId;
  }

  /**
   * Removes all that the job's tasks wrote, whether they reported it or not. Call it only when the
   * job is certain never to be committed. It does not throw.
   */
  void remove() {
    AbandonedFiles.removeJob(store.open(), jobId, Set.of());
  }
}
