package dev.javelin.it;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Javelin appends each table of the conformance corpus to a copy of itself; Lance 12 must read the
 * doubled rows and still use the indexes. Skipped where the corpus is absent.
 */
class GoldenAppendIT {
  private static final Path SHARED = Path.of(System.getProperty("javelin.shared", "../../shared"));
  private static final Path CORPUS = SHARED.resolve("golden");

  @TempDir Path folder;

  private record Case(String name, String format, Path expected) {
    @Override
    public String toString() {
      return name;
    }
  }

  @BeforeAll
  static void needsTheCorpus() {
    assumeTrue(Files.isDirectory(CORPUS), "no conformance corpus at " + CORPUS);
  }

  static Stream<Case> stableCases() throws IOException {
    return Files.readAllLines(CORPUS.resolve("cases.tsv")).stream()
        .skip(1)
        .map(line -> line.split("\t"))
        .map(columns -> new Case(columns[0], columns[2], CORPUS.resolve(columns[4])))
        .filter(golden -> golden.format.matches("2\\.[012]"))
        .filter(golden -> golden.name.matches(System.getProperty("javelin.cases", ".*")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("stableCases")
  @Soak.OneIn(5)
  void lance12ReadsTheDoubledRows(Case golden) throws Exception {
    Path copy = folder.resolve("data.lance");
    FileUtils.copyDirectory(CORPUS.resolve(golden.name + "/data.lance").toFile(), copy.toFile());
    Rows once = readArrow(golden.expected);
    Rows twice = once.concat(once);

    LanceTable table = LanceTable.open(copy.toString());
    try (BufferAllocator allocator = new RootAllocator();
        ArrowReader own = table.latest().scan().toArrow(allocator)) {
      table.append().from(own);
    }

    assertSameRows(JavelinTable.at(copy).scan(), twice);
    if (golden.name.startsWith("dictionaries")) {
      // Its Arrow dump cannot join batches whose dictionaries differ.
      String original = Lance12.run("dump", CORPUS.resolve(golden.name + "/data.lance"));
      assertThat(Lance12.run("dump", copy))
          .hasLineCount(twice.size())
          .isEqualTo(original + "\n" + original);
    } else {
      assertLance12Reads(copy, twice);
    }
    assertIndexesServe(golden.name, copy, twice);
  }

  private void assertLance12Reads(Path table, Rows rows) throws Exception {
    // For a blob it gives a descriptor, not bytes.
    String[] plain =
        rows.schema().getFields().stream()
            .filter(field -> !field.getMetadata().containsKey("lance-encoding:blob"))
            .map(Field::getName)
            .toArray(String[]::new);
    Path dump = folder.resolve("dump.arrow");
    Lance12.run("dump", table, "--arrow", dump.toString());
    assertSameRows(readArrow(dump).select(plain), rows.select(plain));
  }

  private void assertIndexesServe(String name, Path table, Rows rows) throws Exception {
    if (name.startsWith("scalar-index")) {
      assertScalarIndexServes(table, rows, "score");
      assertScalarIndexServes(table, rows, "kind");
    } else if (name.startsWith("ivf")) {
      List<?> vector = (List<?>) rows.column("vec").get(0);
      String query = vector.stream().map(String::valueOf).collect(joining(","));
      assertThat(Lance12.run("search", table, "--columns", "vec", "--vector=" + query))
          .endsWith("index used: true");
    }
  }

  private void assertScalarIndexServes(Path table, Rows rows, String column) throws Exception {
    List<Object> values = rows.column(column);
    Object wanted = values.stream().filter(Objects::nonNull).findFirst().orElseThrow();
    String filter = column + " = " + (wanted instanceof String ? "'" + wanted + "'" : wanted);

    assertThat(Lance12.usesIndex(table, filter)).isTrue();
    assertThat(Lance12.run("count", table, "--where", filter))
        .isEqualTo(Integer.toString(Collections.frequency(values, wanted)));
  }

  private static Rows readArrow(Path file) throws IOException {
    try (BufferAllocator allocator = new RootAllocator()) {
      return Rows.read(
          new ArrowFileReader(
              Files.newByteChannel(file), allocator, CommonsCompressionFactory.INSTANCE));
    }
  }
}
