package dev.javelin.format.internal.index;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.MissingFileException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * An index that is only declared, or whose rows an overwrite replaced, until it is built. Its
 * definition is JSON in the table's config. A segment of no rows would not do, since older releases
 * of Lance mishandle those of vectors.
 *
 * <p>It names its column by path, because other writers keep the config when they number the fields
 * anew.
 */
public record WaitingIndex(
    String name, Field field, IndexKinds.Type type, Map<String, String> options) {
  private static final System.Logger LOG = System.getLogger(WaitingIndex.class.getName());
  private static final String PREFIX = "javelin.index.";
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Stored(List<String> column, String type, Map<String, String> options) {}

  public static String keyOf(String name) {
    return PREFIX + name;
  }

  public static boolean isKey(String key) {
    return key.startsWith(PREFIX);
  }

  /** Those of a version, but for any whose name another writer has given to an index since. */
  public static Map<String, WaitingIndex> of(Manifest manifest) {
    Map<String, WaitingIndex> waiting = new TreeMap<>();
    manifest
        .config()
        .forEach(
            (key, json) -> {
              if (isKey(key)) {
                String name = key.substring(PREFIX.length());
                parse(json)
                    .flatMap(stored -> bind(name, stored, manifest.schema()))
                    .ifPresent(index -> waiting.put(name, index));
              }
            });
    manifest.indexes().forEach(index -> waiting.remove(index.name()));
    return waiting;
  }

  public IndexBuilder builder() {
    return type.kind().builder(type.name(), field, Options.of(options));
  }

  /** Its value in the config. */
  public String stored(Schema schema) {
    return JSON.valueToTree(storedIn(schema)).toString();
  }

  /** The config after an overwrite: every index waits that suits the column of its name. */
  public static Map<String, String> afterOverwrite(TableLog log, Manifest base, Schema schema) {
    Map<String, Stored> all = new TreeMap<>();
    of(base).forEach((name, index) -> all.put(name, index.storedIn(base.schema())));
    for (IndexMetadata index : base.indexes()) {
      try {
        if (!all.containsKey(index.name())) {
          describe(log, base, index, base.schema()).ifPresent(it -> all.put(index.name(), it));
        }
      } catch (UnsupportedFeatureException | CorruptDataException | MissingFileException e) {
        LOG.log(
            System.Logger.Level.WARNING,
            "The overwrite of %s cannot read the settings of index '%s'; create it again. %s"
                .formatted(log.location(), index.name(), e.getMessage()));
      }
    }
    return config(base, all, schema);
  }

  /**
   * The config entries with which some indexes wait, once their columns have wider types. It
   * refuses one that could not be built again.
   */
  public static Map<String, String> afterWidening(
      TableLog log, Manifest base, Schema altered, Set<String> names) {
    Map<String, String> entries = new TreeMap<>();
    for (IndexMetadata index : base.indexes()) {
      String name = index.name();
      if (names.contains(name) && !entries.containsKey(keyOf(name))) {
        Stored stored =
            describe(log, base, index, altered)
                .filter(it -> bind(name, it, altered).isPresent())
                .orElseThrow(
                    () ->
                        new UnsupportedFeatureException(
                            ("Cannot widen the column of the %s index '%s', which Javelin could not"
                                    + " build again. Drop the index first.")
                                .formatted(index.kind(), name)));
        entries.put(keyOf(name), JSON.valueToTree(stored).toString());
      }
    }
    return entries;
  }

  /** Empty for a kind that Javelin does not build. */
  private static Optional<Stored> describe(
      TableLog log, Manifest base, IndexMetadata index, Schema names) {
    Segment segment =
        IndexKinds.canBuild(index) ? Segment.of(index, base, log.locator(base)) : null;
    if (segment == null) {
      return Optional.empty();
    }
    IndexKind.Definition definition = segment.kind().definition(segment, log.io());
    List<String> column = pathOf(segment.field(), names);
    return Optional.of(new Stored(column, definition.type(), definition.options()));
  }

  /** The config after columns are renamed or dropped. */
  public static Map<String, String> afterAlteration(Manifest base, Schema schema) {
    Map<String, Stored> all = new TreeMap<>();
    of(base).forEach((name, index) -> all.put(name, index.storedIn(schema)));
    return config(base, all, schema);
  }

  private static Map<String, String> config(Manifest base, Map<String, Stored> all, Schema schema) {
    Map<String, String> config = new TreeMap<>(base.config());
    config.keySet().removeIf(WaitingIndex::isKey);
    all.forEach(
        (name, stored) -> {
          if (bind(name, stored, schema).isPresent()) {
            config.put(keyOf(name), JSON.valueToTree(stored).toString());
          }
        });
    return config;
  }

  private Stored storedIn(Schema schema) {
    return new Stored(pathOf(field, schema), type.name(), new TreeMap<>(options));
  }

  private static List<String> pathOf(Field field, Schema schema) {
    return schema.pathTo(field.id()).stream().map(Field::name).toList();
  }

  private static Optional<Stored> parse(String json) {
    try {
      return Optional.ofNullable(JSON.readValue(json, Stored.class))
          .filter(stored -> stored.column() != null && !stored.column().contains(null))
          .filter(stored -> stored.type() != null && stored.options() != null);
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }

  /** Empty if the column is gone, or the index could not be created on it. */
  private static Optional<WaitingIndex> bind(String name, Stored stored, Schema schema) {
    try {
      IndexKinds.Type type = IndexKinds.parse(stored.type());
      Field field = schema.resolve(stored.column());
      IndexKinds.checkIndexable(schema, field, type.kind());
      WaitingIndex index = new WaitingIndex(name, field, type, stored.options());
      index.builder();
      return Optional.of(index);
    } catch (InvalidInputException | UnsupportedFeatureException e) {
      return Optional.empty();
    }
  }
}
