package dev.javelin.format.internal.write;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.PageEncodings;
import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.RandomSchemas;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import dev.javelin.format.testing.TableFixture;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The sparse pages of 2.3: when they are chosen, and that Lance 12 scans and takes from them. */
class SparseLayoutTest {
  @TempDir Path parent;

  @Test
  void rareValuesAreSparseOnlyIn23AndThenSmaller() {
    Random random = new Random(1);
    Rows rows =
        Rows.generate(
            "id int32 not null, n list<int32>, words list<string>",
            20_000,
            i ->
                row(
                    i,
                    random.nextInt(50) == 0 ? row(random.nextInt(), null) : row(),
                    random.nextInt(1000) == 0 ? row("w" + i) : row()));
    TableFixture dense = write(rows, "2.2");
    TableFixture sparse = write(rows, "2.3");

    assertThat(PageEncodings.of(dense.folder)).doesNotContain("sparse");
    assertThat(sparsePages(sparse)).containsExactly(false, true, true);
    assertThat(bytes(sparse)).isLessThan(bytes(dense));
    assertAllRead(sparse, rows);
  }

  @Test
  void valuesThatOutweighTheirLevelsStayInMiniBlocks() {
    Random random = new Random(2);
    Rows rows =
        Rows.generate(
            "n int64, pair list<int64>",
            3000,
            i -> row(i % 9 == 0 ? null : random.nextLong(), row(random.nextLong(), i)));

    assertThat(sparsePages(write(rows, "2.3"))).containsExactly(false, false);
  }

  @Test
  void theHintIsObeyedIn23AndIgnoredBelow() {
    Rows rows = Rows.generate("id int32 not null {structural-encoding=sparse}", 50, i -> row(i));

    assertThat(sparsePages(write(rows, "2.2"))).containsExactly(false);
    TableFixture sparse = write(rows, "2.3");
    assertThat(sparsePages(sparse)).containsExactly(true);
    assertAllRead(sparse, rows);
  }

  @Test
  void aRowWithMoreEmptyListsThanAChunkHoldsIsStored() {
    List<Object> lists = new ArrayList<>(Collections.nCopies(20_000, row()));
    lists.set(0, row(true));
    lists.add(row(false, true, false));
    Rows rows = Rows.of("id int32 not null, flags list<list<bool>>", row(0, lists));

    assertAllRead(write(rows, "2.3"), rows);
  }

  @Test
  void pagesOfOneColumnChooseForThemselves() {
    Random random = new Random(3);
    Rows rows =
        Rows.generate(
            "id int32 not null, s struct<a list<struct<x int64, y list<int16>>>, b int8>",
            24_000,
            i -> {
              boolean present = i / 4000 == 3 || random.nextInt(200) == 0;
              Object item = row(random.nextLong(), i % 3 == 0 ? row() : row(i, null));
              return row(i, i == 9 ? null : row(present ? row(item, null) : row(), 1));
            });
    TableFixture t = write(rows, "2.3", "max_page_bytes", "64k");

    assertThat(sparsePages(t)).filteredOn(sparse -> sparse).hasSizeGreaterThan(2);
    assertThat(PageEncodings.pages(t.folder)).anyMatch(page -> page.contains("rep"));
    assertAllRead(t, rows);
  }

  static IntStream seeds() {
    return IntStream.range(0, Soak.size("javelin.seeds", 2, 300));
  }

  @Soak.Sampled
  @ParameterizedTest
  @MethodSource("seeds")
  void anyShapeIsRead(int seed) {
    Schema schema = RandomSchemas.of(seed, "2.2");
    Rows random = RandomRows.of(seed, "2.2", schema, 1 + new Random(seed).nextInt(2500));
    List<Field> fields = new ArrayList<>();
    fields.add(Field.notNullable("id", new ArrowType.Int(32, true)));
    schema.getFields().forEach(field -> fields.add(seed % 3 == 2 ? field : asSparse(field)));
    List<List<Object>> values = new ArrayList<>();
    for (List<Object> row : random.values()) {
      List<Object> numbered = new ArrayList<>(row);
      numbered.add(0, (long) values.size());
      values.add(numbered);
    }
    Rows rows = new Rows(new Schema(fields), values);

    assertAllRead(write(rows, "2.3", "max_page_bytes", seed % 2 == 0 ? "32m" : "8k"), rows);
  }

  private static Field asSparse(Field field) {
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    metadata.put("lance-encoding:structural-encoding", "sparse");
    FieldType type =
        new FieldType(field.isNullable(), field.getType(), field.getDictionary(), metadata);
    return new Field(field.getName(), type, field.getChildren());
  }

  private TableFixture write(Rows rows, String version, String... options) {
    TableFixture t = new TableFixture(parent.resolve(UUID.randomUUID().toString()));
    List<String> all = new ArrayList<>(List.of(options));
    all.addAll(List.of("file_format_version", version));
    t.append(rows, all.toArray(String[]::new));
    return t;
  }

  private static List<Boolean> sparsePages(TableFixture t) {
    return PageEncodings.pages(t.folder).stream().map(page -> page.contains("sparse")).toList();
  }

  private static long bytes(TableFixture t) {
    return t.store.list("data/").get(0).size();
  }

  /** The rows' ids are their positions. An index makes Lance 12 take those that it wants. */
  private static void assertAllRead(TableFixture t, Rows rows) {
    long[] some = new Random(4).longs(200, 0, rows.size()).sorted().distinct().toArray();
    Snapshot snapshot = t.table.latest();
    assertSameRows(t.rows(), rows);
    assertSameRows(Rows.read(snapshot.take(some)::toArrow), rows.take(some));
    if (Lance12.isPresent()) {
      assertThat(Lance12.scan(t.folder).values()).isEqualTo(rows.values());
      Lance12.run("index", t.folder, "--columns", "id", "--type", "btree");
      String ids = Arrays.stream(some).mapToObj(Long::toString).collect(joining(","));
      assertThat(Lance12.scan(t.folder, "--where", "id IN (" + ids + ")").values())
          .isEqualTo(rows.take(some).values());
    }
  }
}
