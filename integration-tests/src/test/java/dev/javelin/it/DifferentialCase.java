package dev.javelin.it;

import static dev.javelin.format.testing.Rows.assertSameRows;

import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.RandomSchemas;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.commons.io.FileUtils;

/**
 * One seed of the differential test. Each side creates a table of the same random rows and appends
 * to the other's, the reference deletes some, and both must scan and take what a model holds.
 *
 * @param first the rows that create each table
 * @param second the rows appended to it
 */
record DifferentialCase(long seed, String version, Rows first, Rows second) {
  /** Only the reference has run, so a failure here is its own fault. */
  static final String REFERENCE_ALONE = "reference alone";

  record Failure(DifferentialCase of, String step, Throwable cause) {
    boolean referenceFault() {
      return step.equals(REFERENCE_ALONE);
    }

    @Override
    public String toString() {
      return "seed %d, %s, step '%s', %d+%d rows of %s%n%s"
          .formatted(
              of.seed,
              of.version,
              step,
              of.first.size(),
              of.second.size(),
              Schemas.describe(of.first.schema()),
              cause);
    }
  }

  static DifferentialCase of(long seed) {
    String version = RandomSchemas.VERSIONS.get(Math.floorMod(seed, 3));
    Rows first = RandomRows.of(seed, version);
    int more = 1 + RandomRows.scrambled(seed).nextInt(Math.min(first.size(), 1500));
    return new DifferentialCase(
        seed, version, first, RandomRows.of(-seed, version, first.schema(), more));
  }

  /**
   * Runs the case, and narrows a failure to one column if one is enough.
   *
   * @param steps hears of each step before it starts, because the reference can abort the JVM
   */
  Optional<Failure> run(Path parent, Consumer<String> steps) {
    return attempt(parent, steps)
        .map(
            failure ->
                first.names().stream()
                    .map(
                        c -> new DifferentialCase(seed, version, first.select(c), second.select(c)))
                    .flatMap(narrow -> narrow.attempt(parent, steps).stream())
                    .filter(narrow -> narrow.step.equals(failure.step))
                    .findFirst()
                    .orElse(failure));
  }

  private Optional<Failure> attempt(Path parent, Consumer<String> steps) {
    List<String> started = new ArrayList<>();
    try {
      Path folder = Files.createTempDirectory(parent, "seed" + seed + "-");
      try {
        check(folder, steps.andThen(started::add));
        return Optional.empty();
      } catch (RuntimeException | AssertionError e) {
        return Optional.of(new Failure(this, started.get(started.size() - 1), e));
      } finally {
        FileUtils.deleteDirectory(folder.toFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void check(Path folder, Consumer<String> step) {
    Random random = RandomRows.scrambled(seed + 1);
    Rows all = numbered(first.concat(second));
    Rows head = all.slice(0, first.size());
    Rows tail = all.slice(first.size(), all.size());
    int rowsPerFile = random.nextBoolean() ? 1 << 20 : 1 + head.size() / (1 + random.nextInt(3));
    boolean stableIds = random.nextBoolean();
    int divisor = 2 + random.nextInt(40);
    String doomed = "id % " + divisor + " = 1";
    Rows live = all.filter(row -> (Long) row.get(0) % divisor != 1);

    step.accept(REFERENCE_ALONE);
    Path theirs = folder.resolve("theirs");
    ReferenceTable.at(theirs)
        .write(
            head,
            params ->
                params
                    .withDataStorageVersion(version)
                    .withMaxRowsPerFile(rowsPerFile)
                    .withEnableStableRowIds(stableIds)
                    .withEnableV2ManifestPaths(seed % 2 == 0));
    checkReference(theirs, head, random);
    Path scratch = folder.resolve("scratch");
    ReferenceTable.at(scratch).create(version, tail);
    checkReference(scratch, tail, random);

    step.accept("Javelin reads the reference's table");
    checkJavelin(theirs, head, random);
    step.accept("Javelin appends to the reference's table");
    JavelinTable.at(theirs).append(tail);
    step.accept("the reference reads Javelin's append");
    ReferenceTable.at(theirs).delete(doomed);
    checkReference(theirs, live, random);
    step.accept("Javelin reads the reference's deletions");
    checkJavelin(theirs, live, random);

    step.accept("Javelin creates a table");
    Path ours = folder.resolve("ours");
    Map<String, String> options =
        Map.of(
            "file_format_version", version,
            "max_rows_per_file", Integer.toString(rowsPerFile),
            "max_page_bytes", List.of("4k", "64k", "32m").get(random.nextInt(3)),
            "enable_stable_row_ids", Boolean.toString(stableIds));
    JavelinTable.at(ours).create(options, head, 1 + random.nextInt(head.size()));
    step.accept("the reference reads Javelin's table with " + options.get("max_page_bytes"));
    checkReference(ours, head, random);
    step.accept("the reference appends to Javelin's table");
    ReferenceTable.at(ours).append(tail).delete(doomed);
    step.accept("Javelin reads both writers' rows");
    checkJavelin(ours, live, random);
  }

  private static void checkReference(Path folder, Rows expected, Random random) {
    ReferenceTable table = ReferenceTable.at(folder);
    assertSameRows(table.scan(), expected);
    long[] positions = positions(expected, random);
    // Its take gives JSON undecoded.
    String[] comparable =
        expected.schema().getFields().stream()
            .filter(field -> !Schemas.isJson(field))
            .map(Field::getName)
            .toArray(String[]::new);
    assertSameRows(
        table.take(positions).select(comparable), expected.take(positions).select(comparable));
  }

  private static void checkJavelin(Path folder, Rows expected, Random random) {
    JavelinTable table = JavelinTable.at(folder);
    assertSameRows(table.scan(), expected);
    long[] positions = positions(expected, random);
    assertSameRows(table.take(positions), expected.take(positions));
    List<Object> ids =
        ReferenceTable.at(folder)
            .scan(options -> options.columns(List.of("id")).withRowId(true))
            .take(positions)
            .column("_rowid");
    assertSameRows(
        table.takeByRowId(ids.stream().mapToLong(Long.class::cast).toArray()),
        expected.take(positions));
  }

  /** Unsorted and with repeats, or a run of neighbours. */
  private static long[] positions(Rows rows, Random random) {
    int start = random.nextInt(rows.size());
    return random.nextInt(4) == 0
        ? IntStream.range(start, Math.min(rows.size(), start + 50)).asLongStream().toArray()
        : random.longs(1 + random.nextInt(30), 0, rows.size()).toArray();
  }

  private static Rows numbered(Rows rows) {
    List<Field> fields = new ArrayList<>(Schemas.parse("id int64 not null").getFields());
    fields.addAll(rows.schema().getFields());
    return new Rows(
        new Schema(fields),
        IntStream.range(0, rows.size())
            .mapToObj(i -> Stream.concat(Stream.of((long) i), rows.values().get(i).stream()))
            .map(Stream::toList)
            .toList());
  }
}
