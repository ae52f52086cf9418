package dev.javelin.format.internal.maintenance;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.commit.AppendOnly;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.isolation.Isolation;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.optimize.AutoOptimize;
import dev.javelin.format.internal.maintenance.optimize.OptimizeSettings;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Credentials;
import dev.javelin.format.internal.option.ForeignProperties;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.option.ReadKeys;
import dev.javelin.format.internal.write.TableWrite;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The gate that every table property passes before it is stored, from Java and from SQL. A new
 * property gets its key in {@link #KEYS} and its parser in {@link #checkValues}.
 */
public final class TableConfig {
  /** SQL's name for the unenforced primary key, which is stored in the schema. */
  public static final String PRIMARY_KEY = "primary_key";

  /** SQL's form of a field's metadata: the column, and then the setting. */
  public static final Pattern COLUMN_PROPERTY =
      Pattern.compile("(?s)(?!spark\\.)(.+)\\.((?i:arrow|lance)\\..+)");

  /** Iceberg's: whether a Spark session may send the table's writes to a branch. */
  public static final String WAP_ENABLED = "write.wap.enabled";

  public static final List<String> KEYS =
      Stream.of(
              TableWrite.KEYS,
              List.of(UpdateMode.KEY, Isolation.KEY, AutoOptimize.KEY, WAP_ENABLED, AppendOnly.KEY),
              OptimizeSettings.PROPERTIES,
              ReadKeys.ALL,
              List.of(PRIMARY_KEY, PartitionSpec.PROPERTY))
          .flatMap(List::stream)
          .toList();

  private TableConfig() {}

  /** Refuses what no table may store: a credential, a misspelt key or a bad value. */
  public static void check(Map<String, String> properties) {
    Credentials.refuseAmong(properties);
    ForeignProperties.refuseAmong(properties);
    for (String key : properties.keySet()) {
      if (key.equalsIgnoreCase(PartitionSpec.KEY) || key.equalsIgnoreCase(PartitionSpec.PROPERTY)) {
        throw new InvalidOptionException(
            key,
            ("%s cannot be stored as a property. Give PARTITIONED BY or partitionBy to a new table."
                    + " To change a table, use ALTER TABLE ... SET TBLPROPERTIES ('%s' = ...), or"
                    + " partitionBy in Java.")
                .formatted(key, PartitionSpec.PROPERTY));
      }
      if (key.equalsIgnoreCase(ClusterKey.KEY)) {
        throw new InvalidOptionException(
            key, key + " cannot be stored as a property. Use CLUSTER BY, or clusterBy in Java.");
      }
      if (key.equalsIgnoreCase(PRIMARY_KEY) || COLUMN_PROPERTY.matcher(key).matches()) {
        throw new InvalidOptionException(
            key,
            ("%s belongs to the schema, and would have no effect as a property. Put it in the field's"
                    + " metadata, or declare a key with alter().primaryKey.")
                .formatted(key));
      }
    }
    Map<String, String> settings = new HashMap<>(properties);
    settings.keySet().removeIf(AppendOnly::isKey);
    Options.of(settings).refuseNearMisses(KEYS);
    checkValues(properties);
  }

  /** Refuses the properties that only Spark can test the rows against. */
  public static void refuseRules(Map<String, String> properties) {
    for (String key : properties.keySet()) {
      if (Rules.constraintName(key).isPresent() || Rules.generatedBy(key).isPresent()) {
        throw new InvalidOptionException(
            key,
            "The Java API cannot evaluate SQL, so it cannot set %s. Use Spark.".formatted(key));
      }
    }
  }

  /** Checks the properties that a write sets, on a table that is null if there is none yet. */
  public static void checkForWrite(
      TableWrite.Mode mode, @Nullable Manifest table, Map<String, String> properties) {
    check(properties);
    if (table != null) {
      checkBeside(table, MapChanges.of(properties));
      if (mode == TableWrite.Mode.APPEND) {
        TableWrite.checkKeepsStorage(table, properties);
      }
    }
  }

  /** Checks changes to the properties of a table whose files stay, and returns those to commit. */
  public static MapChanges checked(Manifest table, MapChanges changes) {
    Map<String, String> set = changes.applyTo(Map.of());
    check(set);
    checkBeside(table, changes);
    TableWrite.checkKeepsStorage(table, set);
    return changes.inAnyCase(table.config());
  }

  /**
   * A new value may clash with a stored one under another name. Removals alone always pass, so that
   * bad values that are already stored can be taken out.
   */
  private static void checkBeside(Manifest table, MapChanges changes) {
    if (!changes.applyTo(Map.of()).isEmpty()) {
      checkValues(changes.inAnyCase(table.config()).applyTo(table.config()));
    }
  }

  /** Refuses values that would make later statements fail. */
  private static void checkValues(Map<String, String> properties) {
    Options options = Options.of(properties);
    TableWrite.checkProperties(properties);
    UpdateMode.from(options);
    Isolation.from(options);
    AutoOptimize.isOn(options);
    options.flag(WAP_ENABLED);
    AppendOnly.checkValues(properties);
    OptimizeSettings.from(Map.of(), properties);
    ReadKeys.checkValues(options);
  }
}
