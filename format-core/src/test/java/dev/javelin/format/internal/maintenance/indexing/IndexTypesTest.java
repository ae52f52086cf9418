package dev.javelin.format.internal.maintenance.indexing;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.table.IndexInfo;
import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.RandomSchemas;
import dev.javelin.format.testing.ReferenceFile;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import dev.javelin.format.testing.Soak;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Our indexes and reference Lance's agree, for every type, and each side uses the other's. */
class IndexTypesTest {
  @TempDir Path folder;

  static Stream<String> types() {
    return Stream.of(
            RandomSchemas.FIXED_TYPES,
            RandomSchemas.VARIABLE_TYPES,
            List.of("dict(int16)<string>", "dict(int32)<int64>"))
        .flatMap(List::stream);
  }

  @ParameterizedTest
  @MethodSource("types")
  @Soak.OneIn(4)
  void everyTypeIsIndexedAsTheReferenceDoes(String type) {
    long seed = type.hashCode();
    String version = RandomSchemas.VERSIONS.get(Math.floorMod(seed, 3));
    String schema = "tree %1$s, bits %1$s, zones %1$s".formatted(type);
    Rows rows = RandomRows.of(seed, version, schema, 4500);
    IndexedTable ours = new IndexedTable(folder.resolve("ours"));
    ours.append(rows, "file_format_version", version, "max_rows_per_file", "2000");
    ours.jobs(IndexedTable.TINY).create("tree", "btree", null, Map.of());
    ours.table.indexes().create("bits", "bitmap");
    IndexedTable theirs = new IndexedTable(folder.resolve("theirs"));
    theirs.append(rows, "file_format_version", version, "max_rows_per_file", "2000");
    theirs.reference.createIndex("tree", "btree").createIndex("bits", "bitmap");
    if (!type.startsWith("dict")) { // The reference fails to build that.
      theirs.reference.createIndex("zones", "zonemap");
    }

    for (String file : List.of("page_lookup.lance", "page_data.lance")) {
      Rows expected = ReferenceFile.read(theirs.indexFile("tree_idx", file));
      Rows actual = ReferenceFile.read(ours.indexFile("tree_idx", file));
      assertThat(Schemas.describeTypes(actual.schema()))
          .isEqualTo(Schemas.describeTypes(expected.schema()));
      for (String column : expected.names()) {
        if (!column.equals("ids")) { // The order of equal values is free.
          assertThat(actual.column(column)).as(column).isEqualTo(expected.column(column));
        }
      }
    }
    for (IndexedTable table : List.of(ours, theirs)) {
      Random random = new Random(seed);
      for (int i = 0; i < 6; i++) {
        table.assertSameWithIndexes(table.randomFilter(random, rows, rows.names(), 2));
      }
      for (String column : List.of("tree", "bits")) {
        Field field = table.field(column);
        Object value = IndexedTable.literal(field, rows.column(column).get(random.nextInt(4500)));
        table.assertExact(Predicates.equalNullSafe(field, value));
        table.assertExact(Predicates.isNull(field));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"btree,2.0,false", "btree,2.2,true", "bitmap,2.1,true", "bitmap,2.2,false"})
  void theReferenceUsesOurs(String type, String version, String stableRowIds) {
    Rows rows =
        Rows.generate(
            "n int64, s string, p struct<d double>",
            9000,
            i -> row(i % 7 == 0 ? null : i * 37L % 500, "prefix-" + i % 300, row(i % 90 - 45.0)));
    IndexedTable table = new IndexedTable(folder);
    table.append(
        rows,
        "file_format_version",
        version,
        "enable_stable_row_ids",
        stableRowIds,
        "max_rows_per_file",
        "2000");
    table.table.indexes().create("n", type);
    table.table.indexes().create("p.d", type);
    table.jobs(new IndexLimits(1 << 20, 5000)).create("s", type, null, Map.of());
    assertThat(IndexSummary.byName(table.log.latest()).get("s_idx")).hasSize(2);

    for (String filter :
        List.of(
            "n = 37",
            "n IS NULL",
            "n >= 490",
            "n IN (1, 499)",
            "NOT (n > 3)",
            "s = 'prefix-299'",
            "s < 'prefix-10'",
            "p.d < -43")) {
      assertThat(table.reference.usesIndex(filter)).as(filter).isTrue();
      Rows plain = table.reference.scan(options -> options.filter(filter).useScalarIndex(false));
      assertThat(plain.size()).isPositive();
      Rows.assertSameRows(table.reference.scan(filter), plain);
    }
    table.assertExact(Predicates.equal(table.field("s"), "prefix-299"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"btree", "bitmap", "their btree", "their bitmap", "their zonemap"})
  void floatsCompareAsInSpark(String type) {
    double negativeNaN = Double.longBitsToDouble(0xFFF8_0000_0000_0001L);
    double[] values = {negativeNaN, Double.NEGATIVE_INFINITY, -0.0, 0.0, 1, Double.NaN};
    IndexedTable table = new IndexedTable(folder);
    // Each value is alone in some pages and zones, and shares others with its neighbours.
    table.append(
        Rows.generate("d double", 6 * 5000, i -> row(values[i / 5000])),
        "max_rows_per_file",
        "2000");
    table.append(Rows.generate("d double", 400_000, i -> row(0.5)));
    index(table, "d", type);
    Field field = table.field("d");

    for (double value : new double[] {Double.NaN, 0.0, -0.0}) {
      assertThat(table.assertSameWithIndexes(Predicates.equal(field, value))).isEqualTo(10_000);
      assertThat(table.candidates(Predicates.equal(field, value))).isLessThan(30_000);
    }
    assertThat(table.assertSameWithIndexes(Predicates.greaterThan(field, 0.9))).isEqualTo(15_000);
    assertThat(table.assertSameWithIndexes(Predicates.lessThan(field, 0.0))).isEqualTo(5000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"btree", "bitmap", "their btree", "their bitmap", "their zonemap"})
  void aFieldOfANullStructIsNull(String type) {
    IndexedTable table = new IndexedTable(folder);
    String schema = "p struct<n int64 not null>";
    table.append(Rows.generate(schema, 100, i -> row((Object) (i % 4 == 0 ? null : row(i)))));
    index(table, "p.n", type);
    table.append(Rows.generate(schema, 1, i -> row((Object) null)));
    table.table.indexes().optimize();

    Predicate isNull = Predicates.isNull(table.field("p.n"));
    assertThat(table.assertSameWithIndexes(isNull)).isEqualTo(26);
    assertThat(table.candidates(isNull)).isEqualTo(type.startsWith("their") ? 101 : 26);
  }

  @ParameterizedTest
  @ValueSource(strings = {"btree", "bitmap"})
  void aDictionaryIsIndexedOnlyWhileItsKeysCanNumberAllItsValues(String type) {
    IndexedTable table = new IndexedTable(folder);
    for (String prefix : List.of("a", "b")) {
      table.append(Rows.generate("d dict(int8)<string>", 64, i -> row(prefix + i)));
    }
    table.table.indexes().create("d", type);
    table.assertExact(Predicates.in(table.field("d"), List.of("a0", "b50")));

    table.append(Rows.of("d dict(int8)<string>", row("c")));

    assertThatThrownBy(() -> table.table.indexes().optimize())
        .hasMessageContaining("more than 128 distinct values");
    assertThat(table.assertSameWithIndexes(Predicates.equal(table.field("d"), "c"))).isOne();
  }

  @Test
  void aZonemapBuiltAfterDeletionsSkipsOnlyRowsThatCannotMatch() {
    IndexedTable table = new IndexedTable(folder);
    table.append(Rows.generate("n int64", 30_000, i -> row(i)));
    table.reference.delete("n % 3 = 1").createIndex("n", "zonemap");

    for (int n : new int[] {0, 8193, 12_288, 12_290, 29_999}) {
      Predicate filter = Predicates.equal(table.field("n"), n);
      assertThat(table.assertSameWithIndexes(filter)).isOne();
      assertThat(table.candidates(filter)).isLessThan(13_000);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "core7-2.1",
        "lance12-2.2",
        "py038-2.0",
        "row-ids-core7-2.2",
        "row-ids-lance12-2.1"
      })
  void indexesOfEveryReleaseAreUsed(String name) {
    Path golden = Path.of(System.getProperty("javelin.shared", ""), "golden");
    assumeTrue(Files.isDirectory(golden));
    IndexedTable table = new IndexedTable(golden.resolve("scalar-index-" + name + "/data.lance"));
    Rows rows = table.rows();
    long stored = table.candidates(Predicates.TRUE);

    for (IndexInfo index : table.table.indexes().list()) {
      String column = index.columns().get(0);
      Object value =
          rows.column(column).stream().filter(Objects::nonNull).reduce((a, b) -> b).get();
      assertThat(table.candidates(Predicates.equal(table.field(column), value)))
          .as("%s", index)
          .isLessThan(stored);
    }
    Random random = new Random(1);
    for (int i = 0; i < 40; i++) {
      table.assertSameWithIndexes(
          table.randomFilter(random, rows, List.of("id", "score", "kind"), 2));
    }
  }

  private static void index(IndexedTable table, String column, String type) {
    if (type.startsWith("their ")) {
      table.reference.createIndex(column, type.substring("their ".length()));
    } else {
      table.table.indexes().create(column, type);
    }
  }
}
