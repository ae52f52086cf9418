package dev.javelin.spark.internal.table;

import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.spark.internal.convert.Partitioning;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsPartitionManagement;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** A table as {@code SHOW PARTITIONS} needs it. Spark is given it for that statement alone. */
public record PartitionListing(SparkTable table)
    implements ForwardingTable, SupportsPartitionManagement {

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of();
  }

  @Override
  public StructType partitionSchema() {
    return Partitioning.resultsOf(PartitionSpec.of(table.loaded()));
  }

  @Override
  public InternalRow[] listPartitionIdentifiers(String[] names, InternalRow wanted) {
    StructType columns = partitionSchema();
    List<Row> all =
        MetadataTables.PARTITIONS.rows(table.ref(), table.loaded()).stream()
            .map(row -> row.getStruct(0))
            .toList();
    Stream<InternalRow> rows = Arrays.stream(new LocalRows(columns, all).rows());
    for (int i = 0; i < names.length; i++) {
      int place = columns.fieldIndex(names[i]);
      DataType type = columns.fields()[place].dataType();
      Object value = wanted.get(i, type);
      rows = rows.filter(row -> Objects.deepEquals(row.get(place, type), value));
    }
    return rows.toArray(InternalRow[]::new);
  }

  @Override
  public void createPartition(InternalRow partition, Map<String, String> properties) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean dropPartition(InternalRow partition) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void replacePartitionMetadata(InternalRow partition, Map<String, String> properties) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Map<String, String> loadPartitionMetadata(InternalRow partition) {
    return Map.of();
  }
}
