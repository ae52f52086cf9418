package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.spark.internal.catalog.BaseCatalog;
import dev.javelin.spark.internal.convert.ColumnRules;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.streaming.EpochWrite;
import dev.javelin.spark.internal.table.PartitionListing;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.StringReplace;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ShowCreateTable;
import org.apache.spark.sql.catalyst.plans.logical.ShowPartitions;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Makes {@code SHOW CREATE TABLE} give a statement that, under another name, makes a separate
 * table. It has no folder that the user did not choose, and no record of a stream's progress. It
 * also gives {@code SHOW PARTITIONS} a table that it can list.
 */
record ShownDefinitions(SparkSession session) {
  @SuppressWarnings("deprecation") // schema() is abstract in Spark 4.0.
  private record Definition(
      String name,
      StructType schema,
      List<Transform> transforms,
      Map<String, String> properties,
      Set<TableCapability> capabilities)
      implements Table {
    @Override
    public Transform[] partitioning() {
      return transforms.toArray(Transform[]::new);
    }
  }

  LogicalPlan separate(LogicalPlan node) {
    if (node instanceof ShowPartitions listing
        && listing.table() instanceof ResolvedTable target
        && target.table() instanceof SparkTable rows) {
      return Nodes.with(node, "table", Nodes.with(target, "table", new PartitionListing(rows)));
    }
    if (!(node instanceof ShowCreateTable show
        && show.child() instanceof ResolvedTable resolved
        && resolved.table() instanceof SparkTable table)) {
      return node;
    }
    Map<String, String> properties = propertiesOf(table);
    TableNames.Qualified name = new TableNames.Qualified(resolved.catalog(), resolved.identifier());

    if (!(TableNames.catalogOf(session, name) instanceof BaseCatalog catalog
        && catalog.isExternal(name.name()))) {
      properties.remove(TableCatalog.PROP_LOCATION);
    }
    // Under its usual name, Spark would show only the last bucket, and not in its place.
    List<Transform> transforms =
        Arrays.stream(table.partitioning())
            .map(
                each ->
                    each.name().equals("bucket")
                        ? Expressions.apply("BUCKET", each.arguments())
                        : each)
            .toList();
    Table shown =
        new Definition(
            table.name(),
            ColumnRules.declared(table.loaded().schema()),
            transforms,
            properties,
            Set.of());
    LogicalPlan command = Nodes.with(node, "child", Nodes.with(resolved, "table", shown));
    return transforms.size() == 1 && Partitioning.clusters(transforms.get(0))
        ? withClusterBy(command, transforms.get(0).describe())
        : command;
  }

  /** Without the marks of streams and jobs, which would skip their writes to another table. */
  static Map<String, String> propertiesOf(SparkTable table) {
    Map<String, String> properties = new TreeMap<>(table.properties());
    properties.keySet().removeIf(key -> key.startsWith(EpochWrite.KEY_PREFIX));
    properties.keySet().removeIf(key -> key.startsWith(CommitLabel.Mark.KEY_PREFIX));
    return properties;
  }

  /** Spark shows a clustering as a term of PARTITIONED BY, which is needed only beside others. */
  private static LogicalPlan withClusterBy(LogicalPlan command, String term) {
    Attribute statement = command.output().head();
    Expression reworded =
        new StringReplace(
            statement,
            Literal.create("\nPARTITIONED BY (" + term + ")", DataTypes.StringType),
            Literal.create(
                "\nCLUSTER BY " + term.substring(Partitioning.CLUSTER_BY.length()),
                DataTypes.StringType));
    return new Project(
        Scala.seq(List.of(Nodes.alias(reworded, statement.name(), NamedExpression.newExprId()))),
        command);
  }
}
