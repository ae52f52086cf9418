package dev.javelin.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A temporary folder for a benchmark's tables. */
final class Scratch implements AutoCloseable {
  private final Path root = Files.createTempDirectory("javelin-bench");

  Scratch() throws IOException {}

  Path path(String name) {
    return root.resolve(name);
  }

  /** The same path, with nothing there. */
  Path emptied(String name) throws IOException {
    FileUtils.deleteDirectory(path(name).toFile());
    return path(name);
  }

  /** Without the checksum files that Hadoop's local file system adds. */
  long bytes(String name) throws IOException {
    try (Stream<Path> files = Files.walk(path(name))) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".crc"))
          .mapToLong(file -> file.toFile().length())
          .sum();
    }
  }

  @Override
  public void close() throws IOException {
    FileUtils.deleteDirectory(root.toFile());
  }
}
