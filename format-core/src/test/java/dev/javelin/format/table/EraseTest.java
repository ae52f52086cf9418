package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.StorageException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.CreateIndex;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import dev.javelin.format.testing.TableFixture;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.file.LanceFileReader;
import org.roaringbitmap.RoaringBitmap;

/**
 * Has Lance decode every file that is left, with its deleted rows, and looks for the erased values.
 */
class EraseTest {
  private static final String COLUMNS =
      "id int64, email string {compression=zstd}, forget int64, emb fixed_list(2)<float>, photo large_binary"
          + " {blob=true, blob-inline-size-threshold=100, blob-dedicated-size-threshold=1000}";

  /** The last is the bytes of that float, as in a centroid. */
  private static final Pattern SECRET = Pattern.compile("secret|7777\\.5|\\x00\\x0c\\xf3\\x45");

  private static final Pattern BASE64 =
      Pattern.compile("(?s)javelin\\.bounds\\x12(?:[\\x80-\\xff]*.)([A-Za-z0-9+/]+)");
  private static final Filter ROW = Filter.equal("id", 13);

  @TempDir Path folder;
  private TableFixture t;

  /** Three versions of a fragment each. The second brings the secret row, which is its greatest. */
  private void create(boolean stableRowIds) {
    t = new TableFixture(folder.resolve("table"));
    for (int first = 0; first < 30; first += 10) {
      int from = first;
      t.append(
          Rows.generate(COLUMNS, 10, i -> rowOf(from + i)),
          "enable_stable_row_ids",
          "" + stableRowIds);
    }
  }

  private static List<Object> rowOf(int id) {
    return id == 13
        ? row(id, "secret", 0, List.of(7777.5f, 1f), blob("secret", 5000))
        : row(id, "plain" + id, 0, List.of((float) id, 1f), blob("plain", id * 20));
  }

  private static Bytes blob(String text, int padding) {
    return new Bytes((text + ".".repeat(padding)).getBytes(ISO_8859_1));
  }

  private void assign(String mode, String column, Object value) {
    Snapshot read = t.table.latest();
    Object address =
        Rows.read(read.scan().columns("_rowaddr").filter(ROW)::toArrow).values().get(0).get(0);
    Rows.of("_rowaddr uint64, " + column, row(address, value))
        .withArrow(read.update().option("javelin.update_mode", mode)::from);
  }

  private List<String> filesWithSecret() {
    return t.paths().stream().filter(path -> SECRET.matcher(decode(path)).find()).toList();
  }

  private String decode(String path) {
    String raw = new String(t.store.read(path), ISO_8859_1);
    StringBuilder text = new StringBuilder(raw);
    if (path.endsWith(".lance") || path.endsWith(".idx")) {
      text.append(valuesOf(path));
    }
    BASE64
        .matcher(raw)
        .results()
        .map(bounds -> bounds.group(1))
        .map(bounds -> Base64.getDecoder().decode(bounds.substring(0, bounds.length() / 4 * 4)))
        .forEach(bounds -> text.append(new String(bounds, ISO_8859_1)));
    return text.toString();
  }

  /** Lance's file reader stops at a blob, whose bytes are stored as they are. */
  private List<List<Object>> valuesOf(String path) {
    try (BufferAllocator allocator = new RootAllocator();
        LanceFileReader reader =
            LanceFileReader.open(t.folder.resolve(path).toString(), allocator)) {
      List<String> columns = new ArrayList<>();
      reader.schema().getFields().forEach(field -> columns.add(field.getName()));
      return Rows.read(
              reader.readAll(
                  columns.contains("photo") ? columns.subList(0, columns.indexOf("photo")) : null,
                  null,
                  1024))
          .values();
    } catch (Exception e) {
      throw new AssertionError(path, e);
    }
  }

  private void assertErased() {
    assertThat(filesWithSecret()).isEmpty();
    assertThat(t.table.latest().verify()).isEmpty();
    assertThat(t.reference.scan().column("id")).hasSize(29).doesNotContain(13L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noFileOfAnyKindKeepsTheRow(boolean stableRowIds) {
    create(stableRowIds);
    for (String type : List.of("btree", "bitmap", "zonemap", "fts")) {
      t.table.indexes().create("email", type, type, Map.of());
    }
    t.table.indexes().create("emb", "ivf_flat", "vectors", Map.of("num_partitions", "1"));
    assign("overlay", "email string", "secret too");
    List<String> before = filesWithSecret();
    assertThat(before)
        .anyMatch(path -> path.endsWith(".blob"))
        .anyMatch(path -> path.endsWith(".manifest"));
    assertThat(
            before.stream()
                .filter(path -> path.startsWith("_indices"))
                .map(path -> path.split("/")[1])
                .distinct())
        .as("segments, of which the text index's words are not decoded")
        .hasSize(4);
    List<?> untouched = List.of(t.manifest().fragment(0), t.manifest().fragment(2));
    List<String> paths = t.paths();

    Erase.Result plan = t.table.erase(ROW).dryRun(true).run();
    assertThat(t.paths()).isEqualTo(paths);
    Erase.Result result = t.table.erase(ROW).run();

    assertErased();
    assertThat(t.paths())
        .filteredOn(path -> path.startsWith("_indices"))
        .doesNotContainAnyElementsOf(paths);
    assertThat(plan.versionsRemoved()).containsExactly(2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
    assertThat(result.versionsRemoved()).containsAll(plan.versionsRemoved());
    assertThat(List.of(plan.rowsErased(), result.rowsErased())).containsOnly(1L);
    assertThat(result.retainedBy()).isEmpty();
    assertThat(t.table.version(1).rowCount()).isEqualTo(10);
    assertThat(t.manifest().fragments().subList(0, 2)).isEqualTo(untouched);
    assertThat(t.reference.scan("email = 'plain14'").column("id")).containsExactly(14L);

    paths = t.paths();
    assertThat(t.table.erase(ROW).run().filesRemoved()).isZero();
    assertThat(t.paths()).isEqualTo(paths);
  }

  @ParameterizedTest
  @ValueSource(strings = {"deleted", "cleaned", "compacted", "renamed"})
  void aRowThatWasDeletedBeforeIsFound(String how) {
    create(false);
    t.table.latest().delete(ROW);
    switch (how) {
      case "cleaned" -> t.table.cleanup().keepVersions(1).run();
      case "compacted" -> t.table.optimize().run();
      case "renamed" -> {
        t.table.optimize().run();
        t.table.alter().renameColumn("email", "address").commit();
      }
      default -> {}
    }

    assertThat(
            t.table
                .erase(Filter.equal(how.equals("renamed") ? "address" : "email", "secret"))
                .run()
                .rowsErased())
        .isZero();

    assertErased();
  }

  @ParameterizedTest
  @ValueSource(strings = {"moved", "cleaned", "compacted", "added"})
  void aCopyFromBeforeTheRowMatchedGoesToo(String how) {
    create(false);
    String flag = how.equals("added") ? "flag" : "forget";
    if (how.equals("compacted") || how.equals("added")) {
      t.table.optimize().run();
      t.table.alter().addColumn(Schemas.parse("flag int64").getFields().get(0)).commit();
      assign("columns", flag + " int64", 1);
    } else {
      assign("rows", "forget int64", 1);
    }
    if (how.equals("cleaned")) {
      t.table.cleanup().keepVersions(1).run();
    }

    t.table.erase(Filter.equal(flag, 1)).run();

    assertErased();
  }

  @Test
  void itNamesWhatStillHoldsTheRow() {
    create(false);
    t.table.createTag("early", 1);
    t.table.createBranch("unrelated", 1);
    t.table.createTag("audit", 2);
    t.table.createBranch("dev", 3);
    LanceTable clone = LanceTable.open(folder.resolve("clone").toString());
    t.table.shallowClone(3, clone);
    String cloneTag =
        t.table.tags().stream().filter(name -> name.startsWith("clone-")).findAny().orElseThrow();

    for (boolean dryRun : new boolean[] {true, false, false}) {
      assertThat(t.table.erase(ROW).dryRun(dryRun).run().retainedBy())
          .containsExactlyInAnyOrder("audit", "dev", cloneTag, clone.location());
    }

    assertThat(clone.latest().scan().filter(ROW).count()).isEqualTo(1);
    List.of("audit", cloneTag).forEach(t.table::dropTag);
    t.table.dropBranch("dev");
    assertThat(t.table.erase(ROW).run().retainedBy()).isEmpty();
    assertErased();
  }

  @Test
  void aRepeatFinishesACleanupThatWasCutShort() {
    create(true);
    t.table.indexes().create("email");
    t.store.beforeEach(
        request -> {
          if (request.call() == Call.DELETE && request.path().startsWith("_indices")) {
            FaultyStore.fail();
          }
        });
    assertThatThrownBy(t.table.erase(ROW)::run).isInstanceOf(StorageException.class);
    t.store.removeHooks();

    t.table.erase(ROW).run();

    assertErased();
  }

  @Test
  void itStartsAgainWhenAnotherWriterChangesTheFragment() {
    create(false);
    t.store.beforeNext(Call.CREATE, "data/", () -> t.table.latest().delete(Filter.equal("id", 14)));

    assertThat(t.table.erase(ROW).run().rowsErased()).isEqualTo(1);

    assertThat(filesWithSecret()).isEmpty();
    assertThat(t.table.latest().rowCount()).isEqualTo(28);
  }

  @Test
  void anOutlierDoesNotStayAsACentroid() {
    create(false);
    t.table.indexes().create("emb", "ivf_flat", "vectors", Map.of("num_partitions", "3"));
    assertThat(filesWithSecret()).anyMatch(path -> path.endsWith("index.idx"));

    t.table.erase(ROW).run();

    assertErased();
    Segment segment =
        Segment.of(t.manifest().indexes().get(0), t.manifest(), t.log.locator(t.manifest()));
    assertThat(segment.kind().retraining(segment, t.log.io()).orElseThrow().options())
        .containsEntry("num_partitions", "3");
  }

  @Test
  void anIndexWaitsIfTooFewRowsAreLeftToTrainIt() {
    create(false);
    t.table.indexes().create("emb", "ivf_flat", "vectors", Map.of("num_partitions", "30"));

    t.table.erase(ROW).run();

    assertErased();
    assertThat(t.manifest().indexes()).isEmpty();
    t.table.indexes().optimize();
    assertThat(t.manifest().indexes()).map(IndexMetadata::name).containsExactly("vectors");
  }

  @Test
  void theConditionOfAnEarlierDeleteGoesToo() {
    t = new TableFixture(folder);
    t.append(Rows.of("id int64, email string", row(14, "plain")));
    t.reference.append(Rows.of("id int64, email string", row(13, "secret")));
    t.reference.delete("email = 'secret'");

    assertThat(t.table.erase(ROW).run().versionsRemoved()).containsExactly(2L, 3L);

    assertThat(filesWithSecret()).isEmpty();
  }

  @Test
  void anIndexThatOnlyLanceBuildsIsRefusedBeforeAnyChange() {
    t = new TableFixture(folder);
    t.append(Rows.of("id int64, email string", row(13, "secret"), row(14, "plain")));
    IndexMetadata foreign =
        IndexMetadata.of(UUID.randomUUID(), "theirs", List.of(1), 1, RoaringBitmap.bitmapOf(0))
            .withDetails("/lance.table.FutureIndexDetails", new byte[0], 0);
    new Committer(t.log, t.manifest()).commit(new CreateIndex(List.of(foreign), List.of()));

    assertThatThrownBy(t.table.erase(ROW)::run)
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContaining("'theirs'");
    assertThat(t.table.versions()).hasSize(2);
  }
}
