package dev.javelin.spark.internal.hadoop;

import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Hadoop settings as a broadcast. Sending them costs more than a small query does, so each
 * application's last broadcast serves until a setting changes.
 */
final class SentSettings {
  private record Sent(Map<String, String> values, Broadcast<SerializableConfiguration> broadcast) {}

  private static final Map<SparkContext, Sent> LAST = new WeakHashMap<>();

  private SentSettings() {}

  static synchronized Broadcast<SerializableConfiguration> of(
      SparkContext spark, Configuration settings) {
    Map<String, String> values = new HashMap<>();
    settings.forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    values.keySet().removeIf(key -> key.startsWith("spark.sql."));
    Sent sent = LAST.get(spark);
    if (sent == null || !sent.values().equals(values)) {
      SerializableConfiguration copy = new SerializableConfiguration(new Configuration(settings));
      sent = new Sent(values, JavaSparkContext.fromSparkContext(spark).broadcast(copy));
      LAST.put(spark, sent);
    }
    return sent.broadcast();
  }
}
