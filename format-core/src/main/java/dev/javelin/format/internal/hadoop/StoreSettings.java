package dev.javelin.format.internal.hadoop;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.util.Spelling;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one catalog or table needs to reach its store, beyond the engine's settings: reference
 * Lance's storage options, and Hadoop's own keys. They may be credentials, so nothing shows them.
 */
@SuppressWarnings("serial") // The maps are those of Map.copyOf, which are serializable.
public final class StoreSettings implements Serializable {
  public static final StoreSettings NONE = new StoreSettings(Map.of(), Map.of(), null);

  /** Of these keys among a catalog's. */
  public static final String PREFIX = "storage.";

  private static final long serialVersionUID = 1L;
  private static final String EXPIRY = "expires_at_millis";

  /**
   * Asks for new credentials, on the driver or in a task. Equal renewals share one {@link Lease} in
   * a JVM.
   */
  public interface Renewal extends Serializable {
    /** Storage options, with {@code expires_at_millis}. */
    Map<String, String> fetch();
  }

  /** How long vended credentials last, in milliseconds of the epoch. */
  record Term(String location, long received, long expires, @Nullable Renewal renewal)
      implements Serializable {}

  private final Map<StoreKey, String> options;
  private final Map<String, String> hadoop;
  private final @Nullable Term term;

  private StoreSettings(
      Map<StoreKey, String> options, Map<String, String> hadoop, @Nullable Term term) {
    this.options = Map.copyOf(options);
    this.hadoop = Map.copyOf(hadoop);
    this.term = term;
  }

  /** A key with a dot is Hadoop's, and any other is Lance's. Each may start with the prefix. */
  public static StoreSettings of(Map<String, String> given) {
    Map<String, String> lance = new HashMap<>();
    Map<String, String> hadoop = new HashMap<>();
    given.forEach(
        (typed, value) -> {
          String key = hasPrefix(typed) ? typed.substring(PREFIX.length()) : typed;
          if (StoreKey.isName(key)) {
            lance.put(key, value);
          } else if (key.contains(".")) {
            hadoop.put(key, value);
          } else if (!Spelling.isAmong(key, StoreKey.IGNORED)) {
            throw new InvalidOptionException(
                typed,
                ("Unknown storage option '%s'.%s Any setting of Hadoop's can be given by its own"
                        + " name, as in storage.fs.s3a.proxy.host.")
                    .formatted(typed, Spelling.suggestion(key, StoreKey.NAMES)));
          }
        });
    return new StoreSettings(known(lance), hadoop, null);
  }

  /**
   * Those among all the options of a catalog. They need the prefix if it has an {@code impl}, whose
   * own service may have an endpoint and keys.
   */
  public static StoreSettings ofCatalog(Map<String, String> catalogOptions) {
    boolean hasImpl = catalogOptions.keySet().stream().anyMatch("impl"::equalsIgnoreCase);
    return among(catalogOptions, hasImpl ? StoreSettings::hasPrefix : StoreSettings::isOption);
  }

  /** Those among all the options of a read or a write. */
  public static StoreSettings ofOptions(Map<String, String> options) {
    return among(options, StoreSettings::isOption);
  }

  /** Whether an option of a read or a write is for its store. */
  public static boolean isOption(String key) {
    return hasPrefix(key) || key.startsWith("fs.") || StoreKey.isName(key);
  }

  /** These under others. Credentials come whole from one of the two, and are never mixed. */
  public StoreSettings overriddenBy(StoreSettings upper) {
    boolean newCredentials = upper.options.keySet().stream().anyMatch(StoreKey::isCredential);
    Map<StoreKey, String> allOptions = new HashMap<>(options);
    allOptions.keySet().removeIf(key -> newCredentials && key.isCredential());
    allOptions.putAll(upper.options);
    Map<String, String> allHadoop = new HashMap<>(hadoop);
    allHadoop.putAll(upper.hadoop);
    return new StoreSettings(allOptions, allHadoop, newCredentials ? upper.term : term);
  }

  /**
   * These under the storage options that a namespace gave for the table at a location. Only Lance's
   * known keys are taken, since Hadoop's would let a server name classes to load.
   */
  public StoreSettings withVended(
      String location, Map<String, String> storageOptions, @Nullable Renewal renewal) {
    StoreSettings all = overriddenBy(new StoreSettings(known(storageOptions), Map.of(), null));
    Optional<Term> given =
        Options.of(storageOptions)
            .number(0, Long.MAX_VALUE, EXPIRY)
            .map(expires -> new Term(location, System.currentTimeMillis(), expires, renewal));
    return new StoreSettings(all.options, all.hadoop, given.orElse(null));
  }

  public boolean isEmpty() {
    return options.isEmpty() && hadoop.isEmpty();
  }

  Optional<String> get(StoreKey key) {
    return Optional.ofNullable(options.get(key));
  }

  Optional<Boolean> flag(StoreKey key) {
    return get(key).flatMap(value -> Options.of(Map.of(key.toString(), value)).flag("" + key));
  }

  Map<String, String> hadoop() {
    return hadoop;
  }

  /** Null if these never expire. */
  @Nullable Term term() {
    return term;
  }

  /** What stays when credentials are renewed. */
  StoreSettings withoutCredentials() {
    Map<StoreKey, String> rest = new HashMap<>(options);
    rest.keySet().removeIf(StoreKey::isCredential);
    return new StoreSettings(rest, hadoop, null);
  }

  private static boolean hasPrefix(String key) {
    return key.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
  }

  private static StoreSettings among(Map<String, String> all, Predicate<String> isOurs) {
    Map<String, String> ours = new HashMap<>(all);
    ours.entrySet().removeIf(entry -> entry.getValue() == null || !isOurs.test(entry.getKey()));
    return of(ours);
  }

  /** A blank value, such as that of a variable that was not set, counts as none. */
  private static Map<StoreKey, String> known(Map<String, String> given) {
    Map<String, String> byName = new HashMap<>();
    given.forEach(
        (name, value) -> {
          if (value != null && !value.isBlank()) {
            byName.put(Spelling.fold(name), value.strip());
          }
        });
    Map<StoreKey, String> known = new EnumMap<>(StoreKey.class);
    for (StoreKey key : StoreKey.values()) {
      key.names().stream()
          .map(name -> byName.get(Spelling.fold(name)))
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(value -> known.put(key, value));
    }
    return known;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoreSettings that
        && options.equals(that.options)
        && hadoop.equals(that.hadoop)
        && Objects.equals(term, that.term);
  }

  @Override
  public int hashCode() {
    return Objects.hash(options, hadoop);
  }

  @Override
  public String toString() {
    return "StoreSettings";
  }
}
