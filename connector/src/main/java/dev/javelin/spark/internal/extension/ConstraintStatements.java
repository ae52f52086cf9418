package dev.javelin.spark.internal.extension;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.property.ConstraintKeys;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedFieldName;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedTableSpec;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.StructField;
import scala.Option;
import scala.collection.Seq;

/**
 * Turns the constraints of Spark 4.1's SQL into table properties. The interfaces by which a catalog
 * would be given them are missing from Spark 4.0, against which we compile.
 */
record ConstraintStatements(SparkSession session) {
  /** Takes a statement whose names are not resolved yet. */
  LogicalPlan toProperties(LogicalPlan node) {
    return switch (node.nodeName()) {
      case "AddCheckConstraint" -> add(node, "checkConstraint");
      case "AddConstraint" -> add(node, "tableConstraint");
      case "DropConstraint" ->
          targetOf(node)
              .map(
                  table ->
                      drop(
                          table,
                          (String) Nodes.get(node, "name"),
                          (Boolean) Nodes.get(node, "ifExists")))
              .orElse(node);
      default -> node instanceof V2CreateTablePlan create ? create(node, create.name()) : node;
    };
  }

  /** Spark refuses SET NOT NULL for any column that is nullable, whatever its rows hold. */
  static LogicalPlan allowNotNull(LogicalPlan node) {
    return node instanceof AlterTableCommand alter
            && alter.table() instanceof ResolvedTable table
            && table.table() instanceof SparkTable
        ? asRequired(node, "nullable")
            .mapExpressions(change -> asRequired(change, "newNullability"))
        : node;
  }

  /** In Spark 3.5 the change is the command itself, and in Spark 4 an expression of it. */
  private static <T extends TreeNode<T>> T asRequired(T change, String nullability) {
    if (!Option.apply(false).equals(Nodes.find(change, nullability).orElse(null))
        || !(Nodes.get(change, "column") instanceof ResolvedFieldName name)) {
      return change;
    }
    StructField field = name.field();
    StructField required = new StructField(field.name(), field.dataType(), false, field.metadata());
    return Nodes.with(change, "column", Nodes.with(name, "field", required));
  }

  private record Target(List<String> name, ConstraintKeys keys) {}

  private Optional<Target> targetOf(LogicalPlan statement) {
    LogicalPlan leaf = statement.collectLeaves().head();
    if (!(leaf instanceof UnresolvedTable || leaf instanceof UnresolvedRelation)) {
      return Optional.empty();
    }
    List<String> name = listOf(Nodes.get(leaf, "multipartIdentifier"));
    return TableNames.find(session, TableNames.qualify(session, name))
        .filter(SparkTable.class::isInstance)
        .map(table -> new Target(name, new ConstraintKeys(table.properties().keySet())));
  }

  private LogicalPlan add(LogicalPlan node, String field) {
    Target table = targetOf(node).orElse(null);
    if (table == null) {
      return node;
    }
    Map<String, String> property =
        Map.ofEntries(propertyOf((Expression) Nodes.get(node, field), table.keys()));
    return Nodes.with(
        alter(table, "SET TBLPROPERTIES (k = 'v')"), "properties", Scala.map(property));
  }

  private static LogicalPlan drop(Target table, String name, boolean ifExists) {
    List<String> keys = table.keys().toDrop(name, ifExists);
    LogicalPlan shape = alter(table, "UNSET TBLPROPERTIES IF EXISTS (k)");
    return Nodes.with(shape, "propertyKeys", Scala.seq(keys));
  }

  private static LogicalPlan alter(Target table, String clause) {
    return Nodes.parse("ALTER TABLE " + Partitioning.quoted(table.name()) + " " + clause);
  }

  private LogicalPlan create(LogicalPlan node, LogicalPlan target) {
    if (!(target instanceof UnresolvedIdentifier name)
        || !(Nodes.find(node, "tableSpec").orElse(null) instanceof UnresolvedTableSpec spec)
        || !(Nodes.find(spec, "constraints").orElse(null) instanceof Seq<?> constraints)
        || constraints.isEmpty()) {
      return node;
    }
    TableNames.Qualified table = TableNames.qualify(session, Scala.asJava(name.nameParts()));
    if (!(table.catalog() instanceof TableNames.LanceTables
        || (table.isInMetastore() && MetastoreDdl.usesLance(node)))) {
      return node;
    }
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    properties.putAll(Scala.asJava(spec.properties()));
    for (Object constraint : Scala.asJava(constraints)) {
      Map.Entry<String, String> property =
          propertyOf((Expression) constraint, new ConstraintKeys(properties.keySet()));
      properties.put(property.getKey(), property.getValue());
    }
    Expression plain = Nodes.with(spec, "constraints", Scala.seq(List.of()));
    return Nodes.with(node, "tableSpec", Nodes.with(plain, "properties", Scala.map(properties)));
  }

  private static Map.Entry<String, String> propertyOf(Expression constraint, ConstraintKeys keys) {
    switch (constraint.nodeName()) {
      case "PrimaryKeyConstraint" -> {
        List<String> columns = listOf(Nodes.get(constraint, "columns"));
        return Map.entry(
            TableProperties.PRIMARY_KEY,
            columns.stream().map(QuotingUtils::quoteIdentifier).collect(Collectors.joining(",")));
      }
      case "CheckConstraint" -> {
        String key = keys.toAdd((String) Nodes.get(constraint, "userProvidedName"));
        return Map.entry(key, (String) Nodes.get(constraint, "condition"));
      }
      default ->
          throw new UnsupportedFeatureException(
              "A Lance table has no UNIQUE or FOREIGN KEY constraints. It takes CHECK, NOT NULL"
                  + " and an unenforced PRIMARY KEY.");
    }
  }

  private static List<String> listOf(Object names) {
    List<String> list = new ArrayList<>();
    Scala.asJava((Seq<?>) names).forEach(name -> list.add((String) name));
    return list;
  }
}
