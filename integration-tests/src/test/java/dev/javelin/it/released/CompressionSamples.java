package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.PageEncodings;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the writer chooses by itself to make a file small. */
final class CompressionSamples {
  private CompressionSamples() {}

  static List<Sample> all() {
    return List.of(defaultZstd("2.1"), defaultZstd("2.2"), sharedDictionary());
  }

  /** Numbers, their byte streams, strings, a dictionary's keys and values, levels and wide rows. */
  private static Sample defaultZstd(String version) {
    Columns columns = new Columns();
    columns.add("int64", i -> 1_700_000_000_000L + i * 1000L);
    columns.add("double", i -> i / 8.0);
    columns.add("decimal(20,2)", i -> i + ".25");
    columns.add("string", i -> "a line that differs only in its number, " + i);
    columns.add("string", i -> "a kind with a rather long name, " + i % 200);
    columns.add("list<int32>", i -> i % 3 == 0 ? null : i % 3 == 1 ? row() : row(i, null));
    columns.add("string", i -> i % 1000 == 0 ? ("wide " + i).repeat(8000) : null);
    Map<String, String> options = Map.of("file_format_version", version);
    return History.of("default-zstd-" + version, options, columns.rows(2100))
        .sample(
            table -> {
              Path folder = History.folderOf(table);
              assertThat(PageEncodings.pages(folder)).allMatch(page -> page.contains("zstd"));
              assertThat(PageEncodings.of(folder))
                  .contains("byte_stream_split", "dictionary", "full_zip");
            });
  }

  /** Several pages of a plain string column point to one stored dictionary. */
  private static Sample sharedDictionary() {
    Rows rows = Rows.generate("kind string", 3000, i -> row("<kind " + i * 7 % 300 + ">"));
    Map<String, String> options =
        Map.of("file_format_version", "2.3", "max_page_bytes", "1k", "compression", "none");
    return History.of("shared-dictionary", options, rows)
        .sample(
            table -> {
              assertThat(PageEncodings.pages(History.folderOf(table)))
                  .hasSizeGreaterThan(2)
                  .allMatch(page -> page.contains("dictionary"));
              assertThat(onlyDataFile(History.folderOf(table))).containsOnlyOnce("<kind 150>");
            });
  }

  private static String onlyDataFile(Path table) throws IOException {
    try (Stream<Path> files = Files.list(table.resolve("data"))) {
      return Files.readString(files.findFirst().orElseThrow(), ISO_8859_1);
    }
  }
}
