package dev.javelin.spark.internal.namespace;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.namespace.Registry.Entry;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The names under one root, as Lance's directory namespace keeps them. A table of the top level is
 * the folder {@code <name>.lance}; namespaces and all other tables are rows of the {@link
 * Registry}.
 */
public final class Directory implements Namespace {
  private static final String SUFFIX = ".lance";
  private static final String DEREGISTERED = "/.lance-deregistered";
  private static final String EXTERNAL = "external";
  private static final Pattern BAD_NAME =
      Pattern.compile("(?s)\\s*|\\.\\.?|.*[/\\\\$:\\p{Cntrl}].*");
  private static final Pattern PLAIN_FOLDER = Pattern.compile("[^/]+\\.lance");
  private static final Pattern OWN_FOLDER = Pattern.compile("[0-9a-f]{8}_[^/]+");

  private final Address root;
  private final ObjectStore store;
  private final Registry registry;

  /** The settings of {@code root} serve all its tables. */
  public Directory(Address root) {
    store = root.open().log().store();
    this.root = root.at(store.location());
    registry = new Registry(this.root);
  }

  @Override
  public @Nullable Address locate(List<String> given) {
    // Such a name may still be a branch's, or be a query on files like parquet.`/path`.
    if (given.size() > 1 && given.stream().anyMatch(BAD_NAME.asMatchPredicate())) {
      return null;
    }
    checkName(given);
    Map<String, Entry> entries = registry.entries();
    List<String> name = tableName(entries, given);
    Entry entry = entries.get(Registry.idOf(name));
    if (entry != null && entry.isTable()) {
      return root.at(folderOf(entry));
    }
    return name.size() == 1 && !isRenamed(entries, name.get(0)) && !isDeregistered(name.get(0))
        ? root.at(plainFolder(name.get(0)))
        : null;
  }

  @Override
  public boolean isExternal(List<String> given) {
    Map<String, Entry> entries = registry.entries();
    Entry entry = entries.get(Registry.idOf(tableName(entries, given)));
    return entry != null && entry.isTable() && !isManaged(entry);
  }

  @Override
  public List<String> tables(List<String> parent) throws NoSuchNamespaceException {
    properties(parent);
    Map<String, Entry> entries = registry.entries();
    return tableNames(entries, namespaceName(entries, parent)).stream()
        .filter(table -> exists(Stream.concat(parent.stream(), Stream.of(table)).toList()))
        .toList();
  }

  @Override
  public Placement place(List<String> given, @Nullable String location, StructType columns)
      throws NoSuchNamespaceException {
    properties(parent(given));
    checkName(given);
    Map<String, Entry> entries = registry.entries();
    List<String> name = tableName(entries, given);
    Entry declared = entries.get(Registry.idOf(name));
    if (declared != null && !declared.isTable()) {
      throw taken(name);
    }
    if (location != null) {
      String folder = open(absolute(location)).location().toString();
      if ((root.location() + "/").startsWith(folder + "/")) {
        throw new InvalidInputException(
            "LOCATION " + folder + " holds the whole catalog. Give the table a folder of its own.");
      }
      String stored =
          folder.startsWith(root.location() + "/")
              ? folder.substring(root.location().length() + 1)
              : folder;
      Entry entry = Entry.of(name, Entry.TABLE, stored, Map.of(EXTERNAL, "true"));
      return new Placement(root.at(folder), () -> register(entry, declared), () -> {});
    }
    if (declared != null) {
      return Placement.at(root.at(folderOf(declared)));
    }
    if (name.size() == 1 && !isRenamed(entries, name.get(0)) && !isDeregistered(name.get(0))) {
      return Placement.at(root.at(plainFolder(name.get(0))));
    }
    // Lance escapes other characters in a folder's name, and not the same way everywhere.
    String readable = Registry.idOf(name).replaceAll("[^\\w$-]", "_");
    String own = "%08x_%.200s".formatted(ThreadLocalRandom.current().nextInt(), readable);
    return new Placement(
        root.at(absolute(own)),
        () -> register(Entry.of(name, Entry.TABLE, own, Map.of()), null),
        () -> TableFiles.remove(open(absolute(own))));
  }

  @Override
  public void drop(List<String> given, boolean purge) {
    Map<String, Entry> entries = registry.entries();
    List<String> name = tableName(entries, given);
    Entry entry = entries.get(Registry.idOf(name));
    if (entry == null || !entry.isTable()) {
      TableFiles.remove(open(plainFolder(last(name))));
      return;
    }
    if (purge || isManaged(entry)) {
      TableFiles.remove(open(folderOf(entry)), () -> forget(entry));
    } else {
      deregister(given);
    }
  }

  @Override
  public void deregister(List<String> given) {
    Map<String, Entry> entries = registry.entries();
    List<String> name = tableName(entries, given);
    Entry entry = entries.get(Registry.idOf(name));
    String folder = entry != null && entry.isTable() ? folderOf(entry) : plainFolder(last(name));
    if (open(folder).log().store().stat(TableLayout.DROP_MARK).isPresent()) {
      drop(given, true); // Half of its files may be gone, so only finishing that drop is left.
      return;
    }
    if (name.size() == 1 && folder.equals(plainFolder(name.get(0)))) {
      store.put(name.get(0) + SUFFIX + DEREGISTERED, new byte[0]);
    }
    if (entry != null && entry.isTable()) {
      forget(entry);
    }
  }

  private void forget(Entry entry) {
    registry.change(rows -> rows.remove(entry.id(), entry));
  }

  /**
   * Changes one row of the registry, and moves no file. So a table of the top level may keep a
   * folder that spells its old name, which a mark then hides from Lance.
   */
  @Override
  public void rename(List<String> from, List<String> to) {
    checkName(to);
    Map<String, Entry> entries = registry.entries();
    List<String> old = tableName(entries, from);
    List<String> name = tableName(entries, to);
    Entry entry = entries.get(Registry.idOf(old));
    String location = entry == null ? old.get(0) + SUFFIX : entry.location();
    Map<String, String> properties = new TreeMap<>(entry == null ? Map.of() : entry.properties());
    properties.put(EXTERNAL, String.valueOf(entry != null && !isManaged(entry)));
    Entry renamed = Entry.of(name, Entry.TABLE, location, properties);
    registry.change(
        rows -> {
          if (entry == null ? isRenamed(rows, old.get(0)) : !rows.remove(entry.id(), entry)) {
            throw new TableNotFoundException(
                "Table " + String.join(".", from) + " was dropped or renamed meanwhile.");
          }
          add(rows, renamed);
        });
    if (folderOf(renamed).equals(plainFolder(renamed.id()))) {
      store.delete(renamed.id() + SUFFIX + DEREGISTERED);
    } else if (old.size() == 1 && folderOf(renamed).equals(plainFolder(old.get(0)))) {
      store.put(old.get(0) + SUFFIX + DEREGISTERED, new byte[0]);
    }
  }

  @Override
  public Map<String, String> properties(List<String> name) throws NoSuchNamespaceException {
    if (name.isEmpty()) {
      return Map.of(SupportsNamespaces.PROP_LOCATION, root.location());
    }
    Map<String, Entry> entries = registry.entries();
    Entry entry = entries.get(Registry.idOf(namespaceName(entries, name)));
    if (entry == null || entry.isTable() || entry.name().size() != name.size()) {
      throw new NoSuchNamespaceException(name.toArray(String[]::new));
    }
    return entry.properties();
  }

  @Override
  public List<String> levels(List<String> parent) {
    Map<String, Entry> entries = registry.entries();
    return List.copyOf(children(entries, namespaceName(entries, parent), Entry.NAMESPACE));
  }

  @Override
  public void createLevel(List<String> given, Map<String, String> properties) {
    refuseLocation(properties.keySet());
    checkName(given);
    registry.change(
        rows -> add(rows, Entry.of(namespaceName(rows, given), Entry.NAMESPACE, null, properties)));
  }

  @Override
  public void alterLevel(List<String> given, MapChanges changes) {
    refuseLocation(changes.applyTo(Map.of()).keySet());
    registry.change(
        rows ->
            rows.computeIfPresent(
                Registry.idOf(namespaceName(rows, given)),
                (id, old) ->
                    Entry.of(old.name(), old.type(), null, changes.applyTo(old.properties()))));
  }

  @Override
  public boolean dropLevel(List<String> given, boolean cascade) {
    if (cascade) {
      // One by one, so that an interrupted drop keeps the names of the tables that have files left.
      Map<String, Entry> entries = registry.entries();
      String prefix = Registry.idOf(namespaceName(entries, given)) + "$";
      entries.values().stream()
          .filter(row -> row.id().startsWith(prefix) && row.isTable() && isManaged(row))
          .forEach(row -> drop(row.name(), false));
    }
    List<Entry> held = new ArrayList<>();
    registry.change(
        rows -> {
          String id = Registry.idOf(namespaceName(rows, given));
          held.clear();
          rows.values().stream().filter(row -> row.id().startsWith(id + "$")).forEach(held::add);
          if (cascade || held.isEmpty()) {
            rows.remove(id);
            held.forEach(row -> rows.remove(row.id()));
          }
        });
    if (!cascade) {
      return held.isEmpty();
    }
    held.stream()
        .filter(row -> row.isTable() && isManaged(row))
        .forEach(row -> TableFiles.remove(open(folderOf(row))));
    return true;
  }

  private void register(Entry entry, @Nullable Entry replaced) {
    registry.change(
        rows -> {
          if (replaced != null) {
            rows.remove(replaced.id(), replaced);
          }
          add(rows, entry);
        });
    if (folderOf(entry).equals(plainFolder(entry.id()))) {
      store.delete(entry.id() + SUFFIX + DEREGISTERED);
    }
  }

  private static void add(Map<String, Entry> rows, Entry entry) {
    List<String> parent = parent(entry.name());
    Entry holder = rows.get(Registry.idOf(parent));
    if (!parent.isEmpty() && (holder == null || holder.isTable())) {
      throw new InvalidInputException(
          "There is no namespace " + String.join(".", parent) + ". Create it first.");
    }
    if (rows.putIfAbsent(entry.id(), entry) != null) {
      throw taken(entry.name());
    }
  }

  /** Whether a catalog chose the folder, and not a user who registered a table. */
  private boolean isManaged(Entry entry) {
    String location = Objects.toString(entry.location(), "");
    String external = entry.properties().get(EXTERNAL);
    boolean renamed = external != null && PLAIN_FOLDER.matcher(location).matches();
    return !Boolean.parseBoolean(external)
        && (renamed
            || location.equals(entry.id() + SUFFIX)
            || OWN_FOLDER.matcher(location).matches());
  }

  /** Whether the folder that spells this name belongs to a table that has another. */
  private boolean isRenamed(Map<String, Entry> entries, String name) {
    return entries.values().stream()
        .anyMatch(row -> (name + SUFFIX).equals(row.location()) && row.isTable() && isManaged(row));
  }

  private Set<String> tableNames(Map<String, Entry> entries, List<String> namespace) {
    Set<String> names = children(entries, namespace, Entry.TABLE);
    for (String child : namespace.isEmpty() ? store.children("") : List.<String>of()) {
      if (child.endsWith(SUFFIX + "/")) {
        names.add(child.substring(0, child.length() - SUFFIX.length() - 1));
      }
    }
    names.removeIf(BAD_NAME.asMatchPredicate());
    return names;
  }

  /** A table's name in the letter case in which it is stored. */
  private List<String> tableName(Map<String, Entry> entries, List<String> given) {
    List<String> name = namespaceName(entries, parent(given));
    String table = last(given);
    // A name that is spelt as stored needs no listing of the root, which may be large.
    boolean exact =
        name.isEmpty() && !store.children(table + SUFFIX + "/" + TableLayout.VERSIONS).isEmpty();
    name.add(exact ? table : spelling(table, tableNames(entries, name)));
    return name;
  }

  private static List<String> namespaceName(Map<String, Entry> entries, List<String> given) {
    List<String> name = new ArrayList<>();
    given.forEach(level -> name.add(spelling(level, children(entries, name, Entry.NAMESPACE))));
    return name;
  }

  private static String spelling(String given, Set<String> stored) {
    if (stored.contains(given) || SQLConf.get().caseSensitiveAnalysis()) {
      return given;
    }
    List<String> matches = stored.stream().filter(given::equalsIgnoreCase).toList();
    if (matches.size() > 1) {
      throw new InvalidInputException(
          "'" + given + "' could be any of " + matches + ". Spell it as it is stored.");
    }
    return matches.isEmpty() ? given : matches.get(0);
  }

  private static Set<String> children(
      Map<String, Entry> entries, List<String> parent, String type) {
    return entries.values().stream()
        .filter(entry -> entry.type().equals(type) && parent(entry.name()).equals(parent))
        .map(entry -> last(entry.name()))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private boolean isDeregistered(String name) {
    return store.stat(name + SUFFIX + DEREGISTERED).isPresent();
  }

  private TableRef open(String folder) {
    return root.at(folder).open();
  }

  private String plainFolder(String name) {
    return root.location() + "/" + name + SUFFIX;
  }

  private String folderOf(Entry entry) {
    String location = entry.location();
    if (location == null || location.isBlank()) {
      throw new CorruptDataException("The catalog has no location for table " + entry.id() + ".");
    }
    return absolute(location);
  }

  private String absolute(String location) {
    return TableNames.isAbsolutePath(location) ? location : root.location() + "/" + location;
  }

  private static void refuseLocation(Set<String> properties) {
    if (properties.contains(SupportsNamespaces.PROP_LOCATION)) {
      throw new UnsupportedFeatureException(
          "A Lance namespace has no folder. Give a LOCATION to each table instead.");
    }
  }

  private static void checkName(List<String> name) {
    for (String level : name) {
      if (BAD_NAME.matcher(level).matches()) {
        throw new InvalidInputException(
            ("'%s' cannot name a table or namespace, which must not be blank, . or .., or hold"
                    + " / \\ : $ or a control character. Name a path as lance.`/absolute/path`.")
                .formatted(level));
      }
    }
  }

  private static TableExistsException taken(List<String> name) {
    return new TableExistsException(
        "A table or namespace named " + String.join(".", name) + " exists. Choose another name.");
  }

  private static List<String> parent(List<String> name) {
    return name.subList(0, name.size() - 1);
  }

  private static String last(List<String> name) {
    return name.get(name.size() - 1);
  }
}
