package dev.javelin.spark.internal.namespace;

import static dev.javelin.spark.internal.namespace.RestServer.NAMESPACE;
import static dev.javelin.spark.internal.namespace.RestServer.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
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
import dev.javelin.spark.internal.namespace.RestRefusal.Kind;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The names that a server of Lance's REST protocol keeps. It chooses each table's folder and may
 * hand out the credentials for it, so a new table has its name before its first version.
 */
public final class Rest implements Namespace {
  public static final List<String> KEYS = RestServer.KEYS;

  private static final Logger LOG = LoggerFactory.getLogger(Rest.class);
  private static final String LOCATION = "location";
  private static final String STORAGE_OPTIONS = "storage_options";

  private record Renewal(RestServer server, List<String> table) implements StoreSettings.Renewal {
    @Override
    public Map<String, String> fetch() {
      try {
        return RestServer.texts(
            server.read(TABLE, table, "describe", Map.of()).path(STORAGE_OPTIONS));
      } catch (RestRefusal e) {
        throw e.unexpected();
      }
    }
  }

  private final RestServer server;
  private final StoreSettings storage;

  public Rest(Options options, StoreSettings storage) {
    this.server = RestServer.of(options);
    this.storage = storage;
  }

  @Override
  public boolean isFlat() {
    try {
      server.list(List.of(), "list", "namespaces");
      return false;
    } catch (RestRefusal e) {
      if (!e.is(Kind.UNSUPPORTED, Kind.MISSING, Kind.INVALID, Kind.DENIED)) {
        throw e.unexpected();
      }
      return !e.is(Kind.DENIED);
    }
  }

  @Override
  public @Nullable Address locate(List<String> table) {
    if (!server.canName(table)) {
      return null;
    }
    try {
      return addressOf(table, server.read(TABLE, table, "describe", Map.of()));
    } catch (RestRefusal e) {
      if (e.is(Kind.MISSING)
          || (e.is(Kind.INVALID, Kind.DENIED) && Namespace.mayBePartOfTable(table))) {
        return null;
      }
      throw e.unexpected();
    }
  }

  /** Also if it was declared and never written, so that it can be dropped. */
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
    try {
      List<String> tables = server.list(named(parent), "table/list", "tables");
      if (tables.isEmpty()) {
        properties(parent);
      }
      return tables;
    } catch (RestRefusal e) {
      throw missing(e, parent);
    }
  }

  @Override
  public Placement place(List<String> table, @Nullable String location, StructType columns)
      throws NoSuchNamespaceException {
    checkName(table);
    List<String> parent = table.subList(0, table.size() - 1);
    properties(parent); // Lance's own server would declare a table in a namespace that it lacks.
    Address declared = locate(table);
    if (declared != null) {
      if (location != null && !declared.open().location().isAt(location)) {
        throw new TableExistsException(
            "%s was declared at %s. Drop it first.".formatted(String.join(".", table), declared));
      }
      return Placement.at(declared);
    }
    JsonNode answer;
    try {
      answer = enter(table, location);
    } catch (RestRefusal e) {
      throw missing(e, parent);
    }
    try {
      Address folder = answer == null ? locate(table) : addressOf(table, answer);
      if (folder == null) {
        throw new StorageException(server + " does not know the table that it has registered.");
      }
      boolean occupied = folder.open().log().isOccupied();
      if (occupied && location == null) {
        throw new TableExistsException(
            ("%s chose %s, which holds a table that was dropped without its files. Bring that back"
                    + " with CREATE TABLE ... LOCATION, or remove the folder.")
                .formatted(server, folder));
      }
      return new Placement(
          folder, () -> {}, () -> withdraw(table, occupied ? null : folder, location == null));
    } catch (RuntimeException e) {
      withdraw(table, null, false);
      throw e;
    }
  }

  /** Registers a table that is there, or else declares one and returns the server's answer. */
  private @Nullable JsonNode enter(List<String> table, @Nullable String location)
      throws RestRefusal {
    Map<String, String> fields = location == null ? Map.of() : Map.of(LOCATION, location);
    if (location != null && mayHoldTable(location)) {
      try {
        server.change(TABLE, table, "register", fields);
        return null;
      } catch (RestRefusal e) {
        if (!e.is(Kind.UNSUPPORTED)) {
          throw e;
        }
      }
    }
    return server.change(TABLE, table, "declare", fields);
  }

  /** Only the server can resolve a relative location. */
  private boolean mayHoldTable(String location) {
    try {
      return !TableNames.isAbsolutePath(location)
          || new Address(location, storage).open().log().isOccupied();
    } catch (StorageException needsVendedCredentials) {
      return false;
    }
  }

  /** Takes back a name, unless another writer has since made a table in {@code empty}. */
  private void withdraw(List<String> table, @Nullable Address empty, boolean purge) {
    try {
      if (empty == null || !empty.open().log().isOccupied()) {
        remove(table, purge);
      }
    } catch (LanceException e) {
      LOG.warn("The name {} stays. Drop it. {}", String.join(".", table), e.getMessage());
    }
  }

  @Override
  public void drop(List<String> table, boolean purge) {
    remove(table, purge);
    if (!purge && exists(table)) {
      throw new UnsupportedFeatureException(
          ("%s still has a table %s after deregistering it, as a server that finds tables by their"
                  + " folders does. DROP TABLE ... PURGE removes it with its files.")
              .formatted(server, String.join(".", table)));
    }
  }

  private void remove(List<String> table, boolean purge) {
    try {
      server.change(TABLE, table, purge ? "drop" : "deregister", Map.of());
    } catch (RestRefusal e) {
      Address folder = purge && e.is(Kind.UNSUPPORTED) ? locate(table) : null;
      if (folder != null) {
        TableFiles.remove(folder.open(), () -> remove(table, false));
      } else if (!e.is(Kind.MISSING)) {
        throw e.unexpected();
      }
    }
  }

  @Override
  public void rename(List<String> from, List<String> to) {
    checkName(to);
    int last = to.size() - 1;
    try {
      server.change(
          TABLE,
          from,
          "rename",
          Map.of("new_table_name", to.get(last), "new_namespace_id", to.subList(0, last)));
    } catch (RestRefusal e) {
      throw e.unexpected();
    }
  }

  @Override
  public Map<String, String> properties(List<String> level) throws NoSuchNamespaceException {
    try {
      return level.isEmpty()
          ? Map.of()
          : RestServer.texts(
              server.read(NAMESPACE, named(level), "describe", Map.of()).path("properties"));
    } catch (RestRefusal e) {
      throw missing(e, level);
    }
  }

  @Override
  public List<String> levels(List<String> parent) {
    try {
      return server.list(parent, "list", "namespaces");
    } catch (RestRefusal e) {
      throw e.unexpected();
    }
  }

  @Override
  public void createLevel(List<String> level, Map<String, String> properties) {
    checkName(level);
    try {
      server.change(NAMESPACE, level, "create", Map.of("properties", properties));
    } catch (RestRefusal e) {
      throw e.unexpected();
    }
  }

  @Override
  public void alterLevel(List<String> level, MapChanges changes) {
    throw new UnsupportedFeatureException("Lance's REST protocol cannot alter a namespace.");
  }

  /** A server's own cascade is optional, and deletes files. */
  @Override
  public boolean dropLevel(List<String> level, boolean cascade) {
    try {
      List<String> tables = server.list(level, "table/list", "tables");
      if (cascade) {
        tables.forEach(table -> drop(Nested.join(level, List.of(table)), false));
        levels(level).forEach(child -> dropLevel(Nested.join(level, List.of(child)), true));
      } else if (!tables.isEmpty()) {
        return false;
      }
      server.change(NAMESPACE, level, "drop", Map.of("behavior", "Restrict"));
      return true;
    } catch (RestRefusal e) {
      if (e.is(Kind.NOT_EMPTY, Kind.EXISTS)) {
        return false;
      }
      throw e.unexpected();
    }
  }

  private Address addressOf(List<String> table, JsonNode answer) {
    String given = answer.path(LOCATION).asText("");
    if (!TableNames.isAbsolutePath(given)) {
      throw new UnsupportedFeatureException(
          "%s gives %s no absolute location, and Javelin reads tables only from their files."
              .formatted(server, String.join(".", table)));
    }
    String location = decoded(given);
    List<String> name = List.copyOf(table);
    Map<String, String> vended = RestServer.texts(answer.path(STORAGE_OPTIONS));
    return new Address(
        location,
        vended.isEmpty()
            ? storage
            : storage.withVended(location, vended, new Renewal(server, name)),
        answer.path("managed_versioning").asBoolean() ? new RestVersions(server, name) : null);
  }

  /** Lance takes a location with a scheme for a URL, and our stores take it for plain text. */
  private static String decoded(String location) {
    return Stores.schemeOf(location).isEmpty()
        ? location
        : URLDecoder.decode(
            location.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  private List<String> named(List<String> level) throws NoSuchNamespaceException {
    if (!server.canName(level)) {
      throw new NoSuchNamespaceException(level.toArray(String[]::new));
    }
    return level;
  }

  private void checkName(List<String> name) {
    if (!server.canName(name)) {
      throw new InvalidInputException(
          "%s cannot name a table or namespace: no level may be blank, . or .., or hold / or %s."
              .formatted(name, server.delimiter()));
    }
  }

  private static NoSuchNamespaceException missing(RestRefusal refusal, List<String> level) {
    if (!refusal.is(Kind.MISSING)) {
      throw refusal.unexpected();
    }
    return new NoSuchNamespaceException(level.toArray(String[]::new));
  }
}
