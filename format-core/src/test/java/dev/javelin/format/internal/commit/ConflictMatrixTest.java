package dev.javelin.format.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Overlay;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.testing.ReferenceFile;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every pair of changes, both planned on one version and committed in turn. The second either lands
 * beside the first or leaves no trace, and the rows show which.
 */
class ConflictMatrixTest {
  /** An x where the change of that line cannot follow the one of that column, in the same order. */
  private static final String CONFLICTS =
      """
      APPEND     . . x . . . . . . . . . . . x
      WIDEN      . x x . . . . . . . x . . . x
      OVERWRITE  . . x . . . . . . . . . . . .
      DELETE     . x x . . . . . x . x . . . x
      MOVE       . x x . . . x x x . x . . . x
      OVERLAY    . x x . . . x x x . x . . . x
      COLUMNS    . x x . . x x x x . x . . . x
      REPLACE    . x x . x x x x x . x . x . x
      COMPACT    . x x x x x x x x . x . x . x
      RENAME     . x x . . . . . . x x . . . x
      MERGE      x x x x x x x x x x x . . . x
      CONFIG     . . x . . . . . . . . x . . x
      INDEX      . . x . . . . x x . . . x . x
      RESERVE    . . x . . . . . . . . . . . x
      RESTORE    . . . . . . . . . . . . . . .
      """;

  @TempDir Path folder;

  private static boolean conflicts(Change first, Change second) {
    String line = CONFLICTS.lines().toList().get(second.ordinal());
    return line.charAt("OVERWRITE  ".length() + 2 * first.ordinal()) == 'x';
  }

  private TestTable newTable(String name) {
    TestTable table = new TestTable(folder.resolve(name));
    table.commit(table.create(true), table.append(8, 4));
    return table;
  }

  @ParameterizedTest
  @MethodSource("ourChanges")
  @Soak.OneIn(3)
  void afterOurs(Change first) {
    TestTable template = newTable("template");
    Manifest read = template.log.latest();
    Map<Change, Operation> seconds = planAll(template, read);
    template.commit(read, first.plan(template, read, 1));

    commitEach(template, read, first, seconds);
  }

  @ParameterizedTest
  @MethodSource("referenceChanges")
  void afterTheReferences(Change first) {
    TestTable template = newTable("template");
    Manifest read = template.log.latest();
    Map<Change, Operation> seconds = planAll(template, read);
    template.reference.change(dataset -> first.run(dataset, 1));

    commitEach(template, read, first, seconds);
  }

  /** Lance 7 judges our transactions. It must lose no change, and refuse only what we would. */
  @ParameterizedTest
  @EnumSource(
      names = {"OVERLAY", "MERGE"},
      mode = EnumSource.Mode.EXCLUDE)
  void theReferencesAfterOurs(Change first) {
    TestTable template = newTable("template");
    Manifest read = template.log.latest();
    Operation ours = first.plan(template, read, 1);
    for (Change second : referenceChanges().toList()) {
      TestTable table = copy(template, second);
      Throwable refusal =
          table.reference.query(
              stale -> {
                table.commit(read, ours);
                return catchThrowable(() -> second.run(stale, 2));
              });

      if (refusal != null) {
        // It cannot take the rewritten fragment out of its index, as we do.
        boolean staleIndex = first == Change.COLUMNS && second == Change.INDEX;
        // It judges a rewrite of columns by the fragment, where we look at the rows.
        boolean byFragment =
            (second == Change.COLUMNS && (first == Change.DELETE || first == Change.MOVE))
                || (second == Change.DELETE
                    && (first == Change.COLUMNS || first == Change.REPLACE));
        assertThat(staleIndex || byFragment || conflicts(first, second))
            .as("%s refused: %s", second, refusal)
            .isTrue();
      }
      assertRows(table, first, refusal == null ? second : null);
    }
  }

  static Stream<Change> ourChanges() {
    return Arrays.stream(Change.values()).filter(Change::hasOurs);
  }

  static Stream<Change> referenceChanges() {
    return Arrays.stream(Change.values()).filter(Change::hasReference);
  }

  private static Map<Change, Operation> planAll(TestTable table, Manifest read) {
    Map<Change, Operation> planned = new EnumMap<>(Change.class);
    for (Change change : ourChanges().toList()) {
      planned.put(change, change.plan(table, read, 2));
    }
    return planned;
  }

  private void commitEach(
      TestTable template, Manifest read, Change first, Map<Change, Operation> seconds) {
    long rival = template.log.latest().version();
    seconds.forEach(
        (second, operation) -> {
          TestTable table = copy(template, second);
          Throwable refusal = catchThrowable(() -> table.commit(read, operation));
          if (conflicts(first, second)) {
            assertThat(refusal)
                .as("%s", second)
                .isInstanceOf(CommitConflictException.class)
                .hasMessageContaining("since then version " + rival);
            assertThat(table.store.list("")).hasSameSizeAs(template.store.list(""));
          } else {
            assertThat(refusal).as("%s", second).isNull();
            assertRows(table, first, second);
          }
        });
  }

  private TestTable copy(TestTable template, Change name) {
    Path target = folder.resolve(name.name());
    try {
      for (FileStatus file : template.store.list("")) {
        Files.createDirectories(target.resolve(file.path()).getParent());
        Files.copy(template.folder.resolve(file.path()), target.resolve(file.path()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new TestTable(target);
  }

  private static void assertRows(TestTable table, Change first, Change second) {
    Map<Long, List<Object>> expected = new TreeMap<>();
    Change.add(expected, TestTable.rows(0, 12));
    first.model(expected, 1);
    if (second != null) {
      second.model(expected, 2);
    }
    assertThat(read(table)).as("%s, then %s", first, second).isEqualTo(expected);
  }

  /** Lance 7 cannot read overlays, so they are taken off for it and put on its rows here. */
  private static Map<Long, List<Object>> read(TestTable table) {
    Fragment first = table.log.latest().findFragment(0);
    List<Overlay> overlays = first == null ? List.of() : first.overlays();
    if (!overlays.isEmpty()) {
      table.commit(
          new DataReplacement(Map.of(0, List.of(table.column(TestTable.A, 0, 10, 20, 30))), true));
    }
    Map<Long, List<Object>> rows = new TreeMap<>();
    Change.add(rows, table.reference.scan("a < 5000"));
    for (Overlay overlay : overlays) {
      Rows cell = ReferenceFile.read(table.folder.resolve("data").resolve(overlay.file().path()));
      rows.get((long) overlay.coverage(TestTable.A).first())
          .set(TestTable.A, cell.column("v").get(0));
    }
    return rows;
  }
}
