package dev.javelin.format.internal.scan;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.layout.FragmentBounds;
import dev.javelin.format.internal.layout.Partition;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.layout.RowPartitions;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a version holds of one partition.
 *
 * @param fragments those that hold any of its rows
 * @param sizeBytes of data files; a fragment of several partitions is shared out by rows
 * @param unplacedRows those in fragments that are not known to hold this partition alone
 */
public record PartitionSummary(
    Partition partition, long rows, int fragments, long sizeBytes, long unplacedRows)
    implements Serializable {
  private static final int MAX_PARTITIONS = 1_000_000;

  /**
   * In the order of their values. It reads the sources of unplaced fragments, and no other data.
   */
  public static List<PartitionSummary> list(TableLog log, Manifest version, TaskRunner runner) {
    PartitionSpec spec = PartitionSpec.of(version);
    FragmentBounds bounds = new FragmentBounds(version);
    FileLocator locator = log.locator(version);
    Map<Partition, PartitionSummary> found = new TreeMap<>();
    List<FragmentRows> unplaced = new ArrayList<>();
    for (Fragment fragment : version.fragments()) {
      Partition partition = bounds.partitionOf(fragment, spec).orElse(null);
      if (partition == null) {
        unplaced.add(FragmentRows.all(fragment));
      } else if (fragment.liveRows() > 0) {
        add(
            found,
            new PartitionSummary(
                partition, fragment.liveRows(), 1, sizeOf(log.store(), locator, fragment), 0));
      }
    }
    ScanPlanner scans =
        new ScanPlanner(log, version, ScanSpec.of(spec.sourcesIn(version.schema())));
    List<Count> tasks = runner.share(unplaced, part -> new Count(spec, scans.task(part)));
    runner
        .run(log.io(), "listing partitions", tasks)
        .forEach(part -> part.forEach(each -> add(found, each)));
    return List.copyOf(found.values());
  }

  private record Count(PartitionSpec spec, ScanTask scan) implements Task<List<PartitionSummary>> {
    @Override
    public List<PartitionSummary> run(TaskIo io) {
      Map<Partition, PartitionSummary> found = new HashMap<>();
      RowPartitions partitions = new RowPartitions(spec, scan.spec().projection());
      for (FragmentRows piece : scan.pieces()) {
        Map<Partition, Long> counts = new HashMap<>();
        try (ScanReader reader = new ScanReader(io, scan.withPieces(List.of(piece)))) {
          while (reader.next()) {
            Arrays.stream(partitions.of(reader.batch()))
                .forEach(each -> counts.merge(each, 1L, Long::sum));
          }
        }
        Fragment fragment = piece.fragment();
        double bytesARow =
            (double) sizeOf(io.store(), scan.locator(), fragment) / fragment.liveRows();
        counts.forEach(
            (each, rows) ->
                add(found, new PartitionSummary(each, rows, 1, (long) (rows * bytesARow), rows)));
      }
      return List.copyOf(found.values());
    }
  }

  private static void add(Map<Partition, PartitionSummary> found, PartitionSummary more) {
    found.merge(
        more.partition,
        more,
        (a, b) ->
            new PartitionSummary(
                a.partition,
                a.rows + b.rows,
                a.fragments + b.fragments,
                a.sizeBytes + b.sizeBytes,
                a.unplacedRows + b.unplacedRows));
    if (found.size() > MAX_PARTITIONS) {
      throw new InvalidInputException(
          "Cannot list more than %d partitions. Partition the table by something coarser."
              .formatted(MAX_PARTITIONS));
    }
  }

  private static long sizeOf(ObjectStore store, FileLocator locator, Fragment fragment) {
    return fragment.allFiles().stream().mapToLong(file -> locator.sizeOf(store, file)).sum();
  }
}
