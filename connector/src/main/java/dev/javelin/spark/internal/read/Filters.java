package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.blob.BlobViews;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.Unit;
import dev.javelin.format.internal.search.TextColumn;
import dev.javelin.spark.internal.convert.SparkTypes;
import java.time.Duration;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.GeneralScalarExpression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.UserDefinedScalarFunc;
import org.apache.spark.sql.internal.connector.ToStringSQLBuilder;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Spark's V2 predicates as ours, for scans, overwrites and runtime filters. One that might select
 * other rows than Spark would gives nothing.
 */
public final class Filters {
  /** The types whose literals predicates take as Spark holds them. */
  private static final List<DataType> PLAIN_TYPES =
      List.of(
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.FloatType,
          DataTypes.DoubleType,
          DataTypes.BinaryType);

  private static final Map<String, BiFunction<Field, Object, Predicate>> COMPARISONS =
      Map.of(
          "=", Predicates::equal,
          "<>", (field, value) -> Predicates.equal(field, value).not(),
          "<=>", Predicates::equalNullSafe,
          "<", Predicates::lessThan,
          "<=", Predicates::atMost,
          ">", Predicates::greaterThan,
          ">=", Predicates::atLeast,
          "STARTS_WITH", Predicates::startsWith,
          "ENDS_WITH", Predicates::endsWith,
          "CONTAINS", Predicates::contains);

  private final Function<String, Optional<Field>> columns;

  /** Takes the field of each top-level name, metadata columns included. */
  public Filters(Function<String, Optional<Field>> columns) {
    this.columns = columns;
  }

  public Optional<Predicate> translate(Expression filter) {
    if (!(filter instanceof GeneralScalarExpression call)) {
      return Optional.empty();
    }
    UserDefinedScalarFunc words = MatchCall.pushedIn(call);
    if (words != null) {
      return hasWords(words);
    }
    Expression[] operands = call.children();
    return switch (call.name()) {
      case "ALWAYS_TRUE" -> Optional.of(Predicates.TRUE);
      case "ALWAYS_FALSE" -> Optional.of(Predicates.FALSE);
      case "AND" -> both(operands).map(Predicates::and);
      case "OR" -> both(operands).map(Predicates::or);
      case "NOT" -> translate(operands[0]).map(Predicate::not);
      case "IS_NULL" -> field(operands[0]).map(Predicates::isNull);
      case "IS_NOT_NULL" -> field(operands[0]).map(Predicates::isNull).map(Predicate::not);
      case "IN" -> in(operands);
      default ->
          ArrayContainsCall.argumentsOf(call)
              .map(this::hasItem)
              .orElseGet(() -> comparison(call.name(), operands));
    };
  }

  /** A filter as SQL. Spark's own text shows a date or a time as a number. */
  static String describe(Expression filter) {
    return new ToStringSQLBuilder() {
      @Override
      protected String visitLiteral(Literal<?> literal) {
        return new org.apache.spark.sql.catalyst.expressions.Literal(
                literal.value(), literal.dataType())
            .sql();
      }
    }.build(filter);
  }

  private Optional<List<Predicate>> both(Expression[] sides) {
    return translate(sides[0])
        .flatMap(first -> translate(sides[1]).map(second -> List.of(first, second)));
  }

  /** Spark has put the column first. */
  private Optional<Predicate> comparison(String name, Expression[] operands) {
    BiFunction<Field, Object, Predicate> test = COMPARISONS.get(name);
    return test == null
        ? Optional.empty()
        : field(operands[0])
            .filter(Filters::comparesAsStored)
            .flatMap(field -> value(operands[1]).map(value -> test.apply(field, value)));
  }

  private Optional<Predicate> hasItem(Expression[] arguments) {
    return field(arguments[0])
        .filter(list -> SparkTypes.typeOf(list) instanceof ArrayType)
        .filter(list -> !SparkTypes.isIndivisible(list))
        .filter(list -> comparesAsStored(SparkTypes.itemOf(list)))
        .flatMap(
            list ->
                arguments[1] instanceof Literal<?> many && many.dataType() instanceof ArrayType
                    ? items(many.value(), many.dataType())
                        .map(items -> Predicates.hasAnyItem(list, items))
                    : value(arguments[1]).map(item -> Predicates.hasItem(list, item)));
  }

  /**
   * The items of a constant for {@code arrays_overlap}. Spark has rules of its own for an empty one
   * and one with a null, and it compares by hash, which tells the zeros apart.
   */
  static Optional<List<Object>> items(@Nullable Object array, DataType type) {
    if (!(array instanceof ArrayData data) || data.numElements() == 0) {
      return Optional.empty();
    }
    DataType itemType = ((ArrayType) type).elementType();
    List<Object> items = new ArrayList<>();
    for (int i = 0; i < data.numElements(); i++) {
      value(data.isNullAt(i) ? null : data.get(i, itemType), itemType)
          .filter(item -> !isSignedZero(item))
          .ifPresent(items::add);
    }
    return items.size() == data.numElements() ? Optional.of(items) : Optional.empty();
  }

  private static boolean isSignedZero(@Nullable Object value) {
    return (value instanceof Double || value instanceof Float)
        && ((Number) value).doubleValue() == 0;
  }

  private Optional<Predicate> hasWords(UserDefinedScalarFunc call) {
    return field(call.children()[0])
        .filter(TextColumn::holdsText)
        .flatMap(
            text ->
                value(call.children()[1])
                    .map(query -> MatchCall.predicate(call, text, (byte[]) query)));
  }

  private Optional<Predicate> in(Expression[] operands) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 1; i < operands.length; i++) {
      Object value = value(operands[i]).orElse(null);
      // Spark compares a long list by hash and a short one by value, which differ for a zero's
      // sign.
      if (isSignedZero(value) || (value == null && !isNull(operands[i]))) {
        return Optional.empty();
      }
      values.add(value);
    }
    // A setting decides what a null in an empty list gives.
    return field(operands[0])
        .filter(field -> comparesAsStored(field) && !values.isEmpty())
        .map(field -> Predicates.in(field, values));
  }

  /** A column or a field inside structs. Spark has already given the names their stored case. */
  private Optional<Field> field(Expression operand) {
    if (!(operand instanceof NamedReference reference)) {
      return Optional.empty();
    }
    String[] path = reference.fieldNames();
    Optional<Field> field = columns.apply(path[0]);
    for (int depth = 1; depth < path.length; depth++) {
      String child = path[depth];
      field =
          field
              .filter(parent -> parent.kind() == Kind.STRUCT && !SparkTypes.isIndivisible(parent))
              .flatMap(parent -> Schema.find(parent.children(), child));
    }
    return field.filter(Filters::isKnown);
  }

  static boolean isKnown(Field field) {
    return field.flatten().noneMatch(part -> part.kind() == Kind.UNKNOWN);
  }

  /** The name of the top-level column that an expression is, if it is one. */
  static Optional<String> columnName(Expression expression) {
    return expression instanceof NamedReference column && column.fieldNames().length == 1
        ? Optional.of(column.fieldNames()[0])
        : Optional.empty();
  }

  /** Whether Spark sees the stored values, unrounded and in their stored order. */
  static boolean comparesAsStored(Field field) {
    DataType type = SparkTypes.typeOf(field);
    if (field.isBlob()
        || BlobViews.isView(field)
        || type instanceof UserDefinedType
        || !Keys.isOrdered(field.type())) {
      return false;
    }
    return switch (field.kind()) {
      case STRING, LARGE_STRING -> comparesByBytes(type);
      case DECIMAL128, DECIMAL256 -> type instanceof DecimalType;
      case TIMESTAMP, DURATION -> field.type().unit() != Unit.NANOSECOND;
      case TIME32, TIME64 -> field.type().unit() == Unit.NANOSECOND;
      case DATE64 -> false; // Writers may leave a time of day in it, which Spark does not see.
      default -> true;
    };
  }

  private static boolean comparesByBytes(DataType text) {
    return text.equals(DataTypes.StringType) || text.typeName().matches("varchar\\(\\d+\\)");
  }

  private static boolean isNull(Expression operand) {
    return operand instanceof Literal<?> literal && literal.value() == null;
  }

  private static Optional<Object> value(Expression operand) {
    return operand instanceof Literal<?> literal
        ? value(literal.value(), literal.dataType())
        : Optional.empty();
  }

  /** One of Catalyst's values as predicates take it, if they can and it is not null. */
  static Optional<Object> value(@Nullable Object value, DataType type) {
    if (value == null) {
      return Optional.empty();
    } else if (PLAIN_TYPES.contains(type) || type instanceof YearMonthIntervalType) {
      return Optional.of(value);
    } else if (value instanceof UTF8String text && comparesByBytes(type)) {
      return Optional.of(text.getBytes());
    } else if (value instanceof Decimal decimal) {
      return Optional.of(decimal.toJavaBigDecimal());
    } else if (type.equals(DataTypes.DateType)) {
      return Optional.of(LocalDate.ofEpochDay((Integer) value));
    } else if (type.equals(DataTypes.TimestampType)) {
      return Optional.of(DateTimeUtils.microsToInstant((Long) value));
    } else if (type.equals(DataTypes.TimestampNTZType)) {
      return Optional.of(DateTimeUtils.microsToLocalDateTime((Long) value));
    } else if (type instanceof DayTimeIntervalType) {
      return Optional.of(Duration.of((Long) value, ChronoUnit.MICROS));
    }
    return Optional.empty();
  }
}
