package dev.javelin.spark.internal.hadoop;

import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.task.Counters;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import dev.javelin.format.storage.WritableFile;
import java.util.List;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Counts one task's calls to a store and the bytes that they move. A file that is streamed out
 * counts as one request, however its file system uploads it.
 *
 * <p>A task that Spark has killed can outlive its job, and the driver's search for the job's files.
 * Its result is never used, so it is stopped at its next write, and its files go when it ends.
 */
final class MeteredStore implements ObjectStore {
  private final ObjectStore store;
  private final Counters counters;
  private final @Nullable TaskContext task;

  MeteredStore(ObjectStore store, Counters counters, @Nullable TaskContext task) {
    this.task = task;
    this.store = store;
    this.counters = counters;
  }

  @Override
  public String location() {
    return store.location();
  }

  @Override
  public String identity() {
    return store.identity();
  }

  @Override
  public boolean isRemote() {
    return store.isRemote();
  }

  @Override
  public ObjectStore at(String location) {
    return new MeteredStore(store.at(location), counters, task);
  }

  @Override
  public ReadableFile open(String path) {
    return metered(store.open(path));
  }

  @Override
  public ReadableFile open(String path, long size) {
    return metered(store.open(path, size));
  }

  private ReadableFile metered(ReadableFile file) {
    return new ReadableFile() {
      @Override
      public long size() {
        count(0);
        return file.size();
      }

      @Override
      public void read(long position, byte[] target, int offset, int length) {
        count(length);
        file.read(position, target, offset, length);
      }

      @Override
      public void close() {
        file.close();
      }
    };
  }

  @Override
  public WritableFile create(String path) {
    count(0);
    stopIfKilled();
    WritableFile file = store.create(path);
    if (task != null) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> removeIfKilled(ended, path));
    }
    return new WritableFile() {
      @Override
      public void write(byte[] content, int offset, int length) {
        stopIfKilled();
        counters.addBytes(length);
        file.write(content, offset, length);
      }

      @Override
      public void finish() {
        file.finish();
      }

      @Override
      public void close() {
        file.close();
      }
    };
  }

  @Override
  public byte[] read(String path) {
    byte[] content = store.read(path);
    count(content.length);
    return content;
  }

  @Override
  public Optional<FileStatus> stat(String path) {
    count(0);
    return store.stat(path);
  }

  @Override
  public void put(String path, byte[] content) {
    count(content.length);
    store.put(path, content);
  }

  @Override
  public boolean putIfAbsent(String path, byte[] content) {
    count(content.length);
    return store.putIfAbsent(path, content);
  }

  @Override
  public List<FileStatus> list(String folder) {
    count(0);
    return store.list(folder);
  }

  @Override
  public List<String> children(String folder) {
    count(0);
    return store.children(folder);
  }

  @Override
  public List<FileStatus> listFirst(String folder, int count) {
    count(0);
    return store.listFirst(folder, count);
  }

  @Override
  public boolean listsInOrder() {
    return store.listsInOrder();
  }

  @Override
  public void delete(String path) {
    count(0);
    store.delete(path);
  }

  private void stopIfKilled() {
    if (task != null && task.isInterrupted()) {
      throw new TaskKilledException();
    }
  }

  private void removeIfKilled(TaskContext ended, String path) {
    if (ended.isInterrupted()) {
      boolean interrupted = Thread.interrupted(); // That would fail the request.
      AbandonedFiles.removeQuietly(store, path);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void count(long length) {
    counters.addRequest();
    counters.addBytes(length);
  }
}
