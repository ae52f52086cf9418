package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.change.RowCheck;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.commit.Rule;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.maintenance.widen.FillJob;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.NamePairing;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.RowBatcher;
import dev.javelin.spark.internal.convert.RowShape;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Fills a batch's defaults and generated columns, and then tests its constraints. It stands between
 * a task's rows and its files, so it sees values as they are stored, whatever plan they came by.
 */
public final class RowRules implements RowCheck {
  private static final long serialVersionUID = 1L;

  private interface Step extends Serializable {
    /** For one thread. */
    Consumer<Batch> before(Schema batches, Consumer<Batch> next);
  }

  private final Schema columns;
  private final ArrayList<Step> steps = new ArrayList<>();

  /**
   * @param stored whether the rows are in the table, where a null cannot ask to be computed
   */
  private RowRules(Rules rules, List<Rule> defaults, boolean stored) {
    columns = new Schema(rules.columns());
    Schema table = rules.schema();
    defaults.forEach(rule -> steps.add(Fill.of(rule, table, false)));
    for (Rule rule : rules.all()) {
      steps.add(
          rule.kind() == Rule.Kind.CHECK
              ? new Check(BoundRule.of(rule, table), stored)
              : Fill.of(rule, table, stored));
    }
  }

  /** For new rows, which have only some of the table's columns. */
  static RowRules ofInserts(Rules rules, StructType rows) {
    List<Field> table = rules.schema().fields();
    Collection<Field> given =
        NamePairing.of(SQLConf.get().caseSensitiveAnalysis())
            .partners(List.of(rows.fieldNames()), table)
            .values();
    List<Rule> defaults =
        table.stream()
            .flatMap(
                column -> Rules.defaultOf(column).filter(any -> !given.contains(column)).stream())
            .toList();
    return new RowRules(rules, defaults, false);
  }

  static RowRules ofUpdates(Rules touched) {
    return new RowRules(touched, List.of(), false);
  }

  /** For the rows that a table has when it gets these rules. */
  public static RowRules ofStored(Rules added) {
    return new RowRules(added, List.of(), true);
  }

  /** Refuses a column's default if it cannot be computed or stored. */
  public static void checkDefault(Field column) {
    if (Rules.defaultOf(column).isPresent()) {
      defaultsOf(Schema.of(column)).row();
    }
  }

  /** Takes columns that all have a default. */
  static FillJob.Value defaultsOf(Schema columns) {
    RowRules rules = ofInserts(new Rules(columns, List.of()), new StructType());
    return () -> {
      Batch row = new Batch(columns);
      rules
          .before(columns, filled -> row.append(filled, 0, 1))
          .accept(new Batch(columns, new Batch(columns).columns(), 1));
      return row;
    };
  }

  @Override
  public Schema columns() {
    return columns;
  }

  @Override
  public Consumer<Batch> newTest() {
    return before(columns, batch -> {});
  }

  /** Takes batches that have at least the {@link #columns}. For one thread. */
  Consumer<Batch> before(Schema batches, Consumer<Batch> receiver) {
    Consumer<Batch> chain = receiver;
    for (int i = steps.size() - 1; i >= 0; i--) {
      chain = steps.get(i).before(batches, chain);
    }
    return chain;
  }

  private static BasePredicate compiled(Expression condition) {
    BasePredicate test = Predicate.create(condition);
    test.initialize(0);
    return test;
  }

  /** As in standard SQL, a row passes if the condition is null. */
  private record Check(BoundRule bound, boolean stored) implements Step {
    @Override
    public Consumer<Batch> before(Schema batches, Consumer<Batch> next) {
      Function<Batch, ColumnarBatch> view = bound.newView(batches);
      BasePredicate breaks = compiled(new EqualNullSafe(bound.value(), Literal.FalseLiteral()));
      String advice = stored ? "Update or delete such rows first." : "Correct or filter the data.";
      return batch -> {
        ColumnarBatch rows = view.apply(batch);
        for (int row = 0; row < batch.rowCount(); row++) {
          if (breaks.eval(rows.getRow(row))) {
            throw bound.brokenBy(rows.getRow(row), List.of(), advice);
          }
        }
        next.accept(batch);
      };
    }
  }

  /** Computes a column. A generated one may come with values, which must be the computed ones. */
  private record Fill(BoundRule bound, Field column, RowShape shape, boolean stored)
      implements Step {
    static Fill of(Rule rule, Schema table, boolean stored) {
      BoundRule bound = BoundRule.of(rule, table);
      Field column = table.resolve(List.of(rule.name()));
      BoundRule.require(
          rule.kind() == Rule.Kind.DEFAULT || RowOrdering.isOrderable(typeOf(column)),
          rule,
          "Spark cannot compare values of its type.");
      StructType value = new StructType().add(column.name(), bound.value().dataType());
      return new Fill(bound, column, RowShape.of(value, Schema.of(column)), stored);
    }

    private static DataType typeOf(Field column) {
      return CharVarcharUtils.replaceCharVarcharWithString(SparkTypes.sqlTypeOf(column));
    }

    @Override
    public Consumer<Batch> before(Schema batches, Consumer<Batch> next) {
      int place = batches.fields().stream().map(Field::name).toList().indexOf(column.name());
      Function<Batch, ColumnarBatch> view = bound.newView(batches);
      UnsafeProjection compute = UnsafeProjection.create(Scala.seq(List.of(bound.value())));
      compute.initialize(0);
      Batch computed = new Batch(Schema.of(column));
      RowBatcher values =
          new RowBatcher(
              computed.schema(), shape, part -> computed.append(part, 0, part.rowCount()));
      Comparison given = bound.rule().kind() == Rule.Kind.GENERATED ? new Comparison(this) : null;
      return batch -> {
        ColumnarBatch inputs = view.apply(batch);
        computed.clear();
        for (int row = 0; row < batch.rowCount(); row++) {
          values.add(compute.apply(inputs.getRow(row)));
        }
        values.flush();
        if (given != null) {
          given.check(batch.column(place), computed, inputs);
        }
        List<Column> filled = new ArrayList<>(batch.columns());
        filled.set(place, computed.column(0));
        next.accept(new Batch(batch.schema(), filled, batch.rowCount()));
      };
    }
  }

  private static final class Comparison {
    private final Fill fill;
    private final Schema pair;
    private final BatchVectors vectors;
    private final BasePredicate same;

    Comparison(Fill fill) {
      this.fill = fill;
      pair = Schema.of(fill.column(), fill.column());
      vectors = new BatchVectors(pair);
      DataType type = Fill.typeOf(fill.column());
      same =
          compiled(
              new EqualNullSafe(
                  new BoundReference(0, type, true), new BoundReference(1, type, true)));
    }

    void check(Column given, Batch computed, ColumnarBatch inputs) {
      int count = computed.rowCount();
      ColumnarBatch both = vectors.wrap(new Batch(pair, List.of(given, computed.column(0)), count));
      for (int row = 0; row < count; row++) {
        if ((fill.stored() || !given.isNull(row)) && !same.eval(both.getRow(row))) {
          throw fill.bound()
              .brokenBy(
                  inputs.getRow(row),
                  List.of(fill.bound().shown(fill.column(), both.getRow(row), 0)),
                  fill.stored() ? "Update such rows first." : "Leave the column out, or null.");
        }
      }
    }
  }
}
