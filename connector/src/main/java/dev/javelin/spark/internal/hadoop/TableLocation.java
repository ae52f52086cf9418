package dev.javelin.spark.internal.hadoop;

import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.hadoop.Stores;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.ObjectStore;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A table's folder on the driver. Local ones use NIO, and all others the session's Hadoop settings.
 */
public final class TableLocation {
  private final SparkSession spark;
  private final ObjectStore store;
  private final StoreSettings storage;
  private @Nullable Broadcast<SerializableConfiguration> sentSettings;

  private TableLocation(SparkSession spark, ObjectStore store, StoreSettings storage) {
    this.spark = spark;
    this.storage = storage;
    this.store = store;
  }

  /** Takes a path or URI as Spark's file sources do, but with no wildcards. */
  public static TableLocation of(String path) {
    return of(path, StoreSettings.NONE);
  }

  /** Like {@link #of(String)}, with settings that this table has beyond the session's. */
  public static TableLocation of(String path, StoreSettings storage) {
    SparkSession spark = SparkSession.active();
    Stores stores = new Stores(() -> spark.sessionState().newHadoopConf(), storage);
    return new TableLocation(spark, stores.openTyped(path, isLocalByDefault(spark)), storage);
  }

  /** The store at the table's folder. */
  public ObjectStore store() {
    return store;
  }

  /** Those that it has beyond the session's. */
  public StoreSettings storage() {
    return storage;
  }

  /** Whether a path is another spelling of this folder. */
  public boolean isAt(String path) {
    return of(path, storage).equals(this);
  }

  /** Refuses a store on which two commits could both believe that they won. */
  public void checkCanCommit() {
    Stores.checkCanCommit(store);
  }

  /** What tasks need to open the folder of one of this table's branches. */
  public StoreHandle handleFor(TableLog branch) {
    return handleFor(branch.store());
  }

  /** What tasks need to open a store with its own settings, which need not be this table's. */
  public synchronized StoreHandle handleFor(ObjectStore folder) {
    if (sentSettings == null) {
      sentSettings = SentSettings.of(spark.sparkContext(), spark.sessionState().newHadoopConf());
    }
    return new StoreHandle(
        folder.location(), sentSettings, Stores.settingsOf(folder).orElse(storage));
  }

  private static boolean isLocalByDefault(SparkSession spark) {
    String key = FileSystem.FS_DEFAULT_NAME_KEY;
    String shared = spark.sparkContext().hadoopConfiguration().get(key, FileSystem.DEFAULT_FS);
    return Stores.schemeOf(spark.conf().get(key, shared)).equals("file");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableLocation that && store.identity().equals(that.store.identity());
  }

  @Override
  public int hashCode() {
    return store.identity().hashCode();
  }

  /** The absolute path or URI. */
  @Override
  public String toString() {
    return store.location();
  }
}
