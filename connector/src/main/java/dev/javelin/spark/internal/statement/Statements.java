package dev.javelin.spark.internal.statement;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every statement. */
public final class Statements {
  private static final List<Statement> ALL =
      Stream.of(
              MaintenanceStatements.ALL,
              IndexStatements.ALL,
              RefStatements.ALL,
              HistoryStatements.ALL,
              CheckStatements.ALL,
              ColumnStatements.ALL)
          .flatMap(List::stream)
          .toList();

  private record Grammar(Statement statement, Form head, Form whole) {
    static Grammar of(Statement statement) {
      return new Grammar(statement, new Form(statement.head()), new Form(statement.form()));
    }
  }

  private static final List<Grammar> GRAMMARS = ALL.stream().map(Grammar::of).toList();

  /** A head starts with a keyword, or with a choice of them. */
  private static final Set<String> FIRST_WORDS =
      Stream.concat(ALL.stream().map(Statement::head), Stream.of(CallStatement.WORD))
          .map(head -> head.replaceFirst("^(?:\\{(.*?)}|(\\w+)).*", "$1$2"))
          .flatMap(words -> Stream.of(words.split(" \\| ")))
          .collect(Collectors.toUnmodifiableSet());

  private Statements() {}

  /** The statement that SQL starts like, whether or not the rest is well formed. */
  public static Optional<TypedStatement> recognize(String sql) {
    return Tokens.of(sql, FIRST_WORDS).flatMap(Statements::recognize);
  }

  /** Each form, with its result's columns. */
  public static List<String> describe() {
    return ALL.stream().map(each -> (each.form() + ": " + each.result()).strip()).toList();
  }

  private static Optional<TypedStatement> recognize(Tokens tokens) {
    List<Grammar> grammars =
        CallStatement.in(tokens)
            .map(call -> List.of(Grammar.of(call.statement())))
            .orElse(GRAMMARS);
    for (Grammar grammar : grammars) {
      Form.Match head = grammar.head().matchStart(tokens);
      if (head.succeeded) {
        return Optional.of(
            new TypedStatement(grammar.statement(), head, grammar.whole().matchAll(tokens)));
      }
    }
    return Optional.empty();
  }
}
