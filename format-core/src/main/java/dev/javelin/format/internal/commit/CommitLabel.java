package dev.javelin.format.internal.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a user says about a write, under Delta's and Iceberg's names.
 *
 * @param properties go into the record of the commit
 * @param mark null unless the write is to be committed at most once
 */
public record CommitLabel(Map<String, String> properties, @Nullable Mark mark) {
  public static final String USER_METADATA = "userMetadata";
  public static final String APP_ID = "txnAppId";
  public static final String VERSION = "txnVersion";
  public static final String PROPERTY_PREFIX = "snapshot-property.";
  public static final List<String> KEYS = List.of(USER_METADATA, APP_ID, VERSION);
  public static final CommitLabel NONE = new CommitLabel(Map.of(), null);

  private static final Pattern RESERVED =
      Pattern.compile("(?is)\\s*|javelin\\..*|spark\\.app\\.id");

  /**
   * An application's number for a write. The commit puts it into the config, which every later
   * version inherits, so no history is needed to recognize a repeat.
   */
  public record Mark(String appId, long version) {
    /** Followed by the application's id. Tables hold this for good. */
    public static final String KEY_PREFIX = "javelin.txn.";

    /** The keys of the config ignore letter case, and ids do not. */
    String key() {
      StringBuilder key = new StringBuilder(KEY_PREFIX);
      for (byte each : appId.getBytes(UTF_8)) {
        boolean plain =
            (each >= 'a' && each <= 'z')
                || (each >= '0' && each <= '9')
                || each == '-'
                || each == '_';
        key.append(plain ? String.valueOf((char) each) : "%" + HexFormat.of().toHexDigits(each));
      }
      return key.toString();
    }

    @Override
    public String toString() {
      return "%s %d of %s '%s'".formatted(VERSION, version, APP_ID, appId);
    }
  }

  /** Takes a write's own options. A table's properties must not be among them. */
  public static CommitLabel from(Options options) {
    Map<String, String> properties = new TreeMap<>();
    for (String key : options.asMap().keySet()) {
      if (isProperty(key)) {
        String name = key.substring(PROPERTY_PREFIX.length());
        if (RESERVED.matcher(name).matches()) {
          throw new InvalidOptionException(
              key,
              "%s needs a name of your own: spark.app.id and javelin.* are Javelin's."
                  .formatted(key));
        }
        options.text(key).ifPresent(value -> properties.put(name, value));
      }
    }
    options.text(USER_METADATA).ifPresent(text -> properties.put(USER_METADATA, text));
    return new CommitLabel(properties, markOf(options, APP_ID, VERSION));
  }

  /** The mark that these two keys give, which must come together. */
  public static @Nullable Mark markOf(Options options, String appIdKey, String versionKey) {
    Optional<String> appId = options.text(appIdKey);
    Optional<Long> version = options.number(0, Long.MAX_VALUE, versionKey);
    if (appId.isEmpty() && version.isEmpty()) {
      return null;
    }
    if (appId.filter(id -> !id.isBlank()).isEmpty() || version.isEmpty()) {
      throw new InvalidOptionException(
          version.isEmpty() ? versionKey : appIdKey,
          "A write is made idempotent by a name in %s and a number in %s. Give both, or neither."
              .formatted(appIdKey, versionKey));
    }
    return new Mark(appId.get(), version.get());
  }

  /** Whether an option has a name of the user's choice for the record of the commit. */
  public static boolean isProperty(String key) {
    return key.regionMatches(true, 0, PROPERTY_PREFIX, 0, PROPERTY_PREFIX.length());
  }

  /** Refuses an option that is neither a label's nor one of these. */
  public static void refuseUnknown(String key, String value, List<String> others) {
    if (!isProperty(key)) {
      Options.of(Map.of(key, value))
          .refuseUnknown(Stream.concat(others.stream(), KEYS.stream()).toList());
    }
  }

  /** Whether a version has this write, or a later one of its application. */
  public boolean isRepeatIn(@Nullable Manifest version) {
    return mark != null
        && version != null
        && Options.of(version.config()).number(0, Long.MAX_VALUE, mark.key()).orElse(-1L)
            >= mark.version();
  }

  Map<String, String> config() {
    return mark == null ? Map.of() : Map.of(mark.key(), Long.toString(mark.version()));
  }
}
