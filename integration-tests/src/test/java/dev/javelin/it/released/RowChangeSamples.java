package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static dev.javelin.it.released.Named.append;
import static dev.javelin.it.released.Named.delete;
import static dev.javelin.it.released.Named.rename;
import static dev.javelin.it.released.Named.rows;
import static java.util.stream.IntStream.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Deletions, updates in each mode, stable row ids and compactions. */
final class RowChangeSamples {
  private static final Map<String, String> THREE_A_FILE = Map.of("max_rows_per_file", "3");
  private static final Rows SIX = rows("1:a 2:b 3:c 4:d 5:e 6:f");

  private RowChangeSamples() {}

  static List<Sample> all() {
    return List.of(deletions(), updates(), overlays(), compaction(), stableRowIds());
  }

  /** Roaring's three containers: an array, a run and a bitset. Then a fragment goes whole. */
  private static Sample deletions() {
    Rows all =
        Rows.generate("block int32, odd bool", 10_010, i -> row(i == 5 ? -1 : i / 500, i % 2 == 1));
    Rows afterOne = all.filter(outside(-1));
    Rows afterRun = afterOne.filter(outside(1));
    Rows afterOdd = afterRun.filter(row -> row.get(1).equals(false));
    return History.of("deletions", Map.of("max_rows_per_file", "10000"), all)
        .then(2, table -> table.latest().delete(Filter.equal("block", -1)), afterOne)
        .then(3, table -> table.latest().delete(Filter.equal("block", 1)), afterRun)
        .then(4, table -> table.latest().delete(Filter.equal("odd", true)), afterOdd)
        .then(
            5,
            table -> table.latest().delete(Filter.equal("block", 20)),
            afterOdd.filter(outside(20)))
        .sample();
  }

  private static Sample updates() {
    return History.of("updates", THREE_A_FILE, SIX)
        .then(2, rename("columns", "x", 2L), rows("1:a 2:x 3:c 4:d 5:e 6:f"))
        .then(3, rename("rows", "y", 4L), rows("1:a 2:x 3:c 5:e 6:f 4:y"))
        .then(4, rename("columns", null, 5L), rows("1:a 2:x 3:c 5 6:f 4:y"))
        .sample(
            table ->
                assertThat(changesSince(table, 1))
                    .containsExactlyInAnyOrder(
                        "[2, b, delete, 2]",
                        "[2, x, insert, 2]",
                        "[4, d, delete, 3]",
                        "[4, y, insert, 3]",
                        "[5, e, delete, 4]",
                        "[5, null, insert, 4]"));
  }

  /** The first overlay is folded. Two of the later ones cover the same row. */
  private static Sample overlays() {
    return History.of("overlays", THREE_A_FILE, SIX)
        .then(2, rename("overlay", "x", 1L), rows("1:x 2:b 3:c 4:d 5:e 6:f"))
        .then(
            3,
            table ->
                table
                    .optimize()
                    .option("max_overlays_per_fragment", "0")
                    .option("target_rows_per_fragment", "3")
                    .run())
        .then(4, rename("overlay", "y", 2L, 3L, 5L), rows("1:x 2:y 3:y 4:d 5:y 6:f"))
        .then(5, rename("overlay", null, 3L), rows("1:x 2:y 3 4:d 5:y 6:f"))
        .sample(
            table ->
                assertThat(table.latest().scan().filter(Filter.equal("name", "y")).count())
                    .isEqualTo(2));
  }

  private static Sample compaction() {
    return History.of("compaction", THREE_A_FILE, SIX)
        .then(2, delete(2L), rows("1:a 3:c 4:d 5:e 6:f"))
        .then(3, table -> table.optimize().run())
        .then(4, table -> table.optimize().sortBy("id DESC").run(), rows("6:f 5:e 4:d 3:c 1:a"))
        .sample(
            table -> {
              assertThat(changesSince(table, 2)).isEmpty();
              // The names of its files tell that a fragment is sorted.
              assertThat(table.optimize().sortBy("id DESC").run().fragmentsRemoved()).isZero();
            });
  }

  /** Ids as a range, with holes, as a bitmap, and as a sorted and an unsorted array. */
  private static Sample stableRowIds() {
    IntPredicate deleted = id -> id == 7 || (id >= 100 && id < 200 && id % 2 == 1);
    int[] kept = range(0, 300).filter(deleted.negate()).toArray();
    int[] compacted = join(range(200, 300), Arrays.stream(kept).filter(id -> id < 200));
    int[] moved =
        join(Arrays.stream(compacted).filter(id -> id != 201 && id != 290), IntStream.of(201, 290));
    int[] appended = join(Arrays.stream(moved), IntStream.of(300));
    int[] descending = Arrays.stream(appended).map(id -> -id).sorted().map(id -> -id).toArray();
    Map<String, String> options =
        Map.of("enable_stable_row_ids", "true", "max_rows_per_file", "100");
    return History.of("stable-row-ids", options, tracked(1, range(0, 300).toArray()))
        .then(
            2,
            delete(range(0, 300).filter(deleted).asLongStream().boxed().toArray(Long[]::new)),
            tracked(2, kept))
        .then(
            3,
            table ->
                table
                    .optimize()
                    .option("target_rows_per_fragment", "100")
                    .option("materialize_deletions_threshold", "0")
                    .run(),
            tracked(3, compacted))
        .then(4, rename("rows", "new", 201L, 290L), tracked(4, moved))
        .then(5, append("300:old"), tracked(5, appended))
        .then(6, rename("columns", "new", 10L), tracked(6, appended))
        .then(7, table -> table.optimize().sortBy("id DESC").run(), tracked(7, descending))
        .sample(
            table -> {
              assertThat(Rows.read(table.latest().takeByRowId(290, 8)::toArrow).values())
                  .containsExactly(row(290L, "new"), row(8L, "old"));
              assertThat(changesSince(table, 4))
                  .containsExactlyInAnyOrder(
                      "[300, old, insert, 5]",
                      "[10, old, update_preimage, 6]",
                      "[10, new, update_postimage, 6]");
            });
  }

  /** These rows of the table with stable row ids, as they are in this version. */
  private static Rows tracked(long version, int[] ids) {
    Map<Integer, Integer> renamedIn = Map.of(201, 4, 290, 4, 10, 6);
    return Rows.generate(
        Named.SCHEMA
            + ", _rowid uint64, _row_created_at_version uint64, _row_last_updated_at_version uint64",
        ids.length,
        i -> {
          int id = ids[i];
          int created = id == 300 ? 5 : 1;
          boolean renamed = renamedIn.getOrDefault(id, Integer.MAX_VALUE) <= version;
          return row(
              id, renamed ? "new" : "old", id, created, renamed ? renamedIn.get(id) : created);
        });
  }

  private static Stream<String> changesSince(LanceTable table, long version) {
    Rows changes = Rows.read(table.latest().changesSince(version)::toArrow);
    return changes.values().stream().map(Object::toString);
  }

  private static Predicate<List<Object>> outside(long block) {
    return row -> !row.get(0).equals(block);
  }

  private static int[] join(IntStream first, IntStream second) {
    return IntStream.concat(first, second).toArray();
  }
}
