package dev.javelin.spark.internal.search;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedExtractValue;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction$;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegralType;

/**
 * Gives a filter in native Lance's SQL its meaning in Spark. Only what the two read differently is
 * translated, so Spark's other functions work too.
 *
 * @param rows the analyzed plan to filter
 */
record LanceSql(SparkSession spark, LogicalPlan rows) {
  private static final Pattern TOKEN =
      Pattern.compile(
          """
          (?<timestamp> (?:timestamp|datetime) \\s* (?:\\(\\s*\\d\\s*\\))? (?=\\s*') )
          | '[^']*+(?:''[^']*+)*+' | "[^"]*+(?:""[^"]*+)*+" | `[^`]*+` | \\w+ | \\s+ | .""",
          Pattern.COMMENTS | Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  /** After these words a bracket starts a list. After any other it takes an item. */
  private static final Set<String> KEYWORDS =
      Set.of("and", "or", "not", "between", "when", "then", "else");

  LogicalPlan where(String text) {
    try {
      Expression parsed = spark.sessionState().sqlParser().parseExpression(respell(text));
      return new Filter(translate(parsed, true), rows);
    } catch (ParseException e) {
      throw new InvalidOptionException(
          "filter", "Cannot read the filter \"%s\". %s".formatted(text, e.getMessage()));
    }
  }

  /** Strings have no escapes but a doubled quote, lists are in brackets, and times have no zone. */
  private static String respell(String text) {
    StringBuilder out = new StringBuilder();
    Deque<String> closers = new ArrayDeque<>();
    String last = "";
    for (Matcher tokens = TOKEN.matcher(text); tokens.find(); ) {
      String token = tokens.group();
      char first = token.charAt(0);
      if (tokens.group("timestamp") != null) {
        out.append("timestamp_ntz ");
      } else if ((first == '\'' || first == '"') && token.length() > 1) {
        String quote = token.substring(0, 1);
        String value = token.substring(1, token.length() - 1).replace(quote + quote, quote);
        out.append('\'').append(value.replace("\\", "\\\\").replace("'", "\\'")).append('\'');
      } else if (first == '[') {
        boolean isNamed = last.equals("array");
        boolean isItem = !isNamed && last.matches("(?s).*[\\w`)\\]]") && !KEYWORDS.contains(last);
        out.append(isItem ? "[" : isNamed ? "(" : " array(");
        closers.push(isItem ? "]" : ")");
      } else {
        out.append(first == ']' && !closers.isEmpty() ? closers.pop() : token);
      }
      last = token.isBlank() ? last : token.toLowerCase(Locale.ROOT);
    }
    return out.toString();
  }

  /** With {@code onlyTruth}, false and null have the same effect on the whole filter. */
  private Expression translate(Expression given, boolean onlyTruth) {
    boolean connects = onlyTruth && (given instanceof And || given instanceof Or);
    Expression node = given.mapChildren(child -> translate(child, connects));
    List<Expression> parts = Scala.asJava(node.children());
    if (node instanceof UnresolvedFunction function && function.nameParts().size() == 1) {
      return translate(function, parts, onlyTruth);
    } else if (node instanceof Divide
        && parts.stream().allMatch(part -> typeOf(part) instanceof IntegralType)) {
      return call("div", parts);
    } else if (node instanceof UnresolvedExtractValue
        && typeOf(parts.get(0)) instanceof ArrayType) { // Items count from 1.
      return call("try_element_at", parts);
    }
    return node instanceof BinaryComparison || node instanceof In ? compared(node) : node;
  }

  private Expression translate(
      UnresolvedFunction function, List<Expression> arguments, boolean onlyTruth) {
    String name =
        function.nameParts().head().toLowerCase(Locale.ROOT).replaceFirst("^list_", "array_");
    if (name.matches("array_(has|contains|has_any|has_all)") && arguments.size() == 2) {
      // Where a list holds a null and no match, Spark says null and Lance false.
      Expression list = onlyTruth ? arguments.get(0) : call("array_compact", arguments.get(0));
      Expression sought = arguments.get(1);
      return switch (name) {
        case "array_has_any" -> call("arrays_overlap", list, sought);
        case "array_has_all" -> hasAll(list, sought);
        default -> call("array_contains", list, sought);
      };
    }
    return switch (name) {
      case "between" -> compared(function);
      case "is_valid" -> call("isnotnull", arguments);
      case "regexp_match" -> call("regexp_like", arguments);
      case "starts_with" -> call("startswith", arguments);
      case "ends_with" -> call("endswith", arguments);
      case "strpos" -> call("instr", arguments);
      case "make_array" -> call("array", arguments);
      case "array_length" -> call("array_size", arguments);
      case "log" -> arguments.size() == 1 ? call("log10", arguments) : function;
      case "concat" -> { // It skips nulls.
        List<Expression> joined = new ArrayList<>(arguments);
        joined.add(0, Literal.create("", DataTypes.StringType));
        yield call("concat_ws", joined);
      }
      default -> function;
    };
  }

  /** Item by item where the items are listed, which an index can answer. */
  private static Expression hasAll(Expression list, Expression sought) {
    if (sought instanceof UnresolvedFunction items
        && items.nameParts().head().equalsIgnoreCase("array")
        && items.children().nonEmpty()) {
      return Scala.asJava(items.children()).stream()
          .map(item -> call("array_contains", list, item))
          .reduce(And::new)
          .orElseThrow();
    }
    return new EqualTo(
        call("array_size", call("array_except", sought, list)),
        Literal.create(0, DataTypes.IntegerType));
  }

  /** Lance gives a constant the type of what it is compared with, where Spark widens the column. */
  private Expression compared(Expression test) {
    if (!test.children().exists(LanceSql::takesOtherType)) {
      return test;
    }
    DataType other =
        Scala.asJava(test.children()).stream()
            .filter(part -> !(part instanceof Literal))
            .findFirst()
            .map(this::typeOf)
            .orElse(DataTypes.NullType);
    return test.mapChildren(part -> takesOtherType(part) ? as((Literal) part, other) : part);
  }

  private static boolean takesOtherType(Expression part) {
    return part instanceof Literal
        && (part.dataType() instanceof DecimalType
            || part.dataType() instanceof DoubleType
            || part.dataType().equals(DataTypes.TimestampNTZType));
  }

  private static Expression as(Literal constant, DataType type) {
    if (constant.dataType().equals(DataTypes.TimestampNTZType)) { // In UTC, so the same number.
      return type.equals(DataTypes.TimestampType) ? new Literal(constant.value(), type) : constant;
    }
    return type.equals(DataTypes.FloatType) ? call("float", constant) : constant;
  }

  /** Void if it does not resolve, which the filter's own analysis then reports. */
  private DataType typeOf(Expression value) {
    NamedExpression column = Nodes.alias(value, "value", NamedExpression.newExprId());
    LogicalPlan plan =
        spark.sessionState().analyzer().execute(new Project(Scala.seq(List.of(column)), rows));
    return plan.resolved() ? plan.output().head().dataType() : DataTypes.NullType;
  }

  private static Expression call(String name, Expression... arguments) {
    return call(name, List.of(arguments));
  }

  private static Expression call(String name, List<Expression> arguments) {
    return UnresolvedFunction$.MODULE$.apply(name, Scala.seq(arguments), false);
  }
}
