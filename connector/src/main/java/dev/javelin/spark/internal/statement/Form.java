package dev.javelin.spark.internal.statement;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A grammar in the notation of a manual, so that an error shows the very form that was parsed:
 * keywords, {@code [optional]}, <code>{one | other}</code>, and {@code <slots>} of a {@link Kind}.
 */
final class Form {
  private static final Pattern SYMBOL = Pattern.compile("<\\w+>|\\w+|\\S");

  /** What a slot holds, which its name decides. */
  enum Kind {
    /** A name with dots. Here and for a plain name, a string or a parameter will do too. */
    TABLE,
    NAME,
    COLUMNS,
    /** Pairs of {@code key = value}. */
    OPTIONS,
    /** Values, and then pairs of {@code key => value}. */
    ARGUMENTS,
    /** An expression over the table's columns, which is kept as text. */
    CONDITION,
    /** A constant expression. */
    VALUE;

    static Kind of(String slot) {
      return switch (slot) {
        case "table", "view", "procedure" -> TABLE;
        case "name", "type", "branch", "tag" -> NAME;
        case "columns" -> COLUMNS;
        case "options" -> OPTIONS;
        case "arguments" -> ARGUMENTS;
        case "condition" -> CONDITION;
        default -> VALUE;
      };
    }
  }

  /** The tokens that fill a slot. */
  record Slot(String name, int from, int to) {}

  /** One attempt to match. Only the path that succeeds leaves its words and slots. */
  static final class Match {
    final Tokens tokens;
    final Set<String> words = new HashSet<>();

    /** In the order of the text. */
    final List<Slot> slots = new ArrayList<>();

    /** The first token that no path got past. */
    int furthest;

    boolean succeeded;

    private Match(Tokens tokens) {
      this.tokens = tokens;
    }

    private boolean reach(int at) {
      furthest = Math.max(furthest, at);
      return true;
    }
  }

  private interface Part {
    /** Whether this part starts at a token, and the rest of the form matches after it. */
    boolean matches(Match match, int at, IntPredicate rest);
  }

  private final Part whole;

  Form(String text) {
    whole =
        choice(new ArrayDeque<>(SYMBOL.matcher(text).results().map(MatchResult::group).toList()));
  }

  Match matchAll(Tokens tokens) {
    Match match = new Match(tokens);
    match.succeeded = whole.matches(match, 0, end -> match.reach(end) && end == tokens.size());
    return match;
  }

  Match matchStart(Tokens tokens) {
    Match match = new Match(tokens);
    match.succeeded = whole.matches(match, 0, end -> true);
    return match;
  }

  /** Takes the symbols up to a closing bracket, and that too. */
  private static Part choice(Deque<String> symbols) {
    Part first = sequence(symbols);
    if (!"|".equals(symbols.poll())) {
      return first;
    }
    Part others = choice(symbols);
    return (match, at, rest) -> first.matches(match, at, rest) || others.matches(match, at, rest);
  }

  private static Part sequence(Deque<String> symbols) {
    if (symbols.isEmpty() || "]}|".contains(symbols.getFirst())) {
      return (match, at, rest) -> rest.test(at);
    }
    Part first = part(symbols.removeFirst(), symbols);
    Part others = sequence(symbols);
    return (match, at, rest) -> first.matches(match, at, end -> others.matches(match, end, rest));
  }

  private static Part part(String symbol, Deque<String> symbols) {
    if (symbol.equals("{")) {
      return choice(symbols);
    }
    if (symbol.equals("[")) {
      Part optional = choice(symbols);
      return (match, at, rest) -> optional.matches(match, at, rest) || rest.test(at);
    }
    if (symbol.startsWith("<")) {
      return slot(symbol.substring(1, symbol.length() - 1));
    }
    return (match, at, rest) -> {
      boolean matches = match.reach(at) && match.tokens.is(at, symbol) && rest.test(at + 1);
      if (matches) {
        match.words.add(symbol);
      }
      return matches;
    };
  }

  private static Part slot(String name) {
    return (match, at, rest) -> {
      match.reach(at);
      for (int end : ends(Kind.of(name), match.tokens, at)) {
        if (end >= 0 && rest.test(end)) {
          match.slots.add(0, new Slot(name, at, end));
          return true;
        }
      }
      return false;
    };
  }

  /** Where a slot could end. An expression takes as little as it can, and Spark parses it later. */
  private static List<Integer> ends(Kind kind, Tokens tokens, int at) {
    List<Integer> ends = new ArrayList<>();
    switch (kind) {
      case TABLE, NAME -> {
        if (tokens.is(at, "IDENTIFIER") && tokens.is(at + 1, "(")) {
          ends.add(tokens.skip(at + 1));
        } else if (tokens.isName(at)) {
          ends.add(kind == Kind.TABLE ? tokens.endOfPath(at) : at + 1);
        } else {
          ends.add(tokens.isString(at) ? at + 1 : tokens.endOfMarker(at));
        }
      }
      case COLUMNS -> {
        int end = tokens.endOfPath(at);
        while (end >= 0 && tokens.is(end, ",")) {
          end = tokens.endOfPath(end + 1);
        }
        ends.add(end);
      }
      default -> {
        for (int end = kind == Kind.OPTIONS || kind == Kind.ARGUMENTS ? at : tokens.skip(at);
            end >= 0;
            end = tokens.skip(end)) {
          ends.add(end);
        }
      }
    }
    return ends;
  }
}
