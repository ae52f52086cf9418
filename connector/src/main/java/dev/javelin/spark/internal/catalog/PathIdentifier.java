package dev.javelin.spark.internal.catalog;

import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.options.RangeOptions;
import dev.javelin.spark.internal.version.AuditBranch;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.jspecify.annotations.Nullable;

/** A path given to {@code load} or {@code save}, with the options that choose a version of it. */
public final class PathIdentifier implements Identifier {
  private final TableRef ref;
  private final Options options;
  private final List<String> namespace;
  private volatile boolean forReading;

  public PathIdentifier(TableRef ref, Options options) {
    this.ref = ref;
    this.options = options;
    namespace = PathCatalog.namespaceFor(ref.location().storage());
  }

  /** Says that the table must exist, and that Spark may resolve statements against its columns. */
  public void markForReading() {
    forReading = true;
  }

  boolean isForReading() {
    return forReading;
  }

  /** Where a read of the latest version goes. */
  TableRef selectLatest() {
    return AuditBranch.forReading(select(), "", options);
  }

  Optional<RangeOptions> range() {
    return RangeOptions.from(options);
  }

  TableRef select() {
    return ref.select(options);
  }

  @Override
  public String[] namespace() {
    return namespace.toArray(String[]::new);
  }

  @Override
  public String name() {
    return ref.location().toString();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PathIdentifier that
        && name().equals(that.name())
        && namespace.equals(that.namespace);
  }

  @Override
  public int hashCode() {
    return name().hashCode();
  }

  @Override
  public String toString() {
    return name();
  }
}
