package dev.javelin.format.internal.commit;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * An expression in Spark's SQL that a table stores about its rows. The core cannot evaluate it, and
 * knows only which columns it may name.
 *
 * @param name of the constraint, or of the column that gets the value
 */
public record Rule(Kind kind, String name, String sql) implements Serializable {
  public enum Kind {
    DEFAULT("the default of column"),
    GENERATED("the generated column"),
    CHECK("the constraint");

    private final String phrase;

    Kind(String phrase) {
      this.phrase = phrase;
    }
  }

  /** Comments and strings, then quoted names, then words and the bracket that makes one a call. */
  private static final Pattern TOKEN =
      Pattern.compile(
          """
          --[^\\n]* | /\\*.*?\\*/
          | (?<text> [rR]'[^']*' | [rR]"[^"]*" | '(?:[^'\\\\]++|\\\\.)*+' | "(?:[^"\\\\]++|\\\\.)*+" )
          | `(?<quoted> (?:[^`]++|``)*+ )`
          | (?<word> [\\p{L}\\p{N}_]++ ) (?<call> \\s*\\( )?
          """,
          Pattern.COMMENTS | Pattern.DOTALL);

  private static final int TEXT = 1;
  private static final int QUOTED = 2;
  private static final int WORD = 3;
  private static final int CALL = 4;

  /** The top-level columns that it reads, and any other whose name is among its keywords. */
  public List<Field> inputs(Schema table) {
    Set<String> names = names(false);
    return table.fields().stream()
        .filter(column -> kind != Kind.DEFAULT && names.contains(column.name()) && !sets(column))
        .toList();
  }

  public boolean sets(Field column) {
    return kind != Kind.CHECK && name.equals(column.name());
  }

  /**
   * @param withStrings whether to count strings, by which {@code s['x']} names a struct's field
   */
  Set<String> names(boolean withStrings) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (MatchResult token : TOKEN.matcher(sql).results().toList()) {
      if (token.group(QUOTED) != null) {
        names.add(token.group(QUOTED).replace("``", "`"));
      } else if (token.group(WORD) != null && token.group(CALL) == null) {
        names.add(token.group(WORD));
      } else if (token.group(TEXT) != null && withStrings) {
        names.add(token.group(TEXT).replaceAll("^[rR]?['\"]|['\"]$", ""));
      }
    }
    return names;
  }

  /** How to get rid of it, as the start of a sentence. */
  public String removal() {
    return switch (kind) {
      case DEFAULT -> "Drop that default";
      case GENERATED -> "Drop that column, or unset its property " + Rules.GENERATED_PREFIX + name;
      case CHECK -> "Drop that constraint";
    };
  }

  @Override
  public String toString() {
    return "%s '%s' (%s)".formatted(kind.phrase, name, sql);
  }
}
