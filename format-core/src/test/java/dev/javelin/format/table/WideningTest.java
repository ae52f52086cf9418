package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import dev.javelin.format.testing.Soak;
import dev.javelin.format.testing.TableFixture;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.CommitBuilder;
import org.lance.FragmentMetadata;
import org.lance.WriteParams;
import org.lance.compaction.CompactionMode;
import org.lance.operation.Append;

class WideningTest {
  private static final String NARROW = "id int32, n int32, s string";
  private static final String WIDE = "id int32, n int64, s string";

  @TempDir Path folder;
  private TableFixture t;

  @BeforeEach
  void open() {
    t = new TableFixture(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void everyKindOfWideningKeepsTheValuesForLanceToo(String format) {
    Rows narrow =
        Rows.of(
            "a int8, b uint32, c float, d int32, e int64, f decimal(9,2), g decimal(9,2), h null,"
                + " l list<struct<x int16, y string>>, v list<null>",
            row(
                -128,
                4_000_000_000L,
                0.1f,
                -7,
                Long.MIN_VALUE,
                dec("-1234567.89"),
                dec("-0.01"),
                null,
                row(row(-3, "y"), row(null, "z")),
                row(null, null)),
            row(null, null, null, null, null, null, null, null, null, row()));
    t.append(narrow, "file_format_version", format);
    Rows wide =
        Rows.of(
            "a int64, b int64, c double, d double, e decimal(21,2), f decimal(38,20),"
                + " g decimal(19,2), h list<int32>, l list<struct<x int32, y string>>, v list<string>",
            row(
                -128L,
                4_000_000_000L,
                (double) 0.1f,
                -7.0,
                dec(Long.MIN_VALUE + ".00"),
                dec("-1234567.89").setScale(20),
                dec("-0.01"),
                null,
                row(row(-3, "y"), row(null, "z")),
                row(null, null)),
            row(null, null, null, null, null, null, null, null, null, row()));

    Alteration alteration = t.table.alter();
    for (String column : List.of("a", "b", "c", "d", "e", "f", "g", "h")) {
      alteration.widenColumn(column, wide.schema().findField(column));
    }
    alteration
        .widenColumn("l.element.x", type("int32"))
        .widenColumn("v.element", type("string"))
        .commit();

    Rows.assertSameRows(t.rows(), wide);
    t.assertLanceAgrees();
    Rows.assertSameRows(t.reference.scanVersion(1), narrow);
    t.reference.append(wide).compact();
    Rows.assertSameRows(t.rows(), wide.concat(wide));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void moreDigitsOfADecimalWriteNoData(String format) {
    String columns = "d decimal(%d,2), same decimal(%<d,2)";
    IntFunction<List<?>> values = i -> row(BigDecimal.valueOf(i, 2), dec("1.50"));
    t.append(Rows.generate(columns.formatted(5), 50, values), "file_format_version", format);
    t.reference.append(Rows.generate(columns.formatted(5), 50, values)).createIndex("d", "btree");
    t.store.resetCounts();

    t.table
        .alter()
        .widenColumn("d", type("decimal(12,2)"))
        .widenColumn("same", type("decimal(12,2)"))
        .commit();

    assertThat(t.store.count(Call.CREATE, "data/")).isZero();
    Rows old = Rows.generate(columns.formatted(12), 50, values);
    Rows big = Rows.of(columns.formatted(12), row(dec("1234567890.12"), null));
    t.append(big);
    Rows.assertSameRows(t.reference.scan(), old.concat(old).concat(big));
    assertThat(t.reference.scan("d = CAST('0.07' AS DECIMAL(12,2))").size()).isEqualTo(2);
    assertThat(count(Filter.atLeast("d", dec("0.49")))).isEqualTo(3);
    if (Lance12.isPresent() && Soak.size(0, 1) > 0) {
      assertThat(Lance12.scan(folder).values()).isEqualTo(t.rows().values());
    }
    t.reference.compact(CompactionMode.TRY_BINARY_COPY);
    assertThat(t.rows().values())
        .containsExactlyInAnyOrderElementsOf(old.concat(old).concat(big).values());
  }

  @Test
  void onlyThatColumnIsWrittenAndItsIndexAndPartitionsFollow() {
    narrow(0, 8).withArrow(t.table.create().partitionBy("truncate(4, n)")::from);
    t.table.indexes().create("n");
    UUID other = indexOn("s");
    List<String> files =
        t.manifest().fragments().stream().map(f -> f.files().get(0).path()).toList();

    widen();

    for (int i = 0; i < files.size(); i++) {
      List<DataFile> now = t.manifest().fragments().get(i).files();
      assertThat(now.get(0).path()).isEqualTo(files.get(i));
      assertThat(now.get(1).fieldIds()).containsExactly(t.field("n").id());
    }
    assertThat(t.manifest().indexes()).hasSize(2).anyMatch(index -> index.uuid().equals(other));
    assertThat(t.reference.usesIndex("n = 5")).isTrue();
    assertThat(t.reference.scan("n = 5").column("id")).containsExactly(5L);
    t.store.resetCounts();
    assertThat(t.table.latest().partitions())
        .extracting(PartitionInfo::rows)
        .containsExactly(4L, 4L);
    assertThat(t.store.count(Call.READ, "data/")).isZero();
  }

  @Test
  void itCatchesUpWithRacingAppendsUpdatesAndDeletes() {
    t.append(narrow(0, 6), "max_rows_per_file", "2");
    t.store.beforeNext(
        Call.PUT_IF_ABSENT,
        ".manifest",
        () -> {
          t.reference.append(narrow(6, 8)).delete("id = 0");
          SampleTables.update(t.table, "overlay", Rows.of("_rowaddr uint64, n int32", row(1, 99)));
        });

    widen();

    assertThat(t.rows().column("n")).containsExactly(99L, 2L, 3L, 4L, 5L, 6L, 7L);
    t.assertLanceAgrees();
    assertThat(t.paths().stream().filter(path -> path.startsWith("data/"))).hasSize(4 + 1 + 4);
  }

  @Test
  void anAppendOfTheOldTypeCannotLandAfterIt() {
    t.append(narrow(0, 2));
    StagedWrite ours = narrow(2, 4).withArrow(t.table.append()::stage);

    t.reference.change(
        stale -> {
          List<FragmentMetadata> theirs;
          try (VectorSchemaRoot rows = narrow(4, 6).toRoot(stale.allocator())) {
            theirs =
                org.lance.Fragment.write()
                    .datasetUri(folder.toString())
                    .allocator(stale.allocator())
                    .data(rows)
                    .mode(WriteParams.WriteMode.APPEND)
                    .execute();
          }
          t.table.alter().widenColumn("n", type("int64")).renameColumn("n", "m").commit();
          assertThatThrownBy(
                  () ->
                      new CommitBuilder(stale)
                          .execute(
                              new org.lance.Transaction.Builder()
                                  .readVersion(1)
                                  .operation(Append.builder().fragments(theirs).build())
                                  .build()))
              .hasMessageContaining("Restore");
        });

    assertThatThrownBy(() -> t.table.commit(List.of(ours)))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("widened a column");
    assertThat(t.rows().column("m")).containsExactly(0L, 1L);
  }

  @Test
  void mergeSchemaWidensInTheAppendsOwnCommitAndTheFeedFollows() {
    t.append(narrow(0, 2));
    t.table.latest().delete(Filter.equal("id", 0));
    Rows wider = Rows.of(WIDE + ", more bool", row(2, 1L << 40, "s", true));
    assertThatThrownBy(() -> t.append(wider)).hasMessageContaining("is int32 in the table");

    t.append(wider, "mergeSchema", "true");

    assertThat(t.table.versions()).hasSize(3);
    t.assertLanceAgrees();
    Rows feed = Rows.read(t.table.latest().changesSince(0)::toArrow);
    assertThat(feed.select("n", "_change_type").values())
        .containsExactly(
            row(0L, "insert"), row(1L, "insert"), row(0L, "delete"), row(1L << 40, "insert"));
  }

  @Test
  void erasureReachesTheVersionsOfTheOldType() {
    t.append(narrow(0, 4));
    widen();

    t.table.erase(Filter.equal("n", 2)).run();

    for (long version : t.table.versions()) {
      assertThat(t.reference.scanVersion(version).column("id")).containsExactly(0L, 1L, 3L);
    }
  }

  @Test
  void whatCouldLoseValuesIsRefused() {
    t.append(
        Rows.of(
            "i int64, u uint32, d decimal(9,2), f float, v fixed_list(1)<float>",
            row(1L, 1L, dec("1.00"), 1f, row(1f))));

    for (String change :
        List.of(
            "i int32",
            "i double",
            "i decimal(18,0)",
            "u int32",
            "d decimal(9,3)",
            "d decimal(12,1)",
            "f int64",
            "i string")) {
      String[] parts = change.split(" ");
      assertThatThrownBy(() -> t.table.alter().widenColumn(parts[0], type(parts[1])))
          .hasMessageContaining("can only be widened");
    }
    assertThatThrownBy(() -> t.table.alter().widenColumn("v.element", type("double")))
        .hasMessageContaining("items of the vector 'v'");
  }

  private UUID indexOn(String column) {
    t.table.indexes().create(column);
    return t.manifest().indexes().get(t.manifest().indexes().size() - 1).uuid();
  }

  private int count(Filter filter) {
    return Rows.read(t.table.latest().scan().filter(filter)::toArrow).size();
  }

  private void widen() {
    t.table.alter().widenColumn("n", type("int64")).commit();
  }

  private static Rows narrow(int from, int to) {
    return Rows.generate(NARROW, to - from, i -> row(from + i, from + i, "s" + i));
  }

  private static Field type(String type) {
    return Schemas.parse("any " + type).getFields().get(0);
  }

  private static BigDecimal dec(String text) {
    return new BigDecimal(text);
  }
}
