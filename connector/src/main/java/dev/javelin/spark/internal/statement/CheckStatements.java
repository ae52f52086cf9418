package dev.javelin.spark.internal.statement;

import static dev.javelin.spark.internal.statement.Statement.ALTER;

import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.maintenance.RowAudit;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.property.ConstraintKeys;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.write.RuledChange;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Row;

/** The statements on named constraints, which Spark 4.0 does not parse. */
final class CheckStatements {
  static final List<Statement> ALL =
      List.of(
          new Statement(
              ALTER + "ADD CONSTRAINT <name> CHECK",
              "( <condition> ) [ENFORCED] [{RELY | NORELY}]",
              "",
              clauses ->
                  alter(
                      clauses.tableToWrite(),
                      keys ->
                          MapChanges.of(
                              Map.of(
                                  keys.toAdd(clauses.text("name")),
                                  clauses.condition().orElseThrow())))),
          new Statement(
              ALTER + "DROP CONSTRAINT",
              "[IF EXISTS] <name> [{RESTRICT | CASCADE}]",
              "",
              clauses ->
                  alter(
                      clauses.tableToWrite(),
                      keys ->
                          MapChanges.removing(
                              keys.toDrop(clauses.text("name"), clauses.has("IF"))))));

  private CheckStatements() {}

  private static List<Row> alter(TableRef table, Function<ConstraintKeys, MapChanges> change) {
    table.checkWritable();
    Manifest read = table.manifest();
    MapChanges changes =
        TableConfig.checked(read, change.apply(new ConstraintKeys(read.config().keySet())));
    if (!changes.applyTo(read.config()).equals(read.config())) {
      RowAudit audit = new RuledChange(table, read, new SchemaChange(read)).audit(changes);
      Committer committer = new Committer(table.log(), read).unless(audit::catchUp);
      CachedPlans.refresh(table, committer.commit(new UpdateConfig(changes)));
    }
    return List.of();
  }
}
