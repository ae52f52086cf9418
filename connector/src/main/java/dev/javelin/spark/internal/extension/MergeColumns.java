package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.spark.internal.shim.Nodes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStar;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertAction;
import org.apache.spark.sql.catalyst.plans.logical.InsertStarAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateStarAction;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** What the actions of an unresolved MERGE take from the columns of its source. */
record MergeColumns(MergeIntoTable merge, StructType source) {
  /** The source's columns and fields that an action assigns to a column of the same name. */
  StructType assigned(StructType target) {
    if (hasStar(merge)) {
      return source;
    }
    List<List<String>> paths = new ArrayList<>();
    for (MergeAction action : asJava(merge.matchedActions())) {
      asJava(action.children()).forEach(part -> pathOf(part, target).ifPresent(paths::add));
    }
    for (MergeAction action : asJava(merge.notMatchedActions())) {
      asJava(action.children()).forEach(part -> pathOf(part, target).ifPresent(paths::add));
    }
    return select(source, paths);
  }

  static boolean hasStar(MergeIntoTable merge) {
    return merge.matchedActions().exists(UpdateStarAction.class::isInstance)
        || merge.notMatchedActions().exists(InsertStarAction.class::isInstance);
  }

  /** A column that the table has follows the source's only if it gets that column's values. */
  private Optional<List<String>> pathOf(Expression part, StructType target) {
    if (!(part instanceof Assignment assignment
        && assignment.key() instanceof UnresolvedAttribute key)) {
      return Optional.empty();
    }
    List<String> parts = asJava(key.nameParts());
    // The first parts may name the table.
    for (int skipped = 0; skipped < parts.size(); skipped++) {
      List<String> path = parts.subList(skipped, parts.size());
      if (has(target, path)) {
        return assignment.value() instanceof UnresolvedAttribute value
                && same(value.nameParts().last(), path.get(path.size() - 1))
            ? Optional.of(path)
            : Optional.empty();
      } else if (has(source, path) || has(target, path.subList(0, 1))) {
        return Optional.of(path);
      }
    }
    return Optional.empty();
  }

  private static boolean has(DataType type, List<String> path) {
    return path.isEmpty()
        || (type instanceof StructType struct
            && Arrays.stream(struct.fields())
                .filter(field -> same(field.name(), path.get(0)))
                .anyMatch(field -> has(field.dataType(), path.subList(1, path.size()))));
  }

  private static StructType select(StructType all, List<List<String>> paths) {
    StructType selected = new StructType();
    for (StructField field : all.fields()) {
      List<List<String>> below =
          paths.stream()
              .filter(path -> same(path.get(0), field.name()) && has(all, path))
              .map(path -> path.subList(1, path.size()))
              .toList();
      if (below.contains(List.<String>of())) {
        selected = selected.add(field);
      } else if (!below.isEmpty()) {
        selected = selected.add(field.name(), select((StructType) field.dataType(), below));
      }
    }
    return selected;
  }

  /**
   * The statement with each star spelt out for the source's columns, so that the table's others
   * keep their values or get their defaults. The source gives them again under names of their own.
   */
  LogicalPlan withoutStars() {
    if (!hasStar(merge)) {
      return merge;
    }
    List<NamedExpression> output = new ArrayList<>(List.of(new UnresolvedStar(Option.empty())));
    List<Assignment> all = new ArrayList<>();
    for (String column : source.fieldNames()) {
      String own = "_source_" + all.size() + "_" + column;
      output.add(Nodes.alias(attribute(column), own, NamedExpression.newExprId()));
      all.add(new Assignment(attribute(column), attribute(own)));
    }
    LogicalPlan spelt =
        Nodes.with(merge, "sourceTable", new Project(seq(output), merge.sourceTable()));
    return spelt.mapExpressions(
        action -> {
          if (action instanceof UpdateStarAction star) {
            return Nodes.create(UpdateAction.class, star.condition(), seq(all));
          }
          return action instanceof InsertStarAction star
              ? Nodes.create(InsertAction.class, star.condition(), seq(all))
              : action;
        });
  }

  private static UnresolvedAttribute attribute(String name) {
    return UnresolvedAttribute.quoted(name);
  }

  private static boolean same(String a, String b) {
    return SQLConf.get().caseSensitiveAnalysis() ? a.equals(b) : a.equalsIgnoreCase(b);
  }
}
