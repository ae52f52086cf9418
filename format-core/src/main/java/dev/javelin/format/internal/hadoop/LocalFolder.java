package dev.javelin.format.internal.hadoop;

import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import dev.javelin.format.storage.WritableFile;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A {@link LocalStore} from which base paths and external blobs on remote stores can be reached.
 */
final class LocalFolder implements ObjectStore {
  private final LocalStore local;
  private final String location;
  private final Stores stores;
  private @Nullable LocalStore writing;

  /**
   * @param withScheme whether {@link #location} must say that it is local
   */
  LocalFolder(String path, boolean withScheme, Stores stores) {
    this.local = LocalStore.of(path);
    this.location = (withScheme ? "file://" : "") + local.location();
    this.stores = stores;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public ObjectStore at(String other) {
    return stores.open(other);
  }

  @Override
  public ReadableFile open(String path) {
    return local.open(path);
  }

  @Override
  public Optional<FileStatus> stat(String path) {
    return local.stat(path);
  }

  @Override
  public WritableFile create(String path) {
    return writing().create(path);
  }

  @Override
  public void put(String path, byte[] content) {
    writing().put(path, content);
  }

  @Override
  public boolean putIfAbsent(String path, byte[] content) {
    return writing().putIfAbsent(path, content);
  }

  @Override
  public List<FileStatus> list(String folder) {
    return local.list(folder);
  }

  @Override
  public List<String> children(String folder) {
    return local.children(folder);
  }

  @Override
  public void delete(String path) {
    local.delete(path);
  }

  @Override
  public boolean isRemote() {
    return false;
  }

  @Override
  public String toString() {
    return location;
  }

  StoreSettings settings() {
    return stores.settings();
  }

  private synchronized LocalStore writing() {
    if (writing == null) {
      OptionalInt umask = stores.umask();
      writing = umask.isPresent() ? local.withUmask(umask.getAsInt()) : local;
    }
    return writing;
  }
}
