package dev.javelin.spark.internal.namespace;

import static org.apache.spark.sql.connector.catalog.TableCatalog.PROP_IS_MANAGED_LOCATION;
import static org.apache.spark.sql.connector.catalog.TableCatalog.PROP_LOCATION;
import static org.apache.spark.sql.connector.catalog.TableCatalog.PROP_PROVIDER;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.spark.internal.cache.MetastoreEntries;
import dev.javelin.spark.internal.hadoop.TableLocation;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.version.Lookups;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.NoSuchDatabaseException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The databases of {@code spark_catalog}, which also hold tables of other formats. */
public final class Metastore implements Namespace {
  private final SparkSession session;

  /** Set in a copy that serves one statement on one table. */
  private final @Nullable CatalogTable known;

  public Metastore(SparkSession session) {
    this(session, null);
  }

  private Metastore(SparkSession session, @Nullable CatalogTable known) {
    this.session = session;
    this.known = known;
  }

  /** If this is a Lance table, a copy that need not ask for its entry again, and knows no other. */
  public Optional<Metastore> knowing(List<String> table) {
    // Each pass of the analyzer asks again about a table of another format.
    record Answer(@Nullable CatalogTable entry) {}
    Answer answer = Lookups.once(Answer.class, table, () -> new Answer(entryOf(table)));
    return Optional.ofNullable(answer)
        .map(Answer::entry)
        .map(entry -> new Metastore(session, entry));
  }

  public String currentDatabase() {
    return metastore().getCurrentDatabase();
  }

  @Override
  public @Nullable Address locate(List<String> table) {
    CatalogTable entry = entryOf(table);
    return entry == null
        ? null
        : remembered(entry.identifier(), CatalogUtils.URIToString(entry.location()));
  }

  private static Address remembered(TableIdentifier name, String folder) {
    MetastoreEntries.remember(name, TableLocation.of(folder));
    return Address.of(folder);
  }

  @Override
  public boolean isExternal(List<String> table) {
    CatalogTable entry = entryOf(table);
    return entry != null && entry.tableType().equals(CatalogTableType.EXTERNAL());
  }

  private @Nullable CatalogTable entryOf(List<String> parts) {
    if (known != null) {
      return known;
    }
    Identifier table = TableNames.identifier(parts);
    if (table.namespace().length > 1 || !table.name().matches("\\w+")) {
      return null;
    }
    try {
      TableIdentifier name = inMetastore(table);
      if (!metastore().tableExists(name)) {
        return null;
      }
      CatalogTable entry = metastore().getTableRawMetadata(name);
      return entry.provider().isDefined() && TableProperties.isLance(entry.provider().get())
          ? entry
          : null;
    } catch (AnalysisException e) { // Spark 3.5 and 4 declare different ones.
      if (!(e instanceof NoSuchTableException
          || e instanceof NoSuchNamespaceException
          || e instanceof NoSuchDatabaseException)) {
        Platform.throwException(e);
      }
      return null;
    }
  }

  /** A table of another format has the name too. */
  @Override
  public boolean exists(List<String> table) {
    return known != null || named().tableExists(TableNames.identifier(table));
  }

  @Override
  public Placement place(List<String> parts, @Nullable String location, StructType columns)
      throws NoSuchNamespaceException {
    Identifier table = TableNames.identifier(parts);
    if (exists(parts)) {
      throw new TableExistsException(
          "Table %s is not a Lance table, or has lost its files. Drop it first.".formatted(table));
    }
    if (!metastore().databaseExists(inMetastore(table).database().get())) {
      throw new NoSuchNamespaceException(table.namespace());
    }
    String usual = CatalogUtils.URIToString(metastore().defaultTablePath(inMetastore(table)));
    if (location != null) {
      String folder =
          TableNames.isAbsolutePath(location)
              ? location
              : usual.substring(0, usual.lastIndexOf('/') + 1) + location;
      return new Placement(
          Address.of(folder),
          () -> {
            register(table, new StructType(), folder, false);
            MetastoreEntries.refresh(remembered(inMetastore(table), folder).open());
          },
          () -> {});
    }
    // Spark takes on a managed folder only while it is empty, so here the name comes first.
    register(table, columns, usual, true);
    return new Placement(
        remembered(inMetastore(table), usual), () -> {}, () -> spark().dropTable(table));
  }

  @Override
  public List<String> tables(List<String> parent) throws NoSuchNamespaceException {
    return Arrays.stream(spark().listTables(parent.toArray(String[]::new)))
        .map(Identifier::name)
        .toList();
  }

  @Override
  public void drop(List<String> table, boolean purge) {
    TableCatalog owner = entryOf(table) == null ? named() : spark();
    if (purge) {
      owner.purgeTable(TableNames.identifier(table));
    } else {
      owner.dropTable(TableNames.identifier(table));
    }
  }

  @Override
  public void rename(List<String> from, List<String> to)
      throws NoSuchTableException, TableAlreadyExistsException {
    spark().renameTable(TableNames.identifier(from), TableNames.identifier(to));
  }

  private void register(Identifier table, StructType columns, String folder, boolean managed) {
    Map<String, String> properties =
        managed
            ? Map.of(
                PROP_PROVIDER, "lance", PROP_LOCATION, folder, PROP_IS_MANAGED_LOCATION, "true")
            : Map.of(PROP_PROVIDER, "lance", PROP_LOCATION, folder);
    Column[] declared =
        Arrays.stream(columns.fields())
            .map(
                column ->
                    Column.create(
                        column.name(),
                        column.dataType(),
                        column.nullable(),
                        Scala.asJava(column.getComment()).orElse(null),
                        null))
            .toArray(Column[]::new);
    try {
      spark().createTable(table, declared, new Transform[0], properties);
    } catch (TableAlreadyExistsException | NoSuchNamespaceException e) {
      throw new InvalidInputException("Cannot create table " + table + ": " + e.getMessage(), e);
    }
  }

  /** The name as the metastore knows it. */
  public TableIdentifier inMetastore(Identifier table) {
    String database = table.namespace().length == 0 ? currentDatabase() : table.namespace()[0];
    return new TableIdentifier(table.name(), Option.apply(database));
  }

  private SessionCatalog metastore() {
    return session.sessionState().catalog();
  }

  /** Another engine's catalog might drop the entry of a Lance table and leave its files. */
  private TableCatalog spark() {
    return new V2SessionCatalog(metastore());
  }

  /** What users know as {@code spark_catalog}, which may be another engine's. */
  private TableCatalog named() {
    return (TableCatalog) new Catalogs(session).named(TableNames.SPARK_CATALOG);
  }
}
