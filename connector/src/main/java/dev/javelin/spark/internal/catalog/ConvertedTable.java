package dev.javelin.spark.internal.catalog;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.options.OverwriteOptions;
import dev.javelin.spark.internal.table.ForwardingTable;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;

/**
 * A Lance table that is written under a name of its own, and takes that of a table of another
 * format only when it is whole.
 */
final class ConvertedTable implements ForwardingTable, StagedTable, SupportsWrite {
  private final SparkSession session;
  private final CatalogTable old;
  private final Identifier interim;
  private final StagedTable table;
  private boolean whole;

  ConvertedTable(SparkSession session, CatalogTable old, Identifier interim, StagedTable table) {
    this.session = session;
    this.old = old;
    this.interim = interim;
    this.table = table;
  }

  @Override
  public StagedTable table() {
    return table;
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    OverwriteOptions.checkConversion(
        Options.of(info.options().asCaseSensitiveMap()), old.identifier().toString());
    return ((SupportsWrite) table).newWriteBuilder(info);
  }

  /** Spark's statements also drop what it has cached of the old table. */
  @Override
  public void commitStagedChanges() {
    table.commitStagedChanges();
    whole = true;
    String from = "spark_catalog." + Partitioning.quoted(TableNames.parts(interim));
    String kind = old.tableType().equals(CatalogTableType.VIEW()) ? "VIEW" : "TABLE";
    try {
      session.sql("DROP %s IF EXISTS %s".formatted(kind, old.identifier().quotedString()));
      session.sql(
          "ALTER TABLE %s RENAME TO %s"
              .formatted(
                  from, Partitioning.quoted(List.of(old.database(), old.identifier().table()))));
    } catch (Exception e) { // Spark throws checked exceptions that it does not declare.
      throw new InvalidInputException(
          "The rows are saved as %s, which could not take the name %s. Rename it once that is free: %s"
              .formatted(interim, old.identifier(), e.getMessage()),
          e);
    }
  }

  @Override
  public void abortStagedChanges() {
    if (!whole) {
      table.abortStagedChanges();
    }
  }
}
