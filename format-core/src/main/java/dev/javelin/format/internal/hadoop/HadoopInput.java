package dev.javelin.format.internal.hadoop;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.storage.ReadableFile;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FutureDataInputStreamBuilder;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/**
 * Ranged reads of one file. Object stores' streams serve one read at a time, so each thread that
 * reads at the same moment gets a stream of its own.
 */
final class HadoopInput implements ReadableFile {
  /** A stream has the credentials of the client that opened it. */
  private record Opened(FileSystem files, FSDataInputStream stream) {}

  /** From Hadoop 3.3.5 on, S3A opens a file of a stated length without asking for its status. */
  private static final boolean TAKES_LENGTH =
      Stream.of(Options.class.getClasses())
          .anyMatch(type -> type.getSimpleName().equals("OpenFileOptions"));

  /** These would ask once for each stream, unless they get a status of their own making. */
  private static final Set<String> NEED_STATUS = Set.of("abfs", "abfss", "gs");

  private final Bucket bucket;
  private final Path path;
  private final long size;
  private final @Nullable FileStatus status;
  private final List<Opened> idle = new ArrayList<>();
  private boolean closed;

  /** {@code knownSize} is negative if it is not known. */
  HadoopInput(Bucket bucket, Path path, long knownSize) throws IOException {
    this.bucket = bucket;
    this.path = path;
    boolean asks = knownSize < 0 || !TAKES_LENGTH || NEED_STATUS.contains(path.toUri().getScheme());
    status = asks ? bucket.files().getFileStatus(path) : null;
    size = status == null ? knownSize : status.getLen();
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void read(long position, byte[] target, int offset, int length) {
    if (position < 0 || position > size() - length) {
      throw truncated(position, length, null);
    }
    try {
      Opened opened = borrow();
      try {
        opened.stream.readFully(position, target, offset, length);
      } finally {
        giveBack(opened);
      }
    } catch (IOException e) {
      if (e instanceof EOFException && isShorterThan(position + length)) {
        throw truncated(position, length, e);
      }
      throw HadoopStore.failure("read", path, e);
    } catch (FSError e) { // How the file systems of disks report any failure, an interrupt too.
      throw HadoopStore.failure("read", path, new IOException(e.getCause()));
    }
  }

  /** A connection that breaks off ends a read early too. */
  private boolean isShorterThan(long end) {
    try {
      return bucket.files().getFileStatus(path).getLen() < end;
    } catch (IOException e) {
      return false;
    }
  }

  private CorruptDataException truncated(long position, int length, @Nullable IOException cause) {
    return new CorruptDataException(
        "%s is truncated: it lacks the %d bytes that were needed at %d."
            .formatted(path, length, position),
        cause,
        path.toString(),
        null);
  }

  @Override
  public synchronized void close() {
    closed = true;
    idle.forEach(HadoopInput::discard);
    idle.clear();
  }

  private static void discard(Opened opened) {
    try {
      opened.stream.close();
    } catch (IOException expected) {
      // Everything that was wanted has been read.
    }
  }

  private Opened borrow() throws IOException {
    FileSystem files = bucket.files();
    synchronized (this) {
      while (!idle.isEmpty()) {
        Opened last = idle.remove(idle.size() - 1);
        if (last.files.equals(files)) {
          return last;
        }
        discard(last);
      }
    }
    FutureDataInputStreamBuilder open =
        files.openFile(path).opt("fs.option.openfile.read.policy", "random");
    open =
        status == null
            ? open.opt("fs.option.openfile.length", Long.toString(size))
            : open.withFileStatus(status);
    return new Opened(files, FutureIO.awaitFuture(open.build()));
  }

  private synchronized void giveBack(Opened opened) {
    idle.add(opened);
    if (closed) {
      close();
    }
  }
}
