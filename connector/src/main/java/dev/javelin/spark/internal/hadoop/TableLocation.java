package dev.javelin.spark.internal.hadoop;

import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.storage.ObjectStore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A table's folder on the driver. Local ones use NIO, and all others the session's Hadoop settings.
 */
public final class TableLocation {
  private static final Pattern SCHEME = Pattern.compile("^([A-Za-z][A-Za-z0-9+.-]+):/");

  private final ObjectStore store;
  private @Nullable Broadcast<SerializableConfiguration> sentSettings;

  private TableLocation(ObjectStore store) {
    this.store = store;
  }

  /** Takes a path or URI as Spark's file sources do, but with no wildcards. */
  public static TableLocation of(String path) {
    SparkSession spark = SparkSession.active();
    return new TableLocation(
        path.isBlank() || scheme(path, spark).equalsIgnoreCase("file")
            ? LocalStore.of(path)
            : HadoopStore.of(path, spark.sessionState().newHadoopConf()));
  }

  /** The store at the table's folder. */
  public ObjectStore store() {
    return store;
  }

  /** Refuses a store on which two commits could both believe that they won. */
  public void checkCanCommit() {
    if (store instanceof HadoopStore hadoop) {
      hadoop.checkCanCommit();
    }
  }

  /** What tasks need to open the folder of one of this table's branches. */
  public synchronized StoreHandle handleFor(TableLog branch) {
    if (store instanceof HadoopStore hadoop && sentSettings == null) {
      sentSettings =
          JavaSparkContext.fromSparkContext(SparkSession.active().sparkContext())
              .broadcast(new SerializableConfiguration(hadoop.settings()));
    }
    return new StoreHandle(branch.store().location(), sentSettings);
  }

  private static String scheme(String path, SparkSession spark) {
    Matcher given = SCHEME.matcher(path);
    if (given.find()) {
      return given.group(1);
    }
    String key = FileSystem.FS_DEFAULT_NAME_KEY;
    String shared = spark.sparkContext().hadoopConfiguration().get(key, FileSystem.DEFAULT_FS);
    Matcher fallback = SCHEME.matcher(spark.conf().get(key, shared));
    return fallback.find() ? fallback.group(1) : "";
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableLocation that && toString().equals(that.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  /** The absolute path or URI. */
  @Override
  public String toString() {
    return store.location();
  }
}
