package dev.javelin.format.storage;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One new local file, synced with its folder when it is finished. */
final class LocalOutput implements WritableFile {
  private final Path path;
  private final FileChannel channel;
  private boolean finished;

  LocalOutput(Path path) {
    this.path = path;
    try {
      createParents(path);
      channel = FileChannel.open(path, CREATE_NEW, WRITE);
    } catch (IOException e) {
      throw LocalStore.failure("create", path, e);
    }
  }

  Path path() {
    return path;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      for (int done = 0; done < length; ) {
        int count = Math.min(length - done, LocalInput.TRANSFER_BYTES);
        done += channel.write(ByteBuffer.wrap(bytes, offset + done, count));
      }
    } catch (IOException e) {
      throw LocalStore.failure("write", path, e);
    }
  }

  void syncContent() {
    try {
      channel.force(false);
      channel.close();
    } catch (IOException e) {
      throw LocalStore.failure("sync", path, e);
    }
  }

  @Override
  public void finish() {
    syncContent();
    try {
      syncParent(path);
    } catch (IOException e) {
      throw LocalStore.failure("sync the folder of", path, e);
    }
    finished = true;
  }

  @Override
  public void close() {
    try {
      channel.close();
      if (!finished) {
        Files.deleteIfExists(path);
      }
    } catch (IOException expected) {
      // No version names the leftover, and failing here would hide the caller's own outcome.
    }
  }

  /** Makes a new name survive a crash. */
  static void syncParent(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent == null) {
      return;
    }
    try (FileChannel folder = FileChannel.open(parent)) {
      folder.force(true);
    } catch (AccessDeniedException expected) {
      // Windows cannot open a folder; its file system journals names by itself.
    }
  }

  private static void createParents(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent == null || Files.isDirectory(parent)) {
      return;
    }
    createParents(parent);
    try {
      Files.createDirectory(parent);
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(parent)) {
        throw new IOException(parent + " is a file, not a folder", e);
      }
    }
    syncParent(parent);
  }
}
