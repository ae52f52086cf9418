package dev.javelin.spark.internal.extension;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.spark.LanceCatalog;
import dev.javelin.spark.internal.name.Catalogs;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.CreateIndex;
import org.apache.spark.sql.catalyst.plans.logical.DropIndex;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.NoopCommand;
import org.apache.spark.sql.catalyst.plans.logical.UncacheTable;
import org.apache.spark.unsafe.Platform;

/** Stops the statements that Spark would fail with a misleading message, or carry out wrongly. */
record Refusals(SparkSession session) {

  /** Spark would take {@code lance.x} for a query on files, and say that we support none. */
  LogicalPlan ofMissingTable(LogicalPlan node) {
    if (node instanceof UncacheTable uncache && uncache.ifExists()) {
      return missingName(uncache.table())
          .<LogicalPlan>map(parts -> new NoopCommand("UNCACHE TABLE", Scala.seq(parts)))
          .orElse(node);
    }
    missingName(node instanceof RelationTimeTravel travel ? travel.relation() : node)
        .ifPresent(
            parts -> {
              if (parts.get(1).contains("/")) {
                TableRef.of(parts.get(1)).manifest(); // Throws, and says what the folder holds.
              } else {
                Platform.throwException(new NoSuchTableException(TableNames.identifier(parts)));
              }
            });
    return node;
  }

  private Optional<List<String>> missingName(LogicalPlan read) {
    if (!(read instanceof UnresolvedRelation relation)) {
      return Optional.empty();
    }
    List<String> parts = Scala.asJava(relation.multipartIdentifier());
    boolean missing =
        parts.size() == 2
            && parts.get(0).equalsIgnoreCase(TableNames.PATH_CATALOG)
            && new Catalogs(session).named(TableNames.PATH_CATALOG) instanceof LanceCatalog catalog
            && !catalog.tableExists(TableNames.identifier(parts.subList(1, 2)));
    return missing ? Optional.of(parts) : Optional.empty();
  }

  LogicalPlan ofCommand(LogicalPlan node) {
    if ((node instanceof CreateIndex || node instanceof DropIndex)
        && node.children().head() instanceof ResolvedTable table
        && table.table() instanceof SparkTable) {
      throw new UnsupportedFeatureException(
          "The indexes of a Lance table are managed by procedures. Use CALL create_index(table,"
              + " column), or CALL drop_index(table, name).");
    }
    return node;
  }
}
