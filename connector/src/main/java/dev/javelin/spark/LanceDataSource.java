package dev.javelin.spark;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.catalog.PathCatalog;
import dev.javelin.spark.internal.catalog.PathIdentifier;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.RangeOptions;
import dev.javelin.spark.internal.options.SessionSettings;
import dev.javelin.spark.internal.options.StorageOptions;
import dev.javelin.spark.internal.options.StreamOptions;
import dev.javelin.spark.internal.options.WrongSpark;
import dev.javelin.spark.internal.shim.CallingWriter;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.table.ChangeStreamTable;
import dev.javelin.spark.internal.table.MissingTable;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.version.AuditBranch;
import dev.javelin.spark.internal.version.TableRef;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsCatalogOptions;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@code lance} format: {@code df.write().format("lance").save(path)} and {@code
 * spark.read().format("lance").load(path)}. Spark finds and calls this class; it needs no setting.
 */
public class LanceDataSource implements DataSourceRegister, SupportsCatalogOptions {
  /** Spark makes an instance for each load or save, so this is that call's path. */
  private @Nullable PathIdentifier identifier;

  private boolean inferred;

  /** Called by Spark. */
  public LanceDataSource() {}

  @Override
  public String shortName() {
    return "lance";
  }

  @Override
  public Identifier extractIdentifier(CaseInsensitiveStringMap given) {
    WrongSpark.refuse();
    Options options = OptionKeys.checked(given.asCaseSensitiveMap());
    identifier = new PathIdentifier(ref(options), options);
    return identifier;
  }

  @Override
  public String extractCatalog(CaseInsensitiveStringMap options) {
    return PathCatalog.register();
  }

  @Override
  public Optional<String> extractTimeTravelVersion(CaseInsensitiveStringMap options) {
    // Only a read asks for this, and nothing else tells a catalog that it is serving one.
    if (identifier != null) {
      identifier.markForReading();
    }
    Options given = Options.of(options.asCaseSensitiveMap());
    RangeOptions.from(given); // Spark would load a version without the options of a range.
    return given.text(OptionKeys.VERSION_AS_OF, OptionKeys.VERSION);
  }

  @Override
  public Optional<String> extractTimeTravelTimestamp(CaseInsensitiveStringMap options) {
    return Optional.ofNullable(options.get(OptionKeys.TIMESTAMP_AS_OF));
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap given) {
    WrongSpark.refuse();
    Options options = OptionKeys.checked(given.asCaseSensitiveMap());
    inferred = true;
    return SparkTypes.toSpark(ref(options).select(options).manifest().schema());
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {

    WrongSpark.refuse();
    Options options = Options.of(properties);
    TableRef ref = AuditBranch.forReading(ref(options).select(options), "", options);
    Manifest manifest = ref.pinned() == null ? ref.log().findLatest() : ref.pinned();
    if (manifest == null && Shims.isLoadingStream()) {
      manifest = ref.manifest(); // It says that the table is missing, and Spark would not.
    }
    if (manifest == null) {
      return new MissingTable(
          ref,
          schema,
          partitioning.length > 0
              ? partitioning
              : CallingWriter.partitioning().orElseThrow(CallingWriter::hidden));
    }
    SparkTable table = new SparkTable(ref.toString(), ref, manifest);
    Table result = StreamOptions.readsChangeFeed(options) ? new ChangeStreamTable(table) : table;
    if (!inferred && Shims.isLoadingStream() && !schema.sameType(columnsOf(result))) {
      throw new UnsupportedFeatureException(
          "On Spark 3.5 a stream has the columns of its Lance table. Leave out schema(...), and"
              + " select the columns that you want.");
    }
    return result;
  }

  private static StructType columnsOf(Table table) {
    return CatalogV2Util.v2ColumnsToStructType(table.columns());
  }

  private TableRef ref(Options options) {
    SessionSettings.requireExtension();
    TableRef ref =
        TableRef.of(
            options
                .text(OptionKeys.PATH)
                .orElseThrow(
                    () ->
                        new InvalidInputException(
                            options.text("paths").isPresent()
                                ? "A Lance table is one folder. Load each path by itself, and union the results."
                                : "A Lance table needs a path. Give one to load or save.")),
            StorageOptions.forPath(options));
    return Dialect.ofClass(getClass().getName()) == Dialect.OFFICIAL
        ? ref.in(Dialect.OFFICIAL)
        : ref;
  }
}
