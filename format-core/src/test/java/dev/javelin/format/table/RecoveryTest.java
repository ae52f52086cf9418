package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Restore and cleanup beside damaged manifests, a full disk and another cleanup. */
class RecoveryTest {
  @TempDir Path folder;
  private FaultyStore store;
  private LanceTable table;

  @BeforeEach
  void writeThreeVersions() {
    store = new FaultyStore(folder);
    table = LanceTable.open(store);
    for (int id = 1; id <= 3; id++) {
      Rows.of("id int64", row(id)).withArrow(table.overwrite()::from);
    }
  }

  @Test
  void aDamagedLatestVersionKeepsEverythingUntilAnotherIsRestored() {
    damage(3);

    Cleanup.Result blind = table.cleanup().keepVersions(1).deleteUnverified(true).run();
    assertThat(blind.filesRemoved()).isZero();
    assertThat(blind.retainedBy()).containsExactly("damaged version 3");

    assertThat(table.restore(1).version()).isEqualTo(4);
    Rows.of("id int64", row(5)).withArrow(table.append()::from);
    assertThat(ReferenceTable.at(folder).scan().column("id")).containsExactly(1L, 5L);

    assertThat(table.cleanup().keepVersions(1).run().oldVersions()).isEqualTo(4);
    assertThat(store.list("data")).hasSize(3); // Nothing shows that version 3's is no new write's.
    table.cleanup().deleteUnverified(true).run();
    assertThat(store.list("data")).hasSize(2);
    assertThat(table.latest().verify()).isEmpty();
  }

  @Test
  void ofTwoRestoresOverDamageOneLands() {
    damage(3);
    store.beforeNext(Call.PUT_IF_ABSENT, ".manifest", () -> table.restore(2));

    assertThatThrownBy(() -> table.restore(1)).isInstanceOf(CommitConflictException.class);

    assertThat(ReferenceTable.at(folder).scan().column("id")).containsExactly(2L);
  }

  @Test
  void anAppendOnlyTableCanReturnToItsLastReadableVersion() {
    table.setProperty("javelin.append_only", "true");
    Rows.of("id int64", row(5)).withArrow(table.append()::from);
    damage(5);

    assertThatThrownBy(() -> table.restore(1)).hasMessageContaining("append-only");
    table.restore(4);

    assertThatThrownBy(() -> table.restore(1)).hasMessageContaining("append-only");
  }

  @Test
  void aDamagedOldVersionKeepsEverythingUntilItExpires() {
    Instant second = table.version(2).timestamp();
    damage(2);

    assertThat(table.cleanup().keepVersions(2).deleteUnverified(true).run().filesRemoved())
        .isZero();
    assertThatThrownBy(() -> table.restore(second)).isInstanceOf(CorruptDataException.class);
    assertThat(table.restore(Instant.now()).version()).isEqualTo(4);

    table.cleanup().olderThan(Instant.MAX).run();
    assertThat(table.versions()).containsExactly(4L);
    assertThat(table.latest().verify()).isEmpty();
  }

  @Test
  void aDamagedVersionOfABranchKeepsMainsFiles() {
    table.createBranch("dev", 1);
    damage("tree/dev/", 1);

    assertThat(table.cleanup().keepVersions(1).run().retainedBy())
        .containsExactly("damaged version 1 of branch dev");
    assertThat(store.list("data")).hasSize(3);
  }

  @Test
  void cleanupNeedsNoFreeSpace() {
    store.beforeEach(
        request -> {
          if (request.call() == Call.PUT_IF_ABSENT && request.bytes() > 0) {
            FaultyStore.fail();
          }
        });
    store.beforeNext(Call.DELETE, ".manifest", this::assertFirstVersionIsTaken);

    assertThat(table.cleanup().keepVersions(1).run().oldVersions()).isEqualTo(2);

    assertThat(store.list("data")).hasSize(1);
    assertThat(store.list("_transactions")).hasSize(1);
  }

  @Test
  void aSecondCleanupDoesNotFreeWhatTheFirstIsRemoving() {
    store.beforeNext(
        Call.DELETE,
        ".manifest",
        () -> {
          table.cleanup().keepVersions(5).run();
          assertFirstVersionIsTaken();
        });

    assertThat(table.cleanup().keepVersions(1).run().oldVersions()).isEqualTo(2);
  }

  @Test
  void aStalledCleanupStopsOnceAnotherHasFreedItsVersions() {
    store.beforeNext(
        Call.STAT,
        ".decided.cleanup",
        () -> {
          ageRecords();
          table.cleanup().keepVersions(5).run();
          table.restore(1);
        });

    assertThatThrownBy(table.cleanup().keepVersions(1)::run)
        .hasMessageContaining("Another cleanup");

    assertThat(table.versions()).hasSize(4);
    assertThat(table.latest().verify()).isEmpty();
  }

  @Test
  void aFileIsClosedWhateverItsFirstReadThrows() {
    store.beforeNext(
        Call.READ,
        "data/",
        () -> {
          throw new OutOfMemoryError("A test");
        });

    assertThatThrownBy(() -> Rows.read(table.latest().scan()::toArrow)).hasMessage("A test");
    assertThat(store.openFiles()).isZero();
  }

  private void assertFirstVersionIsTaken() {
    assertThatThrownBy(() -> table.restore(1)).hasMessageContaining("A cleanup is removing");
  }

  private void ageRecords() {
    for (String name : store.children("_transactions")) {
      try {
        Files.setLastModifiedTime(
            folder.resolve("_transactions/" + name),
            FileTime.from(Instant.now().minusSeconds(660)));
      } catch (IOException e) {
        throw new StorageException(name, e);
      }
    }
  }

  private void damage(long version) {
    damage("", version);
  }

  private void damage(String branch, long version) {
    String path = branch + "_versions/" + Long.toUnsignedString(~version) + ".manifest";
    byte[] whole = store.read(path);
    store.put(path, Arrays.copyOf(whole, whole.length / 2));
  }
}
