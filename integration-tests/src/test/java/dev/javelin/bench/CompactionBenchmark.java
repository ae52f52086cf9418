package dev.javelin.bench;

import static dev.javelin.format.testing.Rows.row;

import dev.javelin.bench.Timing.Contender;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.lance.compaction.CompactionMode;

/**
 * Compacts 1,000 small fragments with Javelin and with Lance 7, each time on a fresh copy of a
 * table that Lance wrote.
 */
public final class CompactionBenchmark {
  private static final int FRAGMENTS = 1000;
  private static final int FRAGMENT_ROWS = 500;
  private static final List<String> WORDS =
      List.of("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet");

  private CompactionBenchmark() {}

  public static void main(String[] args) throws Exception {
    Map<String, Consumer<Path>> engines = new LinkedHashMap<>();
    engines.put("Javelin", table -> LanceTable.open(table.toString()).optimize().run());
    engines.put("Lance 7", table -> ReferenceTable.at(table).compact());
    engines.put(
        "Lance 7, copying pages",
        table -> ReferenceTable.at(table).compact(CompactionMode.FORCE_BINARY_COPY));
    try (Scratch scratch = new Scratch()) {
      create(scratch.path("source"));
      List<String> names = List.copyOf(engines.keySet());
      List<Contender> contenders =
          names.stream().map(name -> onFreshCopy(scratch, name, engines.get(name))).toList();
      List<Timing> first = Timing.compare(0, 1, contenders);
      List<Timing> warm = Timing.compare(Settings.size(3, 1), Settings.size(7, 3), contenders);
      Report report = new Report("Engine", "Seconds", "First run in the process");
      for (int i = 0; i < names.size(); i++) {
        check(scratch.path(names.get(i)), 1);
        report.row(
            names.get(i),
            Report.format("%.2f", warm.get(i).seconds()),
            Report.format("%.2f", first.get(i).seconds()));
      }
    }
  }

  private static Contender onFreshCopy(Scratch scratch, String name, Consumer<Path> engine) {
    return () -> {
      Path copy = scratch.emptied(name);
      FileUtils.copyDirectory(scratch.path("source").toFile(), copy.toFile());
      return () -> engine.accept(copy);
    };
  }

  private static void create(Path table) {
    Random random = new Random(1);
    Rows rows =
        Rows.generate(
            "id int64, count int32, price double, kind string, text string",
            FRAGMENTS * FRAGMENT_ROWS,
            i ->
                row(
                    i,
                    random.nextInt(1000),
                    random.nextDouble(),
                    words(random, 1),
                    words(random, 6)));
    ReferenceTable.at(table).write(rows, params -> params.withMaxRowsPerFile(FRAGMENT_ROWS));
    check(table, FRAGMENTS);
  }

  private static void check(Path table, int fragments) {
    Snapshot latest = LanceTable.open(table.toString()).latest();
    if (latest.fragmentCount() != fragments || latest.rowCount() != FRAGMENTS * FRAGMENT_ROWS) {
      throw new IllegalStateException(
          latest.rowCount() + " rows in " + latest.fragmentCount() + " fragments");
    }
  }

  private static String words(Random random, int count) {
    return String.join(" ", random.ints(count, 0, WORDS.size()).mapToObj(WORDS::get).toList());
  }
}
