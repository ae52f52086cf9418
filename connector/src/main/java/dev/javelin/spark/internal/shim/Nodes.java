package dev.javelin.spark.internal.shim;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The fields of Catalyst's nodes, by name. Nodes gain fields from one Spark release to the next, so
 * their constructors cannot be called. A lookup that fails throws, since a rule that quietly did
 * nothing could send a statement to the wrong version or branch.
 */
public final class Nodes {
  private Nodes() {}

  /** The value of a field that the node must have. */
  public static Object get(TreeNode<?> node, String field) {
    return node.productElement(placeOf(node, field));
  }

  /** The value of a field that only some of the nodes in question, or some releases, have. */
  public static Optional<Object> find(TreeNode<?> node, String field) {
    return Shims.fieldNames(node).contains(field)
        ? Optional.of(get(node, field))
        : Optional.empty();
  }

  /** Whether the value of any field passes a test. */
  public static boolean holds(TreeNode<?> node, Predicate<Object> test) {
    return values(node).anyMatch(test);
  }

  /** An equal node, whose tags are its own. */
  public static <T extends TreeNode<T>> T copyOf(TreeNode<T> node) {
    return node.makeCopy(values(node).toArray());
  }

  /** A copy in which a field has another value. */
  public static <T extends TreeNode<T>> T with(TreeNode<T> node, String field, Object value) {
    return copy(node, placeOf(node, field), value);
  }

  /**
   * A copy that holds {@code value} in place of {@code old}. Unlike {@code withNewChildren}, this
   * reaches a plan that is no child, and keeps a replacement that equals the original.
   */
  public static LogicalPlan replacing(LogicalPlan node, LogicalPlan old, LogicalPlan value) {
    for (int place = 0; place < node.productArity(); place++) {
      if (node.productElement(place) == old) {
        return copy(node, place, value);
      }
    }
    throw lacks(node, "that holds its " + old.nodeName());
  }

  /** A node from its first fields. Those that later releases add take their defaults. */
  public static <T> T create(Class<T> type, Object... given) {
    Constructor<?> constructor = type.getConstructors()[0];
    Object[] fields = Arrays.copyOf(given, constructor.getParameterCount());
    try {
      for (int place = given.length; place < fields.length; place++) {
        fields[place] = type.getMethod("apply$default$" + (place + 1)).invoke(null);
      }
      return type.cast(constructor.newInstance(fields));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "Javelin does not support this build of Spark: it cannot make " + type.getName(), e);
    }
  }

  /**
   * A node as Spark's own parser makes it of well-formed SQL, with all of this release's fields.
   */
  public static LogicalPlan parse(String sql) {
    try {
      ParserInterface spark = new SparkSqlParser();
      return spark.parsePlan(sql);
    } catch (ParseException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A copy of a relation with each of its columns changed. */
  public static LogicalPlan mapOutput(
      LogicalPlan relation, UnaryOperator<AttributeReference> change) {
    List<AttributeReference> output =
        Scala.asJava(relation.output()).stream()
            .map(column -> change.apply((AttributeReference) column))
            .toList();
    return with(relation, "output", Scala.seq(output));
  }

  /** New columns, of the types that a relation would give them. */
  public static List<Attribute> attributes(StructType columns) {
    StructType plain = CharVarcharUtils.replaceCharVarcharWithStringInSchema(columns);
    return List.copyOf(Scala.asJava(DataTypeUtils.toAttributes(plain)));
  }

  public static Alias alias(Expression value, String name, ExprId id) {
    return new Alias(value, name, id, Scala.seq(List.of()), Option.empty(), Scala.seq(List.of()));
  }

  private static <T extends TreeNode<T>> T copy(TreeNode<T> node, int place, Object value) {
    Object[] fields = values(node).toArray();
    fields[place] = value;
    return node.makeCopy(fields);
  }

  private static Stream<Object> values(TreeNode<?> node) {
    return IntStream.range(0, node.productArity()).mapToObj(node::productElement);
  }

  private static int placeOf(TreeNode<?> node, String field) {
    int place = Shims.fieldNames(node).indexOf(field);
    if (place < 0) {
      throw lacks(node, "'" + field + "'");
    }
    return place;
  }

  private static IllegalStateException lacks(TreeNode<?> node, String field) {
    return new IllegalStateException(
        ("Javelin does not support this build of Spark: %s has no field %s, only %s. Use a Spark"
                + " release that Javelin's manual lists.")
            .formatted(node.nodeName(), field, Shims.fieldNames(node)));
  }
}
