package dev.javelin.format.table;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.scan.Projections;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A condition on rows, with SQL's logic: a comparison with a null row is neither true nor false.
 *
 * <p>A column is named like {@code price} or {@code address.city}. A value is a Boolean, any
 * Number, a String, a byte[], a LocalDate, a LocalTime, a Duration, an Instant for a timestamp with
 * a zone, or a LocalDateTime for one without. Text compares by its UTF-8 bytes, -0.0 equals 0.0,
 * and NaN equals itself and is above every other number.
 */
public final class Filter {
  private final Function<Schema, Predicate> binder;

  private Filter(Function<Schema, Predicate> binder) {
    this.binder = binder;
  }

  public static Filter isNull(String column) {
    return on(column, Predicates::isNull);
  }

  public static Filter isNotNull(String column) {
    return isNull(column).negate();
  }

  public static Filter equal(String column, Object value) {
    return compare(column, value, Predicates::equal);
  }

  public static Filter notEqual(String column, Object value) {
    return equal(column, value).negate();
  }

  public static Filter lessThan(String column, Object value) {
    return compare(column, value, Predicates::lessThan);
  }

  public static Filter atMost(String column, Object value) {
    return compare(column, value, Predicates::atMost);
  }

  public static Filter greaterThan(String column, Object value) {
    return compare(column, value, Predicates::greaterThan);
  }

  public static Filter atLeast(String column, Object value) {
    return compare(column, value, Predicates::atLeast);
  }

  public static Filter in(String column, Collection<?> values) {
    List<?> copy = new ArrayList<>(values);
    return on(column, field -> Predicates.in(field, copy));
  }

  public static Filter startsWith(String column, String prefix) {
    return compare(column, prefix, Predicates::startsWith);
  }

  public static Filter endsWith(String column, String suffix) {
    return compare(column, suffix, Predicates::endsWith);
  }

  public static Filter contains(String column, String part) {
    return compare(column, part, Predicates::contains);
  }

  public Filter and(Filter other) {
    return new Filter(schema -> Predicates.and(List.of(bind(schema), other.bind(schema))));
  }

  public Filter or(Filter other) {
    return new Filter(schema -> Predicates.or(List.of(bind(schema), other.bind(schema))));
  }

  public Filter negate() {
    return new Filter(schema -> bind(schema).not());
  }

  Predicate bind(Schema schema) {
    return binder.apply(schema);
  }

  private static Filter on(String column, Function<Field, Predicate> test) {
    return new Filter(schema -> test.apply(Projections.resolve(schema, column)));
  }

  private static Filter compare(
      String column, @Nullable Object value, BiFunction<Field, Object, Predicate> test) {
    if (value == null) {
      throw new InvalidInputException(
          "No row of '" + column + "' compares with null. Use Filter.isNull or Filter.isNotNull.");
    }
    return on(column, field -> test.apply(field, value));
  }
}
