package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Scan;
import dev.javelin.format.table.Words;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.Rows;
import java.util.List;
import java.util.Map;

/** Full-text indexes in both posting formats. */
final class TextSamples {
  /** Enough rows have "page" to fill a block of postings. */
  private static final Rows PAGES =
      Rows.generate(
          "id int64, body string",
          140,
          i -> row(i, i == 7 ? null : i % 50 == 3 ? "Running universities" : "page p" + i));

  private TextSamples() {}

  static List<Sample> all() {
    return List.of(indexed("1", "2.0", false), indexed("2", "2.2", true));
  }

  private static Sample indexed(String postings, String files, boolean stableRowIds) {
    Map<String, String> options =
        Map.of("file_format_version", files, "enable_stable_row_ids", "" + stableRowIds);
    Map<String, String> settings = Map.of("with_position", "true", "format_version", postings);
    return History.of("text-index-" + postings, options, PAGES.slice(0, 100))
        .then(2, table -> table.indexes().create("body", "fts", null, settings))
        .then(3, table -> PAGES.slice(100, PAGES.size()).withArrow(table.append()::from), PAGES)
        .then(4, table -> table.indexes().optimize())
        .sample(
            table -> {
              assertThat(found(table, Words.of("run university").phrase(0)))
                  .containsExactly(3L, 53L, 103L);
              assertThat(found(table, Words.of("pages"))).hasSize(136);
              assertThat(found(table, Words.of("page p139").phrase(0))).containsExactly(139L);
            });
  }

  /** A search scans if it cannot read the index, so right rows alone would prove nothing. */
  static List<Object> found(LanceTable table, Words words) {
    FaultyStore store = new FaultyStore(History.folderOf(table));
    Scan addresses = LanceTable.open(store).latest().scan().columns("_rowaddr");
    Rows.read(addresses.search(words, PAGES.size())::toArrow);
    assertThat(store.bytes(FaultyStore.Call.READ, "data/")).isZero();

    return Rows.read(table.latest().scan().search(words, PAGES.size())::toArrow).column("id");
  }
}
