package dev.javelin.format.internal.codes;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.ListColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Builds an HNSW graph (Malkov and Yashunin) by inserting one node after another. A node has at
 * most 2m links on the lowest level and m on the others.
 */
final class GraphBuilder {

  private final int size;
  private final int m;
  private final int efConstruction;
  private final SplittableRandom random;
  private final Codes.RowDistances distances;
  private final Beam beam;
  private final List<int[][]> levels = new ArrayList<>();

  /** The highest level of each node. */
  private final byte[] heights;

  private int entry;

  GraphBuilder(Codes codes, int m, int efConstruction, long seed) {
    size = codes.size();
    this.m = m;
    this.efConstruction = efConstruction;
    random = new SplittableRandom(seed);
    distances = codes.rowDistances();
    beam = new Beam(codes);
    heights = new byte[size];
  }

  Graph.Stored build() {
    for (int node = 0; node < size; node++) {
      if (Thread.currentThread().isInterrupted()) {
        throw new LanceException(
            "The build of a graph was interrupted. Nothing was committed.",
            new InterruptedException());
      }
      insert(node);
    }
    if (size > 0) {
      connectStragglers();
    }
    return store();
  }

  private void insert(int node) {
    int height = 0;
    while (height < Graph.LEVELS - 1 && random.nextInt(Math.max(2, m)) == 0) {
      height++;
    }
    heights[node] = (byte) height;
    if (node > 0) {
      Codes.Measure measure = distances.from(node);
      long start = beam.descend(levels, entry, height, measure);
      for (int level = Math.min(height, levels.size() - 1); level >= 0; level--) {
        int[][] links = levels.get(level);
        long[] near = beam.search(links, start, Math.max(m, efConstruction), measure);
        links[node] = choose(near, level == 0 ? m : 0, mostLinks(level));
        for (int neighbor : links[node]) {
          linkBack(links, neighbor, node, mostLinks(level));
        }
        start = near[0];
      }
    }
    while (levels.size() <= height) {
      levels.add(Graph.emptyLevel(size));
      entry = node;
    }
  }

  private int mostLinks(int level) {
    return level == 0 ? 2 * m : m;
  }

  private void linkBack(int[][] links, int from, int to, int most) {
    int[] all = with(links[from], to);
    if (all.length > most) {
      long[] keys = new long[all.length];
      Arrays.setAll(keys, i -> Heap.key(distances.between(from, all[i]), all[i]));
      Arrays.sort(keys);
      links[from] = choose(keys, 0, most);
    } else {
      links[from] = all;
    }
  }

  /**
   * Takes the candidates, nearest first, that no nearer one stands in for. Links so point in many
   * directions, and equal vectors cannot use them all up. If that leaves fewer than {@code least},
   * the nearest of the others make up the number, which helps narrow searches.
   */
  private int[] choose(long[] candidates, int least, int most) {
    int[] chosen = new int[Math.min(most, candidates.length)];
    int count = 0;
    for (int c = 0; c < candidates.length && count < most; c++) {
      int node = Heap.row(candidates[c]);
      float distance = Heap.distance(candidates[c]);
      boolean covered =
          c > 0
              && Heap.distance(candidates[c - 1]) == distance
              && areEqual(node, Heap.row(candidates[c - 1]));
      for (int i = 0; i < count && !covered; i++) {
        covered = distances.between(node, chosen[i]) < distance;
      }
      if (!covered) {
        chosen[count++] = node;
      }
    }
    int diverse = count;
    for (int c = 0, next = 0; c < candidates.length && count < least; c++) {
      if (next < diverse && chosen[next] == Heap.row(candidates[c])) {
        next++;
      } else {
        chosen[count++] = Heap.row(candidates[c]);
      }
    }
    return Arrays.copyOf(chosen, count);
  }

  private boolean areEqual(int a, int b) {
    float apart = distances.between(a, b);
    return apart == distances.between(a, a) && apart == distances.between(b, b);
  }

  /** Dropping links can leave a node with no way in. Gives each a link from a near node. */
  private void connectStragglers() {
    int[][] links = levels.get(0);
    BitSet reached = new BitSet(size);
    int[] stack = new int[size];
    reach(links, entry, reached, stack);
    for (int node = reached.nextClearBit(0); node < size; node = reached.nextClearBit(node)) {
      Codes.Measure measure = distances.from(node);
      long start = beam.descend(levels, entry, 0, measure);
      long[] near = beam.search(links, start, mostLinks(0), measure, reached, size);
      int host =
          Arrays.stream(near)
              .mapToInt(Heap::row)
              .filter(other -> links[other].length < mostLinks(0))
              .findFirst()
              .orElse(near.length == 0 ? entry : Heap.row(near[0]));
      // A full host gives up a link, and the straggler passes it on, so nothing reached is lost.
      int dropped = force(links, host, node);
      if (dropped >= 0 && Arrays.stream(links[node]).noneMatch(other -> other == dropped)) {
        force(links, node, dropped);
      }
      reach(links, node, reached, stack);
    }
  }

  /** Adds a link on the lowest level, and returns the one that had to go, or -1. */
  private int force(int[][] links, int from, int to) {
    int[] own = links[from];
    if (own.length < mostLinks(0)) {
      links[from] = with(own, to);
      return -1;
    }
    int dropped = own[own.length - 1];
    own[own.length - 1] = to;
    return dropped;
  }

  private static void reach(int[][] links, int start, BitSet reached, int[] stack) {
    reached.set(start);
    stack[0] = start;
    for (int depth = 1; depth > 0; ) {
      for (int next : links[stack[--depth]]) {
        if (!reached.get(next)) {
          reached.set(next);
          stack[depth++] = next;
        }
      }
    }
  }

  private static int[] with(int[] nodes, int node) {
    int[] more = Arrays.copyOf(nodes, nodes.length + 1);
    more[nodes.length] = node;
    return more;
  }

  private Graph.Stored store() {
    FixedColumn ids = new FixedColumn(Integer.BYTES);
    FixedColumn targets = new FixedColumn(Integer.BYTES);
    FixedColumn lengths = new FixedColumn(Float.BYTES);
    ListColumn targetLists = new ListColumn(targets);
    ListColumn lengthLists = new ListColumn(lengths);
    ObjectNode json = Settings.create().put("entry_point", entry);
    json.putObject("params")
        .put("max_level", Graph.LEVELS)
        .put("m", m)
        .put("ef_construction", efConstruction)
        .put("prefetch_distance", 2);
    ArrayNode starts = json.putArray("level_offsets").add(0);
    for (int level = 0; level < Graph.LEVELS; level++) {
      for (int node = 0; node < size; node++) {
        if (heights[node] >= level) {
          ids.appendLong(node);
          for (int target : levels.get(level)[node]) {
            targets.appendLong(target);
            lengths.appendLong(Float.floatToRawIntBits(distances.between(node, target)));
          }
          targetLists.endRow();
          lengthLists.endRow();
        }
      }
      starts.add(ids.size());
    }
    return new Graph.Stored(List.of(ids, targetLists, lengthLists), ids.size(), json.toString());
  }
}
