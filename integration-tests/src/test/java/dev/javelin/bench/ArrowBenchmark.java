package dev.javelin.bench;

import dev.javelin.bench.Timing.Contender;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.Dataset;
import org.lance.WriteParams;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/**
 * Javelin against reference Lance through its Java binding, from Arrow to Arrow. Both write the
 * same stream in the same file version with their default settings, and read their own table.
 */
public final class ArrowBenchmark {
  /** Never closed: native threads release buffers after the call that used them has returned. */
  private static final BufferAllocator ALLOCATOR = new RootAllocator();

  private static final String VERSION = System.getProperty("bench.version", "2.1");
  private static final int WARM_UPS = Settings.size(4, 3);
  private static final int RUNS = Settings.size(7, 5);

  /** The process's CPU time moves in steps of 10 ms, so short work is repeated within a run. */
  private static final int SCANS_PER_RUN = Settings.size(1, 4);

  private interface Taker {
    ArrowReader take(long[] positions) throws Exception;
  }

  private final DataSet data;
  private final Scratch scratch;
  private final Report report;

  private ArrowBenchmark(DataSet data, Scratch scratch, Report report) {
    this.data = data;
    this.scratch = scratch;
    this.report = report;
  }

  public static void main(String[] args) throws Exception {
    Report report = new Report("Data", "Measure", "Lance 7", "Javelin", "Ratio", "Target");
    for (DataSet data : DataSet.selected()) {
      try (Scratch scratch = new Scratch()) {
        ArrowBenchmark benchmark = new ArrowBenchmark(data, scratch, report);
        benchmark.write();
        benchmark.scan();
        benchmark.take();
      }
    }
  }

  private void write() throws Exception {
    List<VectorSchemaRoot> batches = data.batches(ALLOCATOR);
    Contender lance =
        () -> {
          Path folder = scratch.emptied("lance");
          return () -> writeWithLance(batches, folder);
        };
    Contender javelin =
        () -> {
          Path folder = scratch.emptied("javelin");
          return () -> {
            try (ArrowReader rows = new Batches(batches, ALLOCATOR)) {
              LanceTable.open(folder.toString())
                  .create()
                  .option("file_format_version", VERSION)
                  .from(rows);
            }
          };
        };
    race(
        "write, CPU ms", 0.8, WARM_UPS, RUNS, timing -> timing.cpuSeconds() * 1000, lance, javelin);
    row("files, MB", 1.01, scratch.bytes("lance") / 1e6, scratch.bytes("javelin") / 1e6);
    batches.forEach(VectorSchemaRoot::close);
  }

  @SuppressWarnings("deprecation")
  private static void writeWithLance(List<VectorSchemaRoot> batches, Path folder) {
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(ALLOCATOR)) {
      Data.exportArrayStream(ALLOCATOR, new Batches(batches, ALLOCATOR), stream);
      WriteParams params = new WriteParams.Builder().withDataStorageVersion(VERSION).build();
      Dataset.create(ALLOCATOR, stream, folder.toString(), params).close();
    }
  }

  /** Each scan opens its table anew. */
  private void scan() throws Exception {
    race(
        "scan, CPU ms",
        0.8,
        WARM_UPS,
        RUNS,
        timing -> timing.cpuSeconds() * 1000 / SCANS_PER_RUN,
        repeated(
            SCANS_PER_RUN,
            () -> {
              try (Dataset dataset = openLance();
                  LanceScanner scanner = dataset.newScan(new ScanOptions.Builder().build())) {
                Batches.drain(scanner.scanBatches(), data.rows());
              }
            }),
        repeated(
            SCANS_PER_RUN,
            () -> Batches.drain(openJavelin().scan().toArrow(ALLOCATOR), data.rows())));
  }

  /** The tables stay open, and both are asked for the same random rows. */
  private void take() throws Exception {
    try (Dataset dataset = openLance()) {
      Snapshot snapshot = openJavelin();
      List<String> columns = snapshot.schema().getFields().stream().map(Field::getName).toList();
      Taker lance = positions -> dataset.take(Arrays.stream(positions).boxed().toList(), columns);
      Taker javelin = positions -> snapshot.take(positions).toArrow(ALLOCATOR);
      long[] sample = new SplittableRandom(0).longs(50, 0, data.rows()).toArray();
      Rows.assertSameRows(Rows.read(javelin.take(sample)), Rows.read(lance.take(sample)));

      int singles = Settings.size(400, 200);
      race(
          "take 1 row, ms",
          0.25,
          3 * WARM_UPS,
          RUNS,
          timing -> timing.millis() / singles,
          taking(lance, singles, 1),
          taking(javelin, singles, 1));
      race(
          "take 1,000 rows, ms",
          0.5,
          WARM_UPS,
          RUNS,
          timing -> timing.millis() / 2,
          taking(lance, 2, 1000),
          taking(javelin, 2, 1000));
    }
  }

  private Contender taking(Taker taker, int takes, int rows) {
    SplittableRandom random = new SplittableRandom(rows);
    return repeated(
        takes, () -> Batches.drain(taker.take(random.longs(rows, 0, data.rows()).toArray()), rows));
  }

  private static Contender repeated(int times, Timing.Work work) {
    return () ->
        () -> {
          for (int i = 0; i < times; i++) {
            work.run();
          }
        };
  }

  private Dataset openLance() {
    return Dataset.open().allocator(ALLOCATOR).uri(scratch.path("lance").toString()).build();
  }

  private Snapshot openJavelin() {
    return LanceTable.open(scratch.path("javelin").toString()).latest();
  }

  private void race(
      String measure,
      double target,
      int warmUps,
      int runs,
      ToDoubleFunction<Timing> value,
      Contender lance,
      Contender javelin)
      throws Exception {
    List<Timing> timings = Timing.compare(warmUps, runs, List.of(lance, javelin));
    row(measure, target, value.applyAsDouble(timings.get(0)), value.applyAsDouble(timings.get(1)));
  }

  private void row(String measure, double target, double lance, double javelin) {
    String pattern = lance < 10 ? "%.3f" : "%,.1f";
    report.row(
        data.name(),
        measure,
        Report.format(pattern, lance),
        Report.format(pattern, javelin),
        Report.format("%.2f", javelin / lance),
        Report.verdict(javelin / lance, target));
  }
}
