package dev.javelin.it.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.javelin.format.table.LanceTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * What any release stored, every later one reads, verifies and extends. The tables lie in {@code
 * integration-tests/released/<release>/<sample>}, and are never changed or removed.
 */
class ReleasedTablesIT {
  private static final Path RELEASED =
      Path.of(System.getProperty("javelin.released", "integration-tests/released"));
  private static final List<Sample> SAMPLES =
      Stream.of(
              TypeSamples.all(),
              EncodingSamples.all(),
              BlobSamples.all(),
              RowChangeSamples.all(),
              MetadataSamples.all(),
              PipelineSamples.all(),
              IndexSamples.all(),
              VectorSamples.all(),
              TextSamples.all(),
              SparkSamples.all())
          .flatMap(List::stream)
          .toList();

  @TempDir Path scratch;

  @TestFactory
  List<DynamicTest> whatWasReleasedStillOpens() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    for (Path folder : find(RELEASED, 2)) {
      Path name = RELEASED.relativize(folder);
      if (name.getNameCount() == 2) {
        tests.add(dynamicTest(name.toString(), () -> checkCopyOf(folder)));
      }
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  /** With {@code -Djavelin.keepTables}, these become the tables of the jar's own release. */
  @TestFactory
  Stream<DynamicTest> whatThisBuildWritesPassesTheSameChecks() {
    return SAMPLES.stream().map(sample -> dynamicTest(sample.name(), () -> writeAndCheck(sample)));
  }

  private void writeAndCheck(Sample sample) throws Throwable {
    Path written = Files.createTempDirectory(scratch, "written").resolve(sample.name());
    sample.write().accept(written);
    // A branch records where it was made, and must not find its files there.
    Path moved = Files.move(written, scratch.resolve(sample.name()));
    checkCopyOf(moved);
    if (Boolean.getBoolean("javelin.keepTables")) {
      String release = LanceTable.class.getPackage().getImplementationVersion();
      assertThat(release).as("the version of the packaged jar").isNotNull();
      Path kept = Files.createDirectories(RELEASED.resolve(release)).resolve(sample.name());
      assertThat(kept).as("a released table is never written again").doesNotExist();
      copy(moved, kept);
    }
  }

  private void checkCopyOf(Path folder) throws Throwable {
    String name = folder.getFileName().toString();
    Sample sample =
        SAMPLES.stream()
            .filter(candidate -> candidate.name().equals(name))
            .findFirst()
            .orElseThrow(() -> new AssertionError("No sample checks " + folder));
    Path copy = Files.createTempDirectory(scratch, "copy").resolve(name);
    copy(folder, copy);

    verifyEveryVersion(copy);
    sample.check().accept(copy);
    verifyEveryVersion(copy);
  }

  private static void verifyEveryVersion(Path folder) throws IOException {
    List<LanceTable> tables = new ArrayList<>();
    for (Path path : find(folder, 2)) {
      if (path.endsWith("_versions")) {
        LanceTable main = LanceTable.open(path.getParent().toString());
        tables.add(main);
        main.branches().forEach(branch -> tables.add(main.branch(branch)));
      }
    }
    assertThat(tables).isNotEmpty();
    for (LanceTable table : tables) {
      for (long version : table.versions()) {
        assertThat(table.version(version).verify()).as("%s at %d", table, version).isEmpty();
      }
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    for (Path path : find(from, Integer.MAX_VALUE)) {
      // Git keeps no empty folder, so no copy has one.
      if (Files.isRegularFile(path)) {
        Path target = to.resolve(from.relativize(path));
        Files.createDirectories(target.getParent());
        Files.copy(path, target);
      }
    }
  }

  private static List<Path> find(Path folder, int depth) throws IOException {
    try (Stream<Path> paths = Files.walk(folder, depth)) {
      return paths.sorted().toList();
    }
  }
}
