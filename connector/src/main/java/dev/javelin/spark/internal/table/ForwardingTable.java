package dev.javelin.spark.internal.table;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.StructType;

/** A table with the name, the columns and the capabilities of another. */
public interface ForwardingTable extends Table {
  Table table();

  @Override
  default String name() {
    return table().name();
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in Spark 4.0, where columns() is derived from it.
  default StructType schema() {
    return table().schema();
  }

  @Override
  default Set<TableCapability> capabilities() {
    return table().capabilities();
  }
}
