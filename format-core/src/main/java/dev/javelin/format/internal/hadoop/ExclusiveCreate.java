package dev.javelin.format.internal.hadoop;

import com.google.common.base.Throwables;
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
        if (e instanceof FileAlreadyExistsException || isFailedPrecondition(e)) {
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
      } catch (IOException e) {
        // A writer that loses after the connector has looked gets only the status from GCS.
        if (e instanceof FileAlreadyExistsException
            || Throwables.getCausalChain(e).stream()
                .anyMatch(cause -> String.valueOf(cause.getMessage()).startsWith("412 "))) {
          return false;
        }
        throw e;
      }
    }
  };

  private static final String CONDITIONAL = "fs.option.create.conditional.overwrite";
  private static final String ENABLED = "fs.s3a.create.conditional.enabled";
  private static final String PRECONDITION_FAILED =
      "org.apache.hadoop.fs.s3a.RemoteFileChangedException";

  /**
   * After an exception the file may exist, and the committer reads it back to find out whose it is.
   */
  abstract boolean create(FileSystem files, Path path, byte[] content) throws IOException;

  /** Whether S3 answered 412: the object exists, or is no longer the one that was opened. */
  static boolean isFailedPrecondition(IOException e) {
    return e.getClass().getName().equals(PRECONDITION_FAILED);
  }

  /** The way for a store, or a refusal if it has none. */
  static ExclusiveCreate of(FileSystem files, Path root) throws IOException {
    boolean conditional = files.hasPathCapability(root, CONDITIONAL);
    if (conditional || S3Put.appliesTo(files)) {
      if (!files.getConf().getBoolean(ENABLED, true)) {
        throw new UnsupportedFeatureException(
            "Cannot commit to %s without conditional writes. Set %s to true."
                .formatted(root, ENABLED));
      }
      ExclusiveCreate way = conditional ? CONDITIONAL_WRITE : S3_CLIENT;
      ConditionalPutProbe.check(way, files, root);
      return way;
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
