package dev.javelin.format.internal.write;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.PageEncodings;
import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which pages the writer makes of which data, and that Lance 7 scans and takes from them. */
class EncodingChoiceTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @TempDir Path folder;

  @Test
  void numbersGetTheSmallestEncoding() {
    assertChosen("int64", i -> 7L, "constant");
    assertChosen("int64", i -> (long) random.nextInt(1000), "bitpacked");
    assertChosen("int64", i -> random.nextLong(), "flat");
    assertChosen("int64", i -> -1L - i / 300, "rle");
    assertChosen("int32", i -> random.nextInt(50) - 25, "dictionary");
    assertChosen("double", i -> random.nextInt(50) / 3.0, "dictionary");
    assertChosen(
        "decimal(12,2)", i -> BigDecimal.valueOf(random.nextInt(50) - 25, 2), "dictionary");
    assertChosen("decimal(12,2)", i -> BigDecimal.valueOf(random.nextInt(1 << 24), 2), "zstd");
    assertChosen("int64", i -> 1L << 50 | i, "byte_stream_split", "zstd");
    assertThat(encodings(3000, "int64", i -> (long) random.nextInt(1000))).doesNotContain("zstd");
  }

  @Test
  void stringsGetTheirEncodingFromLengthAndRepetition() {
    assertChosen("string", i -> "same", "constant");
    assertChosen("string", i -> i % 9 == 0 ? null : "label " + i % 40, "dictionary");
    assertChosen("string", i -> words(5), "mini_block", "fsst");
    assertChosen("string", i -> i % 5 == 0 ? null : words(80), "full_zip", "fsst");
    assertThat(encodings(20, "string", i -> words(10_000))).contains("full_zip", "zstd");
    assertThat(encodings(20, "binary", i -> noise(50_000))).containsOnly("full_zip", "variable");
  }

  @Test
  void valuesThatStopRepeatingLeaveTheirDictionary() {
    Set<String> found = encodings(40_000, "string", i -> i < 8000 ? "same" : words(5) + i);

    assertThat(found).contains("fsst").doesNotContain("dictionary");
  }

  @Test
  void hintsOverrideTheChoice() {
    assertChosen("int64 {compression=none}", i -> (long) i % 3, "flat");
    assertChosen("int32 {rle-threshold=1}", i -> i / 2, "rle");
    assertChosen("double {compression=zstd,bss=on}", i -> i * 0.1, "zstd", "byte_stream_split");
    assertChosen("string {compression=LZ4}", i -> words(5), "lz4");
    assertChosen("string {compression=fsst}", i -> "label number " + i % 40, "fsst");
    assertChosen("int32 {structural-encoding=fullzip}", i -> i, "full_zip");
    assertChosen("string {structural-encoding=miniblock}", i -> words(80), "mini_block");
    assertThat(encodings(3000, "string {dict-divisor=1000}", i -> "label " + i % 40))
        .doesNotContain("dictionary");
  }

  @ParameterizedTest
  @CsvSource({
    "2.2, auto, zstd",
    "2.2, Snappy, zstd",
    "2.2, LZ4, lz4",
    "2.1, zstd, zstd",
    "2.2, none,",
    "2.2, uncompressed,",
    "2.0, zstd, zstd"
  })
  void theCompressionOptionOrPropertySetsEveryColumn(String version, String value, String codec) {
    Rows rows =
        Rows.generate("s struct<t string>", 2000, i -> row(row("the same few words and " + i)));
    LanceTable table = LanceTable.open(folder.toString());

    rows.withArrow(
        in ->
            table
                .create()
                .option("file_format_version", version)
                .property("compression", value)
                .from(in));
    rows.withArrow(in -> table.append().from(in));
    table.optimize().run();
    table.setProperty("compression", "lz4".equals(codec) ? "zstd" : "lz4");
    rows.withArrow(in -> table.append().option("compression", value).from(in));

    assertThat(PageEncodings.of(folder))
        .filteredOn(Set.of("zstd", "lz4")::contains)
        .containsExactlyElementsOf(codec == null ? List.of() : List.of(codec));
    assertSameRows(ReferenceTable.at(folder).scan(), rows.concat(rows).concat(rows));
  }

  @Test
  void aColumnsOwnCompressionWinsAndAnUnknownOneIsRefused() {
    Rows rows = Rows.generate("s string {compression=lz4}, n int64", 2000, i -> row(words(5), i));
    LanceTable table = LanceTable.open(folder.toString());

    assertThatThrownBy(
            () -> rows.withArrow(in -> table.create().option("compression", "zip").from(in)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("'zip'", "auto, none, lz4 or zstd");
    rows.withArrow(in -> table.create().option("compression", "none").from(in));

    assertThat(PageEncodings.of(folder)).contains("lz4", "bitpacked").doesNotContain("zstd");
    assertThat(table.latest().schema().getFields().get(1).getMetadata()).isEmpty();
  }

  @Test
  void narrowKeysStartANewPageBeforeTheyOverflow() {
    BinaryColumn values = TestColumns.randomText(300, 5);
    Batch rows = TestColumns.batch("d dict(int8)<string>", values);

    WrittenTable table = WrittenTable.write(folder, FileVersion.V2_2, rows);

    assertThat(table.pages()).isEqualTo(4);
    assertThat(ReferenceTable.at(table.folder()).take(299).column("d"))
        .containsExactly(new String(values.get(299), UTF_8));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.1", "2.2"})
  void longStretchesOfEmptyListsBetweenValues(String version) {
    Rows rows =
        Rows.generate(
            "flags list<bool>, names list<string>",
            90_000,
            i -> i % 40_000 == 7 ? row(row(true), row("a", null)) : row(row(), null));

    write(version, rows, "32m");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a list<list<int32>>",
        "a struct<b list<int32>>",
        "a list<struct<b list<int32>>>",
        "a list<fixed_list(70)<float>>",
        "a struct<b list<fixed_list(70)<float>>>",
        "a struct<b struct<c list<string {structural-encoding=fullzip}>>>"
      })
  void batchesMaySpanPagesWithAndWithoutNulls(String schema) {
    for (int seed = 0; seed < 6; seed++) {
      String version = seed % 2 == 0 ? "2.1" : "2.2";
      Rows rows =
          RandomRows.of(seed, version, schema, 60)
              .concat(RandomRows.unrestricted(seed + 100, version, Schemas.parse(schema), 60));

      write(version, rows, seed < 3 ? "300" : "4k");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "V2_1 | m map<string, int32> | 'm' is a map, which file format 2.1 cannot hold",
        "V2_1 | s struct<t string> {packed=true} | 's' is a packed struct with a string",
        "V2_2 | s struct<b bool> {packed=true} | 's' is a packed struct, which cannot hold",
        "V2_2 | l list<fixed_list(2)<struct<n int32>>> | is a fixed-size list of structs with a list",
        "V2_2 | n int32 {compression=snappy} | 'n': Bad value 'snappy'"
      })
  void whatAVersionCannotHoldIsRefusedByName(FileVersion version, String schema, String message) {
    assertThatThrownBy(() -> FragmentWriter.check(TestColumns.schema(schema), version))
        .isInstanceOf(LanceException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aNullInANonNullableFieldIsRefusedUnlessItsParentIsNull() {
    FixedColumn numbers = TestColumns.numbers(4, 3, i -> i);
    numbers.setNull(1);
    StructColumn struct = new StructColumn(List.of(numbers));
    struct.advance(3);
    Batch rows = TestColumns.batch("s struct<n int32 not null>", struct);
    FaultyStore store = new FaultyStore(folder);
    FragmentWriter writer =
        new FragmentWriter(
            store, rows.schema(), FileVersion.V2_2, WriteSettings.DEFAULT.withMaxRowsPerFile(1));

    assertThatThrownBy(() -> writer.write(rows))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("'s.n' is not nullable");
    writer.abort();

    assertThat(store.list("data")).isEmpty();
    assertThat(store.openFiles()).isZero();
    struct.setNull(1);
    WrittenTable.write(folder, FileVersion.V2_2, rows).readByReference();
  }

  private void assertChosen(String type, IntFunction<Object> value, String... expected) {
    assertThat(encodings(3000, type, value)).as(type).contains(expected);
  }

  private Set<String> encodings(int count, String type, IntFunction<Object> value) {
    Rows rows = Rows.generate("c " + type, count, i -> row(value.apply(i)));
    return PageEncodings.of(write("2.2", rows, "32m"));
  }

  private Path write(String version, Rows rows, String pageBytes) {
    Path table = folder.resolve(UUID.randomUUID().toString());
    Map<String, String> options =
        Map.of("file_format_version", version, "max_page_bytes", pageBytes);
    rows.withArrow(in -> LanceTable.open(table.toString()).create().options(options).from(in));
    long[] positions = {0, 7, rows.size() / 2, rows.size() - 1};
    assertSameRows(Rows.read(LanceTable.open(table.toString()).latest().scan()::toArrow), rows);
    assertSameRows(ReferenceTable.at(table).scan(), rows);
    assertSameRows(ReferenceTable.at(table).take(positions), rows.take(positions));
    return table;
  }

  private String words(int count) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < count; i++) {
      text.append(Integer.toString(random.nextInt(60) * 7919, 36)).append(' ');
    }
    return text.toString();
  }

  private Bytes noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return new Bytes(bytes);
  }
}
