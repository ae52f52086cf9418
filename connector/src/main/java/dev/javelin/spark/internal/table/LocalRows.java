package dev.javelin.spark.internal.table;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A few rows that the driver has in hand: a procedure's result, or a metadata table. */
public final class LocalRows implements LocalScan {
  private final StructType columns;
  private final InternalRow[] rows;

  /** Takes values as {@code Row}s hold them, but with Java's lists and maps. */
  public LocalRows(StructType columns, List<Row> rows) {
    this.columns = columns;
    var convert = CatalystTypeConverters.createToCatalystConverter(columns);
    this.rows =
        rows.stream().map(row -> (InternalRow) convert.apply(row)).toArray(InternalRow[]::new);
  }

  /** Parses {@code name TYPE, name TYPE}, whatever words the session reserves. */
  public static StructType columns(String ddl) {
    return StructType.fromDDL(ddl.replaceAll("\\b[a-z_]+\\b", "`$0`"));
  }

  public static Row row(@Nullable Object... values) {
    return RowFactory.create(values);
  }

  @Override
  public StructType readSchema() {
    return columns;
  }

  @Override
  public InternalRow[] rows() {
    return rows.clone();
  }
}
