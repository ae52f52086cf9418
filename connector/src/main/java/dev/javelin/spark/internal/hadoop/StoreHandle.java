package dev.javelin.spark.internal.hadoop;

import dev.javelin.format.storage.ObjectStore;
import java.io.Serializable;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;

/** A store in a form that can be sent to tasks. */
public final class StoreHandle implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String location;
  private final Broadcast<SerializableConfiguration> settings;

  StoreHandle(String location, Broadcast<SerializableConfiguration> settings) {
    this.location = location;
    this.settings = settings;
  }

  public ObjectStore open() {
    return Stores.open(location, () -> settings.value().value());
  }
}
