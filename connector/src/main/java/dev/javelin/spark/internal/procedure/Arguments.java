package dev.javelin.spark.internal.procedure;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.util.Spelling;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.Times;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.version.AuditBranch;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.version.Versions;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The values given to a procedure or table function. A null counts as not given. */
public final class Arguments {
  private final SparkSession session;
  private final Map<String, Literal> values;
  private final Map<String, Expression> perRow = new HashMap<>();
  private final @Nullable CatalogPlugin home;

  Arguments(
      SparkSession session,
      String routine,
      List<Parameter> parameters,
      Map<String, ? extends Expression> given,
      @Nullable CatalogPlugin home) {
    this.values = new HashMap<>();
    given.forEach(
        (name, value) -> {
          if (value instanceof Literal constant) {
            values.put(name, constant);
          } else {
            perRow.put(name, value);
          }
        });
    this.session = session;
    this.home = home;
    values.values().removeIf(value -> value.value() == null);
    for (Parameter parameter : parameters) {
      if (parameter.required()
          && !values.containsKey(parameter.name())
          && !perRow.containsKey(parameter.name())) {
        throw new InvalidOptionException(
            parameter.name(),
            "%s needs the argument %s. %s."
                .formatted(routine, parameter.name(), parameter.comment()));
      }
    }
  }

  /** Binds and evaluates the positional and named arguments of a table function. */
  public static Arguments bind(
      SparkSession session, String function, List<Parameter> parameters, List<Expression> given) {
    List<String> names = parameters.stream().map(Parameter::name).toList();
    Map<String, Expression> values = new HashMap<>();
    boolean named = false;
    for (Expression argument : given) {
      String name;
      Expression value = argument;
      if (argument instanceof NamedArgumentExpression pair) {
        named = true;
        name = pair.key().toLowerCase(Locale.ROOT);
        value = pair.value();
      } else if (named || values.size() >= names.size()) {
        throw misplaced(function, names);
      } else {
        name = names.get(values.size());
      }
      requireKnown(function, name, names);
      boolean varies = parameters.get(names.indexOf(name)).perRow() && !isConstant(value);
      if (values.put(name, varies ? value : evaluate(session, function, name, value)) != null) {
        throw new InvalidOptionException(name, function + " was given '" + name + "' twice.");
      }
    }
    return new Arguments(session, function, parameters, values, null);
  }

  /** The refusal of a positional argument that is one too many, or follows a named one. */
  public static InvalidInputException misplaced(String routine, List<String> names) {
    return new InvalidInputException(
        "%s takes %s, with named arguments after positional ones.".formatted(routine, names));
  }

  public static void requireKnown(String routine, String name, List<String> names) {
    if (!names.contains(name)) {
      throw new InvalidOptionException(
          name,
          "%s has no argument '%s'; it takes %s.%s"
              .formatted(routine, name, names, Spelling.suggestion(name, names)));
    }
  }

  /** The session that makes the call. */
  public SparkSession session() {
    return session;
  }

  /** The table, on the branch that the argument {@code branch} names if there is one. */
  public TableRef table() {
    TableRef table = TableNames.resolve(session, text(Parameter.TABLE.name()), home);
    Optional<String> branch = options().text(Parameter.BRANCH.name());
    if (branch.isPresent() && table.pinned() != null) {
      throw new InvalidInputException("A tag names one version of one branch. Leave out branch.");
    }
    return branch.map(table::onBranch).orElse(table);
  }

  /** Like {@link #table}, for a function, which follows the session's audit branch. */
  TableRef tableToQuery() {
    return AuditBranch.forReading(table(), text(Parameter.TABLE.name()), options());
  }

  /** Like {@link #table}, for a procedure that writes rows, and so is audited. */
  public TableRef tableToWrite() {
    return AuditBranch.forWriting(
        table(), AuditBranch.isChosen(text(Parameter.TABLE.name()), options()));
  }

  /** Starts the table that an argument names, and gives it its name once it is committed. */
  void createTable(String name, StructType columns, Consumer<TableRef> commit) {
    TableNames.create(session, text(name), home, columns, commit);
  }

  /** Every value as text, to be parsed and checked like the options of a read or write. */
  public Options options() {
    Map<String, String> text = new HashMap<>();
    values.forEach((name, value) -> text.put(name, asText(value)));
    return Options.of(text);
  }

  /** A required argument as text. */
  public String text(String name) {
    return asText(requireNonNull(values.get(name)));
  }

  /** A map of options, with keys and values as text; empty if it is not given. */
  Map<String, String> map(String name) {
    Map<String, String> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Literal given = values.get(name);
    if (given == null) {
      return entries;
    }
    if (!(given.dataType() instanceof MapType type)) {
      throw new InvalidInputException(
          "Bad value '%s' for %s: it must be a map, as in map('key', 'value')."
              .formatted(asText(given), name));
    }
    MapData map = (MapData) given.value();
    for (int i = 0; i < map.numElements(); i++) {
      String key = asText(new Literal(map.keyArray().get(i, type.keyType()), type.keyType()));
      if (!map.valueArray().isNullAt(i)) {
        Literal value = new Literal(map.valueArray().get(i, type.valueType()), type.valueType());
        if (entries.put(key.strip(), asText(value)) != null) {
          throw new InvalidOptionException(
              name, "%s has '%s' twice. Keep one.".formatted(name, key));
        }
      }
    }
    return entries;
  }

  /** A time in microseconds, given as a timestamp, a date or their text. */
  Optional<Long> micros(String name) {
    return value(name)
        .map(
            value ->
                Times.of(value, text(name))
                    .orElseThrow(
                        () ->
                            new InvalidOptionException(
                                name,
                                "Bad value '%s' for %s: it must be a time, such as '2026-01-31 12:00:00'."
                                    .formatted(text(name), name))))
        .map(DateTimeUtils::instantToMicros);
  }

  /** A value in the type in which it was given. */
  public Optional<Literal> value(String name) {
    return Optional.ofNullable(values.get(name));
  }

  /** A required argument: a literal if it is constant. */
  public Expression expression(String name) {
    return requireNonNull(perRow.getOrDefault(name, values.get(name)));
  }

  /** As {@link #version}, for a table function: the latest is the one that its statement reads. */
  TableRef versionToQuery(TableRef table, String name) {
    return values.containsKey(name) ? version(table, name) : Versions.ofStatement().pin(table);
  }

  /** A version of the table, given as a number or a tag; the latest if it is not given. */
  public TableRef version(TableRef table, String name) {
    return options()
        .text(name)
        .map(
            text ->
                versionNumber(table, name)
                    .map(table::atVersion)
                    .orElseGet(() -> table.atTag(text.strip())))
        .orElseGet(() -> table.at(table.manifest()));
  }

  /** The version's number that a given argument is, or nothing if it names a tag. */
  Optional<Long> versionNumber(TableRef table, String name) {
    return requireNonNull(values.get(name)).dataType() instanceof IntegralType
        ? Optional.of(Long.parseLong(text(name)))
        : table.versionNumber(text(name).strip());
  }

  /** An array is its items with commas between them. */
  private static String asText(Literal value) {
    Option<String> zone = Option.apply(SQLConf.get().sessionLocalTimeZone());
    String text = String.valueOf(new Cast(value, DataTypes.StringType, zone).eval(null));
    return value.dataType() instanceof ArrayType ? text.substring(1, text.length() - 1) : text;
  }

  private static boolean isConstant(Expression given) {
    return given.deterministic()
        && given.references().isEmpty()
        && !SubqueryExpression.hasSubquery(given)
        && !SubExprUtils.containsOuter(given);
  }

  /** The optimizer gives expressions such as {@code current_date()} their values. */
  private static Literal evaluate(
      SparkSession session, String function, String name, Expression given) {
    if (given instanceof Literal literal) {
      return literal;
    }
    if (!isConstant(given)) {
      throw new InvalidOptionException(
          name,
          "The argument %s of %s must be a constant, not %s."
              .formatted(name, function, given.sql()));
    }

    List<NamedExpression> columns = List.of(new UnresolvedAlias(given, Option.empty()));
    LogicalPlan query = new Project(Scala.seq(columns), new OneRowRelation());
    var execution = Shims.dataFrame(session, query).queryExecution();
    DataType type = execution.analyzed().schema().fields()[0].dataType();
    return new Literal(execution.executedPlan().executeCollect()[0].get(0, type), type);
  }
}
