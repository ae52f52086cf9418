package dev.javelin.format.internal.file;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Parsed footers, chunk tables and dictionaries, shared between readers and bounded in bytes. The
 * least recently used go first. Thread-safe; values are immutable.
 */
public final class ReadCache {
  private static final int ENTRY_OVERHEAD = 128;

  private record Entry(Object value, int bytes) {}

  private final Cache<Object, Entry> entries;
  private final long maxEntryBytes;

  /** A cache that holds about {@code maxBytes} at most. */
  public ReadCache(long maxBytes) {
    maxEntryBytes = Math.min(maxBytes, Integer.MAX_VALUE);
    entries =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1) // Segments would each get a share of the limit.
            .maximumWeight(maxBytes)
            .weigher((Object key, Entry entry) -> entry.bytes())
            .build();
  }

  /** The value of a key, if it is here. */
  public <T> @Nullable T find(Object key, Class<T> type) {
    Entry entry = entries.getIfPresent(key);
    return entry == null ? null : type.cast(entry.value());
  }

  /**
   * Two threads that miss together both load. If one waited for the other, it would fail whenever
   * that one's task is cancelled.
   */
  public <T> T get(Object key, Class<T> type, Supplier<T> load, ToLongFunction<T> size) {
    T value = find(key, type);
    if (value == null) {
      value = load.get();
      long bytes = size.applyAsLong(value) + ENTRY_OVERHEAD;
      if (bytes <= maxEntryBytes) {
        entries.put(key, new Entry(value, (int) bytes));
      }
    }
    return value;
  }
}
