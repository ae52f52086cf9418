package dev.javelin.spark.internal.extension;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.maintenance.copy.CloneHolds;
import dev.javelin.spark.internal.catalog.MetastoreCatalog;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.namespace.Metastore;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.DropTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RenameTable;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.connector.catalog.CatalogExtension;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Sends the statements that create, alter or drop a Lance table of {@code spark_catalog} to our
 * catalog.
 */
record MetastoreDdl(SparkSession session) {

  LogicalPlan redirect(LogicalPlan node) {
    if (node instanceof V2CreateTablePlan create
        && create.name() instanceof ResolvedIdentifier name
        && new TableNames.Qualified(name.catalog(), name.identifier()).isInMetastore()
        && usesLance(node)) {
      checkShowsMetastore(name.catalog());
      return redirect(node, name);
    }
    if (node instanceof AlterTableCommand alter
        && alter.table() instanceof ResolvedTable table
        && table.table() instanceof SparkTable
        && new TableNames.Qualified(table.catalog(), table.identifier()).isInMetastore()) {
      return redirect(node, table);
    }
    if (node instanceof DropTable drop
        && drop.child() instanceof ResolvedIdentifier name
        && new TableNames.Qualified(name.catalog(), name.identifier()).isInMetastore()) {
      MetastoreCatalog ours =
          (MetastoreCatalog) new Catalogs(session).named(TableNames.METASTORE_CATALOG);
      return ours.found(name.identifier())
          .map(
              table ->
                  Nodes.replacing(
                      node,
                      name,
                      Nodes.with(Nodes.with(name, "catalog", ours), "identifier", table)))
          .orElse(node);
    }
    if (node instanceof RenameTable rename
        && rename.child() instanceof ResolvedTable table
        && table.table() instanceof SparkTable lance
        && new TableNames.Qualified(table.catalog(), table.identifier()).isInMetastore()
        && !new Metastore(session).isExternal(TableNames.parts(table.identifier()))) {
      CloneHolds.checkUnshared(
          lance.ref().log(), "rename"); // Spark moves a managed table's folder.
      if (CloneHolds.isShallow(lance.ref().log().branch(null))) {
        return redirect(node, table);
      }
    }
    return node;
  }

  /** A replacement that does not extend Spark's catalog would never find the new table. */
  private static void checkShowsMetastore(CatalogPlugin catalog) {
    if (!(catalog instanceof V2SessionCatalog || catalog instanceof CatalogExtension)) {
      throw new UnsupportedFeatureException(
          ("spark_catalog is %s, which shows only its own tables. Create the Lance table by its"
                  + " path, or in a catalog of dev.javelin.spark.LanceCatalog.")
              .formatted(catalog.getClass().getName()));
    }
  }

  private LogicalPlan redirect(LogicalPlan statement, LogicalPlan target) {
    CatalogPlugin ours = new Catalogs(session).named(TableNames.METASTORE_CATALOG);
    return Nodes.replacing(statement, target, Nodes.with(target, "catalog", ours));
  }

  static boolean usesLance(LogicalPlan create) {
    if (!(Nodes.find(create, "tableSpec").orElse(null) instanceof TableSpecBase spec)) {
      return false;
    }
    return spec.provider().isDefined()
        ? TableProperties.isLance(spec.provider().get())
        : spec.serde().isEmpty() && TableProperties.isLance(SQLConf.get().defaultDataSourceName());
  }
}
