package dev.javelin.it.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Soak;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * What any release stored, every later one reads, verifies and extends. The tables lie in {@code
 * integration-tests/released/<release>/<sample>}, and are never changed or removed.
 */
@Soak.Sampled
class ReleasedTablesIT {
  private static final boolean KEEP = Boolean.getBoolean("javelin.keepTables");

  /**
   * Whether to repeat a sample's check for each release and this build, and verify old versions.
   */
  private static final boolean WHOLE = KEEP || Soak.size(0, 1) > 0;

  private static final Path RELEASED =
      Path.of(System.getProperty("javelin.released", "integration-tests/released"));
  private static final List<Sample> SAMPLES =
      Stream.of(
              TypeSamples.all(),
              EncodingSamples.all(),
              CompressionSamples.all(),
              BlobSamples.all(),
              RowChangeSamples.all(),
              MetadataSamples.all(),
              LayoutSamples.all(),
              PipelineSamples.all(),
              IndexSamples.all(),
              VectorSamples.all(),
              TextSamples.all(),
              SparkSamples.all())
          .flatMap(List::stream)
          .toList();

  @TempDir Path scratch;

  /** Unless it is whole, a later release's folder of a sample is only verified. */
  @TestFactory
  List<DynamicTest> whatWasReleasedStillOpens() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    Set<Path> checked = new HashSet<>();
    for (Path folder : released()) {
      boolean whole = checked.add(folder.getFileName()) || WHOLE;
      tests.add(
          dynamicTest(
              RELEASED.relativize(folder).toString(),
              whole ? () -> checkCopyOf(folder) : () -> verify(copyOf(folder))));
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  /** With {@code -Djavelin.keepTables}, these become the tables of the jar's own release. */
  @TestFactory
  Stream<DynamicTest> whatThisBuildWritesPassesTheSameChecks() throws IOException {
    List<String> known = released().stream().map(path -> path.getFileName().toString()).toList();
    return SAMPLES.stream()
        .filter(sample -> WHOLE || !known.contains(sample.name()))
        .map(sample -> dynamicTest(sample.name(), () -> writeAndCheck(sample)));
  }

  private static List<Path> released() throws IOException {
    return find(RELEASED, 2).stream()
        .filter(folder -> RELEASED.relativize(folder).getNameCount() == 2)
        .toList();
  }

  private void writeAndCheck(Sample sample) throws Throwable {
    Path written = Files.createTempDirectory(scratch, "written").resolve(sample.name());
    sample.write().accept(written);
    // A branch records where it was made, and must not find its files there.
    Path moved = Files.move(written, scratch.resolve(sample.name()));
    checkCopyOf(moved);
    if (KEEP) {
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
    Path copy = copyOf(folder);

    verify(copy);
    sample.check().accept(copy);
    verify(copy);
  }

  private static void verify(Path folder) throws IOException {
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
      for (long version : WHOLE ? table.versions() : List.of(table.latest().version())) {
        assertThat(table.version(version).verify()).as("%s at %d", table, version).isEmpty();
      }
    }
  }

  private Path copyOf(Path folder) throws IOException {
    Path copy = Files.createTempDirectory(scratch, "copy").resolve(folder.getFileName());
    copy(folder, copy);
    return copy;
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
