package dev.javelin.spark.internal.statement;

import dev.javelin.spark.internal.procedure.Arguments;
import dev.javelin.spark.internal.procedure.Parameter;
import dev.javelin.spark.internal.procedure.ProcedureCall;
import dev.javelin.spark.internal.statement.TypedStatement.Value;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.types.DataTypes;

/** What one statement says, with its values computed. */
final class Clauses {
  /** With a number from 1, the name of the value of a condition's parameter marker. */
  static final String MARKER = "parameter_";

  /**
   * What the parser knows.
   *
   * @param words the keywords of the form that were typed
   * @param names the slots that hold a plain name
   * @param condition the texts around its parameter markers
   */
  record Parsed(
      Statement statement,
      List<Attribute> output,
      Set<String> words,
      Map<String, String> names,
      List<String> columns,
      List<String> condition,
      List<Value> values) {
    @Override
    public String toString() {
      return statement + " " + names.getOrDefault(Parameter.TABLE.name(), "");
    }
  }

  private final SparkSession session;
  private final Parsed parsed;
  private final Arguments slots;
  private final Arguments options;

  /**
   * @param values the expressions of {@link Parsed#values}, resolved
   */
  Clauses(SparkSession session, Parsed parsed, List<Expression> values) {
    this.session = session;
    this.parsed = parsed;
    List<NamedArgumentExpression> ofSlots = new ArrayList<>();
    List<NamedArgumentExpression> ofOptions = new ArrayList<>();
    parsed
        .names()
        .forEach(
            (slot, name) ->
                ofSlots.add(
                    new NamedArgumentExpression(slot, Literal.create(name, DataTypes.StringType))));
    for (int i = 0; i < values.size(); i++) {
      Value value = parsed.values().get(i);
      (value.isOption() ? ofOptions : ofSlots)
          .add(new NamedArgumentExpression(value.name(), values.get(i)));
    }
    slots = bind(ofSlots, true);
    options = bind(ofOptions, false);
  }

  private Arguments bind(List<NamedArgumentExpression> given, boolean required) {
    List<Parameter> parameters =
        given.stream()
            .map(NamedArgumentExpression::key)
            .map(
                name ->
                    required && !name.startsWith(MARKER)
                        ? Parameter.required(name, DataTypes.StringType, "It cannot be null")
                        : Parameter.optional(name, DataTypes.StringType, ""))
            .toList();
    return Arguments.bind(session, parsed.statement().toString(), parameters, List.copyOf(given));
  }

  SparkSession session() {
    return session;
  }

  /** The values of the slots, by their names. */
  Arguments slots() {
    return slots;
  }

  /** The values of {@code <options>}, by their keys in lower case. */
  Arguments options() {
    return options;
  }

  /** Like {@link #table}, for a statement that follows the session's audit branch. */
  TableRef tableToWrite() {
    return tableArgument().tableToWrite();
  }

  /** Finds {@code <table>}. */
  TableRef table() {
    return tableArgument().table();
  }

  private Arguments tableArgument() {
    return Arguments.bind(
        session,
        parsed.statement().toString(),
        List.of(Parameter.TABLE),
        List.of(slots.expression(Parameter.TABLE.name())));
  }

  /** Whether a keyword of the form was typed. */
  boolean has(String word) {
    return parsed.words().contains(word);
  }

  /** A slot that the form requires. */
  String text(String slot) {
    return slots.text(slot);
  }

  /** The names of {@code <columns>}, with backticks where they need them. */
  List<String> columns() {
    return parsed.columns();
  }

  /** The text of {@code <condition>}, with a literal for each parameter marker. */
  Optional<String> condition() {
    List<String> pieces = parsed.condition();
    if (pieces.isEmpty()) {
      return Optional.empty();
    }
    StringBuilder text = new StringBuilder(pieces.get(0));
    for (int i = 1; i < pieces.size(); i++) {
      String value = slots.value(MARKER + i).map(Literal::sql).orElse("NULL");
      text.append(" (").append(value).append(") ").append(pieces.get(i));
    }
    return Optional.of(text.toString().strip());
  }

  /** Starts a call of a procedure on the table. */
  ProcedureCall call(String procedure) {
    return new ProcedureCall(session, procedure)
        .with(Parameter.TABLE.name(), text(Parameter.TABLE.name()));
  }

  /** Like {@link #call}, with the options that the procedure has. Refuses any but the others. */
  ProcedureCall callWithOptions(String procedure, List<String> others) {
    ProcedureCall call = call(procedure);
    List<String> known = new ArrayList<>(call.parameters());
    known.addAll(others);
    options.options().refuseUnknown(known);
    call.parameters().forEach(name -> options.value(name).ifPresent(v -> call.with(name, v)));
    return call;
  }
}
