package dev.javelin.format.internal.commit;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.util.Spelling;
import java.util.Map;
import java.util.regex.Pattern;

/** The table property that keeps rows from being changed or removed. */
public final class AppendOnly {
  public static final String KEY = "javelin.append_only";

  private static final Pattern FOLDED_NAMES = Pattern.compile("(delta|javelin)?appendonly");

  private AppendOnly() {}

  /** Whether a key is one of its spellings, which include Delta's. */
  public static boolean isKey(String key) {
    return FOLDED_NAMES.matcher(Spelling.fold(key)).matches();
  }

  public static void checkValues(Map<String, String> properties) {
    properties.keySet().stream().filter(AppendOnly::isKey).forEach(Options.of(properties)::flag);
  }

  /**
   * Refuses an action if the table is guarded and has rows.
   *
   * @param action as in "Cannot restore"
   */
  public static void check(Manifest table, String action) {
    table
        .config()
        .forEach(
            (key, value) -> {
              if (value.strip().equalsIgnoreCase("true")
                  && isKey(key)
                  && !table.fragments().isEmpty()) {
                throw new InvalidInputException(
                    "Cannot %s this table: it is append-only. To allow that, set its property %s to false."
                        .formatted(action, key));
              }
            });
  }
}
