package dev.javelin.format.internal.hadoop;

import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.hadoop.StoreSettings.Renewal;
import dev.javelin.format.internal.hadoop.StoreSettings.Term;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The credentials that this JVM holds for one table. They are renewed when half of their life is
 * gone, which leaves the other half to requests under way, and to more tries if the renewal fails.
 */
final class Lease {
  private static final long LEAST_WAIT_MILLIS = 1000;

  private record Key(String location, Renewal renewal, StoreSettings rest) {}

  private static final Map<Key, Lease> HELD = new ConcurrentHashMap<>();

  private final Key key;
  private StoreSettings held;
  private volatile long expires;
  private long renewAt;

  private Lease(Key key, StoreSettings first) {
    this.key = key;
    this.held = first;
    hold(first);
  }

  /** The settings to use now in place of some that may have aged. */
  static StoreSettings current(StoreSettings given) {
    return current(given, System.currentTimeMillis());
  }

  static StoreSettings current(StoreSettings given, long now) {
    Term term = given.term();
    if (term == null || term.renewal() == null) {
      return given;
    }
    Key key = new Key(term.location(), term.renewal(), given.withoutCredentials());
    Lease lease = HELD.get(key);
    if (lease == null) {
      HELD.values().removeIf(old -> old.expires < now);
      lease = HELD.computeIfAbsent(key, absent -> new Lease(key, given));
    }
    return lease.renewIfDue(given, term, now);
  }

  private synchronized StoreSettings renewIfDue(StoreSettings offered, Term term, long now) {
    if (now >= renewAt && term.expires() > expires) {
      hold(offered);
    }
    if (now >= renewAt) {
      try {
        hold(held.withVended(key.location(), key.renewal().fetch(), key.renewal()));
      } catch (RuntimeException e) {
        if (now >= expires) {
          throw new StorageException(
              "The credentials for %s have expired, and could not be renewed. %s"
                  .formatted(key.location(), e.getMessage()),
              e);
        }
      }
      renewAt = now + Math.max(LEAST_WAIT_MILLIS, (expires - now) / 2);
    }
    return held;
  }

  private void hold(StoreSettings settings) {
    Term term = settings.term();
    held = settings;
    expires = term == null ? Long.MAX_VALUE : term.expires();
    renewAt = term == null ? expires : term.received() + (expires - term.received()) / 2;
  }
}
