package dev.javelin.format.table;

import dev.javelin.format.internal.arrow.ArrowSchemas;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.maintenance.RowAudit;
import dev.javelin.format.internal.maintenance.widen.WidenJob;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.ThreadRunner;
import dev.javelin.format.internal.write.SchemaChange;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Schema changes that become visible all at once. Each step sees those before it, and is refused at
 * once if it is not valid. A nested field is named like {@code a.b} or, where a name holds a dot,
 * {@code a.`b.c`}.
 */
public final class Alteration {
  private final TableLog log;
  private final Manifest read;
  private final SchemaChange change;

  Alteration(TableLog log, Manifest read) {
    this.log = log;
    this.read = read;
    change = new SchemaChange(read);
  }

  /** Adds a nullable column at the end. It is null in existing rows. */
  public Alteration addColumn(Field field) {
    return add(List.of(), field);
  }

  /** Adds a nullable field at the end of a struct. It is null in existing rows. */
  public Alteration addColumn(String struct, Field field) {
    return add(Schema.splitName(struct), field);
  }

  /** Gives a column or field another name. Its data and indexes follow it. */
  public Alteration renameColumn(String column, String newName) {
    change.rename(Schema.splitName(column), newName);
    return this;
  }

  /** Drops a column or field, and the indexes on it. Its bytes stay in the data files. */
  public Alteration dropColumn(String column) {
    change.drop(Schema.splitName(column));
    return this;
  }

  /** Moves a column or field before its siblings. */
  public Alteration moveFirst(String column) {
    change.move(Schema.splitName(column), null);
    return this;
  }

  /** Moves a column or field behind a sibling, which is named without its parents. */
  public Alteration moveAfter(String column, String sibling) {
    change.move(Schema.splitName(column), sibling);
    return this;
  }

  /**
   * Forbids nulls in a column or in a struct's field. The commit reads it first, and fails if a row
   * holds one. It compacts the fragments whose deleted rows do, in commits of their own.
   */
  public Alteration makeRequired(String column) {
    change.setNullable(Schema.splitName(column), false);
    return this;
  }

  /** Allows nulls in a column or field. */
  public Alteration makeNullable(String column) {
    change.setNullable(Schema.splitName(column), true);
    return this;
  }

  /**
   * Gives a column or field a type that holds all its values: a wider integer, float or decimal, or
   * any type if it had the null type. The commit writes that column again where its bytes change,
   * and further commits build its indexes again.
   *
   * @param wider only its type and children count
   */
  public Alteration widenColumn(String column, Field wider) {
    change.widen(Schema.splitName(column), fromArrow(wider).field(0));
    return this;
  }

  /** Declares the unenforced primary key; no columns at all remove it. */
  public Alteration primaryKey(String... columns) {
    change.primaryKey(Arrays.stream(columns).map(Schema::splitName).toList());
    return this;
  }

  /** Commits all steps as one version. */
  public Snapshot commit() {
    RowAudit audit = new RowAudit(log, new ThreadRunner(), read, change.schema(), null);
    audit.run();
    return new Snapshot(
        log,
        WidenJob.commit(
            log,
            read,
            change,
            new ThreadRunner(),
            new Committer(log, read).unless(audit::catchUp)));
  }

  private Alteration add(List<String> parent, Field field) {
    change.add(parent, Rules.without(fromArrow(field).field(0)));
    return this;
  }

  private static Schema fromArrow(Field field) {
    return ArrowSchemas.fromArrow(
        new org.apache.arrow.vector.types.pojo.Schema(List.of(field)), null);
  }
}
