package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.Rows;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/** Which rows lie in which fragment: partitions, clustering and the manifest's bounds. */
final class LayoutSamples {
  private LayoutSamples() {}

  static List<Sample> all() {
    return List.of(partitions(), timePartitions(), clustering(), zorder(), bounds());
  }

  /** Stored bounds, buckets and terms must keep their meaning. */
  private static Sample partitions() {
    String columns = "id int32, text string";
    Rows first = Rows.of(columns, row(3, "c"));
    Rows more = Rows.of(columns, row(1, "ab"), row(2, "b"));
    return History.of("partitions", Map.of(), first)
        .then(2, table -> table.partitionBy("bucket(8, id)", "truncate(1, text)"))
        .then(3, table -> more.withArrow(table.append()::from), first.concat(more))
        .sample(
            table -> {
              Snapshot stored = table.version(3);
              assertThat(stored.partitions())
                  .map(Object::toString)
                  .containsExactly(
                      "{id_bucket=1, text_trunc=c}: 1 rows",
                      "{id_bucket=2, text_trunc=a}: 1 rows",
                      "{id_bucket=7, text_trunc=b}: 1 rows");
              assertThat(stored.scan().filter(Filter.equal("id", 2)).count()).isOne();
              assertThat(stored.scan().filter(Filter.lessThan("text", "b")).count()).isOne();
            });
  }

  /** The stored columns must keep their meaning. */
  private static Sample clustering() {
    Rows rows = Rows.of("id int32, text string", row(1, "a"), row(2, "b"));
    return History.of("clustering", Map.of(), rows)
        .then(2, table -> table.clusterBy("id", "text"))
        .then(3, table -> table.optimize().run())
        .sample(table -> assertThat(table.version(3).clustering()).containsExactly("id", "text"));
  }

  private static Sample timePartitions() {
    String columns = "region string, a date32, b date32, c timestamp_us(UTC), d timestamp_us";
    Rows first = Rows.of(columns, row(null, -1, -1, -1, -1));
    Rows more = Rows.of(columns, row("eu", 400, 400, 86_400_000_000L, 7_200_000_000L));
    List<String> terms = List.of("region", "years(a)", "months(b)", "days(c)", "hours(d)");
    return History.of("time-partitions", Map.of(), first)
        .then(2, table -> table.partitionBy(terms.toArray(String[]::new)))
        .then(3, table -> more.withArrow(table.append()::from), first.concat(more))
        .sample(
            table -> {
              assertThat(table.latest().partitioning()).isEqualTo(terms);
              assertThat(table.latest().partitions())
                  .map(Object::toString)
                  .containsExactlyInAnyOrder(
                      "{region=null, a_year=1969, b_month=1969-12, c_day=1969-12-31,"
                          + " d_hour=1969-12-31-23}: 1 rows",
                      "{region=eu, a_year=1971, b_month=1971-02, c_day=1970-01-02,"
                          + " d_hour=1970-01-01-02}: 1 rows");
            });
  }

  /** The names of its files tell that a fragment is clustered, so nothing is sorted again. */
  private static Sample zorder() {
    Rows grid = Rows.of("x int32, y int32", row(1, 1), row(0, 0), row(1, 0), row(0, 1));
    return History.of("z-order", Map.of(), grid)
        .then(2, table -> table.clusterBy("x", "y"))
        .then(
            3,
            table -> table.optimize().option("target_rows_per_fragment", "2").run(),
            grid.take(1, 3, 2, 0))
        .sample(
            table -> {
              assertThat(table.latest().fragmentCount()).isEqualTo(2);
              assertThat(table.optimize().option("target_rows_per_fragment", "2").run().version())
                  .isEqualTo(3);
            });
  }

  /** Each row has a file, and the bounds of each type alone rule out the other two. */
  private static Sample bounds() {
    Columns columns = new Columns();
    columns.addValues("int64", 0, 1, 2);
    columns.addValues("bool", false, true, null);
    columns.addValues("uint64", 1, -1L, 2);
    columns.addValues("float", -1.5, 0.25, Float.NaN);
    columns.addValues("decimal(30,2)", "-0.01", "1" + "0".repeat(25) + ".00", "0.01");
    columns.addValues("date32", -1, 1, 2);
    columns.addValues("timestamp_ns(UTC)", -1, 5, 6);
    columns.addValues("string", "", "ż".repeat(200), "a");
    columns.addValues("binary", Bytes.hex("00"), Bytes.hex("ff01"), Bytes.hex("7f"));
    columns.addValues("struct<n int16>", row(-3), row(7), null);
    List<Filter> ofSecondRow =
        List.of(
            Filter.equal("c0", 1),
            Filter.equal("c1", true),
            Filter.atLeast("c2", Long.MAX_VALUE),
            Filter.equal("c3", 0.25),
            Filter.atLeast("c4", BigDecimal.TEN),
            Filter.equal("c5", LocalDate.EPOCH.plusDays(1)),
            Filter.equal("c6", Instant.EPOCH.plusNanos(5)),
            Filter.equal("c7", "ż".repeat(200)),
            Filter.equal("c8", new byte[] {-1, 1}),
            Filter.atLeast("c9.n", 0));
    return History.of("bounds", Map.of("max_rows_per_file", "1"), columns.rows(3))
        .sample(
            table -> {
              ofSecondRow.forEach(filter -> History.assertFoundInOneFile(table, filter, 1L));
              History.assertFoundInOneFile(table, Filter.isNull("c1"), 2L);
            });
  }
}
