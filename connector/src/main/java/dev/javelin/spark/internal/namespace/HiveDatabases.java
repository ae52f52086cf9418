package dev.javelin.spark.internal.namespace;

import static org.apache.spark.sql.connector.catalog.SupportsNamespaces.PROP_COMMENT;
import static org.apache.spark.sql.connector.catalog.SupportsNamespaces.PROP_LOCATION;
import static org.apache.spark.sql.connector.catalog.SupportsNamespaces.PROP_OWNER;

import com.google.common.collect.Lists;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.option.Options;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.InvalidObjectException;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.sql.SparkSession;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * A Hive metastore, through the client that Spark ships. Each call has a connection of its own,
 * because threads cannot share one and Spark never closes a catalog.
 */
final class HiveDatabases implements DatabaseClient {
  private static final String HADOOP = "hadoop.";
  private static final String URIS = HiveConf.ConfVars.METASTOREURIS.varname;
  private static final String EXTERNAL_TABLE = "EXTERNAL_TABLE";
  private static final int TABLES_A_REQUEST = 300;

  private interface Call<T> {
    T with(HiveMetaStoreClient client) throws TException;
  }

  private interface Change {
    void with(HiveMetaStoreClient client) throws TException;
  }

  private final HiveConf settings;
  private final String user;

  private HiveDatabases(HiveConf settings, String user) {
    this.settings = settings;
    this.user = user;
  }

  static DatabaseClient connect(Options options) {
    SparkSession spark = SparkSession.active();
    HiveConf settings = new HiveConf(spark.sessionState().newHadoopConf(), HiveConf.class);
    options.text("uri").ifPresent(uri -> settings.set(URIS, uri));
    options
        .asMap()
        .forEach(
            (key, value) -> {
              if (key.startsWith(HADOOP)) {
                settings.set(key.substring(HADOOP.length()), value);
              }
            });
    // Without one, the client would start a metastore of its own in the working directory.
    if (!settings.getTrimmed(URIS, "").startsWith("thrift://")) {
      throw new InvalidOptionException(
          HADOOP + URIS,
          "A Hive catalog needs a metastore. Give it %s%s = thrift://host:9083."
              .formatted(HADOOP, URIS));
    }
    return new HiveDatabases(settings, spark.sparkContext().sparkUser());
  }

  @Override
  public List<String> databases() {
    return call(HiveMetaStoreClient::getAllDatabases);
  }

  @Override
  public @Nullable Map<String, String> database(String name) {
    Database database = find(client -> client.getDatabase(name));
    if (database == null) {
      return null;
    }
    Map<String, String> properties =
        new HashMap<>(Objects.requireNonNullElse(database.getParameters(), Map.of()));
    properties.put(PROP_LOCATION, database.getLocationUri());
    properties.put(PROP_COMMENT, database.getDescription());
    properties.put(PROP_OWNER, database.getOwnerName());
    properties.values().removeIf(Objects::isNull);
    return properties;
  }

  @Override
  public void createDatabase(String name, Map<String, String> properties) {
    change(client -> client.createDatabase(databaseOf(name, properties)));
  }

  @Override
  public void alterDatabase(String name, Map<String, String> properties) {
    Database wanted = databaseOf(name, properties);
    change(
        client -> {
          Database old = client.getDatabase(name);
          // Hive 2 would drop either change without a word.
          if (!Objects.equals(old.getLocationUri(), wanted.getLocationUri())
              || !Objects.equals(old.getDescription(), wanted.getDescription())) {
            throw new UnsupportedFeatureException(
                "This catalog cannot change the location or the comment of a Hive database.");
          }
          if (Objects.equals(old.getOwnerName(), wanted.getOwnerName())) {
            wanted.setOwnerType(old.getOwnerType());
          }
          client.alterDatabase(name, wanted);
        });
  }

  private static Database databaseOf(String name, Map<String, String> properties) {
    Map<String, String> rest = new HashMap<>(properties);
    Database database = new Database();
    database.setName(name);
    database.setLocationUri(rest.remove(PROP_LOCATION));
    database.setDescription(rest.remove(PROP_COMMENT));
    database.setOwnerName(rest.remove(PROP_OWNER));
    database.setOwnerType(PrincipalType.USER);
    database.setParameters(rest);
    return database;
  }

  @Override
  public void dropDatabase(String name) {
    change(
        client ->
            client.dropDatabase(
                name, /* deleteData= */ false, /* ignoreUnknownDb= */ true, /* cascade= */ false));
  }

  @Override
  public List<Entry> tables(String database) {
    return call(
        client -> {
          List<Entry> entries = new ArrayList<>();
          for (List<String> names :
              Lists.partition(client.getAllTables(database), TABLES_A_REQUEST)) {
            client.getTableObjectsByName(database, names).forEach(t -> entries.add(entryOf(t)));
          }
          return entries;
        });
  }

  @Override
  public @Nullable Entry table(String database, String name) {
    return find(client -> entryOf(client.getTable(database, name)));
  }

  private static Entry entryOf(Table table) {
    String location = table.isSetSd() ? table.getSd().getLocation() : null;
    return Entry.of(table.getTableName(), table.getParameters(), location);
  }

  @Override
  public String folderSuffix() {
    return "";
  }

  /** No such formats exist. Their names keep Hive from reading the files as text. */
  @Override
  public void createTable(String database, String name, String location) {
    SerDeInfo serde = new SerDeInfo();
    serde.setSerializationLib("org.lance.mapred.LanceSerDe");
    StorageDescriptor files = new StorageDescriptor();
    files.setLocation(location);
    files.setCols(new ArrayList<>());
    files.setInputFormat("org.lance.mapred.LanceInputFormat");
    files.setOutputFormat("org.lance.mapred.LanceOutputFormat");
    files.setSerdeInfo(serde);
    Table table = new Table();
    table.setDbName(database);
    table.setTableName(name);
    table.setOwner(user);
    table.setSd(files);
    table.setPartitionKeys(new ArrayList<>());
    table.setParameters(new HashMap<>(MARKS));
    makeExternal(table);
    change(client -> client.createTable(table));
  }

  /** Without the parameter Hive takes a table for its own, and moves or deletes its folder. */
  private static void makeExternal(Table table) {
    table.setTableType(EXTERNAL_TABLE);
    table.putToParameters("EXTERNAL", "TRUE");
  }

  @Override
  public void renameTable(String database, String name, String newDatabase, String newName) {
    change(
        client -> {
          Table table = client.getTable(database, name);
          if (!EXTERNAL_TABLE.equals(table.getTableType())) {
            makeExternal(table);
            client.alter_table(database, name, table);
          }
          table.setDbName(newDatabase);
          table.setTableName(newName);
          client.alter_table(database, name, table);
        });
  }

  @Override
  public void dropTable(String database, String name) {
    change(
        client ->
            client.dropTable(
                database, name, /* deleteData= */ false, /* ignoreUnknownTab= */ true));
  }

  private <T> @Nullable T find(Call<T> lookup) {
    Call<Optional<T>> ifThere =
        client -> {
          try {
            return Optional.of(lookup.with(client));
          } catch (NoSuchObjectException e) {
            return Optional.empty();
          }
        };
    return call(ifThere).orElse(null);
  }

  private void change(Change change) {
    call(
        client -> {
          change.with(client);
          return true;
        });
  }

  private <T> T call(Call<T> call) {
    String metastore = "The Hive metastore at " + settings.get(URIS);
    try {
      HiveMetaStoreClient client = new HiveMetaStoreClient(settings);
      try {
        return call.with(client);
      } finally {
        client.close();
      }
    } catch (AlreadyExistsException e) {
      throw new TableExistsException(metastore + " refused: " + e.getMessage());
    } catch (InvalidObjectException | InvalidOperationException | NoSuchObjectException e) {
      throw new InvalidInputException(metastore + " refused: " + e.getMessage(), e);
    } catch (TException e) {
      // The client puts a stack trace into its message.
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new StorageException(metastore + " failed a request: " + reason, e);
    }
  }
}
