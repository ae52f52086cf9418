package dev.javelin.format.internal.hadoop;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.javelin.format.storage.WritableFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;

/**
 * A file that waits on the local disk until it is whole. An upload keeps the credentials that it
 * started with, and a task may take longer over one file than those last.
 */
final class SpooledOutput implements WritableFile {
  private static final int BUFFER_BYTES = 1 << 20;

  private final Path path;
  private final Supplier<WritableFile> upload;
  private final FileChannel spool;

  SpooledOutput(Path path, Supplier<WritableFile> upload) throws IOException {
    this.path = path;
    this.upload = upload;
    spool = FileChannel.open(Files.createTempFile("javelin-", null), READ, WRITE, DELETE_ON_CLOSE);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      // The JDK keeps a direct buffer as large as the largest write of each thread.
      for (int done = 0; done < length; ) {
        int size = Math.min(BUFFER_BYTES, length - done);
        done += spool.write(ByteBuffer.wrap(bytes, offset + done, size));
      }
    } catch (IOException e) {
      throw HadoopStore.failure("keep in java.io.tmpdir", path, e);
    }
  }

  @Override
  public void finish() {
    try (WritableFile target = upload.get()) {
      ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
      spool.position(0);
      while (spool.read(buffer.clear()) >= 0) {
        target.write(buffer.array(), 0, buffer.position());
      }
      target.finish();
    } catch (IOException e) {
      throw HadoopStore.failure("write", path, e);
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    try {
      spool.close();
    } catch (IOException expected) {
      // Nothing more is read from it.
    }
  }
}
