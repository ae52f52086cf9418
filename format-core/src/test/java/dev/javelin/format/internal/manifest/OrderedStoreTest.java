package dev.javelin.format.internal.manifest;

import static dev.javelin.format.internal.manifest.TableLayout.VERSION_HINT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.internal.commit.Append;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.TestTable;
import dev.javelin.format.internal.file.ReadCache;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.FaultyStore.Request;
import dev.javelin.format.testing.MemoryStore;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Versions on a store that lists in order and with revisions, as S3 does. */
class OrderedStoreTest {
  private final MemoryStore files = new MemoryStore();
  private final FaultyStore store = new FaultyStore(files).simulateOrderedListing();
  private final TableLog log = connect();

  private TableLog connect() {
    return new TableLog(store).withCache(new ReadCache(1 << 20));
  }

  private static Manifest append(TableLog log, int rows) {
    return new Committer(log, log.findLatest())
        .commit(new Append(TestTable.shape(false), List.of(TestTable.stub(rows))));
  }

  private void dropAndCreate(int rows) {
    files.list("").forEach(file -> files.delete(file.path()));
    append(connect(), rows);
  }

  /** Only the last of these manifests can be read. */
  private void forgeVersions(ManifestNaming naming, long last) {
    Manifest first = append(log, 1);
    files.delete(log.manifestPath(1));
    LongStream.range(1, last).forEach(n -> files.put(naming.path(n), new byte[0]));
    files.put(
        naming.path(last),
        ManifestFile.encode(new ManifestBuilder(first, last).build(log, log.transaction(first))));
    store.resetCounts();
  }

  @Test
  void aManifestIsReadOnceAndEachLookCostsOneListing() {
    append(connect(), 1);
    store.resetCounts();

    assertThat(log.latest()).isSameAs(log.latest());
    assertThat(store.requests())
        .extracting(Request::call)
        .containsExactly(Call.LIST, Call.READ, Call.LIST);
  }

  @Test
  void anAppendCostsSevenRequestsBesideItsDataAndLeavesNoHint() {
    append(log, 1);
    store.resetCounts();

    assertThat(append(log, 2).rowCount()).isEqualTo(3);
    assertThat(store.requests()).hasSize(7);
    assertThat(files.stat(VERSION_HINT)).isEmpty();
  }

  @Test
  void aTableThatIsMadeAgainIsNotTakenForTheOldOne() {
    append(log, 1);
    dropAndCreate(2);

    assertThat(log.latest().rowCount()).isEqualTo(2);
  }

  @Test
  void aTableThatIsMadeAgainBetweenTheListingAndTheReadIsRead() {
    append(connect(), 1);
    FaultyStore racing = new FaultyStore(files).simulateOrderedListing();
    boolean[] armed = {true};
    racing.afterEach(
        request -> {
          if (armed[0]) {
            armed[0] = false;
            dropAndCreate(1_000_000);
          }
        });

    assertThat(new TableLog(racing).latest().rowCount()).isEqualTo(1_000_000);
  }

  @Test
  void aCommitDoesNotLandOnATableThatWasMadeAgain() {
    append(log, 1);
    store.beforeNext(Call.PUT_IF_ABSENT, "_versions/", () -> dropAndCreate(5));

    assertThatThrownBy(() -> append(log, 2)).isInstanceOf(CommitConflictException.class);
    assertThat(log.latest().rowCount()).isEqualTo(5);
  }

  @Test
  void theLatestOfManyVersionsNeedsOnlyTheFirstNames() {
    forgeVersions(ManifestNaming.V2, 1200);

    assertThat(append(log, 1).version()).isEqualTo(1201);
    assertThat(store.requests())
        .filteredOn(request -> request.call() == Call.LIST)
        .allMatch(request -> request.bytes() > 0 && request.bytes() < 1000);
    assertThat(log.versions()).hasSize(1201);
    files.put(TableLayout.DROP_MARK, new byte[0]);
    assertThatThrownBy(log::latest).isInstanceOf(TableNotFoundException.class);
  }

  @Test
  void namesThatCountUpAreAllListed() {
    forgeVersions(ManifestNaming.V1, 900);

    assertThat(log.latest().version()).isEqualTo(900);
  }

  @Test
  void anUnfinishedMigrationIsSeenBeyondTheFirstNames() {
    forgeVersions(ManifestNaming.V2, 799);
    files.put(ManifestNaming.V1.path(800), new byte[0]);

    assertThatThrownBy(log::latest)
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("two ways");
  }
}
