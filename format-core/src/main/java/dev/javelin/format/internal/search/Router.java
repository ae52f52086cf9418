package dev.javelin.format.internal.search;

import com.google.common.collect.Lists;
import dev.javelin.format.internal.distance.Metric;
import dev.javelin.format.internal.distance.VectorPanels;
import dev.javelin.format.internal.index.ivf.IvfSegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Chooses the partitions of one segment that are nearest to queries. */
final class Router {
  /**
   * One of a query's vectors in one partition.
   *
   * @param far whether a search of half as many partitions would leave it out
   */
  record Visit(int vector, int partition, boolean far) {}

  private final Metric metric;
  private final int dimension;

  /** The partitions that have rows. */
  private final int[] partitions;

  /** Subtracted from both sides, so that a common offset does not swamp the distances. */
  private final float[] centre;

  private final float[] centroids;

  Router(IvfSegment segment) {
    metric = segment.model().metric();
    dimension = segment.model().dimension();
    partitions = filled(segment);
    centre = new float[dimension];
    centroids = new float[partitions.length * dimension];
    float[] all = segment.model().centroids();
    boolean centred = metric == Metric.L2 || metric == Metric.COSINE;
    for (int p = 0; centred && p < partitions.length; p++) {
      for (int i = 0; i < dimension; i++) {
        centre[i] += all[partitions[p] * dimension + i] / partitions.length;
      }
    }
    for (int p = 0; p < partitions.length; p++) {
      for (int i = 0; i < dimension; i++) {
        centroids[p * dimension + i] = all[partitions[p] * dimension + i] - centre[i];
      }
    }
  }

  private static int[] filled(IvfSegment segment) {
    return IntStream.range(0, segment.model().partitions())
        .filter(p -> segment.rows(p) > 0)
        .toArray();
  }

  /** The visits of each query, given how many partitions each of its vectors is to search. */
  List<List<Visit>> route(List<QueryVector> queries, IntUnaryOperator probesOf) {
    List<List<Visit>> visits = new ArrayList<>();
    List<int[]> toRank = new ArrayList<>();
    for (int query = 0; query < queries.size(); query++) {
      visits.add(new ArrayList<>());
      for (int vector = 0; vector < queries.get(query).count; vector++) {
        if (probesOf.applyAsInt(query) < partitions.length) {
          toRank.add(new int[] {query, vector});
        } else {
          for (int partition : partitions) {
            visits.get(query).add(new Visit(vector, partition, false));
          }
        }
      }
    }
    if (toRank.isEmpty()) {
      return visits;
    }
    Distances distances = metric == Metric.HAMMING ? byBits() : byProducts();
    for (List<int[]> block : Lists.partition(toRank, VectorPanels.BLOCK_ROWS)) {
      float[][] rows = distances.of(queries, block);
      for (int row = 0; row < block.size(); row++) {
        int query = block.get(row)[0];
        choose(rows[row], block.get(row)[1], probesOf.applyAsInt(query), visits.get(query));
      }
    }
    return visits;
  }

  private void choose(float[] distances, int vector, int probes, List<Visit> out) {
    Best nearest = new Best(probes);
    for (int p = 0; p < partitions.length; p++) {
      nearest.offer(Float.isNaN(distances[p]) ? Float.MAX_VALUE : distances[p], partitions[p]);
    }
    long[] ranked = nearest.sorted().addresses();
    for (int rank = 0; rank < ranked.length; rank++) {
      out.add(new Visit(vector, (int) ranked[rank], rank >= probes / 2));
    }
  }

  /** For each pair of a query and one of its vectors, numbers that rank the partitions. */
  private interface Distances {
    float[][] of(List<QueryVector> queries, List<int[]> block);
  }

  private Distances byBits() {
    long[] bits = QueryVector.toBits(centroids, partitions.length, dimension);
    return (queries, block) -> {
      float[][] out = new float[block.size()][partitions.length];
      for (int row = 0; row < block.size(); row++) {
        QueryVector query = queries.get(block.get(row)[0]);
        for (int p = 0; p < partitions.length; p++) {
          out[row][p] = query.differingBits(block.get(row)[1], bits, p);
        }
      }
      return out;
    };
  }

  private Distances byProducts() {
    VectorPanels panels = VectorPanels.of(centroids, partitions.length, dimension);
    float[] bias = metric == Metric.DOT ? new float[partitions.length] : panels.squaredNorms();
    return (queries, block) -> {
      float[] rows = new float[block.size() * dimension];
      for (int row = 0; row < block.size(); row++) {
        float[] vector = queries.get(block.get(row)[0]).forIndex(block.get(row)[1], metric);
        for (int i = 0; i < dimension; i++) {
          rows[row * dimension + i] = vector[i] - centre[i];
        }
      }
      float[] dots = new float[block.size() * panels.stride()];
      panels.dots(rows, 0, block.size(), dots);
      float[][] out = new float[block.size()][partitions.length];
      for (int row = 0; row < block.size(); row++) {
        for (int p = 0; p < partitions.length; p++) {
          out[row][p] = bias[p] - 2 * dots[row * panels.stride() + p];
        }
      }
      return out;
    };
  }
}
