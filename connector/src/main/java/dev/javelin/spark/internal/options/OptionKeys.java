package dev.javelin.spark.internal.options;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.isolation.Isolation;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.option.Credentials;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.option.ReadKeys;
import dev.javelin.format.internal.util.Spelling;
import dev.javelin.format.internal.write.KeptColumns;
import dev.javelin.format.internal.write.TableWrite;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every option of the data source, and what becomes of other keys. */
public final class OptionKeys {
  public static final String PATH = "path";
  public static final String VERSION_AS_OF = "versionAsOf";
  public static final String VERSION = "version";
  public static final String TIMESTAMP_AS_OF = "timestampAsOf";
  public static final String TAG = "tag";
  public static final String BRANCH = "branch";

  /** Iceberg's: whether the rows of a partitioned write are shuffled. */
  public static final String DISTRIBUTION_MODE = "distribution-mode";

  /** Those that choose a point in a table's history. */
  public static final List<String> VERSIONS =
      List.of(VERSION_AS_OF, VERSION, TIMESTAMP_AS_OF, TAG, BRANCH);

  private static final Logger LOG = LoggerFactory.getLogger(OptionKeys.class);
  private static final int MOST_LOGGED = 1000;

  /** A statement checks its options several times, and a stream does so for each batch. */
  private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();

  /** Spark's own, and the official connector's that tune what Javelin does not have. */
  private static final List<String> IGNORED =
      List.of(
          "paths",
          "comment",
          "checkpointLocation",
          "queryName",
          "streamingQueryId",
          "lance.streaming.dedupe.lookback.versions",
          "block_size",
          "index_cache_size",
          "metadata_cache_size",
          "executor_credential_refresh",
          "max_rows_per_group",
          "max_batch_bytes",
          "use_queued_write_buffer",
          "queue_depth",
          "use_large_var_types",
          "blob_pack_file_size_threshold");

  /** One list for reads and writes, so that one map of options can serve both. */
  public static final List<String> ALL =
      Stream.of(
              List.of(PATH, StorageOptions.CATALOG),
              VERSIONS,
              ReadKeys.ALL,
              StreamOptions.KEYS,
              RangeOptions.KEYS,
              CommitLabel.KEYS,
              OverwriteOptions.KEYS,
              List.of(DISTRIBUTION_MODE),
              TableWrite.KEYS,
              List.of(
                  UpdateMode.KEY,
                  Isolation.KEY,
                  ForeignOptions.WRITE_MODE,
                  KeptColumns.OVERWRITE_SCHEMA),
              IGNORED)
          .flatMap(List::stream)
          .toList();

  private OptionKeys() {}

  /** Refuses near misses of our keys, and settings that would otherwise be lost. Logs the rest. */
  public static Options checked(Map<String, String> all) {
    Map<String, String> given = StorageOptions.without(all);
    Credentials.refuseAmong(given);
    Options options = Options.of(given);
    refuseForeign(options);
    options.refuseNearMisses(ALL);
    for (String key : foreign(options).keySet()) {
      if (LOGGED.size() < MOST_LOGGED && LOGGED.add(key)) {
        LOG.warn("Lance tables have no option '{}', so it has no effect.", key);
      }
    }
    return Options.of(all);
  }

  /** Checks the {@code OPTIONS} of CREATE and REPLACE, which are stored as properties. */
  public static void checkForNewTable(Options options) {
    refuseForeign(options);
    Optional<String> choice =
        choosingRowsAmong(options).or(() -> StreamOptions.startAmong(options));
    if (choice.isPresent()) {
      throw new InvalidOptionException(
          choice.get(),
          ("The option %s cannot be chosen while a table is created or replaced. Give it to a read"
                  + " or a write, or name a branch as t.branch_dev.")
              .formatted(choice.get()));
    }
  }

  /** A key that asks for other rows than those of the latest version, whether ours or not. */
  public static Optional<String> choosingRowsAmong(Options options) {
    Stream<String> ours =
        options.asMap().keySet().stream()
            .filter(
                key ->
                    Spelling.isAmong(key, VERSIONS)
                        || Spelling.isAmong(key, List.of(OverwriteOptions.WHERE)));
    Stream<String> others =
        foreign(options).entrySet().stream()
            .filter(entry -> ForeignOptions.refusal(entry.getKey(), entry.getValue()).isPresent())
            .map(Map.Entry::getKey);
    return Stream.concat(ours, others).findFirst();
  }

  /** Whether Spark added this key, for its own use. */
  public static boolean isSparksNote(String key) {
    return key.startsWith("__") || key.equals(TableCatalog.PROP_PROVIDER);
  }

  private static void refuseForeign(Options options) {
    foreign(options)
        .forEach(
            (key, value) -> {
              Optional<String> instead = ForeignOptions.refusal(key, value);
              if (instead.isPresent()) {
                throw new InvalidOptionException(
                    key, "The option %s is not supported. %s".formatted(key, instead.get()));
              }
            });
  }

  /** The entries whose keys are not ours in any spelling. */
  private static Map<String, String> foreign(Options options) {
    Map<String, String> foreign = new TreeMap<>(options.asMap());
    foreign.values().removeIf(Objects::isNull);
    foreign
        .keySet()
        .removeIf(
            key ->
                Spelling.isAmong(key, ALL)
                    || isSparksNote(key)
                    || CommitLabel.isProperty(key)
                    || TableConfig.COLUMN_PROPERTY.matcher(key).matches());
    return foreign;
  }
}
