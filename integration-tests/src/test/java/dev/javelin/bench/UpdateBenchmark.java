package dev.javelin.bench;

import static dev.javelin.format.testing.Rows.row;

import dev.javelin.bench.Timing.Contender;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Scan;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Rows;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Relabels 1% of an image table in each update mode, then scans a fragment under 10 overlays. */
public final class UpdateBenchmark {
  private static final int IMAGES = Settings.size(10_000, 2000);
  private static final int IMAGE_BYTES = 100_000;
  private static final int NARROW_ROWS = 1_000_000;
  private static final List<String> MODES = List.of("rows", "columns", "overlay");

  private UpdateBenchmark() {}

  public static void main(String[] args) throws Exception {
    try (Scratch scratch = new Scratch();
        BufferAllocator allocator = new RootAllocator()) {
      Random random = new Random(1);
      LanceTable images = LanceTable.open(scratch.path("images").toString());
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
      Report report = new Report("Scan", "Clean, ms", "Under 10 overlays, ms", "Ratio");
      Snapshot overlaid = addOverlays(images.restore(1), random);
      measureScans(report, "images", images.version(1).scan(), overlaid.scan(), 9, allocator);

      LanceTable narrow = LanceTable.open(scratch.path("narrow").toString());
      Snapshot clean =
          Rows.generate(
                  "id int64, label int32, name string",
                  NARROW_ROWS,
                  i -> row(i, random.nextInt(1000), "item " + random.nextInt()))
              .withArrow(narrow.create().option("write_concurrency", "1")::from);
      overlaid = addOverlays(clean, random);
      measureScans(report, "narrow", clean.scan(), overlaid.scan(), 45, allocator);
      measureScans(
          report,
          "narrow, label alone",
          clean.scan().columns("label"),
          overlaid.scan().columns("label"),
          150,
          allocator);
    }
  }

  private static void measureUpdates(LanceTable table, Random random) throws Exception {
    List<Timing> timings =
        Timing.compare(
            Settings.size(20, 5),
            Settings.size(41, 9),
            MODES.stream().map(mode -> update(table, mode, random)).toList());
    long[] bytes = new long[MODES.size()];
    Report report = new Report("Mode", "Bytes written", "Times fewer", "ms", "Times faster");
    for (int mode = 0; mode < MODES.size(); mode++) {
      Timing.Work work = update(table, MODES.get(mode), random).prepare();
      long before = size(table);
      work.run();
      bytes[mode] = size(table) - before;
      report.row(
          MODES.get(mode),
          Report.format("%,d", bytes[mode]),
          Report.format("%,d", bytes[0] / bytes[mode]),
          Report.format("%.1f", timings.get(mode).millis()),
          Report.format("%.1f", timings.get(0).seconds() / timings.get(mode).seconds()));
    }
    System.out.println();
  }

  /** Each run starts from the first version, with other random rows. */
  private static Contender update(LanceTable table, String mode, Random random) {
    return () -> {
      Snapshot clean = table.restore(1);
      List<Long> ids = onePercent(IMAGES, random);
      return () -> relabel(clean, ids, mode, random);
    };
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
      Report report, String name, Scan clean, Scan overlaid, int runs, BufferAllocator allocator)
      throws Exception {
    long rows = clean.count();
    List<Timing> timings =
        Timing.compare(
            runs / 2,
            runs,
            List.of(
                () -> () -> Batches.drain(clean.toArrow(allocator), rows),
                () -> () -> Batches.drain(overlaid.toArrow(allocator), rows)));
    double ratio = timings.get(1).seconds() / timings.get(0).seconds();
    report.row(
        name,
        Report.format("%.2f", timings.get(0).millis()),
        Report.format("%.2f", timings.get(1).millis()),
        Report.format("%.2f", ratio));
  }

  private static long size(LanceTable table) {
    return LocalStore.of(table.location()).list("").stream().mapToLong(FileStatus::size).sum();
  }
}
