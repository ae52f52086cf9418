package dev.javelin.format.internal.index.ivf;

import dev.javelin.format.internal.distance.VectorPanels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the nearest centroid of each point under L2. Many centroids are put into groups, and a
 * point is compared only with those of the nearest groups. How many that takes depends on the data,
 * so it is measured on some points of each call, and fewer than one point in a hundred is expected
 * to miss its nearest centroid. Immutable.
 */
final class Partitioner {
  /** Up to here, comparing a point with every centroid costs little more than reading it. */
  private static final int MAX_UNGROUPED = 1024;

  private static final int TRIAL_POINTS = 128;
  private static final int GROUP_ROUNDS = 8;
  private static final int BLOCK_POINTS = VectorPanels.BLOCK_ROWS;
  private static final int ORIGIN_POINTS = 31;

  /** Some centroids, and their numbers. */
  private record Group(VectorPanels panels, int[] numbers) {}

  private final int dimension;

  /** Distances come from dot products, which lose their digits far from zero. */
  private final float[] origin;

  private final Group all;
  private final List<Group> groups = new ArrayList<>();
  private final int[] groupOfCentroid;
  private final @Nullable VectorPanels centres;

  Partitioner(float[][] centroids) {
    dimension = centroids[0].length;
    origin = median(centroids);
    all = group(centroids, IntStream.range(0, centroids.length).toArray());
    groupOfCentroid = new int[centroids.length];
    if (centroids.length <= MAX_UNGROUPED) {
      centres = null;
      return;
    }
    int count = (int) Math.min(MAX_UNGROUPED, 2 * Math.sqrt(centroids.length));
    float[][] means = new KMeans(GROUP_ROUNDS, false, 0).train(centroids, count);
    int[][] members = members(new Partitioner(means).assign(centroids), count);
    int[] used = IntStream.range(0, count).filter(i -> members[i].length > 0).toArray();
    for (int i : used) {
      for (int centroid : members[i]) {
        groupOfCentroid[centroid] = groups.size();
      }
      groups.add(group(centroids, members[i]));
    }
    centres = group(means, used).panels();
  }

  /** For each of {@code count} owners, the places that name it. */
  static int[][] members(int[] owners, int count) {
    int[] sizes = new int[count];
    for (int owner : owners) {
      sizes[owner]++;
    }
    int[][] members = new int[count][];
    Arrays.setAll(members, owner -> new int[sizes[owner]]);
    for (int place = owners.length - 1; place >= 0; place--) {
      members[owners[place]][--sizes[owners[place]]] = place;
    }
    return members;
  }

  /** A point whose distances overflow gets any centroid. */
  int[] assign(float[][] points) {
    if (centres != null && points.length > 2 * TRIAL_POINTS) {
      int searched = groupsNeeded(points, centres);
      if (searched <= groups.size() / 3) {
        return nearest(points, groups, visitors(points, centres, searched));
      }
    }
    return nearest(points, List.of(all), new int[][] {IntStream.range(0, points.length).toArray()});
  }

  /** Compares each group with its visitors, which are some of the points. */
  private int[] nearest(float[][] points, List<Group> searched, int[][] visitors) {
    int[] owners = new int[points.length];
    float[] least = new float[points.length];
    Arrays.fill(least, Float.POSITIVE_INFINITY);
    float[] block = new float[BLOCK_POINTS * dimension];
    int[] nearest = new int[BLOCK_POINTS];
    float[] values = new float[BLOCK_POINTS];
    for (int i = 0; i < searched.size(); i++) {
      Group group = searched.get(i);
      for (int from = 0; from < visitors[i].length; from += BLOCK_POINTS) {
        int count = Math.min(BLOCK_POINTS, visitors[i].length - from);
        shift(points, visitors[i], from, count, block);
        group.panels().nearest(block, count, nearest, values);
        for (int row = 0; row < count; row++) {
          int point = visitors[i][from + row];
          if (values[row] < least[point]) {
            least[point] = values[row];
            owners[point] = group.numbers()[nearest[row]];
          }
        }
      }
    }
    return owners;
  }

  /** How many groups it takes for each of some points to find its nearest centroid. */
  private int groupsNeeded(float[][] points, VectorPanels centres) {
    float[][] tried = new float[TRIAL_POINTS][];
    Arrays.setAll(tried, i -> points[(int) ((long) i * points.length / TRIAL_POINTS)]);
    int[] owners = assign(tried);
    int[] ranked = nearestGroups(tried, centres, groups.size());
    int needed = 1;
    for (int place = 0; place < ranked.length; place++) {
      if (ranked[place] == groupOfCentroid[owners[place / groups.size()]]) {
        needed = Math.max(needed, place % groups.size() + 1);
      }
    }
    return needed;
  }

  /** For each group, the points that have it among their nearest few. */
  private int[][] visitors(float[][] points, VectorPanels centres, int searched) {
    int[][] visitors = members(nearestGroups(points, centres, searched), groups.size());
    for (int[] places : visitors) {
      Arrays.setAll(places, i -> places[i] / searched);
    }
    return visitors;
  }

  /** So many groups for each point in turn, the nearest first. */
  private int[] nearestGroups(float[][] points, VectorPanels centres, int wanted) {
    int[] every = IntStream.range(0, points.length).toArray();
    int[] chosen = new int[points.length * wanted];
    float[] norms = centres.squaredNorms();
    float[] block = new float[BLOCK_POINTS * dimension];
    float[] dots = new float[BLOCK_POINTS * centres.stride()];
    float[] costs = new float[wanted];
    for (int from = 0; from < points.length; from += BLOCK_POINTS) {
      int count = Math.min(BLOCK_POINTS, points.length - from);
      shift(points, every, from, count, block);
      centres.dots(block, 0, count, dots);
      for (int row = 0; row < count; row++) {
        Arrays.fill(costs, Float.POSITIVE_INFINITY);
        for (int group = 0; group < groups.size(); group++) {
          float cost = norms[group] - 2 * dots[row * centres.stride() + group];
          insert(cost, group, costs, chosen, (from + row) * wanted);
        }
      }
    }
    return chosen;
  }

  /** Keeps the least costs in order, and their groups from {@code chosen[first]} on. */
  private static void insert(float cost, int group, float[] costs, int[] chosen, int first) {
    int at = costs.length - 1;
    if (cost < costs[at]) {
      for (; at > 0 && cost < costs[at - 1]; at--) {
        costs[at] = costs[at - 1];
        chosen[first + at] = chosen[first + at - 1];
      }
      costs[at] = cost;
      chosen[first + at] = group;
    }
  }

  private Group group(float[][] centroids, int[] numbers) {
    float[] packed = new float[numbers.length * dimension];
    shift(centroids, numbers, 0, numbers.length, packed);
    return new Group(VectorPanels.of(packed, numbers.length, dimension), numbers);
  }

  private void shift(float[][] points, int[] chosen, int from, int count, float[] out) {
    float[] moved = new float[dimension];
    for (int row = 0; row < count; row++) {
      float[] point = points[chosen[from + row]];
      // The JIT vectorizes only a loop in which all arrays have the same index.
      for (int i = 0; i < moved.length; i++) {
        moved[i] = point[i] - origin[i];
      }
      System.arraycopy(moved, 0, out, row * dimension, dimension);
    }
  }

  /** Of a few points. One far outlier would drag a mean away from all others. */
  private static float[] median(float[][] points) {
    float[] median = new float[points[0].length];
    float[] values = new float[Math.min(ORIGIN_POINTS, points.length)];
    for (int i = 0; i < median.length; i++) {
      for (int row = 0; row < values.length; row++) {
        values[row] = points[row * (points.length / values.length)][i];
      }
      Arrays.sort(values);
      median[i] = values[values.length / 2];
    }
    return median;
  }
}
