package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest {
  @TempDir Path folder;

  @Test
  void nullsAreNeitherTrueNorFalse() {
    Snapshot table = column("int32", null, 4, -7, 12);

    assertMatches(table, Filter.in("x", List.of(4, 5)).negate(), 2, 3);
    assertMatches(table, Filter.in("x", Arrays.asList(4, null)), 1);
    assertMatches(table, Filter.in("x", Arrays.asList(4, null)).negate());
    assertMatches(table, Filter.in("x", List.of()).negate(), 0, 1, 2, 3);
    assertMatches(table, Filter.isNull("x").or(Filter.lessThan("x", 0)), 0, 2);
    assertMatches(table, Filter.atLeast("x", 0).and(Filter.equal("id", 3)).negate(), 0, 1, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"double", "float", "half"})
  void floatsOrderAsInSpark(String type) {
    Snapshot table = column(type, -0.0, 0.0, -2.5, Double.NaN, Double.POSITIVE_INFINITY, null);

    assertMatches(table, Filter.equal("x", 0.0), 0, 1);
    assertMatches(table, Filter.lessThan("x", -0.0), 2);
    assertMatches(table, Filter.equal("x", Double.NaN), 3);
    assertMatches(table, Filter.greaterThan("x", Double.POSITIVE_INFINITY), 3);
    assertMatches(table, Filter.notEqual("x", -2.5), 0, 1, 3, 4);
  }

  @Test
  void aValueNeedNotFitItsColumn() {
    Snapshot table = column("int8", -128, 2, 3, 127);

    assertMatches(table, Filter.lessThan("x", 2.5), 0, 1);
    assertMatches(table, Filter.equal("x", 2.5));
    assertMatches(table, Filter.atMost("x", 1000), 0, 1, 2, 3);
    assertMatches(table, Filter.greaterThan("x", BigInteger.TEN.pow(30)));
    assertMatches(table, Filter.greaterThan("x", Double.NEGATIVE_INFINITY), 0, 1, 2, 3);
  }

  @Test
  void unsignedAndExtremeIntegersKeepTheirOrder() {
    assertMatches(column("uint64", 1L, -1L, 0L), Filter.greaterThan("x", Long.MAX_VALUE), 1);
    assertMatches(column("uint32", 1L, 4_000_000_000L), Filter.greaterThan("x", 5), 1);
    Snapshot extremes = column("int64", Long.MIN_VALUE, 0L, Long.MAX_VALUE);
    assertMatches(extremes, Filter.equal("x", Long.MIN_VALUE), 0);
    assertMatches(extremes, Filter.equal("x", Long.MAX_VALUE), 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"decimal(9,2)", "decimal(38,2)", "decimal256(70,2)"})
  void decimalsCompareExactly(String type) {
    Snapshot table =
        column(type, new BigDecimal("-0.01"), new BigDecimal("19.99"), new BigDecimal("20.00"));

    assertMatches(table, Filter.equal("x", 20), 2);
    assertMatches(table, Filter.lessThan("x", new BigDecimal("19.991")), 0, 1);
    assertMatches(table, Filter.atLeast("x", 0), 1, 2);
  }

  @Test
  void textComparesByUtf8Bytes() {
    Snapshot table = column("string", "50%", "", "\uFF5E", "\uD83C\uDF4B", null, "500");

    assertMatches(table, Filter.greaterThan("x", "\uFF5E"), 3);
    assertMatches(table, Filter.startsWith("x", "50"), 0, 5);
    assertMatches(table, Filter.startsWith("x", ""), 0, 1, 2, 3, 5);
    assertMatches(table, Filter.endsWith("x", "0%"), 0);
    assertMatches(table, Filter.contains("x", "0").negate(), 1, 2, 3);
    assertMatches(table, Filter.equal("x", ""), 1);
  }

  @Test
  void timesAreConvertedToTheStoredUnit() {
    Snapshot seconds = column("timestamp_s(UTC)", -1, 0, 1);
    assertMatches(seconds, Filter.atLeast("x", Instant.ofEpochMilli(-500)), 1, 2);
    assertMatches(column("date64", 0, 86_400_000), Filter.equal("x", LocalDate.of(1970, 1, 2)), 1);

    assertThatThrownBy(() -> seconds.scan().filter(Filter.equal("x", LocalDateTime.MIN)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("'x'")
        .hasMessageContaining("Pass an Instant");
  }

  @Test
  void aFieldOfANullStructIsNull() {
    Snapshot table = column("struct<a int32, b list<int32>>", null, row(null, null), row(1, row()));

    assertMatches(table, Filter.isNull("x"), 0);
    assertMatches(table, Filter.isNull("X.a"), 0, 1);
    assertMatches(table, Filter.isNotNull("x.b"), 2);
    assertMatches(table, Filter.atMost("x.a", 5), 2);
    assertThatThrownBy(() -> table.scan().filter(Filter.equal("x.b.item", 1)).count())
        .hasMessageContaining("x.b.item")
        .hasMessageContaining("inside a list");
  }

  @Test
  void randomFiltersAgreeWithAModelWithAndWithoutStatistics() {
    Random random = new Random(7);
    String prefix = "a common prefix that is longer than a stored bound ";
    Rows rows =
        Rows.generate(
            "id int64, n int32, s string",
            20_000,
            i ->
                row(
                    i,
                    i / 8192 == 1 || random.nextInt(9) == 0 ? null : i / 100 + random.nextInt(9),
                    (i < 8192 ? "" : prefix) + (100 + i / 100)));
    Snapshot ours = rows.withArrow(LanceTable.open(folder + "/ours").create()::from);
    ReferenceTable.at(folder.resolve("theirs")).create("2.1", rows);
    Snapshot theirs = LanceTable.open(folder + "/theirs").latest();

    for (int i = 0; i < 60; i++) {
      Condition condition = randomCondition(random, prefix, 2);
      Rows expected = rows.filter(row -> condition.truth().apply(row) == 1);
      for (Snapshot table : List.of(ours, theirs)) {
        Rows.assertSameRows(Rows.read(table.scan().filter(condition.filter())::toArrow), expected);
      }
    }
  }

  @Test
  void statisticsSkipRangesAndOtherColumnsAreReadOnlyForMatches() {
    Random random = new Random(1);
    FaultyStore store = new FaultyStore(folder);
    Rows.generate("id int64, noise int64", 400_000, i -> row(i * 1_000_003L, random.nextLong()))
        .withArrow(LanceTable.open(store).create()::from);
    long fileBytes = store.bytes(Call.WRITE, "data/");
    store.resetCounts();

    Scan scan = LanceTable.open(store).latest().scan().filter(Filter.equal("id", 77_000_231L));

    assertThat(Rows.read(scan::toArrow).column("id")).containsExactly(77_000_231L);
    assertThat(store.bytes(Call.READ, "data/")).isLessThan(fileBytes / 20);
    assertThat(store.openFiles()).isZero();
  }

  /** A filter, and its truth for a row: 1, -1, or 0 for unknown. */
  private record Condition(Filter filter, Function<List<Object>, Integer> truth) {}

  private static Condition randomCondition(Random random, String prefix, int depth) {
    int choice = random.nextInt(depth == 0 ? 4 : 9);
    if (choice < 4) {
      long number = random.nextInt(210);
      String text = (random.nextBoolean() ? "" : prefix) + (100 + number);
      return switch (choice) {
        case 0 ->
            leaf(Filter.lessThan("n", number), 1, v -> Long.compare((Long) v, number), c -> c < 0);
        case 1 ->
            leaf(Filter.equal("n", number), 1, v -> Long.compare((Long) v, number), c -> c == 0);
        case 2 ->
            leaf(Filter.atLeast("s", text), 2, v -> ((String) v).compareTo(text), c -> c >= 0);
        default -> new Condition(Filter.isNull("n"), row -> row.get(1) == null ? 1 : -1);
      };
    }
    Condition a = randomCondition(random, prefix, depth - 1);
    Condition b = randomCondition(random, prefix, depth - 1);
    return switch (choice) {
      case 4 -> new Condition(a.filter().negate(), row -> -a.truth().apply(row));
      case 5, 6 ->
          new Condition(
              a.filter().and(b.filter()),
              row -> Math.min(a.truth().apply(row), b.truth().apply(row)));
      default ->
          new Condition(
              a.filter().or(b.filter()),
              row -> Math.max(a.truth().apply(row), b.truth().apply(row)));
    };
  }

  private static Condition leaf(
      Filter filter, int column, Function<Object, Integer> compare, IntPredicate accepts) {
    return new Condition(
        filter,
        row -> row.get(column) == null ? 0 : accepts.test(compare.apply(row.get(column))) ? 1 : -1);
  }

  private Snapshot column(String type, Object... values) {
    return Rows.generate("id int64, x " + type, values.length, i -> row(i, values[i]))
        .withArrow(LanceTable.open(folder.toString()).overwrite()::from);
  }

  private static void assertMatches(Snapshot table, Filter filter, long... ids) {
    Scan scan = table.scan().filter(filter);
    assertThat(Rows.read(scan::toArrow).column("id"))
        .containsExactlyElementsOf(Arrays.stream(ids).boxed().toList());
    assertThat(scan.count()).isEqualTo(ids.length);
  }
}
