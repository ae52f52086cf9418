package dev.javelin.spark.internal.namespace;

import static org.apache.spark.sql.connector.catalog.SupportsNamespaces.PROP_COMMENT;
import static org.apache.spark.sql.connector.catalog.SupportsNamespaces.PROP_LOCATION;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.internal.option.Options;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.Database;
import software.amazon.awssdk.services.glue.model.DatabaseInput;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.GlueException;
import software.amazon.awssdk.services.glue.model.OperationTimeoutException;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** AWS Glue's catalog, through the cluster's SDK, which pages, signs and retries. */
final class GlueDatabases implements DatabaseClient {
  private final GlueClient glue;

  /** Null for that of the caller's account. */
  private final @Nullable String catalog;

  private GlueDatabases(GlueClient glue, @Nullable String catalog) {
    this.glue = glue;
    this.catalog = catalog;
  }

  /** The SDK finds for itself what the options leave out. */
  static DatabaseClient connect(Options options) {
    GlueClientBuilder builder = GlueClient.builder();
    given(options, "region").ifPresent(region -> builder.region(Region.of(region)));
    Optional<String> endpoint = given(options, "endpoint");
    if (endpoint.isPresent()) {
      if (!endpoint.get().matches("(?i)https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
        throw new InvalidOptionException("endpoint", "Give Glue's endpoint as https://host:port.");
      }
      builder.endpointOverride(URI.create(endpoint.get()));
    }
    Optional<String> key = given(options, "access_key_id");
    Optional<String> secret = given(options, "secret_access_key");
    Optional<String> token = given(options, "session_token");
    if (key.isPresent() && secret.isPresent()) {
      builder.credentialsProvider(
          StaticCredentialsProvider.create(
              token.isPresent()
                  ? AwsSessionCredentials.create(key.get(), secret.get(), token.get())
                  : AwsBasicCredentials.create(key.get(), secret.get())));
    } else if (key.isPresent() || secret.isPresent() || token.isPresent()) {
      throw new InvalidOptionException(
          key.isPresent() ? "secret_access_key" : "access_key_id",
          "Give Glue both access_key_id and secret_access_key, or no credentials.");
    }
    return new GlueDatabases(call(builder::build), given(options, "catalog_id").orElse(null));
  }

  private static Optional<String> given(Options options, String key) {
    return options.text(key).map(String::strip).filter(value -> !value.isEmpty());
  }

  @Override
  public List<String> databases() {
    return call(
        () ->
            glue.getDatabasesPaginator(ask -> ask.catalogId(catalog)).stream()
                .flatMap(page -> page.databaseList().stream())
                .map(Database::name)
                .toList());
  }

  @Override
  public @Nullable Map<String, String> database(String name) {
    Database database =
        find(() -> glue.getDatabase(ask -> ask.catalogId(catalog).name(name)).database());
    if (database == null) {
      return null;
    }
    Map<String, String> properties = new HashMap<>(database.parameters());
    properties.put(PROP_LOCATION, database.locationUri());
    properties.put(PROP_COMMENT, database.description());
    properties.values().removeIf(Objects::isNull);
    return properties;
  }

  @Override
  public void createDatabase(String name, Map<String, String> properties) {
    DatabaseInput input = inputOf(name, properties).build();
    call(() -> glue.createDatabase(ask -> ask.catalogId(catalog).databaseInput(input)));
  }

  /** An update replaces all that a database has. */
  @Override
  public void alterDatabase(String name, Map<String, String> properties) {
    Database old =
        call(() -> glue.getDatabase(ask -> ask.catalogId(catalog).name(name))).database();
    DatabaseInput input =
        inputOf(name, properties)
            .createTableDefaultPermissions(old.createTableDefaultPermissions())
            .targetDatabase(old.targetDatabase())
            .build();
    call(() -> glue.updateDatabase(ask -> ask.catalogId(catalog).name(name).databaseInput(input)));
  }

  private static DatabaseInput.Builder inputOf(String name, Map<String, String> properties) {
    Map<String, String> rest = new HashMap<>(properties);
    return DatabaseInput.builder()
        .name(name)
        .locationUri(rest.remove(PROP_LOCATION))
        .description(rest.remove(PROP_COMMENT))
        .parameters(rest);
  }

  @Override
  public void dropDatabase(String name) {
    find(() -> glue.deleteDatabase(ask -> ask.catalogId(catalog).name(name)));
  }

  @Override
  public List<Entry> tables(String database) {
    return call(
        () ->
            glue.getTablesPaginator(ask -> ask.catalogId(catalog).databaseName(database)).stream()
                .flatMap(page -> page.tableList().stream())
                .map(GlueDatabases::entryOf)
                .toList());
  }

  @Override
  public @Nullable Entry table(String database, String name) {
    return find(() -> entryOf(get(database, name)));
  }

  private Table get(String database, String name) {
    return glue.getTable(ask -> ask.catalogId(catalog).databaseName(database).name(name)).table();
  }

  private static Entry entryOf(Table table) {
    StorageDescriptor files = table.storageDescriptor();
    return Entry.of(table.name(), table.parameters(), files == null ? null : files.location());
  }

  @Override
  public String folderSuffix() {
    return ".lance";
  }

  @Override
  public void createTable(String database, String name, String location) {
    create(
        database,
        TableInput.builder()
            .name(name)
            .tableType("EXTERNAL_TABLE")
            .parameters(MARKS)
            .storageDescriptor(files -> files.location(location).parameters(MARKS))
            .build());
  }

  private void create(String database, TableInput table) {
    call(
        () ->
            glue.createTable(
                ask -> ask.catalogId(catalog).databaseName(database).tableInput(table)));
  }

  /** Glue cannot rename. If this stops halfway, the table has both names. */
  @Override
  public void renameTable(String database, String name, String newDatabase, String newName) {
    Table old = call(() -> get(database, name));
    create(
        newDatabase,
        TableInput.builder()
            .name(newName)
            .owner(old.owner())
            .description(old.description())
            .tableType(old.tableType())
            .parameters(old.parameters())
            .storageDescriptor(old.storageDescriptor())
            .build());
    dropTable(database, name);
  }

  @Override
  public void dropTable(String database, String name) {
    find(() -> glue.deleteTable(ask -> ask.catalogId(catalog).databaseName(database).name(name)));
  }

  private static <T> @Nullable T find(Supplier<T> request) {
    try {
      return request.get();
    } catch (EntityNotFoundException e) {
      return null;
    } catch (SdkException e) {
      throw failure(e);
    }
  }

  private static <T> T call(Supplier<T> request) {
    try {
      return request.get();
    } catch (SdkException e) {
      throw failure(e);
    }
  }

  private static RuntimeException failure(SdkException e) {
    if (e instanceof AlreadyExistsException) {
      return new TableExistsException("Glue refused: " + e.getMessage());
    }
    // Glue reports its own time-outs with the status of a bad request.
    boolean refused =
        e instanceof GlueException answer
            && answer.statusCode() / 100 == 4
            && !answer.isThrottlingException()
            && !(e instanceof OperationTimeoutException);
    return refused
        ? new InvalidInputException("Glue refused: " + e.getMessage(), e)
        : new StorageException(
            "A request to Glue failed. Check the catalog's region, endpoint and credentials. "
                + e.getMessage(),
            e);
  }
}
