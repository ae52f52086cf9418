package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.IndexInfo;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Scan;
import dev.javelin.format.table.Search;
import dev.javelin.format.testing.Rows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Vector indexes: every kind, and so every storage with and without graphs. */
final class VectorSamples {
  private static final int DIMENSION = 8;
  private static final int ROWS = 280;
  private static final List<String> TYPES =
      List.of("flat", "sq", "pq", "rq", "hnsw_flat", "hnsw_sq", "hnsw_pq");

  private VectorSamples() {}

  private static float[] vector(int id) {
    Random random = new Random(new Random(id).nextLong());
    float[] vector = new float[DIMENSION];
    IntStream.range(0, DIMENSION).forEach(i -> vector[i] = random.nextInt(100) - 50);
    return vector;
  }

  static List<Sample> all() {
    return List.of(kinds(), distancesAndItems());
  }

  /** Each index has a column of its own, and a second segment from a refresh. */
  private static Sample kinds() {
    String columns =
        TYPES.stream()
            .map(type -> type + " fixed_list(" + DIMENSION + ")<float>")
            .collect(Collectors.joining(", ", "id int64, ", ""));
    Rows rows =
        Rows.generate(
            columns,
            ROWS,
            id -> {
              List<Object> values = new ArrayList<>(row(id));
              float[] vector = vector(id);
              List<Float> boxed = IntStream.range(0, DIMENSION).mapToObj(i -> vector[i]).toList();
              TYPES.forEach(type -> values.add(boxed));
              return values;
            });
    return History.of("vector-indexes", Map.of(), rows.slice(0, ROWS - 10))
        .then(1 + TYPES.size(), table -> TYPES.forEach(type -> create(table, type)))
        .then(
            2 + TYPES.size(),
            table -> rows.slice(ROWS - 10, ROWS).withArrow(table.append()::from),
            rows)
        .then(3 + TYPES.size(), table -> table.indexes().optimize())
        .sample(VectorSamples::check);
  }

  /** Each query has another nearest row by L2. */
  private static Sample distancesAndItems() {
    Rows rows =
        Rows.of(
            "id int64, halves fixed_list(2)<half>, doubles fixed_list(2)<double>,"
                + " bits fixed_list(1)<uint8>, tokens list<fixed_list(2)<float>>",
            row(1, row(1, 0), row(1, 0), row(0x7f), row(row(1, 0), row(1, 1))),
            row(2, row(9, 9), row(9, 9), row(0xc0), row(row(0, 9), row(9, 0))),
            row(3, null, null, null, row()));
    return History.of("vector-distances", Map.of(), rows)
        .then(2, table -> create(table, "halves", "ivf_sq", "cosine"))
        .then(3, table -> create(table, "doubles", "ivf_flat", "dot"))
        .then(4, table -> create(table, "bits", "ivf_hnsw_flat", "hamming"))
        .then(5, table -> create(table, "tokens", "ivf_flat", "cosine"))
        .sample(
            table -> {
              Scan scan = table.latest().scan();
              assertThat(
                      List.of(
                          scan.nearest("halves", new float[] {1, 1}, 1).distanceType("cosine"),
                          scan.nearest("doubles", new double[] {1, 0}, 1).distanceType("dot"),
                          scan.nearest("bits", new byte[] {-128}, 1).distanceType("hamming"),
                          scan.nearest("tokens", new float[][] {{0, 1}, {1, 0}}, 1)
                              .distanceType("cosine")))
                  .map(VectorSamples::found)
                  .containsOnly(List.of(2L));
            });
  }

  /** A fast search reads only the index, so it finds nothing in one that is passed over. */
  static List<Object> found(Search search) {
    assertThat(search.indexName()).isPresent();
    return Rows.read(search.fastSearch(true)::toArrow).column("id");
  }

  private static void create(LanceTable table, String column, String type, String distance) {
    table.indexes().create(column, type, null, Map.of("distance_type", distance));
  }

  private static void create(LanceTable table, String type) {
    Map<String, String> options = new HashMap<>(Map.of("num_partitions", "2", "max_iters", "2"));
    if (type.startsWith("hnsw")) {
      options.putAll(Map.of("m", "6", "ef_construction", "20"));
    }
    if (type.equals("hnsw_pq")) {
      options.put("num_bits", "4");
    }
    table.indexes().create(type, "ivf_" + type, null, options);
  }

  private static void check(LanceTable table) {
    assertThat(table.indexes().list())
        .hasSameSizeAs(TYPES)
        .extracting(IndexInfo::unindexedFragments)
        .containsOnly(0);
    for (String type : TYPES) {
      for (int id : new int[] {17, ROWS - 1}) {
        Search search = table.latest().scan().columns("id").nearest(type, vector(id), 1);
        assertThat(search.indexName()).contains(type + "_idx");
        assertThat(found(search.refineFactor(20))).as(type).containsExactly((long) id);
      }
    }
  }
}
