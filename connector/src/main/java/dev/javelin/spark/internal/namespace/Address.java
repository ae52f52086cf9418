package dev.javelin.spark.internal.namespace;

import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.manifest.VersionOwner;
import dev.javelin.spark.internal.version.TableRef;
import org.jspecify.annotations.Nullable;

/**
 * A folder, and what it takes to reach it.
 *
 * @param storage settings on top of the session's, which may be credentials
 * @param owner null if the folder alone decides which commit wins
 */
public record Address(String location, StoreSettings storage, @Nullable VersionOwner owner) {
  public Address(String location, StoreSettings storage) {
    this(location, storage, null);
  }

  /** A folder that the session's settings reach. */
  public static Address of(String location) {
    return new Address(location, StoreSettings.NONE);
  }

  /** Another folder, reached with the same settings. */
  public Address at(String other) {
    return new Address(other, storage);
  }

  /** The main branch of the table here, which need not exist. */
  public TableRef open() {
    return TableRef.of(location, storage).ownedBy(owner);
  }

  /** Without the settings, which no plan, log or error may show. */
  @Override
  public String toString() {
    return location;
  }
}
