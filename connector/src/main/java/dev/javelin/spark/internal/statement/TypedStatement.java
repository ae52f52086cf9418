package dev.javelin.spark.internal.statement;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.spark.internal.procedure.Arguments;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.statement.Form.Kind;
import dev.javelin.spark.internal.statement.Form.Slot;
import dev.javelin.spark.internal.table.LocalRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.SparkSqlParser;

/**
 * SQL that starts like one of our statements. Spark parses its values, as the columns of one {@code
 * SELECT}. So each release binds parameters in its own way: as text, or in the plan.
 */
public final class TypedStatement {
  /** Spark's own parser, given the parameters of the statement. */
  public interface ValueParser {
    LogicalPlan parse(String select) throws ParseException;
  }

  private final Statement statement;
  private final Form.Match head;
  private final Form.Match whole;
  private final Tokens tokens;
  private final ParserInterface spark = new SparkSqlParser();

  TypedStatement(Statement statement, Form.Match head, Form.Match whole) {
    this.statement = statement;
    this.head = head;
    this.whole = whole;
    tokens = whole.tokens;
  }

  /** Whether its table passes a test. One that is computed does: no other parser takes those. */
  public boolean isOnTable(Predicate<String> test) {
    Optional<Slot> table =
        (whole.succeeded ? whole : head)
            .slots.stream().filter(slot -> slot.name().equals("table")).findFirst();
    return table.isPresent() && plainName(table.get()).map(test::test).orElse(true);
  }

  /** Whether it is a {@code CALL} of one of our procedures. */
  public boolean callsOurs(SparkSession session) {
    return CallStatement.in(tokens).filter(call -> call.isOurs(session)).isPresent();
  }

  /** Refuses a malformed statement, and shows its form. */
  public LogicalPlan toPlan(ValueParser parser) {
    if (!whole.succeeded) {
      throw malformed(whole.furthest);
    }
    Map<String, String> names = new HashMap<>();
    List<String> columns = new ArrayList<>();
    List<String> condition = new ArrayList<>();
    List<Value> values = new ArrayList<>();
    for (Slot slot : whole.slots) {
      switch (Kind.of(slot.name())) {
        case TABLE, NAME ->
            plainName(slot)
                .ifPresentOrElse(
                    name -> names.put(slot.name(), name), () -> values.add(computedName(slot)));
        case COLUMNS -> items(slot).forEach(item -> columns.add(path(item)));
        case OPTIONS -> items(slot).forEach(item -> values.add(option(item)));
        case ARGUMENTS -> values.addAll(arguments(slot));
        case CONDITION -> condition.addAll(cutAtMarkers(slot, values));
        default -> values.add(new Value(slot.name(), false, tokens.text(slot.from(), slot.to())));
      }
    }
    try {
      if (!condition.isEmpty()) {
        spark.parseExpression(String.join(" NULL ", condition));
      }
      return new StatementCommand(
          new Clauses.Parsed(
              statement,
              statement.result().isEmpty()
                  ? List.of()
                  : Nodes.attributes(LocalRows.columns(statement.result())),
              whole.words,
              names,
              columns,
              condition,
              values),
          Scala.seq(parse(values, parser)));
    } catch (ParseException e) {
      throw new InvalidInputException(
          "%s has a malformed expression. The form is: %s%s"
              .formatted(statement, statement.form(), e.getMessage()),
          e);
    }
  }

  /** An expression that fills a slot, an option or a parameter marker of the condition. */
  record Value(String name, boolean isOption, String sql) {}

  private static List<Expression> parse(List<Value> values, ValueParser parser)
      throws ParseException {
    if (values.isEmpty()) {
      return List.of();
    }
    String columns =
        values.stream().map(value -> "(" + value.sql() + ")").collect(Collectors.joining(", "));
    return Scala.asJava(parser.parse("SELECT " + columns).expressions()).stream()
        .map(column -> column instanceof UnresolvedAlias alias ? alias.child() : column)
        .toList();
  }

  /** The name or the string in a slot, as a procedure would take it. */
  private Optional<String> plainName(Slot slot) {
    if (tokens.isString(slot.from())) {
      return Optional.of(string(slot.from()));
    }
    if (tokens.endOfPath(slot.from()) < slot.to()) {
      return Optional.empty();
    }
    return Optional.of(Kind.of(slot.name()) == Kind.TABLE ? path(slot) : tokens.name(slot.from()));
  }

  private Value computedName(Slot slot) {
    int from = tokens.is(slot.from(), "IDENTIFIER") ? slot.from() + 1 : slot.from();
    return new Value(slot.name(), false, tokens.text(from, slot.to()));
  }

  private String string(int at) {
    try {
      return String.valueOf(((Literal) spark.parseExpression(tokens.text(at))).value());
    } catch (ParseException e) {
      throw malformed(at);
    }
  }

  private String path(Slot slot) {
    List<String> parts = new ArrayList<>();
    for (int at = slot.from(); at < slot.to(); at += 2) {
      parts.add(QuotingUtils.quoteIfNeeded(tokens.name(at)));
    }
    return String.join(".", parts);
  }

  /** The parts between a slot's own commas. */
  private List<Slot> items(Slot slot) {
    List<Slot> items = new ArrayList<>();
    int from = slot.from();
    for (int at = from; at < slot.to(); at = tokens.skip(at)) {
      if (tokens.is(at, ",")) {
        items.add(new Slot(slot.name(), from, at));
        from = at + 1;
      }
    }
    if (slot.from() < slot.to()) {
      items.add(new Slot(slot.name(), from, slot.to()));
    }
    return items;
  }

  private Value option(Slot item) {
    int at = item.from();
    if (!tokens.isName(at) && !tokens.isString(at)) {
      throw malformed(at);
    }
    if (!tokens.is(at + 1, "=") && !tokens.is(at + 1, "=>")) {
      throw malformed(at + 1);
    }
    if (at + 2 == item.to()) {
      throw malformed(at + 2);
    }
    String key = tokens.isName(at) ? tokens.name(at) : string(at);
    return new Value(key.strip().toLowerCase(Locale.ROOT), true, tokens.text(at + 2, item.to()));
  }

  private List<Value> arguments(Slot slot) {
    CallStatement call = CallStatement.in(tokens).orElseThrow();
    List<String> names = call.parameters();
    List<Value> values = new ArrayList<>();
    boolean named = false;
    for (Slot item : items(slot)) {
      if (item.from() == item.to()) {
        throw malformed(item.from());
      }
      if (tokens.is(item.from() + 1, "=>")) {
        named = true;
        Value value = option(item);
        Arguments.requireKnown(call.name(), value.name(), names);
        values.add(value);
      } else if (named || values.size() >= names.size()) {
        throw Arguments.misplaced(call.name(), names);
      } else {
        values.add(new Value(names.get(values.size()), true, tokens.text(item.from(), item.to())));
      }
    }
    return values;
  }

  /** The texts around a condition's parameter markers, which become values. */
  private List<String> cutAtMarkers(Slot slot, List<Value> values) {
    List<String> pieces = new ArrayList<>();
    int from = slot.from();
    for (int at = from; at < slot.to(); at++) {
      int end = tokens.endOfMarker(at);
      if (end >= 0) {
        pieces.add(tokens.text(from, at));
        values.add(new Value(Clauses.MARKER + pieces.size(), false, tokens.text(at, end)));
        from = end;
      }
    }
    pieces.add(tokens.text(from, slot.to()));
    return pieces;
  }

  private InvalidInputException malformed(int at) {
    String place = at < tokens.size() ? "'" + tokens.text(at) + "'" : "its end";
    String options = statement.form().contains("<options>") ? ". An option is key = value." : "";
    return new InvalidInputException(
        "%s has a syntax error at %s. The form is: %s%s"
            .formatted(statement, place, statement.form(), options));
  }
}
