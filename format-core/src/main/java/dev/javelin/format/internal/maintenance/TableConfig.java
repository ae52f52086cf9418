package dev.javelin.format.internal.maintenance;

import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.maintenance.optimize.OptimizeSettings;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.write.TableWrite;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The table properties that writes, updates and optimize read. */
public final class TableConfig {
  public static final List<String> KEYS =
      Stream.of(TableWrite.KEYS, List.of(UpdateMode.KEY), OptimizeSettings.PROPERTIES)
          .flatMap(List::stream)
          .toList();

  private TableConfig() {}

  /** Refuses a misspelt key or a bad value when it is set, rather than when it is next read. */
  public static void checkEntry(String key, String value) {
    Options.of(Map.of(key, value)).refuseNearMisses(KEYS);
    checkValues(Map.of(key, value));
  }

  public static void checkValues(Map<String, String> properties) {
    TableWrite.checkProperties(properties);
    UpdateMode.from(Options.of(properties));
    OptimizeSettings.from(Map.of(), properties);
  }
}
