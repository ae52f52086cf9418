package dev.javelin.bench;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.impl.OpenFileParameters;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * Adds what else S3A sends: a status to open a file of unknown length, a request for each put,
 * delete and new folder, and two for each file that is renamed.
 */
public final class SimulatedBucket extends CountedFileSystem {
  @Override
  public boolean hasPathCapability(Path path, String capability) {
    return capability.equals("fs.option.create.conditional.overwrite");
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return counted(1, () -> super.open(path, bufferSize));
  }

  @Override
  protected CompletableFuture<FSDataInputStream> openFileWithOptions(
      Path path, OpenFileParameters given) throws IOException {
    boolean known =
        given.getStatus() != null || given.getOptions().get("fs.option.openfile.length") != null;
    return CompletableFuture.completedFuture(counted(known ? 0 : 1, () -> open(path)));
  }

  @Override
  public FSDataOutputStream create(
      Path path, boolean overwrite, int buffer, short copies, long block, Progressable progress)
      throws IOException {
    OutputStream file =
        counted(0, () -> super.create(path, overwrite, buffer, copies, block, progress));
    return new FSDataOutputStream(file, null) {
      private boolean sent;

      @Override
      public void close() throws IOException {
        super.close();
        if (!sent) {
          sent = true;
          request(1);
          transfer(getPos());
        }
      }
    };
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int buffer,
      short copies,
      long block,
      Progressable progress)
      throws IOException {
    return create(path, overwrite, buffer, copies, block, progress);
  }

  @Override
  public Put createFile(Path path) {
    return new Put(path);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    var source = pathToFile(from);
    int files = source.isDirectory() ? FileUtils.listFiles(source, null, true).size() : 1;
    request(2 * Math.max(1, files));
    return counted(0, () -> super.rename(from, to));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return counted(1, () -> super.delete(path, recursive));
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    return counted(1, () -> super.mkdirs(path));
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    return mkdirs(path);
  }

  /** Takes any option, where the usual builder refuses that of a conditional write. */
  public final class Put extends FSDataOutputStreamBuilder<FSDataOutputStream, Put> {
    private Put(Path path) {
      super(SimulatedBucket.this, path);
    }

    @Override
    public Put getThisBuilder() {
      return this;
    }

    @Override
    public FSDataOutputStream build() throws IOException {
      return SimulatedBucket.this.create(getPath(), getFlags().contains(CreateFlag.OVERWRITE));
    }
  }
}
