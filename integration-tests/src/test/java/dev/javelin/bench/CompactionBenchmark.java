package dev.javelin.bench;

import static dev.javelin.format.testing.Rows.row;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.lance.compaction.CompactionMode;

/**
 * Compacts 1,000 small fragments with Javelin and with Lance 7, each time on a fresh copy of a
 * table that Lance wrote. The one argument is the rows in a fragment, 500 by default.
 */
public final class CompactionBenchmark {
  private static final int FRAGMENTS = 1000;
  private static final int WARM_UPS = 2;
  private static final int RUNS = 5;
  private static final List<String> WORDS =
      List.of("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet");

  private CompactionBenchmark() {}

  public static void main(String[] args) throws IOException {
    int fragmentRows = args.length > 0 ? Integer.parseInt(args[0]) : 500;
    Map<String, Consumer<Path>> engines = new LinkedHashMap<>();
    engines.put("Javelin", table -> LanceTable.open(table.toString()).optimize().run());
    engines.put("Lance 7", table -> ReferenceTable.at(table).compact());
    engines.put(
        "Lance 7, binary copy",
        table -> ReferenceTable.at(table).compact(CompactionMode.FORCE_BINARY_COPY));
    Path folder = Files.createTempDirectory("compaction");
    try {
      Path source = folder.resolve("source");
      create(source, fragmentRows);
      Map<String, double[]> seconds = new LinkedHashMap<>();
      for (int run = 0; run < WARM_UPS + RUNS; run++) {
        for (String name : engines.keySet()) {
          seconds.computeIfAbsent(name, key -> new double[WARM_UPS + RUNS])[run] =
              time(engines.get(name), source, folder.resolve("copy"), fragmentRows);
        }
      }
      seconds.forEach(CompactionBenchmark::report);
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private static void create(Path table, int fragmentRows) {
    Random random = new Random(1);
    Rows rows =
        Rows.generate(
            "id int64, count int32, price double, kind string, text string",
            FRAGMENTS * fragmentRows,
            i ->
                row(
                    i,
                    random.nextInt(1000),
                    random.nextDouble(),
                    words(random, 1),
                    words(random, 6)));
    ReferenceTable.at(table).write(rows, params -> params.withMaxRowsPerFile(fragmentRows));
    check(table, FRAGMENTS, fragmentRows);
  }

  private static double time(Consumer<Path> engine, Path source, Path copy, int fragmentRows)
      throws IOException {
    FileUtils.copyDirectory(source.toFile(), copy.toFile());
    long start = System.nanoTime();
    engine.accept(copy);
    double seconds = (System.nanoTime() - start) / 1e9;
    check(copy, 1, fragmentRows);
    FileUtils.deleteDirectory(copy.toFile());
    return seconds;
  }

  private static void check(Path table, int fragments, int fragmentRows) {
    Snapshot latest = LanceTable.open(table.toString()).latest();
    if (latest.fragmentCount() != fragments || latest.rowCount() != FRAGMENTS * fragmentRows) {
      throw new IllegalStateException(
          latest.rowCount() + " rows in " + latest.fragmentCount() + " fragments");
    }
  }

  private static void report(String engine, double[] seconds) {
    double[] warm = Arrays.stream(seconds).skip(WARM_UPS).sorted().toArray();
    System.out.printf(
        "%s: first %.3f s, median %.3f s (%.3f to %.3f)%n",
        engine, seconds[0], warm[RUNS / 2], warm[0], warm[RUNS - 1]);
  }

  private static String words(Random random, int count) {
    return String.join(" ", random.ints(count, 0, WORDS.size()).mapToObj(WORDS::get).toList());
  }
}
