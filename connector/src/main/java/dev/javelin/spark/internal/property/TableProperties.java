package dev.javelin.spark.internal.property;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.index.WaitingIndex;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.maintenance.backfill.Progress;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.ColumnCounts;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.Spelling;
import dev.javelin.format.internal.write.KeptColumns;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.ColumnRules;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.version.RowsTable;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataType$;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table's properties. The primary key and those of columns are stored in the schema, where they
 * follow a rename; the rest are the table's config.
 */
public final class TableProperties {
  /** The columns of the unenforced primary key, with commas between them. */
  public static final String PRIMARY_KEY = TableConfig.PRIMARY_KEY;

  private static final String[] FILE_VERSION = {"file_format_version", "data_storage_version"};
  private static final String STABLE_ROW_IDS = "enable_stable_row_ids";
  private static final Pattern KEY_COLUMN = Pattern.compile("(?:[^,`]|`[^`]*`)+");

  /** What Spark passes along with the user's properties. */
  private static final Set<String> SPARKS_OWN =
      Set.of(
          TableCatalog.PROP_PROVIDER,
          TableCatalog.PROP_LOCATION,
          TableCatalog.PROP_IS_MANAGED_LOCATION,
          TableCatalog.PROP_EXTERNAL,
          TableCatalog.PROP_OWNER,
          OptionKeys.PATH);

  private TableProperties() {}

  public static boolean isLance(String provider) {
    return provider.equalsIgnoreCase("lance")
        || provider.equals("dev.javelin.spark.LanceDataSource")
        || Dialect.ofClass(provider) == Dialect.OFFICIAL;
  }

  /** What {@code SHOW TBLPROPERTIES} shows: enough to create a table of the same kind. */
  public static Map<String, String> of(Manifest manifest) {
    Map<String, String> properties = new TreeMap<>(manifest.config());
    properties.keySet().removeIf(WaitingIndex::isKey);
    properties.keySet().removeIf(TableProperties::isFixed);
    properties.remove(PartitionSpec.KEY);
    properties.remove(ColumnCounts.KEY);
    properties.remove(ClusterKey.KEY);
    properties.keySet().removeIf(Progress::isKey);
    properties.put(FILE_VERSION[0], manifest.format());
    if (manifest.stableRowIds()) {
      properties.put(STABLE_ROW_IDS, "true");
    }
    Schema schema = manifest.schema();
    properties.putAll(ColumnProperties.of(SparkTypes.toSpark(schema)));
    properties.putAll(ColumnRules.properties(schema));
    String key =
        schema
            .flatten()
            .filter(
                field ->
                    field.isPrimaryKey()
                        || field.metadata().containsKey(Field.PRIMARY_KEY_POSITION))
            .sorted(Comparator.comparing(TableProperties::keyPosition))
            .map(
                field ->
                    schema.pathTo(field.id()).stream()
                        .map(level -> QuotingUtils.quoteIfNeeded(level.name()))
                        .collect(Collectors.joining(".")))
            .collect(Collectors.joining(","));
    if (!key.isEmpty()) {
      properties.put(PRIMARY_KEY, key);
    }
    return properties;
  }

  /** The user's properties among those that Spark gives for a new table, checked. */
  public static Map<String, String> forNewTable(Map<String, String> given) {
    String provider = given.getOrDefault(TableCatalog.PROP_PROVIDER, "lance");
    if (!isLance(provider) || given.keySet().stream().anyMatch(key -> key.startsWith("hive."))) {
      throw new InvalidInputException(
          "This catalog holds only Lance tables. Write USING lance, or leave the format out.");
    }
    Map<String, String> options = new TreeMap<>();
    given.forEach(
        (key, value) -> {
          if (key.startsWith(TableCatalog.OPTION_PREFIX)) {
            options.put(key.substring(TableCatalog.OPTION_PREFIX.length()), value);
          }
        });
    OptionKeys.checkForNewTable(Options.of(options));
    Map<String, String> properties = new TreeMap<>(given);
    properties
        .keySet()
        .removeIf(
            key ->
                SPARKS_OWN.contains(key)
                    || key.startsWith(TableCatalog.OPTION_PREFIX)
                    || (key.equalsIgnoreCase(PRIMARY_KEY)
                        && !given.getOrDefault(key, "").isBlank()));
    TableConfig.check(config(properties));
    return properties;
  }

  /** Without those that shape the schema, where they follow a rename. */
  public static Map<String, String> config(Map<String, String> properties) {
    Map<String, String> config = new TreeMap<>(properties);
    config.keySet().removeIf(ColumnProperties::isColumnProperty);
    config.keySet().removeIf(key -> Rules.generatedBy(key).isPresent());
    config.keySet().removeIf(PRIMARY_KEY::equalsIgnoreCase);
    config.keySet().removeIf(KeptColumns.OVERWRITE_SCHEMA::equalsIgnoreCase);
    return config;
  }

  /** Whether a key decides how a table or a column is stored, and so counts only at creation. */
  public static boolean choosesStorage(String key) {
    return isFixed(key) || ColumnProperties.isColumnProperty(key);
  }

  /** Refuses to give an existing table a name by a statement that describes another table. */
  public static void checkDescribes(
      RowsTable table, StructType columns, Map<String, String> given) {
    StructType stored = SparkTypes.toSpark(table.loaded().schema());
    if (!columns.isEmpty()
        && !DataType$.MODULE$.equalsIgnoreCaseAndNullability(
            CharVarcharUtils.replaceCharVarcharWithString(columns), stored)) {
      throw new InvalidInputException(
          "The table at %s has other columns: %s. Leave the columns out to use it as it is."
              .formatted(table.ref(), stored.toDDL()));
    }
    if (!ColumnRules.hasAll(table.loaded().schema(), columns)) {
      throw new InvalidInputException(
          ("The table at %s exists without these defaults or generated columns. Leave them out, and"
                  + " set them with ALTER TABLE.")
              .formatted(table.ref()));
    }
    Map<String, String> wanted = new TreeMap<>(forNewTable(given));
    Options.of(given).text(PRIMARY_KEY).ifPresent(key -> wanted.put(PRIMARY_KEY, key));
    wanted.entrySet().removeAll(table.properties().entrySet());
    if (!wanted.isEmpty()) {
      throw new InvalidInputException(
          "The table at %s exists without %s. Leave these out, and set them with ALTER TABLE."
              .formatted(table.ref(), wanted));
    }
  }

  /** Like {@link #checkDescribes}, for any {@code PARTITIONED BY} or {@code CLUSTER BY}. */
  public static void checkPartitioning(RowsTable table, Transform[] stated) {
    String columns = Partitioning.toClusterColumns(stated);
    ClusterKey clustering = ClusterKey.of(table.loaded());
    if (!columns.isEmpty()
        && !clustering.equals(ClusterKey.parse(columns, table.loaded().schema()))) {
      throw new InvalidInputException(
          "The table at %s has another clustering: (%s). Leave out CLUSTER BY to use it as it is."
              .formatted(table.ref(), clustering));
    }
    String terms = Partitioning.toTerms(stated);
    PartitionSpec stored = PartitionSpec.of(table.loaded());
    if (!terms.isEmpty() && !stored.equals(PartitionSpec.parse(terms, table.loaded().schema()))) {
      throw new InvalidInputException(
          "The table at %s has other partitions: (%s). Leave out PARTITIONED BY to use it as it is."
              .formatted(table.ref(), stored));
    }
  }

  /** The columns of a new table, with those of its primary key marked and required. */
  public static StructType withPrimaryKey(Column[] columns, Map<String, String> properties) {
    StructType struct = ColumnRules.toStruct(columns);
    List<List<String>> paths = keyPaths(Options.of(properties).text(PRIMARY_KEY).orElse(""));
    for (int i = 0; i < paths.size(); i++) {
      struct = markKey(struct, paths.get(i), i + 1);
    }
    return struct;
  }

  /** The columns in a value of {@link #PRIMARY_KEY}. */
  public static List<List<String>> keyPaths(String value) {
    return KEY_COLUMN
        .matcher(value.strip())
        .results()
        .map(column -> Schema.splitName(column.group().strip()))
        .toList();
  }

  private static StructType markKey(StructType struct, List<String> path, int position) {
    StructField[] fields = struct.fields().clone();
    int index = ColumnProperties.position(struct, path.get(0));
    if (index < 0
        || fields[index].metadata().contains(Field.PRIMARY_KEY)
        || (path.size() > 1 && !(fields[index].dataType() instanceof StructType))) {
      throw new InvalidInputException(
          "The primary key must name columns of the table, each once, but it has '%s'.%s"
              .formatted(
                  String.join(".", path),
                  index < 0 ? Spelling.suggestion(path.get(0), List.of(struct.fieldNames())) : ""));
    }
    DataType type = fields[index].dataType();
    MetadataBuilder metadata = new MetadataBuilder().withMetadata(fields[index].metadata());
    if (path.size() > 1) {
      type = markKey((StructType) type, path.subList(1, path.size()), position);
    } else {
      metadata
          .putString(Field.PRIMARY_KEY, "true")
          .putString(Field.PRIMARY_KEY_POSITION, Integer.toString(position));
    }
    fields[index] = new StructField(fields[index].name(), type, false, metadata.build());
    return new StructType(fields);
  }

  /** Whether a key chooses the file format or the kind of row ids. */
  public static boolean isFixed(String key) {
    return Stream.of(FILE_VERSION[0], FILE_VERSION[1], STABLE_ROW_IDS)
        .anyMatch(key::equalsIgnoreCase);
  }

  /** Positions are stored as text; with padding, they sort as numbers. */
  private static String keyPosition(Field field) {
    return "%10s".formatted(field.metadata().getOrDefault(Field.PRIMARY_KEY_POSITION, ""));
  }
}
