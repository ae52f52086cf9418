package dev.javelin.format.testing;

import dev.javelin.format.error.StorageException;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import dev.javelin.format.storage.WritableFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A store that records every call, and can fail, delay or interleave any of them. */
public final class FaultyStore implements ObjectStore {
  public enum Call {
    SIZE,
    READ,
    STAT,
    CREATE,
    WRITE,
    FINISH,
    PUT,
    PUT_IF_ABSENT,
    LIST,
    DELETE
  }

  public record Request(Call call, String path, long bytes) {
    boolean matches(Call wanted, String pathPart) {
      return call == wanted && path.contains(pathPart);
    }
  }

  /** What stores made by {@link #at} share with their origin. */
  private static final class State {
    final List<Request> requests = Collections.synchronizedList(new ArrayList<>());
    final List<Consumer<Request>> before = new CopyOnWriteArrayList<>();
    final List<Consumer<Request>> after = new CopyOnWriteArrayList<>();
    final AtomicInteger openFiles = new AtomicInteger();
    volatile boolean remote;
    volatile boolean inOrder;
  }

  private final ObjectStore real;
  private final State state;

  public FaultyStore(Path root) {
    this(LocalStore.of(root), new State());
  }

  public FaultyStore(ObjectStore real) {
    this(real, new State());
  }

  private FaultyStore(ObjectStore real, State state) {
    this.real = real;
    this.state = state;
  }

  /** Claims to be remote, and makes each request wait; 0 bytes a second means no limit. */
  public FaultyStore simulateNetwork(Duration latency, long bytesPerSecondPerStream) {
    state.remote = true;
    beforeEach(
        request -> {
          long nanos = request.call() == Call.WRITE ? 0 : latency.toNanos();
          if (bytesPerSecondPerStream > 0) {
            nanos += request.bytes() * 1_000_000_000L / bytesPerSecondPerStream;
          }
          for (long end = System.nanoTime() + nanos; end - System.nanoTime() > 0; ) {
            LockSupport.parkNanos(end - System.nanoTime());
          }
        });
    return this;
  }

  /** Lists in order and with revisions, as S3 does. */
  public FaultyStore simulateOrderedListing() {
    state.inOrder = true;
    return this;
  }

  public void beforeEach(Consumer<Request> hook) {
    state.before.add(hook);
  }

  public void afterEach(Consumer<Request> hook) {
    state.after.add(hook);
  }

  /** Runs an action, such as a rival's commit, just before the next matching call. */
  public void beforeNext(Call call, String pathPart, Runnable action) {
    beforeEach(once(call, pathPart, action));
  }

  /** The next matching call fails with no effect. */
  public void failBeforeNext(Call call, String pathPart) {
    beforeNext(call, pathPart, FaultyStore::fail);
  }

  /** The next matching call takes effect, and its reply is lost. */
  public void failAfterNext(Call call, String pathPart) {
    afterEach(once(call, pathPart, FaultyStore::fail));
  }

  public static void fail() {
    throw new StorageException("Injected failure");
  }

  public void removeHooks() {
    state.before.clear();
    state.after.clear();
  }

  public List<Request> requests() {
    synchronized (state.requests) {
      return List.copyOf(state.requests);
    }
  }

  public long count(Call call, String pathPart) {
    return requests().stream().filter(request -> request.matches(call, pathPart)).count();
  }

  public long bytes(Call call, String pathPart) {
    return requests().stream()
        .filter(request -> request.matches(call, pathPart))
        .mapToLong(Request::bytes)
        .sum();
  }

  public void resetCounts() {
    state.requests.clear();
  }

  /** Files opened or created and not yet closed. */
  public int openFiles() {
    return state.openFiles.get();
  }

  @Override
  public String location() {
    return real.location();
  }

  @Override
  public ObjectStore at(String location) {
    return new FaultyStore(real.at(location), state);
  }

  @Override
  public boolean isRemote() {
    return state.remote;
  }

  @Override
  public ReadableFile open(String path) {
    return open(path, -1);
  }

  @Override
  public ReadableFile open(String path, long size) {
    ReadableFile file = real.open(path);
    Runnable closed = opened();
    return new ReadableFile() {
      @Override
      public long size() {
        return size >= 0 ? size : get(Call.SIZE, path, 0, file::size);
      }

      @Override
      public void read(long position, byte[] target, int offset, int length) {
        run(Call.READ, path, length, () -> file.read(position, target, offset, length));
      }

      @Override
      public void close() {
        closed.run();
        file.close();
      }
    };
  }

  @Override
  public WritableFile create(String path) {
    WritableFile file = get(Call.CREATE, path, 0, () -> real.create(path));
    Runnable closed = opened();
    return new WritableFile() {
      @Override
      public void write(byte[] bytes, int offset, int length) {
        run(Call.WRITE, path, length, () -> file.write(bytes, offset, length));
      }

      @Override
      public void finish() {
        run(Call.FINISH, path, 0, file::finish);
      }

      @Override
      public void close() {
        closed.run();
        file.close();
      }
    };
  }

  @Override
  public Optional<FileStatus> stat(String path) {
    return get(Call.STAT, path, 0, () -> real.stat(path));
  }

  @Override
  public void put(String path, byte[] content) {
    run(Call.PUT, path, content.length, () -> real.put(path, content));
  }

  @Override
  public boolean putIfAbsent(String path, byte[] content) {
    return get(Call.PUT_IF_ABSENT, path, content.length, () -> real.putIfAbsent(path, content));
  }

  @Override
  public List<FileStatus> list(String folder) {
    return get(Call.LIST, folder, 0, () -> real.list(folder));
  }

  @Override
  public List<String> children(String folder) {
    return get(Call.LIST, folder, 0, () -> real.children(folder));
  }

  @Override
  public boolean listsInOrder() {
    return state.inOrder;
  }

  /** Its request has the number of names in place of bytes. */
  @Override
  public List<FileStatus> listFirst(String folder, int count) {
    return get(
        Call.LIST,
        folder,
        count,
        () ->
            real.listFirst(folder, count).stream()
                .map(f -> new FileStatus(f.path(), f.size(), f.modified(), revisionOf(f)))
                .toList());
  }

  private String revisionOf(FileStatus file) {
    return Integer.toString(Arrays.hashCode(real.read(file.path())));
  }

  @Override
  public void delete(String path) {
    run(Call.DELETE, path, 0, () -> real.delete(path));
  }

  private Runnable opened() {
    state.openFiles.incrementAndGet();
    AtomicBoolean open = new AtomicBoolean(true);
    return () -> state.openFiles.addAndGet(open.getAndSet(false) ? -1 : 0);
  }

  private static Consumer<Request> once(Call call, String pathPart, Runnable action) {
    AtomicBoolean armed = new AtomicBoolean(true);
    return request -> {
      if (request.matches(call, pathPart) && armed.getAndSet(false)) {
        action.run();
      }
    };
  }

  private void run(Call call, String path, long bytes, Runnable action) {
    get(
        call,
        path,
        bytes,
        () -> {
          action.run();
          return null;
        });
  }

  private <T> T get(Call call, String path, long bytes, Supplier<T> action) {
    Request request = new Request(call, path, bytes);
    state.requests.add(request);
    state.before.forEach(hook -> hook.accept(request));
    T result = action.get();
    state.after.forEach(hook -> hook.accept(request));
    return result;
  }
}
