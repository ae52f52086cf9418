package dev.javelin.spark.internal.catalog;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.option.Credentials;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.namespace.Address;
import dev.javelin.spark.internal.namespace.Databases;
import dev.javelin.spark.internal.namespace.Directory;
import dev.javelin.spark.internal.namespace.Namespace;
import dev.javelin.spark.internal.namespace.Nested;
import dev.javelin.spark.internal.namespace.Paths;
import dev.javelin.spark.internal.namespace.Rest;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A catalog that a user has set up, whose options choose its {@link Namespace}. */
public abstract class NamespaceCatalog extends BaseCatalog implements SupportsNamespaces {
  private static final String ROOT = "root";
  private static final String IMPL = "impl";
  private static final String SINGLE_LEVEL = "single_level_ns";
  private static final String EXTRA_LEVEL = "extra_level";
  private static final String PARENT = "parent";
  private static final String PARENT_DELIMITER = "parent_delimiter";

  /** Lance's own classes for the kinds of catalog, such as {@code ...glue.GlueNamespace}. */
  private static final Pattern LANCE_CLASS =
      Pattern.compile(
          "(?:org|com\\.lancedb)\\.lance\\.namespace\\.(?:\\w+\\.)?(?:lance)?(\\w+?)(?:ectory)?namespace");

  /** A catalog's options, besides those of writes and those with a prefix. */
  public static final List<String> KEYS =
      Stream.of(
              List.of(ROOT, IMPL, SINGLE_LEVEL, EXTRA_LEVEL, PARENT, PARENT_DELIMITER),
              Rest.KEYS,
              Databases.KEYS)
          .flatMap(List::stream)
          .toList();

  private StoreSettings storage = StoreSettings.NONE;
  private Namespace names = new Paths(TableNames.PATH_CATALOG, storage);

  /** The official connector can show the top level as a namespace of this name. */
  private List<String> topLevel = List.of();

  protected NamespaceCatalog() {}

  @Override
  public void initialize(String name, CaseInsensitiveStringMap given) {
    super.initialize(name, given);
    Options options = Options.of(given.asCaseSensitiveMap());
    options.refuseNearMisses(Stream.concat(KEYS.stream(), TableWrite.KEYS.stream()).toList());
    if (given.containsKey("warehouse")) {
      throw new InvalidInputException(
          "Catalog %s does not read 'warehouse'. Give its folder as root.".formatted(name));
    }
    storage = StoreSettings.ofCatalog(options.asMap());
    Namespace whole = connect(options);
    List<String> parent = parentOf(options);
    names = parent.isEmpty() || whole instanceof Paths ? whole : new Nested(whole, parent);
    topLevel = topLevelOf(options);
  }

  /** The namespace that a catalog's options ask for. Each kind is one branch here. */
  protected Namespace connect(Options options) {
    String root = options.text(ROOT).orElse(null);
    return switch (kindOf(options)) {
      case "dir" ->
          root == null ? new Paths(name(), storage) : new Directory(new Address(root, storage));
      case "rest" -> new Rest(options, storage);
      case "hive2" -> Databases.hive(options, false, root, storage);
      case "hive3" -> Databases.hive(options, true, root, storage);
      case "glue" -> Databases.glue(options, root, storage);
      default ->
          throw new UnsupportedFeatureException(
              ("Catalog %s has impl=%s, which is none of dir, rest, hive2, hive3 and glue. Reach"
                      + " another kind through a server of Lance's REST protocol, or by path.")
                  .formatted(name(), options.text(IMPL).orElseThrow()));
    };
  }

  private static String kindOf(Options options) {
    String impl = options.text(IMPL).orElse("dir").strip().toLowerCase(Locale.ROOT);
    Matcher lance = LANCE_CLASS.matcher(impl);
    return lance.matches() ? lance.group(1) : impl;
  }

  private static List<String> parentOf(Options options) {
    String delimiter = options.text(PARENT_DELIMITER).filter(text -> !text.isEmpty()).orElse(".");
    return Stream.of(options.text(PARENT).orElse("").split(Pattern.quote(delimiter)))
        .map(String::strip)
        .filter(level -> !level.isEmpty())
        .toList();
  }

  private List<String> topLevelOf(Options options) {
    Optional<String> extra = options.text(EXTRA_LEVEL).map(String::strip);
    if (extra.isPresent()) {
      return extra.get().isEmpty() ? List.of() : List.of(extra.get());
    }
    // The official connector's first releases gave every folder that level.
    boolean implied = getClass().getName().startsWith("com.lancedb.") && names instanceof Directory;
    return options.flag(SINGLE_LEVEL).orElseGet(() -> implied || names.isFlat())
        ? List.of("default")
        : List.of();
  }

  @Override
  public String[] defaultNamespace() {
    return topLevel.toArray(String[]::new);
  }

  @Override
  final Namespace namespace() {
    return names;
  }

  @Override
  final Namespace namespaceOf(Identifier table) {
    return isPath(table) ? new Paths(name(), storage) : names;
  }

  @Override
  final List<String> levels(String[] namespace) {
    return topLevel.equals(List.of(namespace)) ? List.of() : List.of(namespace);
  }

  @Override
  public void renameTable(Identifier from, Identifier given)
      throws NoSuchTableException, TableAlreadyExistsException {
    if (isPath(from) || isPath(given.name())) {
      new Paths(name(), storage).rename(levels(from), levels(given));
      return;
    }
    // Spark passes the new name as it was typed, which may be with the catalog's.
    List<String> parts = TableNames.parts(given);
    boolean qualified =
        parts.size() > 1
            && parts.get(0).equalsIgnoreCase(name())
            && !namespaceExists(given.namespace());
    Identifier to = qualified ? TableNames.identifier(parts.subList(1, parts.size())) : given;
    super.renameTable(from, to);
  }

  @Override
  public String[][] listNamespaces() throws NoSuchNamespaceException {
    return topLevel.isEmpty() ? listNamespaces(new String[0]) : new String[][] {defaultNamespace()};
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    loadNamespaceMetadata(parent);
    return names.levels(levels(parent)).stream()
        .map(child -> TableNames.parts(Identifier.of(parent, child)).toArray(String[]::new))
        .toArray(String[][]::new);
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    return names.properties(levels(namespace));
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> given)
      throws NamespaceAlreadyExistsException {
    if (namespaceExists(namespace)) {
      throw new NamespaceAlreadyExistsException(namespace);
    }
    Credentials.refuseAmong(given);
    names.createLevel(levels(namespace), given);
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes)
      throws NoSuchNamespaceException {
    loadNamespaceMetadata(namespace);
    Map<String, @Nullable String> properties = new HashMap<>();
    for (NamespaceChange change : changes) {
      if (change instanceof NamespaceChange.SetProperty set) {
        properties.put(set.property(), set.value());
      } else {
        properties.put(((NamespaceChange.RemoveProperty) change).property(), null);
      }
    }
    MapChanges changed = MapChanges.of(properties);
    Credentials.refuseAmong(changed.applyTo(Map.of()));
    names.alterLevel(belowTop(namespace), changed);
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    loadNamespaceMetadata(namespace);
    if (!names.dropLevel(belowTop(namespace), cascade)) {
      throw new NonEmptyNamespaceException(namespace);
    }
    return true;
  }

  private boolean isPath(Identifier table) {
    return table.namespace().length == 0 && isPath(table.name());
  }

  /** Beside names, only an absolute path is taken for one. */
  private boolean isPath(String name) {
    return names instanceof Paths ? Paths.isPath(name) : TableNames.isAbsolutePath(name);
  }

  private List<String> belowTop(String[] namespace) {
    if (levels(namespace).isEmpty()) {
      throw new InvalidInputException("The top level of a catalog cannot be altered or dropped.");
    }
    return levels(namespace);
  }
}
