package dev.javelin.format.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import dev.javelin.format.storage.WritableFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every store must do. A store's test extends this. */
public abstract class ObjectStoreContract {
  private static final byte[] BYTES = {1, 2, 3, 4, 5};

  private ObjectStore store;

  /** A store whose root does not exist yet. */
  protected abstract ObjectStore newStore() throws Exception;

  @BeforeEach
  void open() throws Exception {
    store = newStore();
  }

  @Test
  void readsRangesOfAFinishedFileWhateverItsName() {
    String path = "a b/100%20+#1.bin";
    try (WritableFile file = store.create(path)) {
      file.write(BYTES, 1, 4);
      file.finish();
    }

    try (ReadableFile file = store.open(path)) {
      assertThat(file.size()).isEqualTo(4);
      assertThat(file.read(1, 2)).containsExactly(3, 4);
      assertThatThrownBy(() -> file.read(3, 2)).isInstanceOf(CorruptDataException.class);
    }
    assertThat(store.at(store.location() + "/a b").stat("100%20+#1.bin")).isPresent();
  }

  @Test
  void anUnfinishedFileIsDiscarded() {
    try (WritableFile file = store.create("data/x")) {
      file.write(BYTES, 0, 5);
    }

    assertThat(store.list("")).isEmpty();
    assertThatThrownBy(() -> store.read("data/x")).isInstanceOf(MissingFileException.class);
  }

  @Test
  void listsReplacesAndDeletes() {
    assertThat(store.children("")).isEmpty();
    store.put("a/b/c", BYTES);
    store.put("a/d", BYTES);
    store.put("a/d", new byte[] {9});

    assertThat(store.list("a"))
        .extracting(FileStatus::path)
        .containsExactlyInAnyOrder("a/b/c", "a/d");
    assertThat(store.children("a")).containsExactlyInAnyOrder("b/", "d");
    assertThat(store.read("a/d")).containsExactly(9);
    assertThat(store.stat("a/b")).isEmpty();

    store.delete("a/d");
    store.delete("a/d");
    store.delete("a/b");
    assertThat(store.list("")).extracting(FileStatus::path).containsExactly("a/b/c");
  }

  @Test
  void listsTheFirstFilesOfAFolderByName() {
    assertThat(store.listFirst("a", 2)).isEmpty();
    List.of("a/2", "a/10", "a/0/deeper", "a/.mark", "a/x").forEach(path -> store.put(path, BYTES));

    List<FileStatus> first = store.listFirst("a", 3);
    assertThat(first).extracting(FileStatus::path).containsExactly("a/.mark", "a/10", "a/2");
    assertThat(first).allMatch(file -> file.size() == BYTES.length);
    store.put("a/.mark", new byte[1]);
    FileStatus replaced = store.listFirst("a", 1).get(0);
    replaced
        .revision()
        .ifPresent(now -> assertThat(first.get(0).revision()).isNotEqualTo(Optional.of(now)));
  }

  @Test
  void aFileThatIsShorterThanItsStatedSizeOrMissingIsReported() {
    store.put("a", BYTES);

    try (ReadableFile file = store.open("a", 5)) {
      assertThat(file.read(3, 2)).containsExactly(4, 5);
    }
    for (int position : new int[] {3, 7}) {
      try (ReadableFile file = store.open("a", 20)) {
        assertThatThrownBy(() -> file.read(position, 4)).isInstanceOf(CorruptDataException.class);
      }
    }
    assertThatThrownBy(() -> store.open("b", 5).read(0, 5))
        .isInstanceOf(MissingFileException.class);
  }

  @Test
  void putIfAbsentHasOneWinner() throws Exception {
    int racers = 6;
    ExecutorService threads = Executors.newFixedThreadPool(racers);
    try {
      for (int round = 0; round < 10; round++) {
        String path = "_versions/" + round;
        CyclicBarrier start = new CyclicBarrier(racers);
        List<Callable<Boolean>> puts = new ArrayList<>();
        for (int i = 0; i < racers; i++) {
          byte[] content = {(byte) i};
          puts.add(() -> start.await() >= 0 && store.putIfAbsent(path, content));
        }
        List<Boolean> won = new ArrayList<>();
        for (Future<Boolean> result : threads.invokeAll(puts)) {
          won.add(result.get());
        }

        assertThat(won).containsOnlyOnce(true);
        assertThat(store.read(path)).containsExactly(won.indexOf(true));
      }
      assertThat(store.list("")).hasSize(10);
    } finally {
      threads.shutdown();
    }
  }
}
