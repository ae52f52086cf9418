package dev.javelin.bench;

import static dev.javelin.format.testing.Rows.row;

import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Scan;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Relabels 1% of an image table in each update mode, then scans a fragment under 10 overlays. Runs
 * that are compared alternate, and the first third of them only warm up.
 */
public final class UpdateBenchmark {
  private static final int IMAGES = 10_000;
  private static final int IMAGE_BYTES = 100_000;
  private static final int NARROW_ROWS = 1_000_000;
  private static final List<String> MODES = List.of("rows", "columns", "overlay");

  private UpdateBenchmark() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory("updates");
    try (BufferAllocator allocator = new RootAllocator()) {
      Random random = new Random(1);
      LanceTable images = LanceTable.open(folder.resolve("images").toString());
      Rows.generate(
              "id int64, label int32, image binary",
              IMAGES,
              i -> {
                byte[] image = new byte[IMAGE_BYTES];
                random.nextBytes(image);
                return row(i, random.nextInt(1000), image);
              })
          .withArrow(100, images.create().option("write_concurrency", "1")::from);
      measureUpdates(images, random);
      Snapshot overlaid = addOverlays(images.restore(1), random);
      measureScans("images", images.version(1).scan(), overlaid.scan(), 9, allocator);

      LanceTable narrow = LanceTable.open(folder.resolve("narrow").toString());
      Snapshot clean =
          Rows.generate(
                  "id int64, label int32, name string",
                  NARROW_ROWS,
                  i -> row(i, random.nextInt(1000), "item " + random.nextInt()))
              .withArrow(narrow.create().option("write_concurrency", "1")::from);
      overlaid = addOverlays(clean, random);
      measureScans("narrow", clean.scan(), overlaid.scan(), 45, allocator);
      measureScans(
          "narrow, label alone",
          clean.scan().columns("label"),
          overlaid.scan().columns("label"),
          150,
          allocator);
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
  }

  private static void measureUpdates(LanceTable table, Random random) {
    int runs = 30;
    long[][] nanos = new long[MODES.size()][runs];
    long[][] bytes = new long[MODES.size()][runs];
    for (int run = 0; run < runs; run++) {
      List<Long> ids = onePercent(IMAGES, random);
      for (int mode = 0; mode < MODES.size(); mode++) {
        Snapshot clean = table.restore(1);
        long before = size(table);
        long start = System.nanoTime();
        relabel(clean, ids, MODES.get(mode), random);
        nanos[mode][run] = System.nanoTime() - start;
        bytes[mode][run] = size(table) - before;
      }
    }
    for (int mode = 0; mode < MODES.size(); mode++) {
      System.out.printf(
          "%s: %,d bytes, %.1f ms%n",
          MODES.get(mode), median(bytes[mode]), median(nanos[mode]) / 1e6);
    }
  }

  private static Snapshot addOverlays(Snapshot clean, Random random) {
    if (clean.fragmentCount() != 1) {
      throw new IllegalStateException("Expected one fragment, not " + clean.fragmentCount());
    }
    Snapshot latest = clean;
    for (int i = 0; i < 10; i++) {
      latest = relabel(latest, onePercent(clean.rowCount(), random), "overlay", random);
    }
    return latest;
  }

  private static List<Long> onePercent(long rows, Random random) {
    return random.longs(0, rows).distinct().limit(rows / 100).boxed().toList();
  }

  private static Snapshot relabel(Snapshot read, List<Long> ids, String mode, Random random) {
    List<Object> addresses =
        Rows.read(read.scan().filter(Filter.in("id", ids)).columns("_rowaddr")::toArrow)
            .column("_rowaddr");
    return Rows.generate(
            "_rowaddr uint64, label int32",
            ids.size(),
            i -> row(addresses.get(i), random.nextInt(1000)))
        .withArrow(read.update().option("javelin.update_mode", mode)::from);
  }

  private static void measureScans(
      String name, Scan clean, Scan overlaid, int runs, BufferAllocator allocator)
      throws IOException {
    long[][] nanos = new long[2][runs];
    for (int run = 0; run < runs; run++) {
      nanos[0][run] = time(clean, allocator);
      nanos[1][run] = time(overlaid, allocator);
    }
    System.out.printf(
        "%s: clean %.2f ms, under 10 overlays %.2f ms%n",
        name, median(nanos[0]) / 1e6, median(nanos[1]) / 1e6);
  }

  private static long time(Scan scan, BufferAllocator allocator) throws IOException {
    long start = System.nanoTime();
    long rows = 0;
    try (ArrowReader reader = scan.toArrow(allocator)) {
      while (reader.loadNextBatch()) {
        rows += reader.getVectorSchemaRoot().getRowCount();
      }
    }
    long nanos = System.nanoTime() - start;
    if (rows != scan.count()) {
      throw new IllegalStateException("The scan gave " + rows + " rows");
    }
    return nanos;
  }

  private static long size(LanceTable table) {
    return LocalStore.of(table.location()).list("").stream().mapToLong(FileStatus::size).sum();
  }

  private static long median(long[] runs) {
    long[] measured = Arrays.stream(runs).skip(runs.length / 3).sorted().toArray();
    return measured[measured.length / 2];
  }
}
