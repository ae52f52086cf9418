package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.table.PathTarget;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.table.TableNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStar;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Lets a write by name leave out nullable columns and, with {@code mergeSchema}, bring new ones.
 * Spark refuses both unless a table accepts any schema, and such a table could not be updated.
 */
final class WritesByName {
  private record Target(SparkTable table, CaseInsensitiveStringMap options) {}

  private WritesByName() {}

  static LogicalPlan adapt(LogicalPlan node) {
    if (node instanceof V2WriteCommand write && write.isByName()) {
      Target target = targetOf((LogicalPlan) write.table());
      if (target == null) {
        return node;
      }
      return node instanceof AppendData append
              && merges(target, CollectionConverters.asJava(append.writeOptions()))
          ? acceptingAnySchema(node, target)
          : withNulls(node, missing(target, write.query()));
    }
    if (node instanceof InsertIntoStatement insert
        && (insert.byName() || insert.userSpecifiedCols().nonEmpty())) {
      Target target = targetOf(insert.table());
      return target == null ? node : adapt(insert, target);
    }
    return node;
  }

  private static LogicalPlan adapt(InsertIntoStatement insert, Target target) {
    if (insert.byName()) {
      return !insert.overwrite() && merges(target, Map.of())
          ? acceptingAnySchema(insert, target)
          : withNulls(insert, missing(target, insert.query()));
    }
    List<String> listed = CollectionConverters.asJava(insert.userSpecifiedCols());
    List<String> missing = missing(target, listed);
    return missing.isEmpty()
        ? insert
        : Nodes.renamed(
            withNulls(insert, missing), Stream.concat(listed.stream(), missing.stream()).toList());
  }

  private static @Nullable Target targetOf(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table) {
      return new Target(table, relation.options());
    }
    if (plan instanceof UnresolvedRelation relation && !NamedReads.isTempView(relation)) {
      List<String> parts = CollectionConverters.asJava(relation.multipartIdentifier());
      if (TableNames.find(TableNames.qualify(parts)).orElse(null) instanceof SparkTable table) {
        Map<String, String> options = new HashMap<>(relation.options().asCaseSensitiveMap());
        options.keySet().removeIf(key -> key.startsWith("__")); // Spark's notes to its analyzer.
        return new Target(table, new CaseInsensitiveStringMap(options));
      }
    }
    return null;
  }

  private static boolean merges(Target target, Map<String, String> writeOptions) {
    return Options.of(writeOptions)
        .withDefaults(target.options().asCaseSensitiveMap())
        .withDefaults(target.table().loaded().config())
        .flag("mergeSchema")
        .orElse(false);
  }

  private static LogicalPlan acceptingAnySchema(LogicalPlan write, Target target) {
    PathTarget open = new PathTarget(target.table().ref());
    LogicalPlan relation = DataSourceV2Relation.create(open, Option.empty(), Option.empty());
    return Nodes.with(
        write,
        LogicalPlan.class,
        Nodes.with(relation, CaseInsensitiveStringMap.class, target.options()));
  }

  /** Spark matches the columns as soon as it has resolved the query, so this has to look ahead. */
  private static List<String> missing(Target target, LogicalPlan query) {
    LogicalPlan resolved =
        query.resolved() ? query : SparkSession.active().sessionState().analyzer().execute(query);
    return resolved.resolved()
        ? missing(target, List.of(resolved.schema().fieldNames()))
        : List.of();
  }

  private static List<String> missing(Target target, List<String> given) {
    Set<String> present =
        SQLConf.get().caseSensitiveAnalysis()
            ? new TreeSet<>()
            : new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    present.addAll(given);
    return target.table().loaded().schema().fields().stream()
        .filter(column -> column.nullable() && !present.contains(column.name()))
        .map(Field::name)
        .toList();
  }

  private static LogicalPlan withNulls(LogicalPlan write, List<String> columns) {
    if (columns.isEmpty()) {
      return write;
    }
    List<NamedExpression> output = new ArrayList<>(List.of(new UnresolvedStar(Option.empty())));
    for (String column : columns) {
      output.add(
          new Alias(
              new Literal(null, DataTypes.NullType),
              column,
              NamedExpression.newExprId(),
              Nodes.seq(List.of()),
              Option.empty(),
              Nodes.seq(List.of())));
    }
    return write.mapChildren(query -> new Project(Nodes.seq(output), query));
  }
}
