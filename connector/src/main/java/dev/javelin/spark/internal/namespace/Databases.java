package dev.javelin.spark.internal.namespace;

import static org.apache.spark.sql.connector.catalog.SupportsNamespaces.PROP_LOCATION;

import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.hadoop.Stores;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.namespace.DatabaseClient.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The Lance tables of a Hive metastore or of Glue, named {@code database.table} in any letter case.
 * Tables of other formats are never listed or changed.
 */
public final class Databases implements Namespace {
  public static final List<String> KEYS =
      List.of(
          "region",
          "endpoint",
          "catalog_id",
          "access_key_id",
          "secret_access_key",
          "session_token");

  private final DatabaseClient client;
  private final List<String> top;
  private final @Nullable String root;
  private final StoreSettings storage;

  private Databases(
      DatabaseClient client, List<String> top, @Nullable String root, StoreSettings storage) {
    this.client = client;
    this.top = top;
    this.storage = storage;
    this.root = root == null ? null : absolute(root);
  }

  /**
   * A Hive metastore.
   *
   * @param inCatalog whether names start with Hive 3's catalog. Spark's client predates those, and
   *     so reaches only the default one.
   */
  public static Databases hive(
      Options options, boolean inCatalog, @Nullable String root, StoreSettings storage) {
    DatabaseClient client =
        load(
            () -> HiveDatabases.connect(options),
            "Hive's client, which Spark's distributions and org.apache.spark:spark-hive have");
    return new Databases(client, inCatalog ? List.of("hive") : List.of(), root, storage);
  }

  public static Databases glue(Options options, @Nullable String root, StoreSettings storage) {
    DatabaseClient client =
        load(
            () -> GlueDatabases.connect(options),
            "version 2 of the AWS SDK: software.amazon.awssdk:glue with its dependencies, or :bundle");
    return new Databases(client, List.of(), root, storage);
  }

  private static DatabaseClient load(Supplier<DatabaseClient> client, String library) {
    try {
      return client.get();
    } catch (NoClassDefFoundError e) {
      throw new UnsupportedFeatureException(
          "This catalog needs %s. Add it to the driver's class path. %s".formatted(library, e));
    }
  }

  @Override
  public @Nullable Address locate(List<String> table) {
    List<String> name = stored(table, 2);
    // Spark also asks about a query on files, like parquet.`/path`.
    if (name == null || name.get(1).contains("/")) {
      return null;
    }
    try {
      Entry entry = client.table(name.get(0), name.get(1));
      return entry == null || entry.location() == null ? null : at(entry.location());
    } catch (InvalidInputException refusal) {
      if (Namespace.mayBePartOfTable(table)) {
        return null;
      }
      throw refusal;
    }
  }

  /** Also if its files are gone, so that it can be dropped. */
  @Override
  public boolean exists(List<String> table) {
    return locate(table) != null;
  }

  @Override
  public boolean isExternal(List<String> table) {
    return true;
  }

  @Override
  public List<String> tables(List<String> parent) throws NoSuchNamespaceException {
    properties(parent);
    List<String> database = stored(parent, 1);
    return database == null
        ? List.of()
        : client.tables(database.get(0)).stream()
            .filter(entry -> entry.location() != null)
            .map(Entry::name)
            .toList();
  }

  @Override
  public Placement place(List<String> table, @Nullable String location, StructType columns)
      throws NoSuchNamespaceException {
    List<String> name = newName(table, 2);
    String home = properties(table.subList(0, table.size() - 1)).get(PROP_LOCATION);
    Entry declared = client.table(name.get(0), name.get(1));
    if (declared != null) {
      String folder = declared.location();
      if (folder == null || (location != null && !at(folder).open().location().isAt(location))) {
        throw new TableExistsException(
            "The metastore has another table named %s. Choose another name."
                .formatted(String.join(".", name)));
      }
      return Placement.at(at(folder));
    }
    if (location != null) {
      String folder =
          TableNames.isAbsolutePath(location)
              ? absolute(location)
              : folderOf(name, home) + "/" + location;
      return new Placement(at(folder), () -> register(name, folder), () -> {});
    }
    String stem = folderOf(name, home) + "/" + name.get(1);
    String usual = stem + client.folderSuffix();
    // A table that was dropped or renamed keeps its files.
    String folder =
        at(usual).open().log().store().list("").isEmpty()
            ? usual
            : "%s_%08x%s"
                .formatted(stem, ThreadLocalRandom.current().nextInt(), client.folderSuffix());
    // Until its own first commit has won, the folder may be that of a rival's new table.
    AtomicBoolean won = new AtomicBoolean();
    return new Placement(
        at(folder),
        () -> {
          won.set(true);
          register(name, folder);
        },
        () -> {
          if (won.get()) {
            TableFiles.remove(at(folder).open());
          }
        });
  }

  private String folderOf(List<String> table, @Nullable String home) {
    if (home != null && !home.isBlank()) {
      return StringUtils.stripEnd(home, "/");
    }
    if (root == null) {
      throw new InvalidInputException(
          ("Database %s has no location. Give it one, give the catalog a root, or give the table an"
                  + " absolute LOCATION.")
              .formatted(table.get(0)));
    }
    return root + "/" + table.get(0);
  }

  private void register(List<String> name, String folder) {
    try {
      client.createTable(name.get(0), name.get(1), folder);
    } catch (TableExistsException | StorageException e) {
      Entry found;
      try {
        found = client.table(name.get(0), name.get(1));
      } catch (LanceException again) {
        throw unknown(name, folder, again);
      }
      if (found == null) {
        throw unknown(name, folder, e);
      }
      // A client that retries can collide with its own first try.
      if (found.location() == null || !at(folder).open().location().isAt(found.location())) {
        throw e;
      }
    }
  }

  private static CommitUnknownException unknown(List<String> name, String folder, Exception cause) {
    return new CommitUnknownException(
        "The table is in %s, but may not have got the name %s. CREATE TABLE ... LOCATION gives it one. %s"
            .formatted(folder, String.join(".", name), cause.getMessage()),
        cause);
  }

  @Override
  public void drop(List<String> table, boolean purge) {
    List<String> name = stored(table, 2);
    Address folder = locate(table);
    if (name == null || folder == null) {
      return;
    }
    Runnable forget = () -> client.dropTable(name.get(0), name.get(1));
    if (purge) {
      TableFiles.remove(folder.open(), forget);
    } else {
      forget.run();
    }
  }

  @Override
  public void rename(List<String> from, List<String> to) {
    List<String> old = newName(from, 2);
    List<String> name = newName(to, 2);
    client.renameTable(old.get(0), old.get(1), name.get(0), name.get(1));
  }

  @Override
  public Map<String, String> properties(List<String> level) throws NoSuchNamespaceException {
    if (level.isEmpty() || stored(level, 0) != null) {
      return Map.of();
    }
    List<String> database = stored(level, 1);
    Map<String, String> properties = database == null ? null : client.database(database.get(0));
    if (properties == null) {
      throw new NoSuchNamespaceException(level.toArray(String[]::new));
    }
    return properties;
  }

  @Override
  public List<String> levels(List<String> parent) {
    if (parent.size() < top.size()) {
      return top;
    }
    return parent.size() == top.size() ? client.databases() : List.of();
  }

  @Override
  public void createLevel(List<String> level, Map<String, String> given) {
    String name = newName(level, 1).get(0);
    Map<String, String> properties = new HashMap<>(given);
    properties.computeIfPresent(PROP_LOCATION, (key, location) -> absolute(location));
    if (root != null) {
      properties.putIfAbsent(PROP_LOCATION, root + "/" + name);
    }
    client.createDatabase(name, properties);
  }

  @Override
  public void alterLevel(List<String> level, MapChanges changes) {
    String name = newName(level, 1).get(0);
    Map<String, String> old = client.database(name);
    client.alterDatabase(name, changes.applyTo(old == null ? Map.of() : old));
  }

  @Override
  public boolean dropLevel(List<String> level, boolean cascade) {
    String name = newName(level, 1).get(0);
    List<Entry> tables = client.tables(name);
    if (!cascade && !tables.isEmpty()) {
      return false;
    }
    for (Entry table : tables) {
      if (table.location() == null) {
        throw new InvalidInputException(
            "Database %s holds %s, which is no Lance table. Drop that through its own catalog first."
                .formatted(name, table.name()));
      }
    }
    tables.forEach(table -> client.dropTable(name, table.name()));
    client.dropDatabase(name);
    return true;
  }

  /** A name as the metastore has it, or null unless it has that many levels there. */
  private @Nullable List<String> stored(List<String> given, int levels) {
    List<String> name = given.stream().map(level -> level.toLowerCase(Locale.ROOT)).toList();
    return name.size() == top.size() + levels && name.subList(0, top.size()).equals(top)
        ? name.subList(top.size(), name.size())
        : null;
  }

  /** Names become those of folders. */
  private List<String> newName(List<String> given, int levels) {
    List<String> name = stored(given, levels);
    if (name == null || !name.stream().allMatch(level -> level.matches("[\\w-]+"))) {
      throw new InvalidInputException(
          "%s cannot be a name in this metastore. A name there is %s%s, of letters, digits and _."
              .formatted(
                  String.join(".", given),
                  top.isEmpty() ? "" : "hive.",
                  levels == 1 ? "<database>" : "<database>.<table>"));
    }
    return name;
  }

  /** Other engines read what is stored, so a URI keeps the scheme that its user gave. */
  private String absolute(String location) {
    return Stores.schemeOf(location).isEmpty()
        ? at(location).open().location().toString()
        : StringUtils.stripEnd(location, "/");
  }

  private Address at(String location) {
    return new Address(location, storage);
  }
}
