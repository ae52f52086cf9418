package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.table.RowOperation;
import dev.javelin.spark.internal.write.Assignments;
import dev.javelin.spark.internal.write.RowChangeWrite;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.RowDeltaUtils;
import org.apache.spark.sql.types.DataType;
import scala.Option;
import scala.collection.Seq;

/**
 * Finds the columns that an UPDATE or MERGE assigns, and keeps Spark from reading the others.
 *
 * <p>Spark plans each clause as a list of expressions: a code for its operation, then a value for
 * every column of the target. An unassigned column's value is that column itself. A plan of any
 * other shape is left alone, and then writes whole rows.
 */
final class AssignedColumns {
  private final RowOperation operation;
  private final List<Attribute> target;

  /** The table's columns by their place in the target, which may have metadata columns too. */
  private final Map<Integer, Field> columns = new LinkedHashMap<>();

  /** The columns that the table's rules read or set for this statement, and those that they set. */
  private final Set<Field> ruled = new HashSet<>();

  private final Set<Field> generated = new HashSet<>();

  AssignedColumns(RowOperation operation, Seq<Attribute> target) {
    this.operation = operation;
    this.target = asJava(target);
    List<String> names = this.target.stream().map(Attribute::name).toList();
    operation.columns().forEach(column -> columns.put(names.indexOf(column.name()), column));
  }

  /** The query with constants in place of the unassigned columns of updated rows. */
  LogicalPlan prune(LogicalPlan query) {
    // In a plan that was pruned before, the constants would pass for assignments.
    if (operation.assignments() != null || !startsWithTarget(query)) {
      return query;
    }
    if (query instanceof Project project) {
      List<Expression> clause =
          asJava(project.projectList()).stream().map(Expression.class::cast).toList();
      if (!is(clause, RowDeltaUtils.UPDATE_OPERATION())) {
        return query;
      }
      List<Field> assigned = learn(List.of(clause), false);
      return new Project(
          seq(
              blank(clause, assigned, query.output()).stream()
                  .map(NamedExpression.class::cast)
                  .toList()),
          project.child());
    }
    if (query instanceof MergeRows merge) {
      List<List<Expression>> updates = new ArrayList<>();
      for (List<Expression> clause : clausesOf(merge)) {
        if (is(clause, RowDeltaUtils.UPDATE_OPERATION())) {
          updates.add(clause);
        } else if (!is(clause, RowDeltaUtils.DELETE_OPERATION())
            && !is(clause, RowDeltaUtils.INSERT_OPERATION())) {
          return query;
        }
      }
      List<Field> assigned = learn(updates, !merge.notMatchedInstructions().isEmpty());
      return merge.mapExpressions(part -> blankInstruction(part, assigned, merge.output()));
    }
    return query;
  }

  private static List<List<Expression>> clausesOf(MergeRows merge) {
    return Stream.of(
            merge.matchedInstructions(),
            merge.notMatchedInstructions(),
            merge.notMatchedBySourceInstructions())
        .flatMap(instructions -> asJava(instructions).stream())
        .flatMap(instruction -> asJava(instruction.outputs()).stream())
        .map(output -> asJava(output))
        .toList();
  }

  private boolean startsWithTarget(LogicalPlan query) {
    List<String> names = asJava(query.output()).stream().skip(1).map(Attribute::name).toList();
    return !columns.containsKey(-1)
        && names.size() >= target.size()
        && names.subList(0, target.size()).equals(target.stream().map(Attribute::name).toList());
  }

  private List<Field> learn(List<List<Expression>> updates, boolean inserts) {
    List<Field> assigned = new ArrayList<>();
    for (int place = 0; place < target.size(); place++) {
      Attribute own = target.get(place);
      int slot = place + 1;
      List<Expression> values = updates.stream().map(clause -> clause.get(slot)).toList();
      if (values.stream().allMatch(value -> isSame(value, own))) {
        continue;
      }
      Field column = columns.get(place);
      if (column == null) {
        throw new InvalidInputException(
            "'%s' is a metadata column, and cannot be assigned.".formatted(own.name()));
      }
      values.forEach(value -> checkCarried(value, own, column, column.name()));
      assigned.add(column);
    }
    if (assigned.isEmpty() && !updates.isEmpty()) {
      // SET x = x still updates its rows, and an update must bring some column.
      assigned.add(
          columns.values().stream()
              .min(
                  Comparator.comparing(SparkTypes::losesDetail)
                      .thenComparing(column -> !column.kind().isFixedWidth()))
              .orElseThrow());
      Field column = assigned.get(0);
      checkExact(column, column.name());
    }
    Rules rules = Rules.of(operation.read()).touching(assigned);
    named(rules.generated()).filter(column -> !assigned.contains(column)).forEach(assigned::add);
    named(rules.generated()).forEach(generated::add);
    named(rules.columns()).forEach(ruled::add);
    operation.assign(new Assignments(assigned, inserts));
    return assigned;
  }

  private Stream<Field> named(List<Field> current) {
    List<String> names = current.stream().map(Field::name).toList();
    return columns.values().stream().filter(column -> names.contains(column.name()));
  }

  /** Checks what a clause does not assign but must write, since its column is written whole. */
  private static void checkCarried(Expression value, Expression own, Field field, String path) {
    if (isSame(value, own)) {
      checkExact(field, path);
    } else if (bare(value) instanceof CreateNamedStruct struct
        && struct.valExprs().size() == field.children().size()) {
      for (int i = 0; i < field.children().size(); i++) {
        Field child = field.child(i);
        Expression part = new GetStructField(own, i, Option.empty());
        checkCarried(struct.valExprs().apply(i), part, child, path + "." + child.name());
      }
    }
  }

  private static void checkExact(Field field, String path) {
    if (SparkTypes.losesDetail(field)) {
      throw new UnsupportedFeatureException(
          ("This statement would rewrite '%s' in rows where it does not assign it, and Spark cannot"
                  + " hold those values exactly. Assign it in every clause that updates, use"
                  + " separate statements, or update through the Java API.")
              .formatted(path));
    }
  }

  private Expression blankInstruction(
      Expression part, List<Field> assigned, Seq<Attribute> output) {
    if (!(part instanceof MergeRows.Keep keep)
        || is(asJava(keep.output()), RowDeltaUtils.INSERT_OPERATION())) {
      return part;
    }
    List<Expression> children = new ArrayList<>(List.of(keep.condition()));
    List<Expression> clause = blank(asJava(keep.output()), assigned, output);
    // Spark 4.0 repeats the metadata columns after the last value that it uses.
    clause.subList(output.size(), clause.size()).replaceAll(value -> constantLike(value, true));
    children.addAll(clause);
    return part.withNewChildren(seq(children));
  }

  private List<Expression> blank(
      List<Expression> clause, List<Field> assigned, Seq<Attribute> output) {
    List<Expression> result = new ArrayList<>(clause);
    for (int place = 0; place < target.size(); place++) {
      Field column = columns.get(place);
      Expression value = clause.get(place + 1);
      boolean unused =
          column == null
              ? !locatesRow(target.get(place))
              : !assigned.contains(column) && !ruled.contains(column);
      // A null has the writer compute the column.
      if (unused || (generated.contains(column) && isSame(value, target.get(place)))) {
        Expression constant = constantLike(value, output.apply(place + 1).nullable());
        result.set(
            place + 1,
            value instanceof Alias ? value.withNewChildren(seq(List.of(constant))) : constant);
      }
    }
    return result;
  }

  /** Spark adds all metadata columns once one is used, and a table may be unable to give some. */
  private static boolean locatesRow(Attribute metadata) {
    return Stream.of(RowChangeWrite.ADDRESS, RowChangeWrite.FRAGMENT)
        .anyMatch(needed -> needed.describe().equals(metadata.name()));
  }

  /**
   * The plan above relies on whether a value can be null. After an outer join a required column
   * seems to be, while the {@code MERGE}'s output still says that it is not.
   */
  private static Expression constantLike(Expression value, boolean outputIsNullable) {
    if (value.nullable() && outputIsNullable) {
      return new Literal(null, value.dataType());
    }
    try {
      // Its name, "default", is a keyword in Java.
      return (Expression)
          Literal.class.getMethod("default", DataType.class).invoke(null, value.dataType());
    } catch (ReflectiveOperationException e) {
      return bare(value); // The column is read after all.
    }
  }

  private static boolean is(List<Expression> clause, int code) {
    return bare(clause.get(0)) instanceof Literal literal
        && Integer.valueOf(code).equals(literal.value());
  }

  private static boolean isSame(Expression value, Expression own) {
    return bare(value).semanticEquals(own);
  }

  private static Expression bare(Expression value) {
    return value instanceof Alias || value instanceof AssertNotNull
        ? bare(value.children().head())
        : value;
  }
}
