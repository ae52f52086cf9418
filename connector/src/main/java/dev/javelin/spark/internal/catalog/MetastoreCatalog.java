package dev.javelin.spark.internal.catalog;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.maintenance.copy.CloneHolds;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.hadoop.TableLocation;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.namespace.Metastore;
import dev.javelin.spark.internal.namespace.Namespace;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
import scala.Option;

/**
 * The {@code USING lance} tables of {@code spark_catalog}. Spark's own catalog would keep a new
 * table or a schema change in the metastore alone, and has no time travel, so the session extension
 * sends those statements here. The metastore then holds only the name and the folder.
 */
public final class MetastoreCatalog extends BaseCatalog {
  /** No database can have these names. */
  private static final String TEMPORARY_VIEWS = "temporary view";

  private static final String OTHER_FORMAT = "other format";

  /** The owner of this catalog, which need not be the active session when a write is set up. */
  private final SparkSession session = SparkSession.active();

  private final Metastore metastore = new Metastore(session);

  /** A name that brings its entry along. */
  private record Found(String[] namespace, String name, Metastore entry) implements Identifier {
    @Override
    public String toString() {
      return Identifier.of(namespace, name).toString();
    }
  }

  /** Called by Spark. */
  public MetastoreCatalog() {}

  /** A Lance table's name for a statement that runs at once, which then looks it up no more. */
  public Optional<Identifier> found(Identifier table) {
    return metastore
        .knowing(TableNames.parts(table))
        .map(entry -> new Found(table.namespace(), table.name(), entry));
  }

  /** The name in this catalog of the table that a temporary view shows all of. */
  public static Identifier ofTemporaryView(List<String> view) {

    return Identifier.of(new String[] {TEMPORARY_VIEWS}, Partitioning.quoted(view));
  }

  /** A name that is free in this catalog, under which a table of another format is replaced. */
  public static Identifier replacing(TableIdentifier table) {
    return Identifier.of(new String[] {OTHER_FORMAT, table.database().get()}, table.table());
  }

  private static boolean replaces(Identifier table) {
    return table.namespace().length == 2 && table.namespace()[0].equals(OTHER_FORMAT);
  }

  @Override
  public boolean tableExists(Identifier table) {
    return !replaces(table) && super.tableExists(table);
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    if (!List.of(table.namespace()).equals(List.of(TEMPORARY_VIEWS))) {
      return super.loadTable(table);
    }
    return TableNames.behindViews(session.table(table.name()).queryExecution().analyzed())
        .orElseThrow(() -> new NoSuchTableException(table));
  }

  @Override
  public String[] defaultNamespace() {
    return new String[] {metastore.currentDatabase()};
  }

  @Override
  Namespace namespace() {
    return metastore;
  }

  @Override
  Namespace namespaceOf(Identifier table) {
    return table instanceof Found found ? found.entry() : super.namespaceOf(table);
  }

  /** A managed table's folder moves with its name, which a shallow clone's source must learn. */
  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    Consumer<TableLog> moved = CloneHolds.moveOf(logOf(from));
    super.renameTable(from, to);
    moved.accept(logOf(to));
  }

  private TableLog logOf(Identifier table) throws NoSuchTableException {
    return ((SparkTable) loadTable(table)).ref().log().branch(null);
  }

  /** Only {@code saveAsTable} comes here with another format, which is Parquet if none is given. */
  @Override
  public StagedTable stageCreateOrReplace(
      Identifier table, Column[] columns, Transform[] partitioning, Map<String, String> properties)
      throws NoSuchNamespaceException {
    if (replaces(table)) {
      return stageConversion(table, columns, partitioning, properties);
    }
    String format = properties.getOrDefault(PROP_PROVIDER, "lance");
    if (!TableProperties.isLance(format)) {
      throw new InvalidInputException(
          ("%s is a Lance table, and saving it as %s would delete its versions, tags and branches."
                  + " Give format(\"lance\"), or drop the table first.")
              .formatted(table, format));
    }
    return super.stageCreateOrReplace(table, columns, partitioning, properties);
  }

  private StagedTable stageConversion(
      Identifier table, Column[] columns, Transform[] partitioning, Map<String, String> properties)
      throws NoSuchNamespaceException {
    String database = table.namespace()[1];
    CatalogTable old =
        session
            .sessionState()
            .catalog()
            .getTempViewOrPermanentTableMetadata(
                new TableIdentifier(table.name(), Option.apply(database)));
    String location = properties.get(PROP_LOCATION);
    if (location != null && old.tableType().equals(CatalogTableType.MANAGED())) {
      String doomed = TableLocation.of(CatalogUtils.URIToString(old.location())) + "/";
      if ((TableLocation.of(location) + "/").startsWith(doomed)) {
        throw new InvalidInputException(
            "The folder of %s goes when that table is replaced. Leave out the path, or give another."
                .formatted(old.identifier()));
      }
    }
    Identifier interim =
        Identifier.of(
            new String[] {database},
            "%.100s_lance_%08x".formatted(table.name(), ThreadLocalRandom.current().nextInt()));
    return new ConvertedTable(
        session,
        old,
        interim,
        super.stageCreateOrReplace(interim, columns, partitioning, properties));
  }
}
