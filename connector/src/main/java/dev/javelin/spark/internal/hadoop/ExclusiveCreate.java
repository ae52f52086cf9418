package dev.javelin.spark.internal.hadoop;

import dev.javelin.format.error.UnsupportedFeatureException;
import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The ways to create a file so that exactly one of several racing callers wins. Hadoop's own {@code
 * create(path, false)} only looks before it writes on most stores, so each store has its own.
 */
enum ExclusiveCreate {
  /** S3A from Hadoop 3.4.2, which sends {@code If-None-Match} as the stream closes. */
  CONDITIONAL_WRITE {
    @Override
    boolean create(FileSystem files, Path path, byte[] content) throws IOException {
      try {
        FSDataOutputStreamBuilder<?, ?> file = files.createFile(path);
        HadoopOutput.writeWhole(file.recursive().must(CONDITIONAL, true).build(), content);
        return true;
      } catch (IOException e) {
        if (e instanceof FileAlreadyExistsException
            || e.getClass().getName().equals(PRECONDITION_FAILED)) {
          return false;
        }
        throw e;
      }
    }
  },

  /** Older S3A, whose client can send the header though its streams cannot. */
  S3_CLIENT {
    @Override
    boolean create(FileSystem files, Path path, byte[] content) throws IOException {
      return S3Put.ifAbsent(files, path, content);
    }
  },

  /** HDFS and Azure, where a rename never replaces its target. */
  RENAME {
    @Override
    boolean create(FileSystem files, Path path, byte[] content) throws IOException {
      Path temporary = HadoopOutput.stage(files, path, content);
      try {
        if (files.rename(temporary, path)) {
          return true;
        }
      } catch (FileAlreadyExistsException expected) {
        // Most file systems say the same by returning false.
      }
      // A rename whose reply was lost and which was sent again fails too, but has moved the file.
      if (!files.delete(temporary, false) || !files.exists(path)) {
        throw new IOException("the rename from " + temporary + " had no clear outcome");
      }
      return false;
    }
  },

  /** Google Cloud Storage, where a create that may not overwrite is conditional. */
  GENERATION_MATCH {
    @Override
    boolean create(FileSystem files, Path path, byte[] content) throws IOException {
      try {
        HadoopOutput.writeWhole(files.create(path, false), content);
        return true;
      } catch (FileAlreadyExistsException e) {
        return false;
      }
    }
  };

  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";
  private static final String PRECONDITION_FAILED =
      "org.apache.hadoop.fs.s3a.RemoteFileChangedException";

  /**
   * After an exception the file may exist, and the committer reads it back to find out whose it is.
   */
  abstract boolean create(FileSystem files, Path path, byte[] content) throws IOException;

  static ExclusiveCreate of(FileSystem files, Path root) throws IOException {
    if (files.hasPathCapability(root, CONDITIONAL)) {
      return CONDITIONAL_WRITE;
    }
    if (S3Put.appliesTo(files)) {
      S3Put.checkSettings(files, root);
      return S3_CLIENT;
    }
    return switch (root.toUri().getScheme().toLowerCase(Locale.ROOT)) {
      case "hdfs", "webhdfs", "swebhdfs", "abfs", "abfss" -> RENAME;
      case "gs" -> GENERATION_MATCH;
      default ->
          throw new UnsupportedFeatureException(
              ("Cannot commit to %s: its file system is not known to let only one of two writers create"
                      + " a file, so a commit could be lost. Write to a local disk, HDFS, S3A, ABFS or GCS.")
                  .formatted(root));
    };
  }
}
