package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.PageEncodings;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What lies inside data files: encodings, columns of several pages, statistics and checksums. */
final class EncodingSamples {
  /** More than one bit-packed block of 1,024. */
  private static final int ROWS = 1100;

  private static final String ARRAYS =
      "flat some_nulls all_nulls variable dictionary list fixed_list packed zstd lz4";
  private static final String STRUCTURAL =
      "mini_block full_zip constant rep def dictionary flat variable bitpacked rle fsst"
          + " byte_stream_split zstd lz4 fixed_list packed";
  private static final List<String> WORDS = List.of("oak ", "ash ", "yew ", "elm ", "fir ");

  private EncodingSamples() {}

  static List<Sample> all() {
    List<Sample> samples = new ArrayList<>();
    Stream.of("2.0", "2.1", "2.2").forEach(version -> samples.add(encodings(version)));
    Stream.of("2.0", "2.1", "2.2", "2.3").forEach(version -> samples.add(pages(version)));
    samples.add(sparse());
    samples.add(statisticsAndChecksums());
    return samples;
  }

  private static Sample encodings(String version) {
    Columns columns = new Columns();
    columns.add("int8", i -> (byte) noise(i));
    columns.add("int16", i -> i % 7 == 0 ? null : noise(i) & 0x3ff);
    columns.add("int32", i -> null);
    columns.add("string", i -> WORDS.get(noise(i) % 5));
    columns.add("string {compression=zstd}", i -> i % 4 == 0 ? sentence(i, 4) : null);
    columns.add("string {compression=lz4}", i -> i % 4 == 0 ? sentence(i, 2) : "");
    columns.add("list<list<int8>>", i -> i % 5 > 1 ? null : nested(i));
    columns.add("fixed_list(2)<uint8>", i -> i % 9 == 0 ? null : row(i & 255, 7));
    columns.add(
        "struct<a int8 not null, b uint8 not null> not null {packed=true}",
        i -> row(i % 100, noise(i) & 255));
    if (!version.equals("2.0")) {
      addStructural(columns);
    }
    String names = version.equals("2.0") ? ARRAYS : STRUCTURAL;
    // Left to choose, the writer would compress this noise rather than pack its bits.
    Map<String, String> options = Map.of("file_format_version", version, "compression", "none");
    return History.of("encodings-" + version, options, columns.rows(ROWS))
        .sample(
            table ->
                assertThat(PageEncodings.of(History.folderOf(table))).contains(names.split(" ")));
  }

  private static void addStructural(Columns columns) {
    columns.add("uint8", i -> noise(i) & 7);
    columns.add("int32", i -> noise(i) & 0x7ff);
    columns.add("int64", i -> noise(i) & 0xfff);
    columns.add("int64", i -> (noise(i) & 15L) << 50);
    columns.add("int32 {rle-threshold=1.0}", i -> noise(i / 300));
    columns.add("int64", i -> 42);
    columns.add("string", i -> "same");
    columns.add("list<string>", i -> i % 2 == 0 ? null : row());
    columns.add("decimal(20,2)", i -> i % 3 + ".25");
    columns.add("string {compression=fsst}", i -> sentence(i, 3));
    columns.add("float {bss=on,compression=zstd}", i -> i / 8.0);
    columns.add("double {bss=on,compression=lz4}", i -> i / 4.0);
    columns.add("int16 not null {structural-encoding=fullzip}", i -> i);
    for (String codec : List.of("none", "zstd", "fsst")) {
      columns.add(
          "list<string {structural-encoding=fullzip,compression=" + codec + "}>",
          i -> i % 100 == 0 ? row(sentence(i, 70), null) : i % 2 == 0 ? row() : null);
    }
    columns.add(
        "list<fixed_list(96)<half>>",
        i -> i % 500 == 0 ? row(IntStream.range(i, i + 96).boxed().toList(), null) : null);
  }

  /** From 2.3, the pages of a dictionary column share their dictionary. */
  private static Sample pages(String version) {
    Rows rows =
        Rows.generate(
            "id int32, tags list<int16>, kind dict(int32)<string>",
            600,
            i -> row(i, row(i, -i), WORDS.get(noise(i) % 5)));
    Map<String, String> options = Map.of("file_format_version", version, "max_page_bytes", "1k");
    return History.of("pages-" + version, options, rows)
        .sample(
            table ->
                assertThat(PageEncodings.pages(History.folderOf(table))).hasSizeGreaterThan(6));
  }

  /** Slots that are listed, one stretch, all and none; and lengths that differ and that do not. */
  private static Sample sparse() {
    Columns columns = new Columns();
    String hint = " {structural-encoding=sparse}";
    columns.add("int32" + hint, i -> i % 7 == 0 ? null : noise(i));
    columns.add("string" + hint, i -> i >= 100 && i < 900 ? sentence(i, 2) : null);
    columns.add("list<int16>" + hint, i -> row(i, -i));
    columns.add("list<list<int8>>" + hint, i -> i % 5 > 1 ? null : nested(i));
    columns.add("list<int32>" + hint, i -> i % 9 > 0 ? row() : i % 2 == 0 ? row(i) : row(i, null));
    columns.add("struct<a int32>" + hint, i -> i % 11 == 0 ? row(noise(i)) : null);
    return History.of("sparse-2.3", Map.of("file_format_version", "2.3"), columns.rows(ROWS))
        .sample(
            table ->
                assertThat(PageEncodings.pages(History.folderOf(table)))
                    .filteredOn(page -> page.contains("sparse"))
                    .hasSizeGreaterThanOrEqualTo(6));
  }

  /** Three zones, of which a filter needs the right ones. */
  private static Sample statisticsAndChecksums() {
    Rows rows =
        Rows.generate(
            "n int32, x double, s string",
            17_000,
            i -> row(i / 1000 - 8, i < 8192 ? null : i / 1000 - 12.5, "s" + (100 + i / 1000)));
    return History.of("statistics-and-checksums", Map.of(), rows)
        .sample(
            table -> {
              assertThat(count(table, Filter.equal("n", 0))).isEqualTo(1000);
              assertThat(count(table, Filter.lessThan("n", -7))).isEqualTo(1000);
              assertThat(count(table, Filter.isNull("x"))).isEqualTo(8192);
              assertThat(count(table, Filter.lessThan("x", -4.0))).isEqualTo(808);
              assertThat(count(table, Filter.atLeast("s", "s116"))).isEqualTo(1000);
              assertDamageIsNoticed(History.folderOf(table), "data");
              assertDamageIsNoticed(History.folderOf(table), "_versions");
            });
  }

  private static void assertDamageIsNoticed(Path table, String folder) throws IOException {
    Path file;
    try (Stream<Path> files = Files.list(table.resolve(folder))) {
      file = files.filter(path -> !path.toString().endsWith(".json")).findFirst().orElseThrow();
    }
    byte[] whole = Files.readAllBytes(file);
    byte[] damaged = whole.clone();
    damaged[20] ^= 1;
    Files.write(file, damaged);
    assertThatThrownBy(() -> Rows.read(LanceTable.open(table.toString()).latest().scan()::toArrow))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("checksum");
    Files.write(file, whole);
  }

  private static long count(LanceTable table, Filter filter) {
    return table.latest().scan().filter(filter).count();
  }

  private static Object nested(int i) {
    return i % 5 == 1 ? row() : row(row(i % 100, null), null, row());
  }

  private static String sentence(int i, int words) {
    return IntStream.range(0, words)
            .mapToObj(word -> WORDS.get(noise(i * 71 + word) % 5))
            .reduce("", String::concat)
        + i;
  }

  /** A fixed scramble that is never negative. The test kit's random values may change. */
  private static int noise(int i) {
    long mixed = (i + 1) * 0x9E3779B97F4A7C15L;
    return (int) ((mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L >>> 33);
  }
}
