package dev.javelin.format.internal.hadoop;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.option.Credentials;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import dev.javelin.format.storage.WritableFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** A folder on any of Hadoop's file systems, which are shared with the job. */
final class HadoopStore implements ObjectStore {
  private static final int MAX_READS = 5;

  private final Bucket bucket;
  private final String prefix;
  private final Path root;
  private final Stores others;

  /** {@code prefix} is how locations in the bucket start, and {@code path} is absolute. */
  private HadoopStore(Bucket bucket, String prefix, String path, Stores others) {
    this.bucket = bucket;
    this.prefix = prefix;
    this.root = new Path(bucket.uri().getScheme(), bucket.uri().getAuthority(), path);
    this.others = others;
  }

  static HadoopStore of(String location, Configuration engine, StoreSettings own) {
    try {
      Path path = new Path(location);
      String defaultName = own.hadoop().get(FileSystem.FS_DEFAULT_NAME_KEY);
      URI base = defaultName == null ? FileSystem.getDefaultUri(engine) : URI.create(defaultName);
      URI named = path.makeQualified(base, new Path("/")).toUri().resolve("/");
      Bucket bucket = new Bucket(named, engine, own);
      Path root = path.toUri().getScheme() == null ? bucket.files().makeQualified(path) : path;
      // Reference Lance finds a branch's files by this name, and Hadoop does not know it.
      URI shown = Stores.schemeOf(location).equals("az") ? named : bucket.uri();
      String authority = shown.getAuthority() == null ? "" : "//" + shown.getAuthority();
      String prefix = shown.getScheme().toLowerCase(Locale.ROOT) + ":" + authority;
      String folder = root.toUri().getPath();
      return new HadoopStore(
          bucket, prefix, folder.isEmpty() ? "/" : folder, new Stores(() -> engine, own));
    } catch (LanceException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw e instanceof UnsupportedFileSystemException
              || e.getCause() instanceof ClassNotFoundException
          ? Stores.lacksLibraries(location, e)
          : new StorageException(
              "Cannot open %s. Check its Hadoop settings. %s".formatted(location, e), e);
    }
  }

  void checkCanCommit() {
    call("write to", root, files -> ExclusiveCreate.of(files, root));
  }

  StoreSettings settings() {
    return others.settings();
  }

  @Override
  public String location() {
    return prefix + folder();
  }

  @Override
  public String identity() {
    return bucket.identity() + folder();
  }

  @Override
  public ObjectStore at(String location) {
    Credentials.refuseInLocation(location);
    // Where Hadoop's cache is off, looking the file system up would make another for each file.
    return location.startsWith(prefix + "/")
        ? new HadoopStore(bucket, prefix, new Path(location).toUri().getPath(), others)
        : others.open(location);
  }

  @Override
  public ReadableFile open(String path) {
    Path file = resolve(path);
    return call("open", file, files -> new HadoopInput(bucket, file, -1));
  }

  @Override
  public ReadableFile open(String path, long size) {
    Path file = resolve(path);
    return call("open", file, files -> new HadoopInput(bucket, file, size));
  }

  /** Reads through one stream, since {@link #put} may replace the file after its size was asked. */
  @Override
  public byte[] read(String path) {
    Path file = resolve(path);
    for (int attempt = 1; ; attempt++) {
      try (InputStream stream = bucket.files().open(file)) {
        return stream.readAllBytes();
      } catch (IOException e) {
        if (attempt == MAX_READS || !ExclusiveCreate.isFailedPrecondition(e)) {
          throw failure("read", file, e);
        }
      }
    }
  }

  @Override
  public Optional<FileStatus> stat(String path) {
    Path file = resolve(path);
    return callOrElse(
        Optional.empty(),
        "inspect",
        file,
        files ->
            Optional.of(files.getFileStatus(file))
                .filter(found -> !found.isDirectory())
                .map(found -> status(path, found)));
  }

  @Override
  public WritableFile create(String path) {
    Path file = resolve(path);
    Supplier<WritableFile> upload =
        () -> call("create", file, files -> new HadoopOutput(files, file, overwrite(files, file)));
    return bucket.expires()
        ? call("create", file, files -> new SpooledOutput(file, upload))
        : upload.get();
  }

  @Override
  public void put(String path, byte[] content) {
    Path file = resolve(path);
    call(
        "write",
        file,
        files -> {
          if (files instanceof DistributedFileSystem hdfs) {
            hdfs.rename(HadoopOutput.stage(files, file, content), file, Options.Rename.OVERWRITE);
          } else {
            HadoopOutput.writeWhole(overwrite(files, file), content); // Objects appear whole.
          }
          return true;
        });
  }

  @Override
  public boolean putIfAbsent(String path, byte[] content) {
    Path file = resolve(path);
    return call(
        "create", file, files -> ExclusiveCreate.of(files, root).create(files, file, content));
  }

  @Override
  public List<FileStatus> list(String folder) {
    Path directory = resolve(folder);
    int rootLength = root.toUri().getPath().replaceFirst("/?$", "/").length();
    return callOrElse(
        List.of(),
        "list",
        directory,
        files -> {
          List<FileStatus> found = new ArrayList<>();
          for (RemoteIterator<LocatedFileStatus> all = files.listFiles(directory, true);
              all.hasNext(); ) {
            LocatedFileStatus file = all.next();
            if (!file.getPath().equals(directory)) {
              found.add(status(file.getPath().toUri().getPath().substring(rootLength), file));
            }
          }
          return found;
        });
  }

  @Override
  public List<String> children(String folder) {
    Path directory = resolve(folder);
    return callOrElse(
        List.of(),
        "list",
        directory,
        files ->
            Arrays.stream(files.listStatus(directory))
                .filter(entry -> !entry.getPath().equals(directory)) // A file lists as itself.
                .map(entry -> entry.getPath().getName() + (entry.isDirectory() ? "/" : ""))
                .toList());
  }

  @Override
  public List<FileStatus> listFirst(String folder, int count) {
    Path directory = resolve(folder);
    String start = folder.isEmpty() ? "" : folder + "/";
    return callOrElse(
        List.of(),
        "list",
        directory,
        files ->
            Listings.first(files, directory, count).stream()
                .map(file -> status(start + file.getPath().getName(), file))
                .toList());
  }

  /**
   * S3's directory buckets and their access points, which have these suffixes, list in no order.
   */
  @Override
  public boolean listsInOrder() {
    return !prefix.endsWith("--x-s3") && !prefix.endsWith("--xa-s3");
  }

  @Override
  public void delete(String path) {
    Path file = resolve(path);
    try {
      bucket.files().delete(file, false);
    } catch (FileNotFoundException | PathIsNotEmptyDirectoryException expected) {
      // Gone already, or someone else still uses the folder.
    } catch (IOException e) {
      if (children(path).isEmpty()) { // File systems differ in how they refuse a folder with files.
        throw failure("delete", file, e);
      }
    }
  }

  @Override
  public String toString() {
    return location();
  }

  static LanceException failure(String action, Path file, IOException cause) {
    return cause instanceof FileNotFoundException
        ? new MissingFileException(
            "Cannot " + action + " " + file + ": no such file.", cause, file.toString())
        : new StorageException(
            "Cannot " + action + " " + file + ": " + cause, cause, file.toString());
  }

  /** Our names are never those of folders, so S3A is spared the listing that would ask. */
  private static FSDataOutputStream overwrite(FileSystem files, Path file) throws IOException {
    if (!S3Put.appliesTo(files)) {
      return files.create(file, true);
    }
    FSDataOutputStreamBuilder<?, ?> builder = files.createFile(file);
    return builder.overwrite(true).recursive().opt("fs.s3a.create.performance", true).build();
  }

  private String folder() {
    return root.toUri().getPath().replaceFirst("/$", "");
  }

  private Path resolve(String path) {
    if (path.startsWith("/") || List.of(path.split("/", -1)).contains("..")) {
      throw new StorageException("The path '" + path + "' leads outside " + root + ".");
    }
    return path.isEmpty() ? root : new Path(root.toString().replaceFirst("/?$", "/") + path);
  }

  private static FileStatus status(String path, org.apache.hadoop.fs.FileStatus found) {
    return new FileStatus(
        path,
        found.getLen(),
        Instant.ofEpochMilli(found.getModificationTime()),
        Listings.revisionOf(found));
  }

  private interface Request<T> {
    T send(FileSystem files) throws IOException;
  }

  private <T> T call(String action, Path file, Request<T> request) {
    try {
      return request.send(bucket.files());
    } catch (IOException e) {
      throw failure(action, file, e);
    }
  }

  private <T> T callOrElse(T ifMissing, String action, Path file, Request<T> request) {
    try {
      return call(action, file, request);
    } catch (MissingFileException e) {
      return ifMissing;
    }
  }
}
