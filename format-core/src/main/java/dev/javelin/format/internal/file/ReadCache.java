package dev.javelin.format.internal.file;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Parsed footers, chunk tables and dictionaries, shared between readers and bounded in bytes. The
 * least recently used go first. Thread-safe; values are immutable.
 */
public final class ReadCache {
  private static final int ENTRY_OVERHEAD = 128;

  private record Entry(Object value, long bytes) {}

  private final LinkedHashMap<Object, Entry> entries = new LinkedHashMap<>(64, 0.75f, true);
  private final long maxBytes;
  private long bytes;

  /** A cache that holds about {@code maxBytes} at most. */
  public ReadCache(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** The bytes held now. */
  public synchronized long sizeInBytes() {
    return bytes;
  }

  synchronized <T> @Nullable T find(Object key, Class<T> type) {
    Entry entry = entries.get(key);
    return entry == null ? null : type.cast(entry.value());
  }

  /** Loads outside the lock, so two threads that miss together both load. */
  public <T> T get(Object key, Class<T> type, Supplier<T> load, ToLongFunction<T> size) {
    T value = find(key, type);
    if (value == null) {
      value = load.get();
      put(key, new Entry(value, size.applyAsLong(value) + ENTRY_OVERHEAD));
    }
    return value;
  }

  private synchronized void put(Object key, Entry entry) {
    if (entry.bytes() > maxBytes) {
      return;
    }
    Entry replaced = entries.put(key, entry);
    bytes += entry.bytes() - (replaced == null ? 0 : replaced.bytes());
    for (Iterator<Entry> oldest = entries.values().iterator(); bytes > maxBytes; ) {
      bytes -= oldest.next().bytes();
      oldest.remove();
    }
  }
}
