package dev.javelin.it;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.RandomSchemas;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every type in every file version: one side creates, the other appends, and both read it all. */
class TypesIT {
  @TempDir Path folder;

  static Stream<Arguments> types() {
    return RandomSchemas.VERSIONS.stream()
        .flatMap(
            v ->
                Stream.concat(RandomSchemas.everyType(v).stream(), Stream.of("fixed_list(3)<null>"))
                    .map(type -> Arguments.of(v, type)));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("types")
  void javelinReadsAndExtendsTheReferencesTable(String version, String type) {
    Rows rows = rows(version, type);
    ReferenceTable reference = ReferenceTable.at(folder).create(version, rows);
    String stored = Schemas.describe(reference.scan().schema());

    JavelinTable javelin = JavelinTable.at(folder).append(rows);

    assertBothRead(javelin, reference, rows.concat(rows));
    assertThat(Schemas.describe(reference.scan().schema())).isEqualTo(stored);
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("types")
  void theReferenceReadsAndExtendsJavelinsTable(String version, String type) {
    Rows rows = rows(version, type);
    JavelinTable javelin = JavelinTable.at(folder).create(version, rows);

    ReferenceTable reference = ReferenceTable.at(folder).append(rows);

    assertBothRead(javelin, reference, rows.concat(rows));
    assertThat(reference.<String>query(d -> d.getLanceFileFormatVersion())).isEqualTo(version);
    assertThat(Schemas.describe(javelin.scan().schema()))
        .isEqualTo(Schemas.describe(rows.schema()));
  }

  /** Several draws, so that each type meets several value shapes and null patterns. */
  static Rows rows(String version, String type) {
    int draws = type.startsWith("dict") ? 3 : 8;
    return Stream.iterate((long) type.hashCode(), seed -> seed + 1)
        .limit(draws)
        .map(seed -> RandomRows.of(seed, version, "c " + type, 25))
        .reduce(Rows::concat)
        .orElseThrow();
  }

  private static void assertBothRead(JavelinTable javelin, ReferenceTable reference, Rows rows) {
    assertSameRows(javelin.scan(), rows);
    assertSameRows(reference.scan(), rows);
  }
}
