package dev.javelin.spark.internal.write;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.maintenance.RowAudit;
import dev.javelin.format.internal.maintenance.widen.FillJob;
import dev.javelin.format.internal.maintenance.widen.WidenJob;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.SchemaChange;
import dev.javelin.spark.internal.convert.ColumnRules;
import dev.javelin.spark.internal.task.SparkRunner;
import dev.javelin.spark.internal.version.TableRef;
import java.util.List;
import java.util.Map;

/** A change of a table's schema or properties, which may give the table new rules. */
public record RuledChange(TableRef table, Manifest read, SchemaChange change) {
  /** A new column with a default, for {@link SchemaChange#add}. */
  public static Field withDefault(List<String> path, Field column, String sql) {
    checkTopLevel(path);
    return column.withMetadata(Rules.DEFAULT_KEY, sql);
  }

  public static void checkTopLevel(List<String> path) {
    if (path.size() > 1) {
      throw new UnsupportedFeatureException(
          "'%s' is a field of another column, and cannot have a default. Give that column one."
              .formatted(String.join(".", path)));
    }
  }

  /** Proves the new rules on the stored rows. The commit must then let the audit catch up. */
  public RowAudit audit(MapChanges config) {
    Schema wanted = change.schema();
    Rules before = Rules.of(read);
    // A rule whose column was only renamed is not new.
    Schema unrenamed =
        wanted.withFields(
            wanted.fields().stream()
                .map(now -> now.withName(read.schema().byId(now.id()).orElse(now).name()))
                .toList());
    Rules added = Rules.of(unrenamed, config.applyTo(read.config())).since(before);
    for (Field column : wanted.fields()) {
      if (!read.schema().fields().contains(column)) {
        ColumnRules.checkOneRule(column);
        RowRules.checkDefault(column);
      }
    }
    if (!added.generated().isEmpty()) { // No older one may read a column that becomes generated.
      RowRules.ofStored(Rules.of(wanted, Map.of()));
    }
    RowAudit audit =
        new RowAudit(
            table.log(),
            runner(),
            read,
            wanted,
            added.all().isEmpty() ? null : RowRules.ofStored(added));
    audit.run();
    return audit;
  }

  /** Commits the schema, with the values of any new column that has a default. */
  public Manifest commit(Committer committer) {
    List<Field> filled =
        change.schema().fields().stream()
            .filter(column -> Rules.defaultOf(column).isPresent())
            .filter(column -> read.schema().byId(column.id()).isEmpty())
            .toList();
    return filled.isEmpty()
        ? WidenJob.commit(table.log(), read, change, runner(), committer)
        : new FillJob(table.log(), runner(), RowRules.defaultsOf(new Schema(filled)))
            .commit(read, change.toOperation().schema(), committer);
  }

  private SparkRunner runner() {
    return new SparkRunner(table.location());
  }
}
