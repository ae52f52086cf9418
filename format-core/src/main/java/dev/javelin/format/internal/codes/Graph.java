package dev.javelin.format.internal.codes;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The HNSW graph of one partition, whose nodes are the rows of its {@link Codes}. Immutable.
 *
 * <p>It is stored as a row for each node of each level, lowest level first. The metadata has the
 * node at which searches enter, the settings, and the row at which each level starts.
 */
public final class Graph {
  /** The stored columns. A search needs only the first two. */
  public static final List<Field> FIELDS =
      List.of(
          Field.of("__vector_id", LogicalType.of(Kind.UINT32)),
          listField("__neighbors", Kind.UINT32),
          listField("_distance", Kind.FLOAT32));

  /** The number of levels that Lance's graphs declare. */
  public static final int LEVELS = 7;

  private static final int[] NO_LINKS = {};

  /** More levels than any writer makes. */
  private static final int MOST_LEVELS = 64;

  /** A walk costs about as much as scanning this many rows for each node that it keeps. */
  private static final int ROWS_FOR_A_NODE = 25;

  /** For each level, lowest first, each node's neighbours. */
  private final List<int[][]> levels;

  private final int entry;
  private final long retainedBytes;

  /** A graph's columns, and its string in the list {@code lance:hnsw}. */
  public record Stored(List<Column> columns, int rowCount, String metadata) {}

  private Graph(List<int[][]> levels, int entry, long retainedBytes) {
    this.levels = levels;
    this.entry = entry;
    this.retainedBytes = retainedBytes;
  }

  /** The same codes, settings and seed give the same graph. Its entry reaches every node. */
  public static Stored build(Codes codes, int m, int efConstruction, long seed) {
    return new GraphBuilder(codes, m, efConstruction, seed).build();
  }

  /**
   * Old releases of Lance misplace the starts of the upper levels by a few rows, so no more is
   * asked of those levels than that they name nodes.
   */
  public static Graph read(String metadata, Column ids, Column neighbors, int size) {
    if (size == 0) {
      return new Graph(List.of(), 0, 0);
    }
    Settings settings = new Settings(metadata);
    int[] starts = settings.numbers("level_offsets");
    settings.require(
        starts.length > 1 && starts.length <= MOST_LEVELS && starts[0] == 0 && starts[1] == size,
        "level_offsets");
    ListColumn lists = (ListColumn) neighbors;
    List<int[][]> levels = new ArrayList<>();
    for (int level = 0; level + 1 < starts.length; level++) {
      int end = starts[level + 1];
      settings.require(starts[level] <= end && end <= ids.size(), "level_offsets");
      if (starts[level] < end) {
        levels.add(readLevel((FixedColumn) ids, lists, starts[level], end, size));
      }
    }
    long words = (long) levels.size() * size + 5L * ids.size() + lists.items().size();
    return new Graph(levels, settings.number("entry_point", 0, size - 1), Integer.BYTES * words);
  }

  public long retainedBytes() {
    return retainedBytes;
  }

  /**
   * Like {@link Codes#search}, but a walk may miss near rows, and heeds no bound. It scans the
   * codes where that is cheaper, and for the queries whose walks find too few, or stray among rows
   * that are not allowed.
   *
   * @param ef how many nodes a walk keeps, if that is more than n
   */
  public Found[] search(Codes codes, Query[] queries, int n, int ef, @Nullable BitSet allowed) {
    int size = codes.size();
    int width = Math.max(n, ef);
    int eligible = allowed == null ? size : allowed.get(0, size).cardinality();
    // The fewer rows are allowed, the longer a walk takes to collect them.
    if (n == 0 || (double) eligible * eligible <= (double) ROWS_FOR_A_NODE * width * size) {
      return codes.search(queries, n, allowed);
    }
    Beam beam = new Beam(codes);
    Codes.Estimator estimator = codes.estimator();
    Found[] found = new Found[queries.length];
    for (int q = 0; q < queries.length; q++) {
      estimator.aim(queries[q]);
      long start = beam.descend(levels, entry, 0, estimator);
      long[] keys = beam.search(levels.get(0), start, width, estimator, allowed, eligible);
      if (keys.length == width) {
        found[q] = Found.of(keys, n);
      }
    }
    int[] left = IntStream.range(0, found.length).filter(q -> found[q] == null).toArray();
    if (left.length > 0) {
      Query[] again = Arrays.stream(left).mapToObj(q -> queries[q]).toArray(Query[]::new);
      Found[] scanned = codes.search(again, n, allowed);
      for (int i = 0; i < left.length; i++) {
        found[left[i]] = scanned[i];
      }
    }
    return found;
  }

  static int[][] emptyLevel(int size) {
    int[][] links = new int[size][];
    Arrays.fill(links, NO_LINKS);
    return links;
  }

  private static int[][] readLevel(FixedColumn ids, ListColumn lists, int from, int to, int size) {
    FixedColumn items = (FixedColumn) lists.items();
    int[][] links = emptyLevel(size);
    for (int row = from; row < to; row++) {
      int[] own = new int[lists.length(row)];
      for (int i = 0; i < own.length; i++) {
        own[i] = node(items.getInt(lists.start(row) + i), size);
      }
      links[node(ids.getInt(row), size)] = own;
    }
    return links;
  }

  private static int node(int id, int size) {
    if (id < 0 || id >= size) {
      throw new CorruptDataException(
          "A vector index's graph names row %d of a partition of %d."
              .formatted(Integer.toUnsignedLong(id), size));
    }
    return id;
  }

  private static Field listField(String name, Kind item) {
    return Field.of(name, LogicalType.of(Kind.LIST), Field.of("item", LogicalType.of(item)));
  }
}
