package dev.javelin.spark.internal.statement;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.VariableSubstitution;

/**
 * A statement as Spark's lexer cuts it, without comments and final semicolons. Tokens are told by
 * their text, because the numbers of their types change with each release.
 */
final class Tokens {
  private static final Pattern FIRST_WORD = Pattern.compile("\\s*+(\\w++)(?!\\$)");
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_]+");
  private static final Pattern STRING = Pattern.compile("(?s)[rR]?['\"].+");

  private final CharStream source;
  private final List<Token> tokens;

  private Tokens(CharStream source, List<Token> tokens) {
    this.source = source;
    this.tokens = tokens;
  }

  /** Nothing unless the statement starts with one of the words. Most never reach the lexer. */
  static Optional<Tokens> of(String sql, Set<String> firstWords) {
    Matcher first = FIRST_WORD.matcher(sql);
    if (first.lookingAt() && !firstWords.contains(fold(first.group(1)))) {
      return Optional.empty();
    }
    CharStream source =
        new UpperCaseCharStream(CharStreams.fromString(new VariableSubstitution().substitute(sql)));
    SqlBaseLexer lexer = new SqlBaseLexer(source);
    lexer.removeErrorListeners();
    List<Token> tokens = new ArrayList<>();
    for (Token next = lexer.nextToken(); next.getType() != Token.EOF; next = lexer.nextToken()) {
      if (next.getChannel() == Token.DEFAULT_CHANNEL) {
        if (tokens.isEmpty() && !firstWords.contains(fold(next.getText()))) {
          return Optional.empty();
        }
        tokens.add(next);
      }
    }
    while (!tokens.isEmpty() && tokens.get(tokens.size() - 1).getText().equals(";")) {
      tokens.remove(tokens.size() - 1);
    }
    return lexer.has_unclosed_bracketed_comment
        ? Optional.empty()
        : Optional.of(new Tokens(source, tokens));
  }

  int size() {
    return tokens.size();
  }

  /** Empty past the end. */
  String text(int at) {
    return at < size() ? tokens.get(at).getText() : "";
  }

  /** A run of tokens as it was typed. */
  String text(int from, int to) {
    return from == to
        ? ""
        : source.getText(
            Interval.of(tokens.get(from).getStartIndex(), tokens.get(to - 1).getStopIndex()));
  }

  boolean is(int at, String word) {
    return text(at).equalsIgnoreCase(word);
  }

  /** Any word will do, so that no keyword of these statements is reserved. */
  boolean isName(int at) {
    String text = text(at);
    return WORD.matcher(text).matches()
        || (text.length() > 1 && text.startsWith("`"))
        || (text.length() > 1 && text.startsWith("\"") && SQLConf.get().doubleQuotedIdentifiers());
  }

  /** A name without its quotes. */
  String name(int at) {
    String text = text(at);
    String quote = text.substring(0, 1);
    return WORD.matcher(text).matches()
        ? text
        : text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }

  boolean isString(int at) {
    return STRING.matcher(text(at)).matches() && !isName(at);
  }

  /** Where a name with dots ends, or -1 if none starts here. */
  int endOfPath(int at) {
    int last = at;
    while (isName(last) && is(last + 1, ".")) {
      last += 2;
    }
    return isName(last) ? last + 1 : -1;
  }

  /** Where a parameter marker ends, or -1 if none starts here. */
  int endOfMarker(int at) {
    if (is(at, "?")) {
      return at + 1;
    }
    // A colon that clings to a name is part of a type or of a path into a variant.
    boolean clings =
        at > 0
            && at < size()
            && (isName(at - 1) || is(at - 1, ")") || is(at - 1, "]"))
            && tokens.get(at - 1).getStopIndex() + 1 == tokens.get(at).getStartIndex();
    return is(at, ":") && isName(at + 1) && !clings ? at + 2 : -1;
  }

  /** The place after a token, or after all that its parenthesis holds; -1 if that is unbalanced. */
  int skip(int at) {
    int depth = 0;
    for (int next = at; next < size() && depth >= 0; next++) {
      depth += is(next, "(") ? 1 : is(next, ")") ? -1 : 0;
      if (depth == 0) {
        return next + 1;
      }
    }
    return -1;
  }

  private static String fold(String word) {
    return word.toUpperCase(Locale.ROOT);
  }
}
