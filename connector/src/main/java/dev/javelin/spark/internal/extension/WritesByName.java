package dev.javelin.spark.internal.extension;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Rule;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.PathTarget;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedStar;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Lets a write by name leave out nullable columns and, with {@code mergeSchema}, bring new ones.
 * Spark refuses both unless a table accepts any schema, and such a table could not be updated.
 */
record WritesByName(SparkSession session) {
  private record Target(SparkTable table, CaseInsensitiveStringMap options, LogicalPlan relation) {}

  LogicalPlan adapt(LogicalPlan node) {
    return withGrownStructs(withColumns(node));
  }

  private LogicalPlan withGrownStructs(LogicalPlan node) {
    LogicalPlan table;
    if (node instanceof V2WriteCommand write && write.isByName()) {
      table = (LogicalPlan) write.table();
    } else if (node instanceof InsertIntoStatement insert && insert.byName()) {
      table = insert.table();
    } else {
      return node;
    }
    Target target = targetOf(table);
    if (target == null
        || target.table().loaded().schema().flatten().noneMatch(f -> f.kind() == Kind.STRUCT)) {
      return node;
    }
    LogicalPlan query = node.children().head();
    LogicalPlan rows = query.resolved() ? query : LookAhead.at(session, query);
    if (!rows.resolved()) {
      return node;
    }
    StructType stored = SparkTypes.toSpark(target.table().loaded().schema());
    LogicalPlan shown = GrownStructs.hideMissing(target.relation(), stored, rows.schema());
    return shown.equals(target.relation()) ? node : Nodes.with(node, "table", shown);
  }

  private LogicalPlan withColumns(LogicalPlan node) {
    if (node instanceof V2WriteCommand write && write.isByName()) {
      Target target = targetOf((LogicalPlan) write.table());
      if (target == null) {
        return node;
      }
      if (!(node instanceof AppendData append)) {
        // An overwrite's condition may name the columns that the rows lack.
        return withDefaults(
            node,
            target,
            columnsOf(write.query()).map(given -> missing(target, given)).orElse(List.of()));
      }
      return evolves(node) || merges(target, Scala.asJava(append.writeOptions()))
          ? acceptingAnySchema(node, target)
          : byName(node, target, write.query());
    }
    if (node instanceof InsertIntoStatement insert
        && (insert.byName() || insert.userSpecifiedCols().nonEmpty())) {
      Target target = targetOf(insert.table());
      return target == null ? node : adapt(insert, target);
    }
    return node;
  }

  private LogicalPlan adapt(InsertIntoStatement insert, Target target) {
    if (insert.byName()) {
      return !insert.overwrite() && (evolves(insert) || merges(target, Map.of()))
          ? acceptingAnySchema(insert, target)
          : byName(insert, target, insert.query());
    }
    List<String> listed = Scala.asJava(insert.userSpecifiedCols());
    return hasAll(target, listed) ? without(insert, target, missing(target, listed)) : insert;
  }

  /** Spark refuses a column that the table lacks, and names it if no other is amiss. */
  private LogicalPlan byName(LogicalPlan write, Target target, LogicalPlan query) {
    return columnsOf(query)
        .map(
            given ->
                hasAll(target, given)
                    ? without(write, target, missing(target, given))
                    : withDefaults(write, target, missing(target, given)))
        .orElse(write);
  }

  /**
   * Hides columns from Spark, which then asks no value for them. The writer fills those that the
   * table has when it starts, so a schema change meanwhile does not concern the statement.
   */
  private static LogicalPlan without(LogicalPlan write, Target target, List<String> columns) {
    LogicalPlan relation = target.relation();
    List<Attribute> shown =
        Scala.asJava(relation.output()).stream()
            .filter(column -> !columns.contains(column.name()))
            .toList();
    return columns.isEmpty()
        ? write
        : Nodes.with(write, "table", Nodes.with(relation, "output", Scala.seq(shown)));
  }

  private @Nullable Target targetOf(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table) {
      return new Target(table, relation.options(), relation);
    }
    if (plan instanceof UnresolvedRelation relation
        && TableNames.find(session, relation).orElse(null) instanceof SparkTable table) {
      TableNames.Qualified name =
          TableNames.qualify(session, Scala.asJava(relation.multipartIdentifier()));
      Map<String, String> options = new HashMap<>(relation.options().asCaseSensitiveMap());
      options.keySet().removeIf(key -> key.startsWith("__")); // Spark's notes to its analyzer.
      CaseInsensitiveStringMap given = new CaseInsensitiveStringMap(options);
      LogicalPlan resolved =
          DataSourceV2Relation.create(
              table, Option.apply(name.catalog()), Option.apply(name.name()));
      return new Target(table, given, Nodes.with(resolved, "options", given));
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
    Map<String, String> options = new HashMap<>(target.options().asCaseSensitiveMap());
    if (evolves(write)) {
      options.put("mergeSchema", "true");
    }
    return Nodes.with(
        write, "table", Nodes.with(relation, "options", new CaseInsensitiveStringMap(options)));
  }

  /** From Spark 4.2 on, an insert may say {@code WITH SCHEMA EVOLUTION}. */
  private static boolean evolves(LogicalPlan write) {
    return Nodes.find(write, "withSchemaEvolution").filter(Boolean.TRUE::equals).isPresent();
  }

  /** Spark matches the columns as soon as it has resolved the query, so this has to look ahead. */
  private Optional<List<String>> columnsOf(LogicalPlan query) {
    LogicalPlan resolved = query.resolved() ? query : LookAhead.at(session, query);
    return resolved.resolved()
        ? Optional.of(List.of(resolved.schema().fieldNames()))
        : Optional.empty();
  }

  private static boolean hasAll(Target target, List<String> given) {
    List<String> stored =
        target.table().loaded().schema().fields().stream().map(Field::name).toList();
    return !given.isEmpty() && names(stored).containsAll(given);
  }

  private static Set<String> names(List<String> given) {
    Set<String> names =
        SQLConf.get().caseSensitiveAnalysis()
            ? new TreeSet<>()
            : new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(given);
    return names;
  }

  private static List<String> missing(Target target, List<String> given) {
    Set<String> present = names(given);
    return target.table().loaded().schema().fields().stream()
        .filter(column -> column.nullable() || Rules.isFilled(column))
        .filter(column -> !present.contains(column.name()))
        .map(Field::name)
        .toList();
  }

  private Expression defaultOf(Field column) {
    Rule rule = Rules.defaultOf(column).orElse(null);
    if (rule == null) {
      return new Literal(null, DataTypes.NullType);
    }
    try {
      Expression value = session.sessionState().sqlParser().parseExpression(rule.sql());
      DataType type = CharVarcharUtils.replaceCharVarcharWithString(SparkTypes.typeOf(column));
      return new Cast(value, type, Option.empty(), EvalMode.ANSI());
    } catch (ParseException e) {
      throw new InvalidInputException("Cannot evaluate %s. %s.".formatted(rule, rule.removal()), e);
    }
  }

  private LogicalPlan withDefaults(LogicalPlan write, Target target, List<String> columns) {
    if (columns.isEmpty()) {
      return write;
    }
    List<NamedExpression> output = new ArrayList<>(List.of(new UnresolvedStar(Option.empty())));
    for (String column : columns) {
      output.add(
          Nodes.alias(
              defaultOf(target.table().loaded().schema().resolve(List.of(column))),
              column,
              NamedExpression.newExprId()));
    }
    return write.mapChildren(query -> new Project(Scala.seq(output), query));
  }
}
