package dev.javelin.spark.internal.cache;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.hadoop.TableLocation;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.version.TableRef;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * Keeps the metastore's copy of a table's columns and comment in step with commits. No query reads
 * that copy, but JDBC's lists and other clients of the metastore do.
 */
public final class MetastoreEntries {
  private static final Logger LOG = LoggerFactory.getLogger(MetastoreEntries.class);

  /** A commit knows only its folder, so this has the name under which each was last used. */
  private static final Cache<String, TableIdentifier> NAMES =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  private MetastoreEntries() {}

  /** Notes that a name with a database leads to a folder. */
  public static void remember(TableIdentifier name, TableLocation folder) {
    NAMES.put(folder.toString(), name);
  }

  /** Like {@link #refresh(TableRef, Manifest)}, for the latest version. */
  public static void refresh(TableRef ref) {
    try {
      refresh(ref, ref.manifest());
    } catch (LanceException e) {
      LOG.debug("The metastore keeps its columns of {}, which cannot be read.", ref, e);
    }
  }

  /**
   * Has the entry of a table show this version, if the table is in the metastore and this is its
   * main branch. It does not throw, because the commit has happened.
   */
  @SuppressWarnings("deprecation") // Spark 4.0 has no other way to set the columns.
  static void refresh(TableRef ref, Manifest latest) {
    TableIdentifier name = NAMES.getIfPresent(ref.log().location());
    if (name == null) {
      return;
    }
    try {
      SessionCatalog metastore = SparkSession.active().sessionState().catalog();
      CatalogTable entry = entryAt(metastore, name, ref);
      if (entry == null) {
        NAMES.invalidate(ref.log().location());
        return;
      }
      String comment = latest.config().get(TableCatalog.PROP_COMMENT);
      if (!entry.comment().equals(Option.apply(comment))) {
        setComment(metastore, entry, comment);
      }
      StructType columns = SparkTypes.toSpark(latest.schema());
      if (!asListed(entry.schema()).equals(asListed(columns))) {
        metastore.externalCatalog().alterTableDataSchema(entry.database(), name.table(), columns);
      }
    } catch (Exception e) {
      LOG.warn("The metastore may list old columns for {}. Run REFRESH TABLE.", name, e);
    }
  }

  /** Other metadata is not worth a change, for each of which Hive logs a harmless error. */
  private static String asListed(StructType columns) {
    return CharVarcharUtils.getRawSchema(columns).toDDL();
  }

  /** The name may have been dropped, or given to another table. */
  private static @Nullable CatalogTable entryAt(
      SessionCatalog metastore, TableIdentifier name, TableRef ref) throws Exception {
    if (!metastore.tableExists(name)) {
      return null;
    }
    CatalogTable entry = metastore.getTableRawMetadata(name);
    return entry.provider().exists(TableProperties::isLance)
            && entry.partitionColumnNames().isEmpty()
            && ref.location().isAt(CatalogUtils.URIToString(entry.location()))
        ? entry
        : null;
  }

  private static void setComment(
      SessionCatalog metastore, CatalogTable entry, @Nullable String comment) throws Exception {
    TableCatalog spark = new V2SessionCatalog(metastore);
    spark.alterTable(
        Identifier.of(new String[] {entry.database()}, entry.identifier().table()),
        comment == null
            ? TableChange.removeProperty(TableCatalog.PROP_COMMENT)
            : TableChange.setProperty(TableCatalog.PROP_COMMENT, comment),
        // Or Spark would point a renamed table at the folder in which it was created.
        TableChange.setProperty(
            TableCatalog.PROP_LOCATION, CatalogUtils.URIToString(entry.location())));
  }
}
