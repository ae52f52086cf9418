package dev.javelin.spark.internal.catalog;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.shim.StagingCatalog;
import dev.javelin.spark.internal.table.PathTarget;
import dev.javelin.spark.internal.table.RangeTable;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.table.StagedSparkTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The catalog behind {@code load(path)} and {@code save(path)}, whose table names are paths. Spark
 * gives all four save modes only to a source with a catalog, so this one registers itself.
 */
public final class PathCatalog implements StagingCatalog {
  public static final String NAME = "lance_paths";

  private static final String STORE = "store_";

  /** The store settings that this session's paths have come with, each named by its place here. */
  private final CopyOnWriteArrayList<StoreSettings> settings = new CopyOnWriteArrayList<>();

  /**
   * A save that creates its table keeps only the parts of its identifier, so a namespace stands for
   * the path's store settings.
   */
  static List<String> namespaceFor(StoreSettings storage) {
    if (storage.isEmpty()) {
      return List.of();
    }
    PathCatalog catalog = (PathCatalog) new Catalogs(SparkSession.active()).named(register());
    catalog.settings.addIfAbsent(storage);
    return List.of(STORE + catalog.settings.indexOf(storage));
  }

  /** Makes the catalog known to the active session, and returns its name. */
  public static String register() {
    SparkSession.active().conf().set("spark.sql.catalog." + NAME, PathCatalog.class.getName());
    return NAME;
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean tableExists(Identifier identifier) {
    return ref(identifier).log().exists();
  }

  @Override
  public Table loadTable(Identifier identifier) {
    if (!(identifier instanceof PathIdentifier path)) {
      return SparkTable.load(identifier.name(), ref(identifier));
    } else if (!path.isForReading()) {
      return new PathTarget(path.select());
    }
    TableRef ref = path.selectLatest();
    return path.range()
        .<Table>map(range -> RangeTable.of(ref, range))
        .orElseGet(() -> SparkTable.load(identifier.name(), ref));
  }

  @Override
  public Table loadTable(Identifier identifier, String version) {
    TableRef ref = ref(identifier);
    return SparkTable.load(identifier.name(), ref.pinned() == null ? ref.atVersion(version) : ref);
  }

  @Override
  public Table loadTable(Identifier identifier, long micros) {
    return SparkTable.load(identifier.name(), ref(identifier).asOf(micros));
  }

  @Override
  public StagedTable stageCreate(
      Identifier identifier,
      Column[] columns,
      Transform[] partitioning,
      Map<String, String> properties) {
    String comment = properties.get(PROP_COMMENT);
    return new StagedSparkTable(
        identifier.name(),
        ref(identifier),
        TableWrite.Mode.CREATE,
        CatalogV2Util.v2ColumnsToStructType(columns),
        partitioning,
        comment == null ? Map.of() : Map.of(PROP_COMMENT, comment));
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return new Identifier[0];
  }

  @Override
  public Table alterTable(Identifier identifier, TableChange... changes) {
    throw notForSql();
  }

  @Override
  public boolean dropTable(Identifier identifier) {
    throw notForSql();
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw notForSql();
  }

  private TableRef ref(Identifier identifier) {
    if (identifier instanceof PathIdentifier path) {
      return path.select();
    }
    for (int i = 0; i < settings.size(); i++) {
      if (List.of(identifier.namespace()).equals(List.of(STORE + i))) {
        return TableRef.of(identifier.name(), settings.get(i));
      }
    }
    return TableRef.of(identifier.name(), StoreSettings.NONE);
  }

  private static UnsupportedFeatureException notForSql() {
    return new UnsupportedFeatureException(
        "The catalog "
            + NAME
            + " only serves load and save. In SQL, name the table lance.`/path`.");
  }
}
