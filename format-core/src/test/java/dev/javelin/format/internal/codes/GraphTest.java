package dev.javelin.format.internal.codes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.distance.Metric;
import dev.javelin.format.internal.schema.Kind;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GraphTest {
  private static final int ROWS = 1500;
  private static final int DIMENSION = 8;
  private static final float[][] POINTS = Partition.points(ROWS, DIMENSION, 1);
  private static final float[][] QUERIES = Partition.points(40, DIMENSION, 2);

  @ParameterizedTest
  @CsvSource({"FLAT, 0, L2", "SQ, 8, COSINE", "SQ, 8, DOT", "PQ, 8, L2", "PQ, 4, DOT"})
  void aWalkFindsNearlyWhatAScanFinds(Storage storage, int bits, Metric metric) {
    Codes codes = codes(storage, bits, metric, POINTS);
    Graph graph = read(Graph.build(codes, 8, 40, 1), ROWS);
    BitSet most = new BitSet();
    IntStream.range(0, ROWS).filter(row -> row % 4 != 0).forEach(most::set);

    for (BitSet allowed : Arrays.asList(null, most, most.get(0, 20))) {
      Found[] walked = graph.search(codes, Partition.queries(codes, QUERIES), 5, 30, allowed);
      Found[] scanned = Partition.search(codes, QUERIES, 5, allowed);
      int right = 0;
      for (int q = 0; q < QUERIES.length; q++) {
        assertTrue(allowed == null || Arrays.stream(walked[q].rows()).allMatch(allowed::get));
        right += Arrays.equals(walked[q].estimates(), scanned[q].estimates()) ? 1 : 0;
      }
      assertTrue(right >= 0.75 * QUERIES.length, right + " right");
    }
  }

  @Test
  void anInterruptStopsABuild() {
    Codes codes = codes(Storage.FLAT, 0, Metric.L2, POINTS);
    Thread.currentThread().interrupt();
    try {
      assertThrows(LanceException.class, () -> Graph.build(codes, 8, 40, 1));
    } finally {
      assertTrue(Thread.interrupted());
    }
  }

  @ParameterizedTest
  @CsvSource({"L2, 1, 300", "L2, 2, 1", "L2, 4, 7", "DOT, 2, 300"})
  void theEntryReachesEveryNodeHoweverManyAreEqual(Metric metric, int m, int distinct) {
    float[][] vectors = new float[300][];
    Arrays.setAll(vectors, row -> POINTS[row % distinct]);
    Graph.Stored stored = Graph.build(codes(Storage.FLAT, 0, metric, vectors), m, 10, 1);
    ListColumn links = (ListColumn) stored.columns().get(1);

    Set<Integer> reached = new HashSet<>();
    ArrayDeque<Integer> open = new ArrayDeque<>();
    open.add(new Settings(stored.metadata()).get("entry_point").intValue());
    while (!open.isEmpty()) {
      int node = open.pop();
      assertTrue(links.length(node) <= 2 * m);
      for (int i = reached.add(node) ? 0 : 2 * m; i < links.length(node); i++) {
        open.add(((FixedColumn) links.items()).getInt(links.start(node) + i));
      }
    }
    assertEquals(vectors.length, reached.size());
  }

  @Test
  void aFilterThatAllowsOnlyFarRowsGetsTheNearestOfThem() {
    Codes codes = codes(Storage.FLAT, 0, Metric.L2, POINTS);
    Graph graph = read(Graph.build(codes, 4, 10, 1), ROWS);
    BitSet far = new BitSet();
    Arrays.stream(Partition.search(codes, QUERIES, ROWS, null)[0].rows())
        .skip(1000)
        .forEach(far::set);

    assertArrayEquals(
        Partition.search(codes, QUERIES, 5, far)[0].rows(),
        graph.search(codes, Partition.queries(codes, QUERIES), 5, 5, far)[0].rows());
  }

  @Test
  void aSeedFixesTheGraph() {
    Codes codes = codes(Storage.SQ, 8, Metric.L2, Arrays.copyOf(POINTS, 200));
    Graph.Stored first = Graph.build(codes, 4, 10, 1);
    Graph.Stored again = Graph.build(codes, 4, 10, 1);

    assertEquals(first.metadata(), again.metadata());
    for (int row = 0; row < first.rowCount(); row++) {
      assertTrue(Columns.sameValue(first.columns().get(1), row, again.columns().get(1), row));
    }
  }

  @Test
  void aGraphWithoutLinksStillAnswersInFull() {
    Codes codes = codes(Storage.FLAT, 0, Metric.L2, POINTS);
    Graph.Stored stored = Graph.build(codes, 2, 2, 1);
    Arrays.fill(((ListColumn) stored.columns().get(1)).offsets(), 0);

    assertArrayEquals(
        Partition.search(codes, QUERIES, 5, null)[0].rows(),
        read(stored, ROWS).search(codes, Partition.queries(codes, QUERIES), 5, 5, null)[0].rows());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void tinyPartitionsHaveGraphs(int size) {
    Codes codes = codes(Storage.SQ, 8, Metric.L2, Arrays.copyOf(POINTS, size));
    Graph graph = read(Graph.build(codes, 4, 10, 1), size);

    assertEquals(
        size, graph.search(codes, Partition.queries(codes, QUERIES), 5, 5, null)[0].rows().length);
  }

  @Test
  void aLinkOutOfThePartitionIsDamage() {
    Graph.Stored stored =
        Graph.build(codes(Storage.FLAT, 0, Metric.L2, Arrays.copyOf(POINTS, 9)), 4, 10, 1);

    assertThrows(CorruptDataException.class, () -> read(stored, 10));
    ((FixedColumn) ((ListColumn) stored.columns().get(1)).items()).data()[0] = 9;
    assertThrows(CorruptDataException.class, () -> read(stored, 9));
  }

  private static Codes codes(Storage storage, int bits, Metric metric, float[][] vectors) {
    VectorSpace space = new VectorSpace(metric, Kind.FLOAT32, DIMENSION);
    return Partition.of(storage, bits, space, vectors).load();
  }

  private static Graph read(Graph.Stored stored, int size) {
    return Graph.read(stored.metadata(), stored.columns().get(0), stored.columns().get(1), size);
  }
}
