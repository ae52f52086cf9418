package dev.javelin.format.internal.hadoop;

import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.option.Credentials;
import dev.javelin.format.storage.ObjectStore;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/** Chooses the store for a location: Java's own file API if it is local, or else Hadoop's. */
public final class Stores {
  private static final Pattern SCHEME = Pattern.compile("^([A-Za-z][A-Za-z0-9+.-]+):/");

  private final @Nullable Supplier<Configuration> engine;
  private final StoreSettings own;

  /**
   * @param engine the settings that all of an engine's tables share, asked for only when needed;
   *     null for those of Hadoop's files on the class path
   * @param own settings on top of those, which reach no other store
   */
  public Stores(@Nullable Supplier<Configuration> engine, StoreSettings own) {
    this.engine = engine;
    this.own = own;
  }

  /**
   * Opens a location as a manifest or a task names it. One with no scheme is local, as it is for
   * reference Lance.
   */
  public ObjectStore open(String location) {
    return openTyped(location, schemeOf(location).isEmpty());
  }

  /**
   * Opens a location as a user gave it. The store's own location then leads back to the same file
   * system, here and through {@link #open}.
   *
   * @param localByDefault whether a path with no scheme is local
   */
  public ObjectStore openTyped(String location, boolean localByDefault) {
    Credentials.refuseInLocation(location);
    String scheme = schemeOf(location);
    if (location.isBlank() || (scheme.isEmpty() ? localByDefault : scheme.equals("file"))) {
      return new LocalFolder(location, !localByDefault, this);
    }
    try {
      return HadoopStore.of(location, engineSettings(), own);
    } catch (NoClassDefFoundError e) {
      throw lacksLibraries(location, e);
    }
  }

  /** Refuses a store on which two commits could both believe that they won. */
  public static void checkCanCommit(ObjectStore store) {
    if (store instanceof HadoopStore hadoop) {
      hadoop.checkCanCommit();
    }
  }

  /** Those that a store was opened with, if it was opened here. */
  public static Optional<StoreSettings> settingsOf(ObjectStore store) {
    if (store instanceof LocalFolder folder) {
      return Optional.of(folder.settings());
    }
    return store instanceof HadoopStore hadoop ? Optional.of(hadoop.settings()) : Optional.empty();
  }

  /** In lower case, and empty for a plain path. */
  public static String schemeOf(String location) {
    Matcher scheme = SCHEME.matcher(location);
    return scheme.find() ? scheme.group(1).toLowerCase(Locale.ROOT) : "";
  }

  /** Hadoop's umask, if someone has set it. Its default must not loosen the process's. */
  OptionalInt umask() {
    if (engine == null && !own.hadoop().containsKey(FsPermission.UMASK_LABEL)) {
      return OptionalInt.empty();
    }
    Configuration settings = engineSettings();
    if (own.hadoop().containsKey(FsPermission.UMASK_LABEL)) {
      settings = new Configuration(false);
      own.hadoop().forEach(settings::set);
    }
    String[] sources = settings.getPropertySources(FsPermission.UMASK_LABEL);
    return sources == null || (sources.length == 1 && sources[0].equals("core-default.xml"))
        ? OptionalInt.empty()
        : OptionalInt.of(FsPermission.getUMask(settings).toShort());
  }

  StoreSettings settings() {
    return own;
  }

  private Configuration engineSettings() {
    return engine == null ? new Configuration() : engine.get();
  }

  static StorageException lacksLibraries(String location, Throwable cause) {
    String fileSystem =
        switch (schemeOf(location)) {
          case "hdfs", "webhdfs", "swebhdfs" -> "";
          case "s3", "s3a" -> ", and hadoop-aws of the same version with its dependencies";
          case "az", "abfs", "abfss" ->
              ", and hadoop-azure of the same version with its dependencies";
          case "gs" -> ", and com.google.cloud.bigdataoss:gcs-connector";
          default -> ", and a Hadoop file system for this scheme";
        };
    return new StorageException(
        ("Cannot open %s. The class path needs org.apache.hadoop:hadoop-client-api and"
                + " hadoop-client-runtime, which Spark has%s. %s")
            .formatted(location, fileSystem, cause),
        cause);
  }
}
