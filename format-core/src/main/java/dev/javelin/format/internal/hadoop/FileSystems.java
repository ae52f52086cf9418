package dev.javelin.format.internal.hadoop;

import dev.javelin.format.internal.hadoop.StoreSettings.Term;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop keeps one client for each bucket and user, with the settings of its first use. A store
 * with settings of its own must neither get that client nor supply it, so these are kept apart, by
 * their settings too. One whose credentials have expired is closed, and Hadoop closes the rest as
 * the JVM ends.
 */
final class FileSystems {
  /** The store's clock decides when credentials expire, and may be behind ours. */
  private static final long GRACE_MILLIS = 15 * 60 * 1000;

  private record Key(Route route, UserGroupInformation user, boolean expires) {}

  private record Client(FileSystem files, long closeAfter) {}

  private static final Map<Key, Client> APART = new ConcurrentHashMap<>();

  private FileSystems() {}

  /** A caller with a term asks again before each request. */
  static FileSystem of(
      Route route, Configuration engine, UserGroupInformation user, @Nullable Term term)
      throws IOException {
    if (route.settings().isEmpty()) {
      return FileSystem.get(route.bucket(), engine);
    }
    long now = System.currentTimeMillis();
    long closeAfter = term == null ? Long.MAX_VALUE : Math.max(now, term.expires());
    Key key = new Key(route, user, term != null);
    Client known =
        APART.computeIfPresent(
            key, (same, old) -> new Client(old.files, Math.max(old.closeAfter, closeAfter)));
    if (known != null) {
      return known.files;
    }
    closeExpired(now - GRACE_MILLIS);
    Configuration settings = new Configuration(engine);
    route.settings().forEach(settings::set);
    FileSystem made = GcsSettings.newClient(route.bucket(), settings);
    Client winner = APART.putIfAbsent(key, new Client(made, closeAfter));
    if (winner == null) {
      return made;
    }
    made.close();
    return winner.files;
  }

  static void closeExpired(long before) {
    APART.forEach(
        (key, client) -> {
          if (client.closeAfter < before && APART.remove(key, client)) {
            try {
              client.files.close();
            } catch (IOException expected) {
              // Nobody can use it.
            }
          }
        });
  }
}
