package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.error.LanceException;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.table.MetadataTables;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.ShowTablesCommand;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * {@code SHOW TABLE EXTENDED} in {@code spark_catalog}, from which dbt takes a table's columns.
 * Spark would print the metastore's copy, which knows nothing of other writers' commits.
 */
final class ExtendedListings extends SparkStrategy {
  private static final Pattern PROVIDER = Pattern.compile("(?m)^Provider: (.+)$");
  private static final String COMMENT = "Comment";
  private static final String PROPERTIES = "Table Properties";
  private static final String SCHEMA = "Schema";

  private final SparkSession session;

  ExtendedListings(SparkSession session) {
    this.session = session;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan node) {
    if (!(node instanceof ShowTablesCommand show
        && show.isExtended()
        && show.partitionSpec().isEmpty())) {
      return seq(List.of());
    }
    List<Row> rows = asJava(show.run(session)).stream().map(this::current).toList();
    return seq(List.of(planLater(LocalRelation.fromExternalRows(show.output(), seq(rows)))));
  }

  /** A row has the database, the name, whether it is a temporary view, and the description. */
  private Row current(Row listed) {
    if (!PROVIDER
        .matcher(listed.getString(3))
        .results()
        .map(line -> line.group(1))
        .anyMatch(TableProperties::isLance)) {
      return listed;
    }
    String database = listed.getString(0);
    String name = listed.getString(1);
    try {
      CatalogTable entry =
          session
              .sessionState()
              .catalog()
              .getTempViewOrPermanentTableMetadata(
                  new TableIdentifier(name, Option.apply(database)));
      return TableNames.find(
              session,
              TableNames.qualify(session, List.of(TableNames.SPARK_CATALOG, database, name)))
          .filter(SparkTable.class::isInstance)
          .map(SparkTable.class::cast)
          .map(table -> RowFactory.create(database, name, false, describe(entry, table)))
          .orElse(listed);
    } catch (LanceException e) {
      return listed; // One table that cannot be read must not hide the others.
    }
  }

  private static String describe(CatalogTable entry, SparkTable table) {
    Map<String, String> lines = new LinkedHashMap<>();
    entry.toLinkedHashMap().foreach(line -> lines.put(line._1(), line._2()));
    lines.keySet().removeAll(List.of(COMMENT, PROPERTIES, SCHEMA));
    long bytes = MetadataTables.sizeBytes(table.ref().log(), table.loaded());
    lines.put("Statistics", bytes + " bytes, " + table.loaded().rowCount() + " rows");
    Map<String, String> properties = new TreeMap<>(table.properties());
    if (properties.containsKey(TableCatalog.PROP_COMMENT)) {
      lines.put(COMMENT, properties.get(TableCatalog.PROP_COMMENT));
    }
    properties.keySet().removeAll(asJava(CatalogV2Util.TABLE_RESERVED_PROPERTIES()));
    lines.put(
        PROPERTIES,
        properties.entrySet().stream()
            .map(property -> property.getKey() + "=" + property.getValue())
            .collect(Collectors.joining(", ", "[", "]")));
    lines.put(SCHEMA, CatalogV2Util.v2ColumnsToStructType(table.columns()).treeString());
    return lines.entrySet().stream()
        .map(
            line ->
                line.getValue().isEmpty() ? line.getKey() : line.getKey() + ": " + line.getValue())
        .collect(Collectors.joining("\n", "", "\n"));
  }
}
