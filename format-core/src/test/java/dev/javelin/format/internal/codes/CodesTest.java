package dev.javelin.format.internal.codes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.distance.Metric;
import dev.javelin.format.internal.schema.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CodesTest {
  private static final int ROWS = 300;
  private static final int DIMENSION = 72;
  private static final float[][] POINTS = Partition.points(ROWS, DIMENSION, 1);
  private static final VectorSpace FLOATS = new VectorSpace(Metric.L2, Kind.FLOAT32, DIMENSION);

  /** The last figure bounds the estimates' error, as a share of the true distances' spread. */
  @ParameterizedTest
  @CsvSource({
    "FLAT, 0, FLOAT16, 0.005", "FLAT, 0, FLOAT32, 0.0001", "FLAT, 0, FLOAT64, 0.0001",
    "SQ, 8, FLOAT32, 0.15", "PQ, 8, FLOAT16, 0.1", "PQ, 4, FLOAT64, 0.8",
    "RQ, 1, FLOAT32, 0.5", "RQ, 2, FLOAT32, 0.2", "RQ, 3, FLOAT32, 0.1",
    "RQ, 4, FLOAT32, 0.05", "RQ, 5, FLOAT32, 0.03", "RQ, 6, FLOAT32, 0.015",
    "RQ, 7, FLOAT32, 0.008", "RQ, 8, FLOAT32, 0.004", "RQ, 9, FLOAT32, 0.004"
  })
  void estimatesFollowTheTrueDistances(Storage storage, int bits, Kind element, double allowed) {
    for (Metric metric : List.of(Metric.L2, Metric.COSINE, Metric.DOT)) {
      VectorSpace space = new VectorSpace(metric, element, DIMENSION);
      Partition partition = Partition.of(storage, bits, space, POINTS);
      float[] query = Partition.points(1, DIMENSION, 2)[0];
      Found found =
          Partition.search(partition.load(), new float[][] {query}, Integer.MAX_VALUE, null)[0];

      double[] truth =
          Arrays.stream(found.rows()).mapToDouble(row -> partition.distance(query, row)).toArray();
      double mean = Arrays.stream(truth).average().orElseThrow();
      double spread = Arrays.stream(truth).map(d -> Math.pow(d - mean, 2)).sum();
      double error =
          IntStream.range(0, ROWS)
              .mapToDouble(i -> Math.pow(truth[i] - found.estimates()[i], 2))
              .sum();
      assertEquals(0, Math.sqrt(error / spread), allowed, metric.name());
    }
  }

  @ParameterizedTest
  @CsvSource({"FLAT, 0", "SQ, 8", "PQ, 8", "PQ, 4", "RQ, 1", "RQ, 4"})
  void aBatchFindsTheHeadOfEachQuerysOwnRanking(Storage storage, int bits) {
    float[][] queries = Partition.points(37, DIMENSION, 2);
    BitSet allowed = new BitSet();
    IntStream.range(0, ROWS + 9).filter(row -> row % 5 != 0).forEach(allowed::set);
    for (Metric metric : List.of(Metric.L2, Metric.COSINE, Metric.DOT)) {
      VectorSpace space = new VectorSpace(metric, Kind.FLOAT32, DIMENSION);
      Codes codes = Partition.of(storage, bits, space, POINTS).load();

      Found[] together = Partition.search(codes, queries, 3, allowed);

      for (int q = 0; q < queries.length; q += 6) {
        Found all = Partition.search(codes, new float[][] {queries[q]}, ROWS, null)[0];
        int[] ranks =
            IntStream.range(0, ROWS).filter(i -> allowed.get(all.rows()[i])).limit(3).toArray();
        for (int i = 0; i < ranks.length; i++) {
          assertEquals(all.rows()[ranks[i]], together[q].rows()[i]);
          assertEquals(all.estimates()[ranks[i]], together[q].estimates()[i]);
        }
      }
      assertEquals(0, Partition.search(codes, queries, 3, new BitSet())[0].rows().length);
    }
  }

  @ParameterizedTest
  @CsvSource({"FLAT, 0", "SQ, 8", "PQ, 4", "RQ, 1"})
  void aBoundLeavesOutOnlyTheRowsBeyondIt(Storage storage, int bits) {
    Codes codes = Partition.of(storage, bits, FLOATS, POINTS).load();
    float[][] vectors = Partition.points(12, DIMENSION, 2);
    Found[] unbounded = Partition.search(codes, vectors, 20, null);
    Query[] queries = new Query[vectors.length];
    for (int q = 0; q < queries.length; q++) {
      queries[q] = new Query(FLOATS, vectors[q]);
      queries[q].setBound(unbounded[q].estimates()[q]);
    }

    Found[] found = codes.search(queries, 8, null);

    for (int q = 0; q < queries.length; q++) {
      assertArrayEquals(Arrays.copyOf(unbounded[q].rows(), Math.min(8, q + 1)), found[q].rows());
    }
  }

  @Test
  void aHugeCommonValueDoesNotBlurRabitEstimates() {
    float[][] vectors = Partition.points(256, DIMENSION, 1);
    Arrays.stream(vectors).forEach(vector -> vector[0] = 0x1p40f);

    Found[] found =
        Partition.search(Partition.of(Storage.RQ, 1, FLOATS, vectors).load(), vectors, 1, null);

    long hits = IntStream.range(0, 256).filter(row -> found[row].rows()[0] == row).count();
    assertTrue(hits > 200, hits + " vectors found themselves");
  }

  @ParameterizedTest
  @CsvSource({"FLAT, 0", "SQ, 8", "PQ, 8", "PQ, 4", "RQ, 1", "RQ, 6"})
  void storedCodesAndSettingsReadBack(Storage storage, int bits) {
    Partition partition = Partition.of(storage, bits, FLOATS, POINTS);
    List<Tensor> buffers = new ArrayList<>();
    String json = partition.quantizer().metadata(tensor -> buffers.add(tensor) ? 2 : 0);

    Quantizer read = Quantizer.read(storage, FLOATS, json, number -> buffers.get(number - 2));

    assertEquals(partition.quantizer(), read);
    for (int count : new int[] {0, 1, 32, ROWS}) {
      FixedColumn rows = partition.rows().newEmpty();
      rows.append(partition.rows(), 0, count);
      FixedColumn back = read.toRows(read.toStored(rows));
      assertEquals(count, back.size());
      int length = count * read.rowBytes();
      assertTrue(Arrays.equals(rows.data(), 0, length, back.data(), 0, length));
      assertEquals(count, read.load(read.toStored(rows), partition.centroid()).size());
    }
    for (String damaged : List.of("", "{", "[]", json.replace("72", "64"))) {
      assertThrows(
          CorruptDataException.class,
          () -> Quantizer.read(storage, FLOATS, damaged, number -> buffers.get(0)));
    }
  }

  @Test
  void hammingCountsBitsAndBreaksTiesByRow() {
    Random random = new Random(1);
    float[][] vectors = new float[ROWS][11];
    for (float[] vector : vectors) {
      IntStream.range(0, 11).forEach(d -> vector[d] = random.nextInt(256));
    }
    VectorSpace space = new VectorSpace(Metric.HAMMING, Kind.UINT8, 11);
    Partition partition = Partition.of(Storage.FLAT, 0, space, vectors);

    Found found = Partition.search(partition.load(), new float[][] {vectors[7]}, 40, null)[0];

    assertEquals(
        IntStream.range(0, ROWS)
            .boxed()
            .sorted(Comparator.comparingDouble(row -> partition.distance(vectors[7], row)))
            .limit(40)
            .toList(),
        Arrays.stream(found.rows()).boxed().toList());
    assertEquals(partition.distance(vectors[7], found.rows()[39]), found.estimates()[39]);
  }

  @Test
  void oneWildVectorDoesNotBlurTheOthersScalarCodes() {
    float[][] vectors = POINTS.clone();
    vectors[0] = vectors[0].clone();
    vectors[0][0] = 1e9f;

    Found[] found =
        Partition.search(Partition.of(Storage.SQ, 8, FLOATS, vectors).load(), vectors, 1, null);

    IntStream.range(1, ROWS).forEach(row -> assertEquals(row, found[row].rows()[0]));
  }

  @ParameterizedTest
  @CsvSource({"FLAT, 0", "SQ, 8", "PQ, 4", "RQ, 1", "RQ, 3"})
  void equalVectorsAndOverflowingQueriesStillGiveEnoughRows(Storage storage, int bits) {
    float[][] huge = new float[20][DIMENSION];
    Arrays.stream(huge).forEach(query -> Arrays.fill(query, 3e38f));
    Codes zeros = Partition.of(storage, bits, FLOATS, new float[ROWS][DIMENSION]).load();
    Codes points = Partition.of(storage, bits, FLOATS, POINTS).load();

    assertArrayEquals(new int[] {0, 1, 2}, Partition.search(zeros, POINTS, 3, null)[0].rows());
    assertEquals(3, Partition.search(points, huge, 3, null)[0].rows().length);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "FLOAT32", "FLOAT64"})
  void vectorsThatNoSearchFindsAreLeftOut(Kind element) {
    float[][] vectors = {{3, 4}, {0, 0}, {1, Float.NaN}, {Float.NEGATIVE_INFINITY, 1}, {1, 1}};
    for (Metric metric : List.of(Metric.L2, Metric.COSINE)) {
      VectorSpace space = new VectorSpace(metric, element, 2);
      FixedListColumn column = Partition.column(space, vectors);
      column.setNull(4);
      float[] out = new float[2];

      int[] kept = IntStream.range(0, 5).filter(row -> space.read(column, row, out)).toArray();

      assertArrayEquals(metric == Metric.L2 ? new int[] {0, 1} : new int[] {0}, kept);
      space.read(column, 0, out);
      assertEquals(metric == Metric.L2 ? 3 : 0.6, out[0], 1e-6);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "PQ, L2, FLOAT32, 8, 5, 'Use one of [1, 2, 3, 4, 6, 12]'",
    "PQ, L2, FLOAT32, 4, 3, 'Use one of [2, 4, 6, 12]'",
    "PQ, L2, FLOAT32, 6, 2, 4 or 8",
    "SQ, L2, FLOAT32, 4, 0, must be 8",
    "RQ, L2, FLOAT32, 2, 0, Lance 7 would misread",
    "RQ, L2, FLOAT32, 1, 0, multiple of 8",
    "FLAT, HAMMING, FLOAT32, 0, 0, unsigned bytes",
    "FLAT, L2, UINT8, 0, 0, Set distance_type to hamming",
    "SQ, HAMMING, UINT8, 8, 0, Use ivf_flat",
    "FLAT, L2, BFLOAT16, 0, 0, cannot be indexed"
  })
  void settingsThatDoNotFitAreRefusedWithTheFix(
      Storage storage, Metric metric, Kind element, int bits, int subVectors, String fix) {
    VectorSpace space = new VectorSpace(metric, element, 12);
    String message =
        assertThrows(InvalidInputException.class, () -> storage.check(space, bits, subVectors))
            .getMessage();
    assertTrue(message.contains(fix), message);
  }
}
