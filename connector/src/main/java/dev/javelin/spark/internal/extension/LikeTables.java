package dev.javelin.spark.internal.extension;

import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.spark.internal.convert.CopiedTypes;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.command.CreateTableLikeCommand;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.Seq;

/**
 * Turns a {@code CREATE TABLE LIKE} that reads or makes a Lance table into a plain {@code CREATE
 * TABLE}. Spark's own would copy the metastore's entry, which is not the table.
 */
record LikeTables(SparkSession session) {
  private record Like(
      List<String> target,
      List<String> source,
      Optional<String> provider,
      Optional<String> location,
      boolean hasSerde,
      Map<String, String> properties,
      boolean ifNotExists) {}

  LogicalPlan create(LogicalPlan node) {
    Like like = read(node);
    if (like == null || like.hasSerde()) {
      return node;
    }
    boolean temporary = TableNames.isTempView(session, like.source());
    TableNames.Qualified sourceName = TableNames.qualify(session, like.source());
    Table ours = temporary ? null : TableNames.find(session, sourceName).orElse(null);
    TableNames.Qualified target = TableNames.qualify(session, like.target());
    boolean inOurCatalog = target.catalog() instanceof TableNames.LanceTables;
    boolean makesLance =
        like.provider()
            .map(TableProperties::isLance)
            .orElse(inOurCatalog || (ours != null && target.isInMetastore()));
    if (!makesLance && !inOurCatalog && ours == null) {
      return node;
    }
    StructType columns;
    Transform[] partitioning = {};
    if (temporary) {
      columns = session.table(Partitioning.quoted(like.source())).schema();
    } else {
      Table source = ours == null ? load(sourceName) : ours;
      columns = CatalogV2Util.v2ColumnsToStructType(source.columns());
      partitioning = source.partitioning();
    }
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (makesLance && ours instanceof SparkTable table) {
      properties.putAll(ShownDefinitions.propertiesOf(table));
      properties.remove(TableCatalog.PROP_LOCATION);
      properties.remove(TableCatalog.PROP_PROVIDER);
      columns = CopiedTypes.asStored(columns);
    }
    properties.putAll(like.properties());
    LogicalPlan create =
        Nodes.parse("CREATE TABLE " + Partitioning.quoted(like.target()) + " USING lance");
    Expression spec = (Expression) Nodes.get(create, "tableSpec");
    spec = Nodes.with(spec, "properties", Scala.map(properties));
    spec = Nodes.with(spec, "location", Option.apply(like.location().orElse(null)));
    spec =
        Nodes.with(
            spec, "provider", Option.apply(makesLance ? "lance" : like.provider().orElse(null)));
    create = Nodes.with(create, "tableSpec", spec);
    create = Nodes.with(create, "partitioning", Scala.seq(List.of(partitioning)));
    create = Nodes.with(create, "ignoreIfExists", like.ifNotExists());
    return Shims.withColumns(session, create, columns);
  }

  /** From Spark 4.2 the statement is a node of its own. */
  @SuppressWarnings("unchecked") // The types of that node's fields.
  private static @Nullable Like read(LogicalPlan node) {
    if (node instanceof CreateTableLikeCommand like) {
      return new Like(
          Scala.asJava(like.targetTable().nameParts()),
          Scala.asJava(like.sourceTable().nameParts()),
          Scala.asJava(like.provider()),
          Scala.asJava(like.fileFormat().locationUri()).map(CatalogUtils::URIToString),
          like.fileFormat().inputFormat().isDefined(),
          Scala.asJava(like.properties()),
          like.ifNotExists());
    }
    if (!node.nodeName().equals("CreateTableLike")
        || !(Nodes.get(node, "name") instanceof UnresolvedIdentifier name)
        || !(Nodes.find((LogicalPlan) Nodes.get(node, "source"), "multipartIdentifier").orElse(null)
            instanceof Seq<?> source)) {
      return null;
    }
    return new Like(
        Scala.asJava(name.nameParts()),
        Scala.asJava((Seq<String>) source),
        Scala.asJava((Option<String>) Nodes.get(node, "provider")),
        Scala.asJava((Option<String>) Nodes.get(node, "location")),
        ((Option<?>) Nodes.get(node, "serdeInfo")).isDefined(),
        Scala.asJava((scala.collection.Map<String, String>) Nodes.get(node, "properties")),
        (Boolean) Nodes.get(node, "ifNotExists"));
  }

  private static Table load(TableNames.Qualified name) {
    try {
      return ((TableCatalog) name.catalog()).loadTable(name.name());
    } catch (NoSuchTableException e) {
      throw new TableNotFoundException(
          "There is no table %s.%s to take the columns from."
              .formatted(name.catalog().name(), name.name()));
    }
  }
}
