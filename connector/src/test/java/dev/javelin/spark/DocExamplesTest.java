package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the {@code sql} blocks of a page in order. A statement ends with a semicolon at the end of a
 * line. Lines such as {@code --> a | b} after it are its rows, in any order; {@code --> error:
 * text} says that it is refused with that text.
 */
class DocExamplesTest extends SqlTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```sql\n(.*?)^```");
  private static final Pattern EXAMPLE = Pattern.compile("(?s)(.*?);\n((?:--> [^\n]*\n)*)");
  private static final String ERROR = "error: ";

  @ParameterizedTest
  @ValueSource(strings = {"maintenance.md", "sql.md", "updates.md", "vector-search.md"})
  void examplesDoWhatThePageSays(String page) throws IOException {
    Path docs = Files.isDirectory(Path.of("docs")) ? Path.of("docs") : Path.of("..", "docs");
    List<MatchResult> blocks =
        BLOCK.matcher(Files.readString(docs.resolve(page))).results().toList();
    assertThat(blocks).isNotEmpty();
    for (MatchResult block : blocks) {
      assertThat(EXAMPLE.matcher(block.group(1)).replaceAll(""))
          .as("text after the last ;")
          .isBlank();
      EXAMPLE.matcher(block.group(1)).results().forEach(this::check);
    }
  }

  private void check(MatchResult example) {
    String statement = example.group(1);
    List<String> expected = example.group(2).lines().map(line -> line.substring(4)).toList();
    if (expected.size() == 1 && expected.get(0).startsWith(ERROR)) {
      assertRefused(statement, expected.get(0).substring(ERROR.length()));
      return;
    }
    List<Row> rows = query(statement).collectAsList();
    if (!expected.isEmpty()) {
      assertThat(rows.stream().map(row -> row.mkString(" | ")))
          .as(statement)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }
}
