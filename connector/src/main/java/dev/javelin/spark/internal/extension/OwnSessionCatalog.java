package dev.javelin.spark.internal.extension;

import dev.javelin.spark.LanceDataSource;
import dev.javelin.spark.internal.cache.MetastoreEntries;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.namespace.Address;
import dev.javelin.spark.internal.namespace.Metastore;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.SparkTable;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/**
 * Spark's own catalog, for callers that make no plan for a rule to redirect. A declarative pipeline
 * creates and alters its tables by calling the catalog, and Spark's would change only the
 * metastore. Tables of other formats get exactly Spark's behaviour.
 */
@SuppressWarnings("overrides") // Scala declares arrays where the interfaces have varargs.
final class OwnSessionCatalog extends V2SessionCatalog {
  private final SparkSession session;

  OwnSessionCatalog(SparkSession session) {
    super(session.sessionState().catalog());
    this.session = session;
  }

  /**
   * Takes the place of Spark's. The setting for that would change how Spark loads and creates the
   * tables of every other format. It never throws: only pipelines depend on it.
   */
  static void install(SparkSession session) {
    Object catalogs = session.sessionState().catalogManager();
    try {
      Field builtIn = catalogs.getClass().getDeclaredField("defaultSessionCatalog");
      builtIn.setAccessible(true);
      if (builtIn.get(catalogs).getClass() == V2SessionCatalog.class) {
        builtIn.set(catalogs, new OwnSessionCatalog(session));
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(OwnSessionCatalog.class)
          .warn(
              "Pipelines cannot make Lance tables in spark_catalog on this Spark: {}",
              e.toString());
    }
  }

  @Override
  public Table loadTable(Identifier name) {
    Table table = super.loadTable(name);
    // Behind another engine's catalog, Spark's does not ask a table's data source.
    if (table instanceof V1Table listed
        && listed.v1Table().provider().exists(TableProperties::isLance)) {
      CatalogTable entry = listed.v1Table();
      Map<String, String> options = new HashMap<>(Scala.asJava(entry.properties()));
      options.put(OptionKeys.PATH, CatalogUtils.URIToString(entry.location()));
      table = new LanceDataSource().getTable(entry.schema(), listed.partitioning(), options);
    }
    if (table instanceof SparkTable lance) {
      MetastoreEntries.remember(new Metastore(session).inMetastore(name), lance.ref().location());
    }
    return table;
  }

  @Override
  public Table createTable(
      Identifier name, Column[] columns, Transform[] partitioning, Map<String, String> properties) {
    return asksForLance(properties)
        ? unchecked(() -> ours().createTable(name, columns, partitioning, properties))
        : super.createTable(name, columns, partitioning, properties);
  }

  /** Delta's catalog passes a table on in this form. */
  @Override
  @SuppressWarnings("deprecation")
  public Table createTable(
      Identifier name,
      StructType schema,
      Transform[] partitioning,
      Map<String, String> properties) {
    return asksForLance(properties)
        ? createTable(name, columnsOf(schema), partitioning, properties)
        : super.createTable(name, schema, partitioning, properties);
  }

  @Override
  public Table alterTable(Identifier name, TableChange... changes) {
    return new Metastore(session).locate(TableNames.parts(name)) != null
        ? unchecked(() -> ours().alterTable(name, changes))
        : super.alterTable(name, Scala.seq(List.of(changes)));
  }

  /** {@code REFRESH TABLE} shows the metastore what other writers have committed. */
  @Override
  public void invalidateTable(Identifier name) {
    super.invalidateTable(name);
    Address folder = new Metastore(session).locate(TableNames.parts(name));
    if (folder != null) {
      MetastoreEntries.refresh(folder.open());
    }
  }

  /** Spark's own conversion has another signature in 4.3. A comment is among the metadata. */
  private static Column[] columnsOf(StructType schema) {
    return Arrays.stream(schema.fields())
        .map(
            field ->
                Column.create(
                    field.name(),
                    field.dataType(),
                    field.nullable(),
                    null,
                    field.metadata().json()))
        .toArray(Column[]::new);
  }

  private boolean asksForLance(Map<String, String> properties) {
    return TableProperties.isLance(
        properties.getOrDefault(PROP_PROVIDER, conf().defaultDataSourceName()));
  }

  private TableCatalog ours() {
    return (TableCatalog) new Catalogs(session).named(TableNames.METASTORE_CATALOG);
  }

  /** Spark's class throws the interface's checked exceptions without declaring them. */
  private static Table unchecked(Callable<Table> call) {
    try {
      return call.call();
    } catch (Exception e) {
      return ExceptionUtils.rethrow(e);
    }
  }
}
