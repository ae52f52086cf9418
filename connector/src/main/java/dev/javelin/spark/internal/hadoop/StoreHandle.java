package dev.javelin.spark.internal.hadoop;

import dev.javelin.format.internal.file.ReadCache;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.hadoop.Stores;
import dev.javelin.format.internal.task.Counters;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.util.Heap;
import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/** A store in a form that can be sent to tasks. */
public final class StoreHandle implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int THREADS_A_PROCESSOR = 16;
  private static final Pattern LOCAL_MASTER = Pattern.compile("local(?:\\[(\\d+).*)?");

  /** A scan holds its read-ahead twice: for one fragment, and for those that follow. */
  private static final int READ_AHEAD_HEAP_SHARE = 8;

  /**
   * Shared by an executor's tasks on every store. An index's folder is named by a UUID and never
   * changes. The bound fits in the two fifths of the heap that Spark leaves to its users.
   */
  private static final ReadCache INDEXES = new ReadCache(Runtime.getRuntime().maxMemory() / 8);

  /** Shared by an executor's tasks. A data file never changes, and no name is used twice. */
  private static final ReadSettings REMOTE_READS =
      new ReadSettings(
          new ReadCache(Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32)),
          TaskIo.readAheadThreads(
              THREADS_A_PROCESSOR * Math.max(2, Runtime.getRuntime().availableProcessors())));

  private final String location;
  private final Broadcast<SerializableConfiguration> settings;
  private final StoreSettings storage;

  StoreHandle(
      String location, Broadcast<SerializableConfiguration> settings, StoreSettings storage) {
    this.location = location;
    this.settings = settings;
    this.storage = storage;
  }

  /** The I/O of one task. A local store needs no threads, and no cache for its data files. */
  public static TaskIo forTask(ObjectStore files) {
    Counters counters = new Counters();
    ObjectStore store = new MeteredStore(files, counters, TaskContext.get());
    ReadSettings reads = store.isRemote() ? REMOTE_READS : new ReadSettings(null, null);
    if (TaskContext.get() != null) {
      Heap.shareAmong(taskSlots(SparkEnv.get().conf()));
    }
    long ahead = Math.min(reads.readAheadBytes(), Heap.perTask() / READ_AHEAD_HEAP_SHARE);
    return new TaskIo(store, reads.withIndexCache(INDEXES).withReadAheadBytes(ahead), counters);
  }

  /** Adds what a task has read to its input, which Spark does itself only for Hadoop's reads. */
  public static void reportBytesRead(TaskIo io, TaskContext task) {
    if (!io.store().isRemote()) {
      task.taskMetrics().inputMetrics().incBytesRead(io.counters().bytes());
    }
  }

  private static int taskSlots(SparkConf conf) {
    Matcher local = LOCAL_MASTER.matcher(conf.get("spark.master", ""));
    int cores =
        local.matches()
            ? Integer.parseInt(Objects.requireNonNullElse(local.group(1), "1"))
            : conf.getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
    return (int) (cores / conf.getDouble("spark.task.cpus", 1));
  }

  public TaskIo openForTask() {
    return forTask(open());
  }

  public ObjectStore open() {
    return new Stores(() -> settings.value().value(), storage).open(location);
  }
}
