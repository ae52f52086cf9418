package dev.javelin.spark.internal.table;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.version.QueryTable;
import dev.javelin.spark.internal.version.Reading;
import dev.javelin.spark.internal.version.TableRef;
import java.util.EnumSet;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** One of a table's {@link MetadataTables}. Each query reads it afresh. */
public final class MetadataTable implements QueryTable {
  private final String name;
  private final MetadataTables kind;
  private final TableRef ref;
  private final Reading reading;
  private final StructType columns;

  /** What the copies of one load share. */
  private final Object load;

  public MetadataTable(String name, MetadataTables kind, TableRef ref) {
    this(name, kind, ref, Reading.LATEST, kind.columns(ref::manifest), new Object());
  }

  private MetadataTable(
      String name,
      MetadataTables kind,
      TableRef ref,
      Reading reading,
      StructType columns,
      Object load) {
    this.columns = columns;
    this.reading = reading;
    this.load = load;
    this.name = name;
    this.kind = kind;
    this.ref = ref;
  }

  @Override
  public TableRef ref() {
    return ref;
  }

  @Override
  public boolean keepsVersion() {
    return false;
  }

  @Override
  public MetadataTable reading(Reading query) {
    return new MetadataTable(name, kind, ref, query, columns, load);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in Spark 4.0, where columns() is derived from it.
  public StructType schema() {
    return columns;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    TableRef selected = ref.select(OptionKeys.checked(given.asCaseSensitiveMap()));
    if (kind == MetadataTables.VERSIONS) {
      return new VersionsScanBuilder(selected.log(), () -> reading.version(ref, selected));
    }
    return () -> {
      Manifest version = reading.version(ref, selected);
      if (!kind.columns(() -> version).equals(columns)) {
        throw new InvalidInputException(
            "Version %d has other partitions than %s was loaded with. Load it again, with any branch or version in its name."
                .formatted(version.version(), name));
      }
      return new LocalRows(columns, kind.rows(selected, version));
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MetadataTable that && load.equals(that.load);
  }

  @Override
  public int hashCode() {
    return load.hashCode();
  }
}
