package dev.javelin.format.internal.hadoop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.jspecify.annotations.Nullable;

/** What Hadoop's listings tell beyond names. */
final class Listings {
  private static final Comparator<FileStatus> BY_NAME =
      Comparator.comparing(file -> file.getPath().getName());

  private Listings() {}

  /** A folder's first files by name. */
  static List<FileStatus> first(FileSystem files, Path folder, int count) throws IOException {
    return first(files.listStatusIterator(folder), folder, count, pagesInOrder(files));
  }

  /** It stops early only while the names do ascend, as a server that imitates S3 may not sort. */
  static List<FileStatus> first(
      RemoteIterator<FileStatus> entries, Path folder, int count, boolean inOrder)
      throws IOException {
    List<FileStatus> found = new ArrayList<>();
    boolean ascending = inOrder;
    try {
      while (!(ascending && found.size() >= count) && entries.hasNext()) {
        FileStatus entry = entries.next();
        if (!entry.isDirectory() && !entry.getPath().equals(folder)) { // A file lists as itself.
          ascending &= found.isEmpty() || BY_NAME.compare(found.get(found.size() - 1), entry) < 0;
          found.add(entry);
        }
      }
    } finally {
      RemoteIterators.cleanupRemoteIterator(entries);
    }
    return found.stream().sorted(BY_NAME).limit(count).toList();
  }

  /** A time in whole seconds will not do: a table can be dropped and made again within one. */
  static @Nullable String revisionOf(FileStatus file) {
    String tag = file instanceof EtagSource source ? source.getEtag() : null;
    boolean tagged = tag != null && !tag.isEmpty();
    long millis = file.getModificationTime();
    return tagged || millis % 1000 != 0 ? file.getLen() + " " + millis + " " + tag : null;
  }

  /** Hadoop promises no order. Google's connector fetches every page before it gives a name. */
  private static boolean pagesInOrder(FileSystem files) {
    return S3Put.appliesTo(files)
        || files instanceof DistributedFileSystem
        || files.getClass().getName().startsWith("org.apache.hadoop.fs.azurebfs.");
  }
}
