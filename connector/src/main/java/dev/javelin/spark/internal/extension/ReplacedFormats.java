package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.options.OverwriteOptions;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import java.util.List;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.CreateTable;
import scala.Option;

/**
 * Finishes an overwrite by {@code saveAsTable} of a table of another format, in a JVM that hides
 * the writer from {@link WriterNames}. Spark drops that table and then asks for a V1 table, which
 * Lance is not, so the name would be left with nothing.
 */
final class ReplacedFormats {
  private ReplacedFormats() {}

  static LogicalPlan create(SparkSession session, LogicalPlan node) {
    if (!(node instanceof CreateTable create)
        || create.query().isEmpty()
        || create.mode() != SaveMode.Overwrite
        || !create.tableDesc().provider().exists(TableProperties::isLance)) {
      return node;
    }
    CatalogTable table = create.tableDesc();
    Transform[] partitioning = new V1Table(table).partitioning();
    Partitioning.check(partitioning, create.query().get().schema());
    Options options = Options.of(Scala.asJava(table.storage().properties()));
    OverwriteOptions.checkConversion(options, table.identifier().toString());
    // Some Spark releases have dropped it by now; the others leave that to the V1 command.
    session.sessionState().catalog().dropTable(table.identifier(), true, false);
    CreateTableAsSelect blank =
        (CreateTableAsSelect) Nodes.parse("CREATE TABLE t USING lance AS SELECT 1");
    Option<String> location = table.storage().locationUri().map(CatalogUtils::URIToString);
    return new CreateTableAsSelect(
        Nodes.with(blank.name(), "nameParts", table.identifier().nameParts()),
        Scala.seq(List.of(partitioning)),
        create.query().get(),
        (TableSpecBase) Nodes.with((Expression) blank.tableSpec(), "location", location),
        table.storage().properties(),
        false,
        false);
  }
}
