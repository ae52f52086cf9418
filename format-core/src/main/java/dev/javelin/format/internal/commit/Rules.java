package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What each written row of a table must obey. A column's default or generating expression is in its
 * metadata, where it follows a rename, and a constraint is in the config.
 *
 * @param all the generated columns, and then the constraints, which may read those
 */
public record Rules(Schema schema, List<Rule> all) {
  public static final String DEFAULT_KEY = "javelin:default";
  public static final String GENERATED_KEY = "javelin:generated";
  public static final String CONSTRAINT_PREFIX = "javelin.constraints.";

  /** Of the property by which SQL shows and sets {@link #GENERATED_KEY}. */
  public static final String GENERATED_PREFIX = "javelin.generated.";

  private static final Pattern CONSTRAINT =
      Pattern.compile("(?is)(?:javelin|delta)\\.constraints\\.(.+)");

  public static Rules of(Manifest table) {
    return of(table.schema(), table.config());
  }

  public static Rules of(Schema schema, Map<String, String> config) {
    List<Rule> all = new ArrayList<>();
    schema.fields().forEach(column -> generationOf(column).ifPresent(all::add));
    config.forEach(
        (key, sql) ->
            constraintName(key)
                .filter(name -> !sql.isBlank())
                .ifPresent(name -> all.add(new Rule(Rule.Kind.CHECK, name, sql))));
    return new Rules(schema, List.copyOf(all));
  }

  /** The name of the constraint that a property holds, in our spelling or in Delta's. */
  public static Optional<String> constraintName(String key) {
    Matcher match = CONSTRAINT.matcher(key);
    return match.matches() ? Optional.of(match.group(1)) : Optional.empty();
  }

  /** The column that a property is about, if it gives a generating expression. */
  public static Optional<String> generatedBy(String key) {
    return key.regionMatches(true, 0, GENERATED_PREFIX, 0, GENERATED_PREFIX.length())
        ? Optional.of(key.substring(GENERATED_PREFIX.length()))
        : Optional.empty();
  }

  public static Optional<Rule> defaultOf(Field column) {
    return Optional.ofNullable(column.metadata().get(DEFAULT_KEY))
        .map(sql -> new Rule(Rule.Kind.DEFAULT, column.name(), sql));
  }

  public static Optional<Rule> generationOf(Field column) {
    return Optional.ofNullable(column.metadata().get(GENERATED_KEY))
        .map(sql -> new Rule(Rule.Kind.GENERATED, column.name(), sql));
  }

  /** Whether the column gets a value when a write leaves it out. */
  public static boolean isFilled(Field column) {
    return defaultOf(column).isPresent() || generationOf(column).isPresent();
  }

  /** A column's rule belongs to its table, and must not follow the column into another. */
  public static Field without(Field column) {
    Map<String, String> metadata = new TreeMap<>(column.metadata());
    metadata.keySet().removeAll(List.of(DEFAULT_KEY, GENERATED_KEY));
    return column.withMetadata(metadata);
  }

  public static Schema without(Schema columns) {
    return columns.withFields(columns.fields().stream().map(Rules::without).toList());
  }

  /** Those that an update of some top-level columns must apply. */
  public Rules touching(Collection<Field> assigned) {
    Set<String> written = new HashSet<>();
    assigned.forEach(column -> written.add(column.name()));
    List<Rule> touched = new ArrayList<>();
    for (Rule rule : all) {
      if (columnsOf(rule).anyMatch(column -> written.contains(column.name()))) {
        touched.add(rule);
        if (rule.kind() == Rule.Kind.GENERATED) {
          written.add(rule.name());
        }
      }
    }
    return new Rules(schema, List.copyOf(touched));
  }

  /** Those that an earlier version lacks. */
  public Rules since(Rules earlier) {
    return new Rules(schema, all.stream().filter(rule -> !earlier.all.contains(rule)).toList());
  }

  /** The top-level columns that they read or set. */
  public List<Field> columns() {
    return all.stream().flatMap(this::columnsOf).distinct().toList();
  }

  /** The top-level columns that they set. */
  public List<Field> generated() {
    return schema.fields().stream()
        .filter(column -> all.stream().anyMatch(rule -> rule.sets(column)))
        .toList();
  }

  /** For a writer without Spark. It also refuses the defaults of columns that the rows lack. */
  public void refuseAny(Schema rows) {
    all.forEach(rule -> refuse(rule, "Write through Spark"));
    List<String> given = rows.fields().stream().map(Field::name).toList();
    schema.fields().stream()
        .filter(column -> !given.contains(column.name()))
        .flatMap(column -> defaultOf(column).stream())
        .forEach(rule -> refuse(rule, "Include the column, or write through Spark"));
  }

  /** Refuses a schema that has lost, renamed or retyped a field which one of these reads. */
  public void checkInputsStay(Schema after) {
    for (Rule rule : all) {
      if (rule.kind() == Rule.Kind.GENERATED
          && after.fields().stream()
              .flatMap(column -> generationOf(column).stream())
              .noneMatch(kept -> kept.sql().equals(rule.sql()))) {
        continue;
      }
      fieldsReadBy(rule).forEach(input -> checkStays(rule, input, after));
    }
  }

  /** The fields, nested ones too, that must keep their names and types. */
  public List<Field> fieldsRead() {
    return all.stream().flatMap(this::fieldsReadBy).toList();
  }

  private Stream<Field> fieldsReadBy(Rule rule) {
    Set<String> named = rule.names(true);
    return rule.inputs(schema).stream().flatMap(input -> partsOf(input, named));
  }

  private static Stream<Field> partsOf(Field field, Set<String> named) {
    return Stream.concat(
        Stream.of(field),
        field.children().stream()
            .filter(
                child ->
                    field.kind() != Kind.STRUCT
                        || child.flatten().map(Field::name).anyMatch(named::contains))
            .flatMap(child -> partsOf(child, named)));
  }

  private void checkStays(Rule rule, Field old, Schema after) {
    if (after
        .byId(old.id())
        .filter(now -> now.name().equals(old.name()) && now.type().equals(old.type()))
        .isEmpty()) {
      throw new InvalidInputException(
          "Cannot drop, rename or retype '%s': %s reads it. %s first."
              .formatted(schema.nameOf(old.id()), rule, rule.removal()));
    }
  }

  private Stream<Field> columnsOf(Rule rule) {
    return Stream.concat(rule.inputs(schema).stream(), schema.fields().stream().filter(rule::sets));
  }

  private static void refuse(Rule rule, String advice) {
    throw new UnsupportedFeatureException(
        "The Java API cannot evaluate %s, so it cannot write these rows. %s."
            .formatted(rule, advice));
  }
}
