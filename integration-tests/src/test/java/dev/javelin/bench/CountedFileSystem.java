package dev.javelin.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.javelin.spark.testing.StandIn;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.functional.CallableRaisingIOE;

/**
 * A local folder that counts what reading would ask of an object store: a request for each status,
 * each listing, each ranged read, and each other read that does not go on where the stream's last
 * one ended.
 */
public class CountedFileSystem extends StandIn {
  static final AtomicLong REQUESTS = new AtomicLong();
  static final AtomicLong BYTES = new AtomicLong();

  /** The local file system's calls use one another. */
  private static final ThreadLocal<Boolean> INSIDE = ThreadLocal.withInitial(() -> false);

  /** Whether each request waits 25 ms, and each stream moves 100 MB/s. */
  static volatile boolean slow;

  static void reset() {
    REQUESTS.set(0);
    BYTES.set(0);
  }

  @Override
  public String getScheme() {
    return getUri().getScheme();
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return counted(1, () -> super.getFileStatus(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return counted(1, () -> super.listStatus(path));
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(new Input(counted(0, () -> super.open(path, bufferSize))));
  }

  /** Without Hadoop's native library, this starts a process for each file. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}

  static void request(int count) {
    if (!INSIDE.get()) {
      REQUESTS.addAndGet(count);
      pause(count * 25_000_000L);
    }
  }

  static void transfer(long bytes) {
    pause(bytes < 4096 ? 0 : bytes * 10);
  }

  private static void pause(long nanos) {
    if (slow) {
      Uninterruptibles.sleepUninterruptibly(nanos, TimeUnit.NANOSECONDS);
    }
  }

  static <T> T counted(int requests, CallableRaisingIOE<T> call) throws IOException {
    boolean nested = INSIDE.get();
    request(requests);
    INSIDE.set(true);
    try {
      return call.apply();
    } finally {
      INSIDE.set(nested);
    }
  }

  private static final class Input extends FSInputStream {
    private final FSDataInputStream file;
    private long end = -1;

    Input(FSDataInputStream file) {
      this.file = file;
    }

    @Override
    public synchronized int read(byte[] target, int offset, int length) throws IOException {
      request(file.getPos() == end ? 0 : 1);
      int count = file.read(target, offset, length);
      BYTES.addAndGet(Math.max(0, count));
      transfer(count);
      end = file.getPos();
      return count;
    }

    @Override
    public synchronized int read(long position, byte[] target, int offset, int length)
        throws IOException {
      end = -1;
      return super.read(position, target, offset, length);
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public void seek(long position) throws IOException {
      file.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return file.getPos();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
