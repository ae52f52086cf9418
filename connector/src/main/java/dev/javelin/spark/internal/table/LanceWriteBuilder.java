package dev.javelin.spark.internal.table;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.convert.IncomingSchemas;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.write.LanceWrite;
import java.util.Map;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/**
 * An append or an overwrite of the table's latest version. Either creates a table that is missing.
 */
final class LanceWriteBuilder implements SupportsTruncate {
  private final TableRef ref;
  private final StructType rows;
  private final Options options;
  private final boolean keepColumns;
  private boolean overwrite;

  private LanceWriteBuilder(TableRef ref, LogicalWriteInfo info, boolean keepColumns) {
    this.options = OptionKeys.checked(info.options().asCaseSensitiveMap());
    this.ref = ref.select(options);
    this.rows = info.schema();
    this.keepColumns = keepColumns;
  }

  /** For a statement on a named table, whose overwrite replaces only the rows. */
  static LanceWriteBuilder keepingColumns(TableRef ref, LogicalWriteInfo info) {
    return new LanceWriteBuilder(ref, info, true);
  }

  /** For a save to a path, whose overwrite gives the table the query's columns. */
  static LanceWriteBuilder replacingColumns(TableRef ref, LogicalWriteInfo info) {
    return new LanceWriteBuilder(ref, info, false);
  }

  @Override
  public WriteBuilder truncate() {
    overwrite = true;
    return this;
  }

  @Override
  public Write build() {
    ref.checkWritable();
    Manifest base = keepColumns ? ref.log().latest() : ref.log().findLatest();
    // As with Parquet, a column that happens to hold no null today may hold one tomorrow.
    StructType columns = ColumnProperties.apply(rows.asNullable(), options.asMap());
    TableWrite.Mode mode = overwrite ? TableWrite.Mode.REPLACE : TableWrite.Mode.APPEND;
    Schema incoming;
    if (base == null) {
      incoming = IncomingSchemas.forNewTable(columns);
    } else if (!overwrite) {
      incoming = IncomingSchemas.forAppend(columns, base.schema());
    } else if (keepColumns) {
      incoming = base.schema();
      mode = TableWrite.Mode.OVERWRITE;
    } else {
      incoming = IncomingSchemas.forOverwrite(columns, base.schema());
    }
    TableWrite write = TableWrite.resolve(ref.log(), mode, base, incoming, options, Map.of());
    return new LanceWrite(
        write,
        ref.location().handleFor(ref.log()),
        rows,
        committed -> CachedPlans.refresh(ref, committed));
  }
}
