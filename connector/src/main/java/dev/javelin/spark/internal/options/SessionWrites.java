package dev.javelin.spark.internal.options;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.write.WriteSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** What a session says about all its writes, under the names of Spark and Delta. */
public final class SessionWrites {
  private static final String APP_ID = "spark.databricks.delta.write.txnAppId";
  private static final String VERSION = "spark.databricks.delta.write.txnVersion";
  private static final String AUTO_RESET = VERSION + ".autoReset.enabled";
  private static final String USER_METADATA = "spark.databricks.delta.commitInfo.userMetadata";

  static final List<String> KEYS = List.of(APP_ID, VERSION, AUTO_RESET, USER_METADATA);

  private SessionWrites() {}

  /** A batch write's options, falling back on the session's. */
  public static Options forBatch(Options given) {
    Options options = withFileLimit(given);
    CommitLabel.Mark mark = CommitLabel.from(given).mark() == null ? mark() : null;
    return mark == null
        ? options
        : options.withDefaults(
            Map.of(
                CommitLabel.APP_ID, mark.appId(),
                CommitLabel.VERSION, Long.toString(mark.version())));
  }

  /** Under one mark, every epoch but the first would be skipped. */
  public static Options forEpoch(Options given) {
    if (CommitLabel.from(given).mark() != null) {
      throw new InvalidOptionException(
          CommitLabel.APP_ID,
          "A stream commits each epoch once by itself. Leave out txnAppId and txnVersion, which are"
              + " for batch writes, such as those in foreachBatch.");
    }
    return withFileLimit(given);
  }

  /** Has the next write name its own version, if the session asks for that. It does not throw. */
  public static void after(CommitLabel label) {
    SQLConf session = SQLConf.get();
    if (label.mark() != null
        && label.mark().appId().equals(session.getConfString(APP_ID, ""))
        && Boolean.parseBoolean(session.getConfString(AUTO_RESET, "false").strip())) {
      session.unsetConf(VERSION);
    }
  }

  /** What the record of each of a session's commits says, unless its write says otherwise. */
  public static Map<String, String> commitProperties(SparkSession spark) {
    SQLConf session = spark.sessionState().conf();
    return session.contains(USER_METADATA)
        ? Map.of(CommitLabel.USER_METADATA, session.getConfString(USER_METADATA))
        : Map.of();
  }

  private static Options withFileLimit(Options given) {
    long records = SQLConf.get().maxRecordsPerFile();
    return records > 0
        ? given.withDefaults(Map.of(WriteSettings.MAX_RECORDS, Long.toString(records)))
        : given;
  }

  private static CommitLabel.@Nullable Mark mark() {
    SQLConf session = SQLConf.get();
    Map<String, String> set = new HashMap<>();
    Stream.of(APP_ID, VERSION)
        .filter(session::contains)
        .forEach(key -> set.put(key, session.getConfString(key)));
    return CommitLabel.markOf(Options.of(set), APP_ID, VERSION);
  }
}
