package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static dev.javelin.it.released.History.assertFoundInOneFile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.table.Filter;
import dev.javelin.format.table.IndexInfo;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Words;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.lance.compaction.CompactionOptions;
import org.lance.index.DistanceType;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.VectorIndexParams;
import org.lance.ipc.Query;

/** Scalar indexes, and what a compaction leaves of an index of any kind. */
final class IndexSamples {
  private static final Rows PLACES =
      Rows.generate(
          "id int64, place struct<city string>",
          12,
          i -> row(i, i == 9 ? null : row(i == 10 ? null : "c" + i / 2)));

  private IndexSamples() {}

  static List<Sample> all() {
    return List.of(
        scalar("2.0", false),
        scalar("2.1", true),
        scalar("2.2", false),
        fragmentReuse(),
        otherKinds(),
        compacted("indexes-remapped", false),
        compacted("indexes-stable-row-ids", true));
  }

  /** An index holds row addresses, or stable row ids where the table has them. */
  private static Sample scalar(String version, boolean stableRowIds) {
    Rows rows = version.equals("2.0") ? PLACES.filter(row -> row.get(1) != null) : PLACES;
    Map<String, String> options =
        Map.of(
            "file_format_version",
            version,
            "enable_stable_row_ids",
            Boolean.toString(stableRowIds),
            "max_rows_per_file",
            "4");
    return History.of("indexes-" + version, options, rows.slice(0, 8))
        .then(2, table -> table.indexes().create("id"))
        .then(3, table -> rows.slice(8, rows.size()).withArrow(table.append()::from), rows)
        .then(4, table -> table.indexes().optimize())
        .then(5, table -> table.indexes().create("place.city", "bitmap", "by_city"))
        .sample(
            table -> {
              assertThat(table.indexes().list())
                  .map(index -> index.name() + " " + index.type() + " " + index.indexedFragments())
                  .containsExactlyInAnyOrder("id_idx btree 3", "by_city bitmap 3");
              assertFoundInOneFile(table, Filter.equal("id", 5), 5L);
              assertFoundInOneFile(table, Filter.atLeast("id", 10), 10L, 11L);
              assertFoundInOneFile(table, Filter.equal("place.city", "c1"), 2L, 3L);
              assertFoundInOneFile(
                  table,
                  Filter.isNull("place.city"),
                  version.equals("2.0") ? new Long[] {10L} : new Long[] {9L, 10L});
            });
  }

  /** The overwrite leaves the definition of an index, with no segment. */
  private static Sample otherKinds() {
    Rows rows =
        Rows.generate(
            "id int64, code string, tags list<string>, note string",
            12,
            i -> row(i, "c" + i, i == 9 ? null : row("t" + i), "Café n" + i + "x"));
    return History.of("indexes-other-kinds", Map.of("max_rows_per_file", "4"), rows)
        .then(2, table -> table.indexes().create("id", "bitmap", "waiting"))
        .then(3, table -> rows.withArrow(table.overwrite().option("max_rows_per_file", "4")::from))
        .then(4, table -> table.indexes().create("id", "zonemap"))
        .then(5, table -> table.indexes().create("code", "bloomfilter"))
        .then(6, table -> table.indexes().create("tags", "label_list"))
        .then(7, table -> table.indexes().create("note", "ngram"))
        .sample(
            table -> {
              assertThat(table.indexes().list())
                  .map(index -> index.name() + " " + index.type() + " " + index.indexedFragments())
                  .containsExactly(
                      "code_idx bloomfilter 3",
                      "id_idx zonemap 3",
                      "note_idx ngram 3",
                      "tags_idx labellist 3",
                      "waiting bitmap 0");
              assertFoundInOneFile(table, Filter.atLeast("id", 10), 10L, 11L);
              assertFoundInOneFile(table, Filter.equal("code", "c5"), 5L);
              assertFoundInOneFile(table, Filter.arrayContains("tags", "t2"), 2L);
              assertFoundInOneFile(table, Filter.isNull("tags"), 9L);
              assertFoundInOneFile(table, Filter.contains("note", "n7x"), 7L);
            });
  }

  /**
   * Indexes of several segments, with options, after a delete and a compaction. These rewrite an
   * index of addresses, and leave one of stable row ids as it is.
   */
  private static Sample compacted(String name, boolean stableRowIds) {
    // Each file holds values from all over, so that bounds and statistics rule out none.
    Rows all =
        Rows.generate(
            "id int64, code string, tags list<int32>, note string, v fixed_list(2)<float>",
            12,
            i -> {
              int n = i % 3 * 4 + i / 3;
              return row(n, "c" + (10 + n), row(n), "les chevaux n" + n + "x", row(n, 0));
            });
    Map<String, String> options =
        Map.of("max_rows_per_file", "3", "enable_stable_row_ids", "" + stableRowIds);
    return History.of(name, options, all)
        .then(2, index("id", "btree", Map.of("num_segments", "2")))
        .then(3, index("code", "bloomfilter", Map.of("number_of_items", "2")))
        .then(4, index("tags", "label_list", Map.of()))
        .then(5, index("note", "ngram", Map.of()))
        .then(
            6,
            table -> table.indexes().create("note", "fts", "words", Map.of("language", "French")))
        .then(7, index("v", "ivf_flat", Map.of("num_partitions", "2")))
        .then(8, Named.delete(4L), all.filter(row -> !row.get(0).equals(4L)))
        .then(
            stableRowIds ? 10 : 11,
            table -> table.optimize().option("target_rows_per_fragment", "6").run())
        .sample(
            table -> {
              assertThat(table.indexes().list())
                  .hasSize(6)
                  .extracting(IndexInfo::unindexedFragments)
                  .containsOnly(0);
              assertFoundInOneFile(table, Filter.equal("id", 6), 6L);
              assertFoundInOneFile(table, Filter.equal("code", "c16"), 6L);
              assertFoundInOneFile(table, Filter.arrayContains("tags", 6), 6L);
              assertFoundInOneFile(table, Filter.contains("note", "n6x"), 6L);
              assertThat(TextSamples.found(table, Words.of("cheval n6x").all()))
                  .containsExactly(6L);
              assertThat(
                      VectorSamples.found(
                          table.latest().scan().nearest("v", new float[] {4.2f, 0}, 1)))
                  .containsExactly(5L);
            });
  }

  private static Consumer<LanceTable> index(
      String column, String type, Map<String, String> options) {
    return table -> table.indexes().create(column, type, null, options);
  }

  /**
   * Lance 7 builds a vector index and deletes a row, which gives the Arrow form of a deletion file.
   * The compaction leaves a fragment reuse index, which the check's optimize has to take out.
   */
  private static Sample fragmentReuse() {
    Rows all = Rows.generate("id int64, v fixed_list(2)<float>", 8, i -> row(i, row(i, 0)));
    Rows kept = all.filter(row -> !row.get(0).equals(2L));
    IndexParams ivf =
        IndexParams.builder()
            .setVectorIndexParams(VectorIndexParams.ivfFlat(1, DistanceType.L2))
            .build();
    Sample compacted =
        History.of("fragment-reuse", Map.of("max_rows_per_file", "4"), all)
            .then(
                2,
                table ->
                    reference(table)
                        .change(
                            dataset ->
                                dataset.createIndex(
                                    List.of("v"), IndexType.VECTOR, Optional.empty(), ivf, true)))
            .then(3, table -> reference(table).delete("id = 2"), kept)
            .then(
                5,
                table ->
                    reference(table)
                        .change(
                            dataset ->
                                dataset.compact(
                                    CompactionOptions.builder().withDeferIndexRemap(true).build())))
            .sample(
                table -> {
                  try (Stream<Path> files =
                      Files.list(History.folderOf(table).resolve("_deletions"))) {
                    assertThat(files).singleElement().asString().endsWith(".arrow");
                  }
                });
    return new Sample(
        compacted.name(),
        compacted.write(),
        folder -> {
          compacted.check().accept(folder);
          LanceTable table = LanceTable.open(folder.toString());
          table.latest().delete(Filter.equal("id", 0));
          assertThat(table.optimize().run().fragmentsAdded()).isPositive();

          assertThat(FragmentReuse.indexOf(new TableLog(LocalStore.of(folder.toString())).latest()))
              .isNull();
          assertThat(table.indexes().list()).extracting(IndexInfo::name).contains("v_idx");
          Query nearSix =
              new Query.Builder()
                  .setColumn("v")
                  .setKey(new float[] {6, 0})
                  .setK(2)
                  .setUseIndex(true)
                  .build();
          assertThat(reference(table).scan(scan -> scan.nearest(nearSix)).column("id"))
              .containsExactly(6L, 6L);
        });
  }

  private static ReferenceTable reference(LanceTable table) {
    return ReferenceTable.at(History.folderOf(table));
  }
}
