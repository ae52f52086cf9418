package dev.javelin.format.internal.maintenance.indexing;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.javelin.format.internal.codes.Codes;
import dev.javelin.format.internal.codes.Found;
import dev.javelin.format.internal.codes.Quantizer;
import dev.javelin.format.internal.codes.Query;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.index.ivf.IvfModel;
import dev.javelin.format.internal.index.ivf.IvfPartition;
import dev.javelin.format.internal.index.ivf.IvfSegment;
import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.lance.index.DistanceType;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.VectorIndexParams;

/** Javelin and Lance make the same of every row's code, whichever of them wrote it. */
@Soak.Sampled
class VectorCodesTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int ROWS = 300;

  /** No power of two, and more than one block of RQ's extra bits. */
  private static final int DIMENSION = 72;

  private static final float[] QUERY = VectorTable.floats(vector(ROWS));

  @TempDir Path folder;
  private VectorTable t;

  @BeforeEach
  void open() {
    t = new VectorTable(folder.resolve("t.lance"));
    t.append(Rows.generate("id int32, v fixed_list(72)<float>", ROWS, i -> row(i, vector(i))));
  }

  /** The last figure allows for each side's rounding of the query, as a share of the spread. */
  @ParameterizedTest
  @CsvSource({
    "0, ivf_rq, 1, dot, 0.3",
    "1, ivf_rq, 2, l2, 0.06",
    "2, ivf_rq, 3, cosine, 0.06",
    "3, ivf_rq, 4, dot, 0.06",
    "4, ivf_rq, 5, l2, 0.06",
    "5, ivf_rq, 6, cosine, 0.06",
    "6, ivf_rq, 7, dot, 0.06",
    "7, ivf_rq, 8, l2, 0.06",
    "8, ivf_rq, 9, cosine, 0.06",
    "9, ivf_rq, 1, l2, 0.3",
    "10, ivf_rq, 1, cosine, 0.3",
    "11, ivf_pq, 8, l2, 0.001",
    "12, ivf_pq, 8, dot, 0.001",
    "13, ivf_pq, 4, dot, 0.001",
    "14, ivf_pq, 4, cosine, 0.001",
    "15, ivf_hnsw_sq, 8, l2, 0.001",
    "16, ivf_hnsw_sq, 8, dot, 0.001",
  })
  void lance12EstimatesAlike(int number, String type, int bits, String metric, double allowed)
      throws IOException {
    assumeTrue(Lance12.isPresent() && Soak.takes(number, 7));
    ObjectNode params = JSON.createObjectNode().put("distanceType", metric).put("numPartitions", 2);
    if (!type.endsWith("sq")) {
      params.put("numBits", bits);
    }
    if (type.endsWith("pq")) {
      params.put("numSubVectors", 18).put("maxIterations", 2);
    }
    // With more than one bit, each side chooses its own levels.
    boolean hasLevels = type.endsWith("rq") && bits > 1;

    Lance12.run("index", t.folder, "--columns", "v", "--type", type, "--params", params.toString());

    assertThat(difference(lanceEstimates(metric), estimates(false))).isLessThan(allowed);
    assertThat(difference(estimates(true), estimates(false))).isLessThan(hasLevels ? 0.4 : 0.05);
    if (!hasLevels) {
      t.index(type, "distance_type", metric, "num_bits", bits, "num_partitions", 2, "max_iters", 2);
      assertThat(difference(lanceEstimates(metric), estimates(false))).isLessThan(allowed);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"L2", "Cosine", "Dot"})
  @SuppressWarnings("deprecation")
  void lance7EncodesRabitAlike(DistanceType metric) {
    IndexParams params =
        IndexParams.builder()
            .setVectorIndexParams(VectorIndexParams.ivfRq(2, (byte) 1, metric))
            .build();

    t.reference.change(
        dataset ->
            dataset.createIndex(List.of("v"), IndexType.IVF_RQ, Optional.empty(), params, true));

    assertThat(difference(estimates(true), estimates(false))).isLessThan(0.05);
  }

  private static List<Object> vector(int number) {
    Random random = new Random(new Random(number).nextLong());
    return IntStream.range(0, DIMENSION)
        .<Object>mapToObj(i -> (float) (0.5 + random.nextGaussian()))
        .toList();
  }

  /** By row; NaN for those that a graph does not lead to. */
  private double[] lanceEstimates(String metric) throws IOException {
    Path file = folder.resolve("query.jsonl");
    Files.writeString(file, JSON.writeValueAsString(Map.of("vector", QUERY, "k", ROWS)));
    JsonNode answer =
        JSON.readTree(
            Lance12.run("search", t.folder, "--columns", "v", "--queries", file.toString()));
    assertThat(answer.path("ids").size()).as(answer.toString()).isGreaterThan(ROWS / 2);
    double[] estimates = new double[ROWS];
    Arrays.fill(estimates, Double.NaN);
    double scale = metric.equals("cosine") ? 0.5 : 1;
    for (int i = 0; i < answer.get("ids").size(); i++) {
      estimates[answer.get("ids").get(i).asInt()] = scale * answer.get("scores").get(i).asDouble();
    }
    return estimates;
  }

  /** By row: from the stored codes, or from the rows encoded anew with the stored model. */
  private double[] estimates(boolean anew) {
    double[] estimates = new double[ROWS];
    Segment segment =
        Segment.of(t.manifest().indexes().get(0), t.manifest(), t.log.locator(t.manifest()));
    try (IvfSegment files = IvfSegment.open(segment, t.log.io())) {
      for (int p = 0; p < files.model().partitions(); p++) {
        IvfPartition partition = files.partition(p);
        Codes codes = anew ? encode(files.model(), p, partition.rowIds()) : partition.codes();
        Found found =
            codes.search(new Query[] {new Query(files.model().space(), QUERY)}, ROWS, null)[0];
        for (int i = 0; i < codes.size(); i++) {
          estimates[(int) partition.rowIds()[found.rows()[i]]] = found.estimates()[i];
        }
      }
    }
    return estimates;
  }

  private static Codes encode(IvfModel model, int partition, long[] ids) {
    FixedColumn items = new FixedColumn(Float.BYTES);
    for (long id : ids) {
      vector((int) id).forEach(value -> items.appendLong(Float.floatToRawIntBits((Float) value)));
    }
    FixedListColumn vectors = new FixedListColumn(DIMENSION, items);
    vectors.advance(ids.length);
    float[][] centroids = new float[ids.length][];
    Arrays.fill(centroids, model.centroid(partition));
    Quantizer quantizer = model.quantizer();
    FixedColumn rows = new FixedColumn(quantizer.rowBytes());
    quantizer.encode(
        vectors, IntStream.range(0, ids.length).toArray(), ids.length, centroids, rows);
    return quantizer.load(quantizer.toStored(rows), model.centroid(partition));
  }

  /** The typical difference, as a share of the spread of the second estimates. */
  private static double difference(double[] some, double[] all) {
    double mean = Arrays.stream(all).average().orElseThrow();
    double variance = Arrays.stream(all).map(d -> Math.pow(d - mean, 2)).sum() / ROWS;
    double error =
        IntStream.range(0, ROWS)
            .filter(row -> !Double.isNaN(some[row]))
            .mapToDouble(row -> Math.pow(some[row] - all[row], 2))
            .average()
            .orElseThrow();
    return Math.sqrt(error / variance);
  }
}
